/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_SOURCE_STINTS_H
#define LOCKSTAT_SOURCE_STINTS_H

#include "arch/clock.h"
#include "capture/running.h"
#include "compat/compat.h"
#include "wait/sleeps.h"

/*
 * The present turn on a CPU, for which no capture has been charged yet. It is that of @task, and of
 * any before it that were in the same scopes.
 */
struct lockstat_stint {
	unsigned int sequence; /* odd while it and the charges change */
	struct task_struct *task; /* NULL while the CPU is idle */
	struct lockstat_stamp began;
};

DECLARE_PER_CPU(struct lockstat_stint, lockstat_stints);
/* Otherwise the stints are out of date. */
extern bool lockstat_follows_sleeps;

void lockstat_note_switch(bool preempted, struct task_struct *previous, struct task_struct *next);

/* As the load average counts them: a kernel thread that waits for work adds TASK_NOLOAD. */
static __always_inline bool lockstat_sleeps_uninterruptibly(struct task_struct *task)
{
	return (task_raw_state(task) & TASK_IDLE) == TASK_UNINTERRUPTIBLE;
}

/*
 * To captures of the whole machine, one task's time is as good as another's. The last two are both
 * nearly always zero, and share a branch.
 */
static __always_inline bool lockstat_switch_is_uneventful(struct task_struct *previous,
							  struct task_struct *next)
{
	return !lockstat_sleeps_uninterruptibly(previous) &&
	       __this_cpu_read(lockstat_stints.task) == previous && !is_idle_task(next) &&
	       !(READ_ONCE(lockstat_running.sleeps_are_scoped) |
		 atomic_read(lockstat_sleepers_like(next)));
}

/* For the handler of context switches. */
static __always_inline void lockstat_follow_sleeps(bool preempted, struct task_struct *previous,
						   struct task_struct *next)
{
	if (lockstat_switch_is_uneventful(previous, next))
		__this_cpu_write(lockstat_stints.task, next);
	else
		lockstat_note_switch(preempted, previous, next);
}

#endif
