/* SPDX-License-Identifier: GPL-2.0 */
/* What an event source calls. All of it is safe in any context that RCU watches. */
#ifndef LOCKSTAT_WAIT_H
#define LOCKSTAT_WAIT_H

#include <linux/sched.h>
#include <uapi/lockstat.h>

void __lockstat_wait_begin(void *lock, enum lockstat_type type, unsigned long *origin);
void lockstat_wait_end(void *lock);
void lockstat_wait_forget(struct task_struct *task);

/* The wait's stack begins with the caller of the function that this is inlined into. */
static __always_inline void lockstat_wait_begin(void *lock, enum lockstat_type type)
{
	__lockstat_wait_begin(lock, type, __builtin_frame_address(0));
	barrier(); /* a tail call would give up the frame */
}

#endif
