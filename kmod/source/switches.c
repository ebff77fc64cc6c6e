// SPDX-License-Identifier: GPL-2.0
/*
 * What tasks do when they wait for no lock: how long they run, and where else they sleep
 * uninterruptibly. The handler runs for every context switch, with the run queue locked.
 */
#include <linux/smp.h>

#include "arch/clock.h"
#include "capture/running.h"
#include "compat/compat.h"
#include "key/owner.h"
#include "source/source.h"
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

/* To captures of the whole machine, one task's time is as good as another's. */
static __always_inline bool stint_goes_on(struct task_struct *previous, struct task_struct *next)
{
	return __this_cpu_read(stints.task) == previous && !is_idle_task(next) &&
	       !READ_ONCE(lockstat_running.sleeps_are_scoped);
}

static __always_inline bool may_be_in_bed(struct task_struct *task)
{
	return unlikely(atomic_read(lockstat_sleepers_like(task)));
}

static noinline void note_switch(bool preempted, struct task_struct *previous,
				 struct task_struct *next)
{
	end_stint(previous, next);
	if (!preempted && sleeps_uninterruptibly(previous))
		lockstat_sleep_begin(__builtin_frame_address(0));
	if (may_be_in_bed(next))
		lockstat_sleep_end(next);
}

static __always_inline void on_switch(bool preempted, struct task_struct *previous,
				      struct task_struct *next, bool was_interruptible)
{
	if (sleeps_uninterruptibly(previous) || !stint_goes_on(previous, next) ||
	    may_be_in_bed(next))
		note_switch(preempted, previous, next);
	else
		__this_cpu_write(stints.task, next);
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
	on_each_cpu(begin_stint, NULL, true);
	return lockstat_sleeps_open();
}

static const struct lockstat_hook hooks[] = {
	LOCKSTAT_HOOK(sched_switch, SWITCH_HANDLER(on_switch)),
	{},
};

const struct lockstat_event_source lockstat_switch_source = {
	.flag = LOCKSTAT_CONFIG_SLEEPS,
	.terms.refused_keys =
		LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_NAME | LOCKSTAT_KEY_OBJECT | LOCKSTAT_OWNER_KEYS,
	.terms.refused_flags = LOCKSTAT_CONFIG_RELEASES | LOCKSTAT_CONFIG_WAKERS |
			       LOCKSTAT_CONFIG_STREAM | LOCKSTAT_CONFIG_LOCKDEP |
			       LOCKSTAT_USER_FLAGS,
	.terms.refuses_types = true,
	.terms.refuses_locks = true,
	.terms.replaces_contention = true,
	.hooks = hooks,
	.attach = attach,
	.detach = lockstat_sleeps_close,
	.bytes = lockstat_sleeps_bytes,
	.cpu_ns = cpu_ns,
};
