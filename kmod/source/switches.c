// SPDX-License-Identifier: GPL-2.0
/*
 * The handler that runs for every context switch, with the run queue locked. It serves both sleeps
 * and user locks, since a second probe would nearly double what a switch pays.
 */
#include "capture/running.h"
#include "compat/compat.h"
#include "source/source.h"
#include "source/stints.h"
#include "source/user_locks.h"

static noinline void follow_both(bool was_interruptible, bool preempted,
				 struct task_struct *previous, struct task_struct *next)
{
	lockstat_follow_sleeps(preempted, previous, next);
	if (READ_ONCE(lockstat_running.with_user_locks))
		lockstat_user_locks_switch(was_interruptible, preempted, previous, next);
}

/* Each call is the last step, and the tasks keep their places, so that no register is moved. */
static __always_inline void on_switch(bool preempted, struct task_struct *previous,
				      struct task_struct *next, bool was_interruptible)
{
	if (!((unsigned long)previous->mm | (unsigned long)next->mm))
		lockstat_follow_sleeps(preempted, previous, next);
	else if (READ_ONCE(lockstat_follows_sleeps))
		follow_both(was_interruptible, preempted, previous, next);
	else
		lockstat_user_locks_switch(was_interruptible, preempted, previous, next);
}
DEFINE_SWITCH_HANDLER(on_switch)

static const struct lockstat_hook hooks[] = {
	LOCKSTAT_HOOK(sched_switch, SWITCH_HANDLER(on_switch)),
	{},
};

const struct lockstat_event_source lockstat_switch_source = {
	.flag = LOCKSTAT_CONFIG_SLEEPS | LOCKSTAT_CONFIG_USER_LOCKS,
	.hooks = hooks,
};
