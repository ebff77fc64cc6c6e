/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_RUNNING_H
#define LOCKSTAT_CAPTURE_RUNNING_H

#include "capture/capture.h"

#define LOCKSTAT_STANDING_INDEX 0

/*
 * The captures that handlers count in. Handlers run with interrupts off, which
 * makes them RCU readers. They may find a capture gone although its bit is set.
 */
struct lockstat_running {
	unsigned long contention; /* bit N: @captures[N] is set, and counts contention events */
	u32 stack_depth; /* the deepest that any of them asks for */
	struct lockstat_capture __rcu *captures[LOCKSTAT_MAX_CAPTURES];
};

extern struct lockstat_running lockstat_running;

static __always_inline struct lockstat_capture *lockstat_running_at(unsigned long index)
{
	return rcu_dereference_sched(lockstat_running.captures[index]);
}

unsigned int lockstat_nr_running(void);
int lockstat_running_free_index(void);
void lockstat_running_set(unsigned int index, struct lockstat_capture *capture);

#endif
