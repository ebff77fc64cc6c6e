// SPDX-License-Identifier: GPL-2.0
/*
 * What tasks do when they wait for no lock: how long they run, and where else they sleep
 * uninterruptibly. The handler runs for every context switch, with the run queue locked. It serves
 * user locks too, since a second probe would nearly double what a switch pays.
 */
#include <linux/smp.h>

#include "arch/clock.h"
#include "capture/running.h"
#include "compat/compat.h"
#include "key/task.h"
#include "source/source.h"
#include "source/user_locks.h"
#include "wait/sleeps.h"

#define READ_TRIES 1000

/*
 * The present turn on a CPU, for which no capture has been charged yet. It is that of @task, and of
 * any before it that were in the same scopes.
 */
struct stint {
	unsigned int sequence; /* odd while it and the charges change */
	struct task_struct *task; /* NULL while the CPU is idle */
	struct lockstat_stamp began;
};

static DEFINE_PER_CPU(struct stint, stints);
/* Otherwise the stints are out of date. */
static bool follows_sleeps;

static __always_inline void charge(struct task_struct *task, u64 ns)
{
	unsigned long indexes;

	for (indexes = READ_ONCE(lockstat_running.with_sleeps); indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));

		if (likely(capture) &&
		    (!capture->filter.selective ||
		     lockstat_filter_has_task(&capture->filter, task, smp_processor_id())))
			__this_cpu_add(capture->cpus->cpu_ns, ns);
	}
}

/* A CPU that comes online has switched unseen, and then has another task than we think. */
static __always_inline void end_stint(struct task_struct *task, struct task_struct *next)
{
	struct stint *stint = this_cpu_ptr(&stints);

	WRITE_ONCE(stint->sequence, stint->sequence + 1);
	smp_wmb(); /* see cpu_ns_on() */
	if (stint->task == task)
		charge(task, lockstat_stamp_age_ns(&stint->began));
	stint->task = is_idle_task(next) ? NULL : next;
	lockstat_stamp_set(&stint->began, false);
	smp_store_release(&stint->sequence, stint->sequence + 1); /* likewise */
}

/* As the load average counts them: a kernel thread that waits for work adds TASK_NOLOAD. */
static __always_inline bool sleeps_uninterruptibly(struct task_struct *task)
{
	return (task_raw_state(task) & TASK_IDLE) == TASK_UNINTERRUPTIBLE;
}

/*
 * To captures of the whole machine, one task's time is as good as another's. The last two are both
 * nearly always zero, and share a branch.
 */
static __always_inline bool is_uneventful(struct task_struct *previous, struct task_struct *next)
{
	return !sleeps_uninterruptibly(previous) && __this_cpu_read(stints.task) == previous &&
	       !is_idle_task(next) &&
	       !(READ_ONCE(lockstat_running.sleeps_are_scoped) |
		 atomic_read(lockstat_sleepers_like(next)));
}

static noinline void note_switch(bool preempted, struct task_struct *previous,
				 struct task_struct *next)
{
	end_stint(previous, next);
	if (!preempted && sleeps_uninterruptibly(previous))
		lockstat_sleep_begin(__builtin_frame_address(0));
	if (unlikely(atomic_read(lockstat_sleepers_like(next))))
		lockstat_sleep_end(next);
}

static __always_inline void follow_sleeps(bool preempted, struct task_struct *previous,
					  struct task_struct *next)
{
	if (is_uneventful(previous, next))
		__this_cpu_write(stints.task, next);
	else
		note_switch(preempted, previous, next);
}

static noinline void follow_both(bool was_interruptible, bool preempted,
				 struct task_struct *previous, struct task_struct *next)
{
	follow_sleeps(preempted, previous, next);
	if (READ_ONCE(lockstat_running.with_user_locks))
		lockstat_user_locks_switch(was_interruptible, preempted, previous, next);
}

/* Each call is the last step, and the tasks keep their places, so that no register is moved. */
static __always_inline void on_switch(bool preempted, struct task_struct *previous,
				      struct task_struct *next, bool was_interruptible)
{
	if (!((unsigned long)previous->mm | (unsigned long)next->mm))
		follow_sleeps(preempted, previous, next);
	else if (READ_ONCE(follows_sleeps))
		follow_both(was_interruptible, preempted, previous, next);
	else
		lockstat_user_locks_switch(was_interruptible, preempted, previous, next);
}
DEFINE_SWITCH_HANDLER(on_switch)

/* No CPU is interrupted or waited for without end: it may be stuck on a lock. */
static u64 cpu_ns_on(const struct lockstat_capture *capture, unsigned int cpu)
{
	const struct stint *stint = per_cpu_ptr(&stints, cpu);
	unsigned int sequence, tries = 0;
	struct task_struct *task;
	struct stint open;
	u64 ns;

	do {
		sequence = smp_load_acquire(&stint->sequence); /* see end_stint() */
		open = *stint;
		ns = READ_ONCE(per_cpu_ptr(capture->cpus, cpu)->cpu_ns);
		smp_rmb(); /* likewise */
		if (++tries == READ_TRIES)
			return ns;
	} while (sequence & 1 || sequence != READ_ONCE(stint->sequence));

	rcu_read_lock();
	task = cpu_online(cpu) ? lockstat_task_if_alive(open.task) : NULL;
	if (task && lockstat_filter_has_task(&capture->filter, task, cpu))
		ns += lockstat_stamp_age_ns(&open.began);
	rcu_read_unlock();
	return ns;
}

static u64 cpu_ns(const struct lockstat_capture *capture)
{
	unsigned int cpu;
	u64 sum = 0;

	for_each_possible_cpu(cpu)
		sum += cpu_ns_on(capture, cpu);
	return sum;
}

/* No capture is charged for what it ends: none that counts sleeps is running yet. */
static void begin_stint(void *unused)
{
	end_stint(current, current);
}

/*
 * Each CPU begins a stint, or a task that never leaves its CPU would not be seen. Attaching the hook
 * has waited for each of them too.
 */
static int attach(void)
{
	int ret = lockstat_sleeps_open();

	if (ret)
		return ret;
	WRITE_ONCE(follows_sleeps, true);
	on_each_cpu(begin_stint, NULL, true);
	return 0;
}

static void detach(void)
{
	WRITE_ONCE(follows_sleeps, false);
	lockstat_sleeps_close();
}

static const struct lockstat_hook hooks[] = {
	LOCKSTAT_HOOK(sched_switch, SWITCH_HANDLER(on_switch)),
	{},
};

const struct lockstat_event_source lockstat_switch_source = {
	.flag = LOCKSTAT_CONFIG_SLEEPS | LOCKSTAT_CONFIG_USER_LOCKS,
	.hooks = hooks,
};

const struct lockstat_event_source lockstat_sleep_source = {
	.flag = LOCKSTAT_CONFIG_SLEEPS,
	.terms.refused_keys =
		LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_NAME | LOCKSTAT_KEY_OBJECT | LOCKSTAT_OWNER_KEYS,
	.terms.refused_flags = LOCKSTAT_CONFIG_RELEASES | LOCKSTAT_CONFIG_WAKERS |
			       LOCKSTAT_CONFIG_STREAM | LOCKSTAT_CONFIG_LOCKDEP |
			       LOCKSTAT_USER_FLAGS,
	.terms.refuses_types = true,
	.terms.refuses_locks = true,
	.terms.replaces_contention = true,
	.attach = attach,
	.detach = detach,
	.bytes = lockstat_sleeps_bytes,
	.cpu_ns = cpu_ns,
};
