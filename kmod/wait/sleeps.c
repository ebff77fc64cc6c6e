// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "capture/beds.h"
#include "capture/running.h"
#include "wait/own_key.h"
#include "wait/sleeps.h"
#include "wait/slots.h"

/* There are more slots than tasks, so even with all of those asleep few rooms are full. */
#define SLOTS_PER_ROOM 6
#define MIN_ROOMS 256

struct sleep {
	struct lockstat_bed bed;
	unsigned int cpu;
	u16 stack_guess;
	struct lockstat_stack_id stack;
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
};

struct listing {
	const struct lockstat_capture *capture;
	lockstat_sleep_visitor *visit;
	void *arg;
};

atomic_t lockstat_sleepers[1 << LOCKSTAT_SLEEPER_BITS];

/* NULL while no capture counts sleeps. */
static struct lockstat_beds __rcu *open_beds __read_mostly;
static size_t beds_bytes;

/* The caller serialises this and the next. */
int lockstat_sleeps_open(void)
{
	struct lockstat_beds *beds =
		lockstat_beds_alloc(max_t(unsigned int, lockstat_nr_slots() / SLOTS_PER_ROOM,
					  MIN_ROOMS),
				    sizeof(struct sleep));

	if (!beds)
		return -ENOMEM;
	WRITE_ONCE(beds_bytes, lockstat_beds_bytes(beds));
	rcu_assign_pointer(open_beds, beds);
	return 0;
}

void lockstat_sleeps_close(void)
{
	struct lockstat_beds *beds = rcu_dereference_protected(open_beds, true);

	RCU_INIT_POINTER(open_beds, NULL);
	synchronize_rcu();
	lockstat_free(beds);
	memset(lockstat_sleepers, 0, sizeof(lockstat_sleepers));
	WRITE_ONCE(beds_bytes, 0);
}

size_t lockstat_sleeps_bytes(void)
{
	return READ_ONCE(beds_bytes);
}

/* Returns the indexes of the captures in whose scope the current task is. */
static unsigned long captures_of_current(void)
{
	unsigned long indexes, wanting = 0;

	for (indexes = READ_ONCE(lockstat_running.with_sleeps); indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));

		if (capture &&
		    lockstat_filter_has_task(&capture->filter, current, smp_processor_id()))
			wanting |= BIT(__ffs(indexes));
	}
	return wanting;
}

static void count_no_bed(unsigned long indexes)
{
	for (; indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));

		if (capture)
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_NO_SLOT]);
	}
}

/* Of the current task. @origin is as for lockstat_stack_save(). */
void lockstat_sleep_begin(unsigned long *origin)
{
	unsigned long epoch = lockstat_running_epoch(), wanting;
	struct lockstat_beds *beds = rcu_dereference_sched(open_beds);
	struct lockstat_berth berth;
	struct sleep *sleep;

	if (!beds || lockstat_slot_find(lockstat_slot_home(current), current))
		return;
	wanting = captures_of_current();
	if (!wanting)
		return;

	berth = lockstat_berth_of(beds, current);
	if (!lockstat_berth_take(&berth, beds)) {
		count_no_bed(wanting);
		return;
	}
	atomic_inc(lockstat_sleepers_like(current));
	sleep = berth.bed;
	lockstat_stamp_set(&sleep->bed.began, false);
	sleep->bed.epoch = epoch;
	sleep->bed.switches = current->nvcsw;
	sleep->cpu = smp_processor_id();
	sleep->stack = lockstat_stack_save(origin, sleep->frames, LOCKSTAT_MAX_FRAMES,
					   &sleep->stack_guess);
	lockstat_berth_occupy(&berth, current);
}

static void describe_sleep(struct lockstat_key *key, const struct sleep *sleep)
{
	key->type = LOCKSTAT_TYPE_SLEEP;
	key->lock = 0;
	key->cpu = sleep->cpu;
	key->generation = sleep->stack.generation;
	key->stack_serial = sleep->stack.serial;
	memcpy(key->frames, sleep->frames, sizeof(key->frames));
}

static void count_in(struct lockstat_capture *capture, const struct sleep *sleep,
		     struct task_struct *task, u64 ns)
{
	struct lockstat_tallies **shelf, *tallies;
	struct lockstat_key key;

	describe_sleep(&key, sleep);
	if (ns < capture->min_wait_ns ||
	    !lockstat_filter_match_whole(&capture->filter, &key, task, capture->stack_depth))
		return;

	lockstat_describe_sleeper(&key, task, capture);
	tallies = lockstat_take_tallies(capture->cpus, &shelf);
	if (!tallies)
		return;
	/* With the tallies in hand; see lockstat_capture_reset(). */
	if (sleep->bed.epoch >= READ_ONCE(capture->first_epoch))
		lockstat_tallies_count_unowned(tallies, &key, ns, 0);
	lockstat_shelve(shelf, tallies);
}

static noinline void count_sleep(const struct sleep *sleep, struct task_struct *task)
{
	u64 ns = lockstat_stamp_age_ns(&sleep->bed.began);
	unsigned long indexes;

	for (indexes = READ_ONCE(lockstat_running.with_sleeps); indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));

		if (capture && capture->flags & LOCKSTAT_CONFIG_SLEEPS)
			count_in(capture, sleep, task, ns);
	}
}

/* @task is about to run, and may or may not be in a bed. */
void lockstat_sleep_end(struct task_struct *task)
{
	struct lockstat_beds *beds = rcu_dereference_sched(open_beds);
	struct lockstat_berth berth;

	if (!beds)
		return;
	berth = lockstat_berth_of(beds, task);
	while (lockstat_berth_next(&berth, beds, task)) {
		/* Or it has run unseen, on a CPU that was not yet online. */
		if (lockstat_berth_is_current(&berth, task))
			count_sleep(berth.bed, task);
		lockstat_berth_free(&berth);
		atomic_dec(lockstat_sleepers_like(task));
	}
}

static void list_one(void *bed, struct task_struct *task, void *arg)
{
	const struct listing *listing = arg;
	const struct lockstat_capture *capture = listing->capture;
	const struct sleep *sleep = bed;
	struct lockstat_key key = {};

	if (sleep->bed.epoch < READ_ONCE(capture->first_epoch))
		return;
	describe_sleep(&key, sleep);
	if (lockstat_filter_match_whole(&capture->filter, &key, task, capture->stack_depth))
		listing->visit(&key, task, lockstat_stamp_age_ns(&sleep->bed.began), listing->arg);
}

/* Those of @capture's present run. The caller keeps it from being stopped, and so keeps the beds. */
void lockstat_sleeps_visit_open(const struct lockstat_capture *capture,
				lockstat_sleep_visitor *visit, void *arg)
{
	struct sleep copy;

	if (lockstat_capture_is_running(capture))
		lockstat_beds_visit(rcu_dereference_protected(open_beds, true), &copy, list_one,
				    &(struct listing){ capture, visit, arg });
}

static void count_one(struct lockstat_key *key, struct task_struct *task, u64 age_ns, void *count)
{
	++*(u64 *)count;
}

u64 lockstat_sleeps_count_open(const struct lockstat_capture *capture)
{
	u64 count = 0;

	lockstat_sleeps_visit_open(capture, count_one, &count);
	return count;
}
