/* SPDX-License-Identifier: GPL-2.0 */
/* Uninterruptible sleeps that are no part of a lock's wait. All captures share their beds. */
#ifndef LOCKSTAT_WAIT_SLEEPS_H
#define LOCKSTAT_WAIT_SLEEPS_H

#include <linux/hash.h>

#include "capture/capture.h"

#define LOCKSTAT_SLEEPER_BITS 10

/* How many tasks with each hash are in a bed. It spares most switches a look at the beds. */
extern atomic_t lockstat_sleepers[1 << LOCKSTAT_SLEEPER_BITS];

/* @key has only the sleep's type, stack and CPU. It is called under rcu_read_lock(). */
typedef void lockstat_sleep_visitor(struct lockstat_key *key, struct task_struct *task, u64 age_ns,
				    void *arg);

int lockstat_sleeps_open(void);
void lockstat_sleeps_close(void);
size_t lockstat_sleeps_bytes(void);
void lockstat_sleeps_visit_open(const struct lockstat_capture *capture,
				lockstat_sleep_visitor *visit, void *arg);
u64 lockstat_sleeps_count_open(const struct lockstat_capture *capture);

/* These two run in the scheduler, with interrupts off. */
void lockstat_sleep_begin(unsigned long *origin);
void lockstat_sleep_end(struct task_struct *task);

static __always_inline atomic_t *lockstat_sleepers_like(struct task_struct *task)
{
	return &lockstat_sleepers[hash_32((unsigned long)task, LOCKSTAT_SLEEPER_BITS)];
}

#endif
