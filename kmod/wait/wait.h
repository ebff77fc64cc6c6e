/* SPDX-License-Identifier: GPL-2.0 */
/* What an event source calls. All of it is safe in any context that RCU watches. */
#ifndef LOCKSTAT_WAIT_WAIT_H
#define LOCKSTAT_WAIT_WAIT_H

#include <linux/sched.h>
#include <uapi/lockstat.h>

/* The wait's stack begins with the caller of this; with a tail call, with that one's caller. */
void lockstat_wait_begin(void *lock, enum lockstat_type type);
/* For a source that sees a wait for a mutex go to sleep, and spin again. */
void lockstat_wait_sleeps(void *lock);
void lockstat_wait_spins(void *lock);
/* @result is 0 if the waiter has the lock. */
void lockstat_wait_end(void *lock, int result);
void lockstat_wait_forget(struct task_struct *task);

#endif
