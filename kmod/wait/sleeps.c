// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>

#include "arch/clock.h"
#include "base/memory.h"
#include "capture/running.h"
#include "key/describe.h"
#include "object/hierarchy.h"
#include "wait/sleeps.h"
#include "wait/slots.h"

/* There are more slots than tasks, so even with all of those asleep few beds are full. */
#define SLOTS_PER_BED 3
#define MIN_BEDS 512
#define BED_WAYS 7

/* Written as its task leaves the CPU, and read as it comes back; the scheduler orders the two. */
struct sleep {
	struct lockstat_stamp began;
	unsigned long epoch;
	unsigned long switches; /* the task's voluntary ones, with this */
	unsigned int cpu;
	u16 stack_guess;
	struct lockstat_stack_id stack;
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
};

/* For the tasks whose address hashes here. */
struct bed {
	unsigned long taken; /* bit N: way N */
	struct task_struct *tasks[BED_WAYS]; /* each set once its sleep is */
	struct sleep sleeps[BED_WAYS];
} ____cacheline_aligned;

struct beds {
	unsigned int bits; /* of an index */
	struct bed all[];
};

atomic_t lockstat_sleepers[1 << LOCKSTAT_SLEEPER_BITS];

/* NULL while no capture counts sleeps. */
static struct beds __rcu *open_beds __read_mostly;
static size_t beds_bytes;

/* The caller serialises this and the next. */
int lockstat_sleeps_open(void)
{
	unsigned int bits =
		order_base_2(max_t(size_t, lockstat_nr_slots() / SLOTS_PER_BED, MIN_BEDS));
	size_t bytes = sizeof(struct beds) + (sizeof(struct bed) << bits);
	struct beds *beds = lockstat_alloc(bytes);

	if (!beds)
		return -ENOMEM;
	beds->bits = bits;
	WRITE_ONCE(beds_bytes, bytes);
	rcu_assign_pointer(open_beds, beds);
	return 0;
}

void lockstat_sleeps_close(void)
{
	struct beds *beds = rcu_dereference_protected(open_beds, true);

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

/* Returns NULL while there are no beds. */
static struct bed *bed_of(struct task_struct *task)
{
	struct beds *beds = rcu_dereference_sched(open_beds);

	return beds ? &beds->all[hash_32((unsigned long)task, beds->bits)] : NULL;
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
	struct bed *bed = bed_of(current);
	struct sleep *sleep;
	unsigned int way = 0;

	if (!bed || lockstat_slot_find(lockstat_slot_home(current), current))
		return;
	wanting = captures_of_current();
	if (!wanting)
		return;

	while (test_bit(way, &bed->taken) || test_and_set_bit_lock(way, &bed->taken)) {
		if (++way == BED_WAYS) {
			count_no_bed(wanting);
			return;
		}
	}
	atomic_inc(lockstat_sleepers_like(current));
	sleep = &bed->sleeps[way];
	lockstat_stamp_set(&sleep->began, false);
	sleep->epoch = epoch;
	sleep->switches = current->nvcsw;
	sleep->cpu = smp_processor_id();
	sleep->stack = lockstat_stack_save(origin, sleep->frames, LOCKSTAT_MAX_FRAMES,
					   &sleep->stack_guess);
	smp_store_release(&bed->tasks[way], current); /* see copy_open() */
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

	lockstat_describe_nobody(&key.thread, 0);
	lockstat_describe_nobody(&key.process, 0);
	lockstat_describe_waiter(&key, task, capture->needs);
	if (capture->pid_ns) {
		rcu_read_lock();
		lockstat_make_id_local(&key.thread, capture->pid_ns);
		lockstat_make_id_local(&key.process, capture->pid_ns);
		rcu_read_unlock();
	}
	if (capture->hierarchy)
		key.cgroup = lockstat_task_cgroup_id(task, capture->hierarchy);
	lockstat_describe_namesakes(&key.comm, &key.thread);

	tallies = lockstat_take_tallies(capture->cpus, &shelf);
	if (!tallies)
		return;
	/* With the tallies in hand; see lockstat_capture_reset(). */
	if (sleep->epoch >= READ_ONCE(capture->first_epoch))
		lockstat_tallies_count_unowned(tallies, &key, ns, 0);
	lockstat_shelve(shelf, tallies);
}

static noinline void count_sleep(const struct sleep *sleep, struct task_struct *task)
{
	u64 ns = lockstat_stamp_age_ns(&sleep->began);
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
	struct bed *bed = bed_of(task);
	unsigned long ways;

	for (ways = bed ? READ_ONCE(bed->taken) : 0; ways; ways &= ways - 1) {
		unsigned int way = __ffs(ways);

		if (READ_ONCE(bed->tasks[way]) != task)
			continue;
		/* Or it has run unseen, on a CPU that was not yet online. */
		if (bed->sleeps[way].switches == task->nvcsw)
			count_sleep(&bed->sleeps[way], task);
		WRITE_ONCE(bed->tasks[way], NULL);
		clear_bit_unlock(way, &bed->taken);
		atomic_dec(lockstat_sleepers_like(task));
	}
}

/* Returns the task, alive until rcu_read_unlock(); or NULL if the way has no open sleep. */
static struct task_struct *copy_open(struct sleep *copy, const struct bed *bed, unsigned int way)
{
	/* The sleep was written before its task. */
	struct task_struct *task = lockstat_task_if_alive(smp_load_acquire(&bed->tasks[way]));
	unsigned long switches = task ? READ_ONCE(task->nvcsw) : 0;

	if (!task)
		return NULL;
	smp_rmb(); /* the copy is made between two looks that find the same sleep */
	*copy = bed->sleeps[way];
	smp_rmb(); /* likewise */
	if (copy->switches != switches || READ_ONCE(bed->tasks[way]) != task ||
	    READ_ONCE(task->nvcsw) != switches)
		return NULL;
	return task;
}

/* Returns false past the last bed. */
static bool visit_bed(size_t index, const struct lockstat_capture *capture,
		      lockstat_sleep_visitor *visit, void *arg)
{
	const struct beds *beds = rcu_dereference(open_beds);
	unsigned long ways;

	if (!beds || index >= BIT(beds->bits))
		return false;
	for (ways = READ_ONCE(beds->all[index].taken); ways; ways &= ways - 1) {
		struct lockstat_key key = {};
		struct sleep sleep;
		struct task_struct *task = copy_open(&sleep, &beds->all[index], __ffs(ways));

		if (!task || sleep.epoch < READ_ONCE(capture->first_epoch))
			continue;
		describe_sleep(&key, &sleep);
		if (lockstat_filter_match_whole(&capture->filter, &key, task, capture->stack_depth))
			visit(&key, task, lockstat_stamp_age_ns(&sleep.began), arg);
	}
	return true;
}

/* Those of @capture's present run. */
void lockstat_sleeps_visit_open(const struct lockstat_capture *capture,
				lockstat_sleep_visitor *visit, void *arg)
{
	bool more = true;
	size_t index;

	for (index = 0; more; index++) {
		rcu_read_lock();
		more = visit_bed(index, capture, visit, arg);
		rcu_read_unlock();
		cond_resched();
	}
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
