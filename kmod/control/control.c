// SPDX-License-Identifier: GPL-2.0
/* Starting, stopping and resetting captures, and the standing one. */
#include <linux/pid_namespace.h>
#include <linux/sched/clock.h>

#include "capture/stream.h"
#include "compat/compat.h"
#include "control/control.h"
#include "source/registry.h"

#define STANDING_PLACE 0

/*
 * A table for each view, so that a churn of heap locks or of threads does not
 * crowd out the rows of the others. The stacks have room for eight callers
 * after the lock functions.
 */
static const struct lockstat_config standing_config = {
	.tables = {
		{ LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, 8192 },
		{ LOCKSTAT_KEY_STACK, 4096 },
		{ LOCKSTAT_KEY_THREAD, 3072 },
		{ LOCKSTAT_KEY_OWNER, 2048 },
	},
	.stack_depth = 14,
};

struct lockstat_running lockstat_running __read_mostly;

/* Guards changes to lockstat_running and the event source. Taken before a capture's lock. */
static DEFINE_MUTEX(control_lock);
static struct lockstat_capture *standing;
static unsigned long taken_places;
static u32 last_serial;

unsigned int lockstat_nr_running(void)
{
	return hweight_long(READ_ONCE(taken_places));
}

static void set_place(unsigned int place, struct lockstat_capture *capture)
{
	unsigned long places = 0;
	u32 depth = 0;

	lockstat_source_count_missed();
	rcu_assign_pointer(lockstat_running.captures[place], capture);
	assign_bit(place, &taken_places, capture);

	for (place = 0; place < LOCKSTAT_MAX_CAPTURES; place++) {
		capture = rcu_dereference_protected(lockstat_running.captures[place],
						    lockdep_is_held(&control_lock));
		if (!capture || capture->flags & LOCKSTAT_CONFIG_LOCKDEP)
			continue;
		places |= BIT(place);
		if (capture->needs & LOCKSTAT_KEY_STACK)
			depth = max(depth, capture->stack_depth);
	}
	WRITE_ONCE(lockstat_running.stack_depth, depth);
	WRITE_ONCE(lockstat_running.places, places);
}

/*
 * Disowns the waits that are open: their claims carry the old serial, and the
 * fold takes away the entries that they had reserved.
 */
static void renew_serial(struct lockstat_capture *capture)
{
	WRITE_ONCE(capture->serial, ++last_serial);
	WRITE_ONCE(capture->started_local_ns, local_clock());
	/* A handler that takes a tally which the fold found empty must see the new serial. */
	smp_mb();
	lockstat_capture_fold(capture);
}

static int start(struct lockstat_capture *capture)
{
	unsigned int place = STANDING_PLACE;
	int ret;

	if (lockstat_capture_is_running(capture))
		return 0;

	if (capture != standing)
		place = ffz(taken_places | BIT(STANDING_PLACE));
	if (place >= LOCKSTAT_MAX_CAPTURES)
		return -EBUSY;

	ret = lockstat_source_get(capture->flags);
	if (ret)
		return ret;

	mutex_lock(&capture->lock);
	renew_serial(capture);
	capture->place = place;
	capture->started_ns = ktime_get_ns();
	set_place(place, capture);
	mutex_unlock(&capture->lock);
	return 0;
}

int lockstat_capture_start(struct lockstat_capture *capture)
{
	int ret;

	mutex_lock(&control_lock);
	ret = start(capture);
	mutex_unlock(&control_lock);
	return ret;
}

struct open_count {
	const struct lockstat_capture *capture;
	u64 count;
};

static void count_if_claimed(struct lockstat_slot *slot, enum lockstat_context context, void *arg)
{
	struct open_count *open = arg;
	int place = open->capture->place;

	if (READ_ONCE(slot->captures) & BIT(place) &&
	    READ_ONCE(slot->claims[place].serial) == open->capture->serial)
		open->count++;
}

static u64 count_open_waits(const struct lockstat_capture *capture)
{
	struct open_count open = { .capture = capture };

	if (!lockstat_capture_is_running(capture))
		return capture->open_at_stop;
	lockstat_slots_visit_open(count_if_claimed, &open);
	return open.count;
}

static void stop(struct lockstat_capture *capture)
{
	mutex_lock(&capture->lock);
	capture->open_at_stop = count_open_waits(capture);
	set_place(capture->place, NULL);
	capture->earlier_ns = lockstat_capture_duration_ns(capture);
	capture->place = -1;
	mutex_unlock(&capture->lock);

	lockstat_source_put(capture->flags);
	if (capture->stream)
		lockstat_stream_flush(capture->stream);
}

void lockstat_capture_stop(struct lockstat_capture *capture)
{
	mutex_lock(&control_lock);
	if (lockstat_capture_is_running(capture))
		stop(capture);
	mutex_unlock(&control_lock);
}

void lockstat_capture_reset(struct lockstat_capture *capture)
{
	unsigned int i;

	mutex_lock(&control_lock);
	mutex_lock(&capture->lock);

	capture->started_ns = ktime_get_ns();
	renew_serial(capture);

	for (i = 0; i < capture->nr_tables; i++) {
		lockstat_table_clear(capture->tables[i]);
		capture->tables[i]->emptied_ns = 0;
	}
	lockstat_source_count_missed();
	for (i = 0; i < LOCKSTAT_NR_LOSSES; i++)
		atomic64_set(&capture->losses[i], 0);
	if (capture->stream)
		atomic64_set(&capture->stream->drops, 0);
	capture->waits = 0;
	capture->open_at_stop = 0;
	capture->earlier_ns = 0;

	mutex_unlock(&capture->lock);
	mutex_unlock(&control_lock);
}

/* Fills in what @status says of the capture; the caller has zeroed that. */
void lockstat_capture_status(struct lockstat_capture *capture, struct lockstat_status *status)
{
	unsigned int i;

	mutex_lock(&capture->lock);
	lockstat_capture_fold(capture);

	if (lockstat_capture_is_running(capture))
		status->flags |= LOCKSTAT_STATUS_RUNNING;
	status->stack_depth = capture->stack_depth;
	for (i = 0; i < capture->nr_tables; i++) {
		status->tables[i].keys = capture->tables[i]->layout.keys;
		status->tables[i].max_rows = capture->tables[i]->max_rows;
	}
	status->duration_ns = lockstat_capture_duration_ns(capture);
	status->waits = capture->waits;
	status->open_waits = count_open_waits(capture);
	lockstat_source_count_missed();
	for (i = 0; i < LOCKSTAT_NR_LOSSES; i++)
		status->losses[i] = atomic64_read(&capture->losses[i]);
	if (capture->stream)
		status->stream_drops = atomic64_read(&capture->stream->drops);
	status->memory_bytes = lockstat_capture_bytes(capture);

	mutex_unlock(&capture->lock);
}

/* Returns NULL until it has first been started. From then on it lasts as long as the module. */
struct lockstat_capture *lockstat_standing(void)
{
	return smp_load_acquire(&standing); /* see create_standing() */
}

static int create_standing(void)
{
	const struct lockstat_viewer viewer = { .pid_ns = &init_pid_ns };
	struct lockstat_capture *capture = lockstat_capture_create(&standing_config, &viewer);

	if (IS_ERR(capture))
		return PTR_ERR(capture);

	/* Readers do without control_lock, which is held across grace periods. */
	smp_store_release(&standing, capture);
	return 0;
}

int lockstat_standing_start(void)
{
	int ret;

	mutex_lock(&control_lock);
	ret = standing ? 0 : create_standing();
	if (!ret)
		ret = start(standing);
	mutex_unlock(&control_lock);
	return ret;
}

void lockstat_standing_exit(void)
{
	if (!standing)
		return;
	lockstat_capture_stop(standing);
	lockstat_capture_destroy(standing);
}
