/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who held a lock, and when, for as long as it has had waiters without a break. A private
 * capture keeps this, so that each wait can be shared out among its own holders.
 */
#ifndef LOCKSTAT_HOLD_HISTORY_H
#define LOCKSTAT_HOLD_HISTORY_H

#include "hold/queue.h"
#include "hold/stacks.h"

#define LOCKSTAT_NR_HISTORIES 4096
#define LOCKSTAT_HISTORY_WAYS 16
#define LOCKSTAT_KEPT_HOLDS 8
#define LOCKSTAT_NR_RINGS 64
#define LOCKSTAT_RING_HOLDS 256

/* What goes into the key of a holder's row. */
struct lockstat_holder {
	struct lockstat_task task; /* as the capture's pid namespace sees it, with its basis */
	u64 cgroup; /* if the capture wants it */
	u64 throttler; /* an object; with @state */
	u64 user_stack; /* at its release, or else where it took the lock */
	s32 pid; /* in the first namespace; or LOCKSTAT_TASK_* */
	u16 stack;
	u8 state; /* enum lockstat_owner_state */
	u8 origin; /* enum lockstat_owner_origin */
};

#define LOCKSTAT_NO_HOLDER \
	((struct lockstat_holder){ .task.id = LOCKSTAT_TASK_UNKNOWN, .pid = LOCKSTAT_TASK_UNKNOWN })

/* It lasts until the next begins, so the time that a waiter takes to wake up has a holder too. */
struct lockstat_hold {
	struct lockstat_holder holder;
	u64 start_ns;
	u64 released_ns; /* 0 unless that was seen */
	u64 end_ns;
};

/* The latest holds of a lock with a long queue. Few locks need one, so they share a stock. */
struct lockstat_ring {
	unsigned long taken;
	unsigned long count; /* that were ever added */
	struct lockstat_hold holds[LOCKSTAT_RING_HOLDS];
};

struct lockstat_history {
	struct lockstat_queue queue;
	struct lockstat_hold present;
	enum lockstat_type type; /* of its first wait */
	bool is_shared; /* readers have the present hold */
	bool is_in_doubt; /* a handler that saw the lock change hands got no turn */
	bool is_presumed; /* a user lock's holder was only woken, and may not have got it */
	pid_t earlier_taker; /* the last one seen before the present queue formed */
	pid_t releaser; /* the last one */
	pid_t woken; /* by that; 0 if none was */

	/* Earlier holds: the first few, and later those that are too long to forget. */
	unsigned int nr_kept;
	struct lockstat_hold kept[LOCKSTAT_KEPT_HOLDS];
	struct lockstat_ring *ring;
	struct lockstat_hold *previous; /* the one before @present; or NULL */
} ____cacheline_aligned;

/* One capture's. Each start clears them. */
struct lockstat_histories {
	struct lockstat_queues queues;
	struct pid_namespace *pid_ns; /* NULL for the first one */
	struct lockstat_stacks *stacks; /* NULL if it wants none */
	struct lockstat_user_stacks *user_stacks; /* likewise, for the holders of kernel locks */
	struct lockstat_catalog *catalog; /* NULL if it keeps no objects */
	u32 hierarchy; /* of the cgroups that it wants */
	bool wants_cgroups;
	bool wants_namesakes;
	unsigned long first_epoch; /* waits from before it have joined none of these */

	unsigned long names[LOCKSTAT_NR_HISTORIES];
	struct lockstat_history all[LOCKSTAT_NR_HISTORIES];
	struct lockstat_ring rings[LOCKSTAT_NR_RINGS];
};

void lockstat_histories_clear(struct lockstat_histories *histories, unsigned long first_epoch);

/* These two are for whoever has the turn. */
void lockstat_history_close_hold(struct lockstat_histories *histories,
				 struct lockstat_history *history, u64 end_ns);
void lockstat_history_forget(struct lockstat_history *history);

#endif
