// SPDX-License-Identifier: GPL-2.0
/* What tasks do when they wait for no lock: how long they run, and where else they sleep. */
#include <linux/smp.h>

#include "key/task.h"
#include "source/source.h"
#include "source/stints.h"

#define READ_TRIES 1000

DEFINE_PER_CPU(struct lockstat_stint, lockstat_stints);
bool lockstat_follows_sleeps;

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
	struct lockstat_stint *stint = this_cpu_ptr(&lockstat_stints);

	WRITE_ONCE(stint->sequence, stint->sequence + 1);
	smp_wmb(); /* see cpu_ns_on() */
	if (stint->task == task)
		charge(task, lockstat_stamp_age_ns(&stint->began));
	stint->task = is_idle_task(next) ? NULL : next;
	lockstat_stamp_set(&stint->began, false);
	smp_store_release(&stint->sequence, stint->sequence + 1); /* likewise */
}

void lockstat_note_switch(bool preempted, struct task_struct *previous, struct task_struct *next)
{
	end_stint(previous, next);
	if (!preempted && lockstat_sleeps_uninterruptibly(previous))
		lockstat_sleep_begin(__builtin_frame_address(0));
	if (unlikely(atomic_read(lockstat_sleepers_like(next))))
		lockstat_sleep_end(next);
}

/* No CPU is interrupted or waited for without end: it may be stuck on a lock. */
static u64 cpu_ns_on(const struct lockstat_capture *capture, unsigned int cpu)
{
	const struct lockstat_stint *stint = per_cpu_ptr(&lockstat_stints, cpu);
	unsigned int sequence, tries = 0;
	struct task_struct *task;
	struct lockstat_stint open;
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
	WRITE_ONCE(lockstat_follows_sleeps, true);
	on_each_cpu(begin_stint, NULL, true);
	return 0;
}

static void detach(void)
{
	WRITE_ONCE(lockstat_follows_sleeps, false);
	lockstat_sleeps_close();
}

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
