// SPDX-License-Identifier: GPL-2.0
/* Starting, stopping and resetting captures, and the standing one. */
#include <linux/pid_namespace.h>

#include "capture/beds.h"
#include "capture/rows.h"
#include "capture/running.h"
#include "capture/sharing.h"
#include "capture/stream.h"
#include "compat/compat.h"
#include "control/control.h"
#include "object/catalog.h"
#include "source/registry.h"
#include "wait/count.h"
#include "wait/sleeps.h"
#include "wait/user_search.h"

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
	/* Or a few locks with many stacks each would be folded. */
	.more_tables = { { LOCKSTAT_KEY_LOCK, 16384 } },
	.stack_depth = LOCKSTAT_USUAL_DEPTH,
};

/* Guards changes to lockstat_running and the event sources. Taken before a capture's lock. */
static DEFINE_MUTEX(control_lock);
static struct lockstat_capture *standing;

static void set_running(unsigned int index, struct lockstat_capture *capture)
{
	lockdep_assert_held(&control_lock);
	/* What has been missed so far is the loss of the captures that ran until now. */
	lockstat_sources_count_missed();
	lockstat_running_set(index, capture);
}

static int start(struct lockstat_capture *capture)
{
	int index, ret;

	if (lockstat_capture_is_running(capture))
		return 0;

	index = capture == standing ? LOCKSTAT_STANDING_INDEX : lockstat_running_free_index();
	if (index < 0)
		return index;

	ret = lockstat_sources_get(capture->flags);
	if (ret)
		return ret;

	mutex_lock(&capture->lock);
	capture->running_index = index;
	capture->started_ns = ktime_get_ns();
	lockstat_sources_begin_run(capture);
	if (capture->sharing)
		lockstat_histories_clear(&capture->sharing->histories,
					 lockstat_running_next_epoch());
	if (capture->user_beds)
		lockstat_beds_clear(capture->user_beds);
	set_running(index, capture);
	lockstat_filter_adopt(&capture->filter);
	capture->started_cpu_ns = lockstat_sources_cpu_ns(capture);
	lockstat_running_begin_run(capture);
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

static void count_if_pending(struct lockstat_slot *slot, enum lockstat_context context, void *arg)
{
	struct open_count *open = arg;
	int index = open->capture->running_index;

	if (READ_ONCE(slot->captures) & BIT(index) && lockstat_began_in_run(slot, open->capture))
		open->count++;
}

static u64 count_open_waits(struct lockstat_capture *capture)
{
	const struct lockstat_user_choice all_its_own = { capture->user_types, true };
	struct open_count open = { .capture = capture };

	if (!lockstat_capture_is_running(capture))
		return capture->open_at_stop;
	if (capture->flags & LOCKSTAT_CONFIG_SLEEPS)
		return lockstat_sleeps_count_open(capture);
	lockstat_slots_visit_open(count_if_pending, &open);
	if (capture->user_beds)
		open.count += lockstat_user_waits_count(capture, all_its_own, capture->first_epoch);
	return open.count;
}

static u64 cpu_ns(const struct lockstat_capture *capture)
{
	if (!lockstat_capture_is_running(capture))
		return capture->earlier_cpu_ns;
	/* A task may have left the scope since its stint was first counted. */
	return capture->earlier_cpu_ns +
	       max_t(s64, lockstat_sources_cpu_ns(capture) - capture->started_cpu_ns, 0);
}

static void stop(struct lockstat_capture *capture)
{
	mutex_lock(&capture->lock);
	capture->open_at_stop = count_open_waits(capture);
	capture->earlier_cpu_ns = cpu_ns(capture);
	set_running(capture->running_index, NULL);
	capture->earlier_ns = lockstat_capture_duration_ns(capture);
	capture->running_index = -1;
	mutex_unlock(&capture->lock);

	lockstat_sources_put(capture->flags);
	if (capture->sharing)
		lockstat_sharing_flush(capture->sharing);
	capture->first_epoch = ULONG_MAX;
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

	/*
	 * Once the flush has had their tallies, handlers count nothing. The tallies
	 * then stay empty, so nothing is passed on to the tables either.
	 */
	WRITE_ONCE(capture->first_epoch, ULONG_MAX);
	lockstat_capture_flush(capture);

	for (i = 0; i < capture->nr_tables; i++) {
		struct lockstat_table *table = capture->tables[i];

		lockstat_table_read(table, lockstat_table_nr_rows(table), true, NULL, NULL);
		table->emptied_ns = 0;
	}
	lockstat_sources_count_missed();
	for (i = 0; i < LOCKSTAT_NR_LOSSES; i++)
		atomic64_set(&capture->losses[i], 0);
	if (capture->stream)
		atomic64_set(&capture->stream->drops, 0);
	lockstat_catalog_renew(capture->catalog);
	capture->waits = 0;
	capture->earlier_cpu_ns = 0;
	capture->open_at_stop = 0;
	capture->earlier_ns = 0;

	capture->started_ns = ktime_get_ns();
	if (lockstat_capture_is_running(capture)) {
		capture->started_cpu_ns = lockstat_sources_cpu_ns(capture);
		lockstat_sources_begin_run(capture);
		lockstat_running_begin_run(capture);
	}

	mutex_unlock(&capture->lock);
	mutex_unlock(&control_lock);
}

/* Fills in what @status says of the capture; the caller has zeroed that. */
void lockstat_capture_status(struct lockstat_capture *capture, struct lockstat_status *status)
{
	unsigned int i;

	mutex_lock(&capture->lock);
	lockstat_capture_flush(capture);

	if (lockstat_capture_is_running(capture))
		status->flags |= LOCKSTAT_STATUS_RUNNING;
	status->stack_depth = capture->stack_depth;
	for (i = 0; i < capture->nr_tables; i++) {
		lockstat_table_config(status, i)->keys = capture->tables[i]->layout.keys;
		lockstat_table_config(status, i)->max_rows = capture->tables[i]->max_rows;
	}
	status->duration_ns = lockstat_capture_duration_ns(capture);
	status->cpu_ns = cpu_ns(capture);
	status->waits = capture->waits;
	status->open_waits = count_open_waits(capture);
	lockstat_sources_count_missed();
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
	const struct lockstat_opener opener = { .pid_ns = &init_pid_ns };
	struct lockstat_capabilities capabilities = lockstat_sources_offer(0);
	struct lockstat_capture *capture;
	struct lockstat_table *by_lock;

	capabilities.is_standing = true;
	capture = lockstat_capture_create(&standing_config, &capabilities, &opener);
	if (IS_ERR(capture))
		return PTR_ERR(capture);

	by_lock = capture->tables[LOCKSTAT_MAX_TABLES]; /* the first of @more_tables */
	by_lock->roster = lockstat_roster_alloc();
	if (!by_lock->roster) {
		lockstat_capture_destroy(capture);
		return -ENOMEM;
	}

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
