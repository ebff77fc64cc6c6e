/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sleeps on user locks. Such a wait is just the time that its task is off the CPU, so the kernel
 * locks in the same system call are waits of their own. Each capture keeps its own, since each has
 * its own user stacks, and with them its own verdicts.
 */
#ifndef LOCKSTAT_WAIT_USER_WAITS_H
#define LOCKSTAT_WAIT_USER_WAITS_H

#include "app/user_lock.h"
#include "app/user_stacks.h"
#include "capture/capture.h"
#include "capture/user_wait.h"

/* These run in the scheduler, with interrupts off. */
void lockstat_user_wait_begin(const struct lockstat_request *request);
void lockstat_user_wait_end(struct lockstat_capture *capture, const struct lockstat_berth *berth,
			    struct task_struct *task);
void lockstat_user_wait_release(struct lockstat_capture *capture, struct lockstat_user_wait *wait);

/* For user_search.c. The caller holds rcu_read_lock(). */
void lockstat_user_wait_adopt(struct lockstat_capture *capture, const struct lockstat_view *view,
			      const struct lockstat_request *request);
u32 lockstat_claimed_holder(const struct lockstat_view *view,
			    const struct lockstat_request *request,
			    struct lockstat_sorting sorting);
void lockstat_describe_user_lock(struct lockstat_key *key, const struct lockstat_capture *capture,
				 const struct lockstat_user_wait *wait,
				 struct lockstat_sorting sorting);

/* With the verdict that @stack has by now. */
static __always_inline struct lockstat_sorting
lockstat_user_lock_sorting(const struct lockstat_capture *capture, u32 stack, bool is_file_lock)
{
	struct lockstat_sorting sorting = lockstat_sorting_of(capture->user_stacks, stack);

	if (unlikely(is_file_lock))
		return (struct lockstat_sorting){ LOCKSTAT_TYPE_FILE_LOCK };
	sorting.type = sorting.type ?: LOCKSTAT_TYPE_UNSORTED;
	return sorting;
}

static __always_inline struct lockstat_sorting
lockstat_user_wait_sorting(const struct lockstat_capture *capture,
			   const struct lockstat_user_wait *wait)
{
	return lockstat_user_lock_sorting(capture, wait->stack, wait->is_file_lock);
}

#endif
