/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_RUNNING_H
#define LOCKSTAT_CAPTURE_RUNNING_H

#include <linux/rcupdate.h>

#include "capture/capture.h"

#define LOCKSTAT_STANDING_INDEX 0

/*
 * The captures that handlers count in. Handlers run with interrupts off, which
 * makes them RCU readers. They may find a capture gone although its bit is set.
 *
 * A wait notes the epoch as it begins, and counts only in runs that had begun by
 * then. The other members are up to date for those runs.
 */
struct lockstat_running {
	struct lockstat_capture __rcu *captures[LOCKSTAT_MAX_CAPTURES];
	unsigned long epoch;
	/* Bit N: @captures[N] is set, counts contention events, and is plain or not. */
	unsigned long plain;
	unsigned long choosy;
	unsigned long with_histories; /* some of the choosy ones */
	unsigned long with_ledgers; /* some of the plain ones */
	unsigned long with_objects;
	unsigned long demanding; /* choosy or with objects */
	unsigned long with_sleeps; /* these count no contention events */
	unsigned long with_user_locks;
	unsigned long with_user_holders; /* some of those */
	bool sleeps_are_scoped; /* one of @with_sleeps has a filter */
	u32 plain_needs; /* of all the plain ones */
	u32 stack_depth; /* the deepest that any asks for */
};

extern struct lockstat_running lockstat_running;

static __always_inline struct lockstat_capture *lockstat_running_at(unsigned long index)
{
	return rcu_dereference_sched(lockstat_running.captures[index]);
}

static __always_inline unsigned long lockstat_running_epoch(void)
{
	return smp_load_acquire(&lockstat_running.epoch); /* see lockstat_running_begin_run() */
}

/* For whoever changes the set: the epoch of the next run to begin. */
static inline unsigned long lockstat_running_next_epoch(void)
{
	return lockstat_running.epoch + 1;
}

unsigned int lockstat_nr_running(void);
int lockstat_running_free_index(void);
void lockstat_running_set(unsigned int index, struct lockstat_capture *capture);
void lockstat_running_begin_run(struct lockstat_capture *capture);

#endif
