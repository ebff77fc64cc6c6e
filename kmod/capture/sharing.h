/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting a wait in a capture that has histories: in its owner's row, with blame for each holder.
 *
 * That takes as long as the wait has holders, and an end has the lock in hand. So an end
 * in a long queue puts it off, for the lock's next waiter to do as it begins. All of this
 * runs with interrupts off.
 */
#ifndef LOCKSTAT_CAPTURE_SHARING_H
#define LOCKSTAT_CAPTURE_SHARING_H

#include "capture/shelves.h"
#include "hold/shares.h"

#define LOCKSTAT_BACKLOG_WAITS 4

struct lockstat_ended_wait {
	struct lockstat_span span;
	u64 spin_ns;
	unsigned long epoch;
	struct lockstat_key key;
};

/* One for each ring. Whoever has moved a wait's state on with cmpxchg() has it to itself. */
struct lockstat_backlog {
	unsigned int states[LOCKSTAT_BACKLOG_WAITS];
	struct lockstat_ended_wait waits[LOCKSTAT_BACKLOG_WAITS];
} ____cacheline_aligned;

/* What such a capture has beyond the others. */
struct lockstat_sharing {
	/* The capture's. */
	struct lockstat_capture_cpu __percpu *cpus;
	struct lockstat_stream *stream;
	const unsigned long *first_epoch;

	struct lockstat_histories histories;
	struct lockstat_shares __percpu *shares[2]; /* the second for NMIs */
	struct lockstat_backlog backlogs[LOCKSTAT_NR_RINGS];
};

struct lockstat_sharing *lockstat_sharing_alloc(struct pid_namespace *pid_ns, u32 stack_depth);
void lockstat_sharing_free(struct lockstat_sharing *sharing);
size_t lockstat_sharing_bytes(const struct lockstat_sharing *sharing);
void lockstat_sharing_count(struct lockstat_sharing *sharing, struct lockstat_tallies *tallies,
			    struct lockstat_history *history, struct lockstat_ended_wait *wait);
void lockstat_sharing_help(struct lockstat_sharing *sharing, struct lockstat_history *history);
void lockstat_sharing_leave(struct lockstat_sharing *sharing, struct lockstat_history *history);
void lockstat_sharing_flush(struct lockstat_sharing *sharing);

#endif
