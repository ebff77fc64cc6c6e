/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_HOLDS_H
#define LOCKSTAT_CAPTURE_HOLDS_H

#include "arch/clock.h"
#include "key/key.h"

#define LOCKSTAT_HOLDS_BITS 10

/* A task seen taking a lock after a wait, or releasing one that had waiters. */
struct lockstat_hold {
	unsigned long busy; /* bit 0; whoever finds it set gives up instead of waiting */
	u64 lock;
	enum lockstat_owner_origin origin;
	struct lockstat_stamp when;
	struct lockstat_task task;
	u32 generation;
	u16 stack_guess;
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
};

/*
 * What a capture last saw of each lock's holder, for the waiters who could not
 * see it themselves. Handlers on all CPUs share it. It is only a cache: a lock
 * that hashes to the same hold pushes another out.
 */
struct lockstat_holds {
	struct lockstat_hold holds[1 << LOCKSTAT_HOLDS_BITS];
};

void lockstat_holds_end_wait(struct lockstat_holds *holds, struct lockstat_key *key,
			     const struct lockstat_stamp *began);
void lockstat_holds_release(struct lockstat_holds *holds, u64 lock, unsigned long *origin,
			    unsigned int depth);

#endif
