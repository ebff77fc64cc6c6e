// SPDX-License-Identifier: GPL-2.0
/*
 * Futexes and file locks, from the scheduler's events alone, so that no system call pays for them.
 * A task's saved registers tell what it goes to sleep for, and its waker is the releaser.
 */
#include "capture/running.h"
#include "compat/compat.h"
#include "key/context.h"
#include "source/source.h"
#include "source/unlocks.h"
#include "source/user_locks.h"
#include "wait/user_waits.h"

static DEFINE_PER_CPU(u16, stack_guess);

/*
 * A page fault or a kernel lock in the same call sleeps uninterruptibly. A waker that comes before
 * the switch is done has changed the state already.
 */
static __always_inline bool sleeps_interruptibly(struct task_struct *task, bool was_interruptible)
{
	unsigned int state = task_raw_state(task);

	return state & TASK_INTERRUPTIBLE || (state & TASK_WAKING && was_interruptible);
}

static __always_inline void end_waits(struct task_struct *task)
{
	unsigned long indexes = READ_ONCE(lockstat_running.with_user_locks);

	for (; indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));
		struct lockstat_berth berth __uninitialized;

		if (unlikely(!capture || !capture->user_beds))
			continue;
		berth = lockstat_berth_of(capture->user_beds, task);
		while (lockstat_berth_next(&berth, capture->user_beds, task)) {
			lockstat_user_wait_end(capture, &berth, task);
			lockstat_berth_free(&berth);
		}
	}
}

void lockstat_user_locks_switch(bool was_interruptible, bool preempted,
				struct task_struct *previous, struct task_struct *next)
{
	struct lockstat_request request __uninitialized;

	if (!preempted && sleeps_interruptibly(previous, was_interruptible) && previous->mm &&
	    lockstat_request_of(&request, previous))
		lockstat_user_wait_begin(&request);
	if (next->mm)
		end_waits(next);
}

/* Any call may close a file, and so may an exit. */
static noinline bool releases_file_lock(unsigned long *origin)
{
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
	struct lockstat_view view;
	unsigned int outermost;
	bool asks = false;

	/* It drops a file for a process that has gone, or passes on a server's answer. */
	if (current->flags & PF_KTHREAD)
		return false;
	lockstat_stack_save(origin, frames, ARRAY_SIZE(frames), this_cpu_ptr(&stack_guess));
	if (lockstat_find_unlock(frames, LOCKSTAT_TYPE_FILE_LOCK, &outermost) !=
	    LOCKSTAT_SOLE_HOLDER)
		return false;
	if (lockstat_view_open_own(&view)) {
		asks = lockstat_asks_for_file_lock(&view);
		lockstat_view_close_own();
	}
	return !asks;
}

static noinline void on_waiter_waking(struct lockstat_capture *capture,
				      struct lockstat_user_wait *wait)
{
	unsigned long flags;

	if (lockstat_context() != LOCKSTAT_IN_TASK)
		return;
	local_irq_save(flags);
	rcu_read_lock();
	if (wait->is_file_lock ? releases_file_lock(__builtin_frame_address(0)) :
				 current->mm && lockstat_wakes_futex(current))
		lockstat_user_wait_release(capture, wait);
	rcu_read_unlock();
	local_irq_restore(flags);
}

/* The task cannot run, and so free its bed, before this wake-up is done. */
static void on_waking(void *unused, struct task_struct *task)
{
	unsigned long indexes = READ_ONCE(lockstat_running.with_user_holders);

	for (; indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));
		struct lockstat_berth berth;

		if (unlikely(!capture || !capture->user_beds || !capture->sharing))
			continue;
		berth = lockstat_berth_of(capture->user_beds, task);
		while (lockstat_berth_next(&berth, capture->user_beds, task))
			if (lockstat_berth_is_current(&berth, task))
				on_waiter_waking(capture, berth.bed);
	}
}

static const struct lockstat_hook hooks[] = {
	LOCKSTAT_HOOK(sched_waking, on_waking),
	{},
};

const struct lockstat_event_source lockstat_user_lock_source = {
	.flag = LOCKSTAT_CONFIG_USER_LOCKS,
	.terms.refuses_locks = true,
	.hooks = hooks,
};
