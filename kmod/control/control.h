/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CONTROL_CONTROL_H
#define LOCKSTAT_CONTROL_CONTROL_H

#include "capture/capture.h"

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
int lockstat_capture_start(struct lockstat_capture *capture);
void lockstat_capture_stop(struct lockstat_capture *capture);
void lockstat_capture_reset(struct lockstat_capture *capture);
void lockstat_capture_status(struct lockstat_capture *capture, struct lockstat_status *status);
struct lockstat_capture *lockstat_standing(void);
int lockstat_standing_start(void);
void lockstat_standing_exit(void);

#endif
