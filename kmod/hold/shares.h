/* SPDX-License-Identifier: GPL-2.0 */
/* One wait, shared out among the holds that it lasted through. */
#ifndef LOCKSTAT_HOLD_SHARES_H
#define LOCKSTAT_HOLD_SHARES_H

#include "hold/history.h"

/* With the present hold, and the time that has no holder. */
#define LOCKSTAT_MAX_PORTIONS (LOCKSTAT_KEPT_HOLDS + LOCKSTAT_RING_HOLDS + 2)
#define LOCKSTAT_PORTION_CHAINS 64

/* What goes to one row. A task has several if its stack or basis differed between its holds. */
struct lockstat_portion {
	struct lockstat_holder holder;
	struct lockstat_blame blame;
	u16 next; /* in its chain; 0 ends that */
	u16 kin; /* the task's first portion */
	/* In that one: */
	u16 largest; /* of the task's portions */
	struct lockstat_blame of_task;
};

/* Too large for a stack, so each CPU has one. The first portion is of time with no known holder. */
struct lockstat_shares {
	unsigned int count;
	u64 left_ns; /* that has no holder so far */
	u64 own_ns; /* that fell into the waiter's own holds */
	u16 chains[LOCKSTAT_PORTION_CHAINS]; /* by pid */
	struct lockstat_portion portions[LOCKSTAT_MAX_PORTIONS];
};

struct lockstat_span {
	unsigned long queue; /* the name of its lock's */
	u64 began_ns;
	u64 ns;
	pid_t waiter; /* 0 for an interrupt */
};

const struct lockstat_portion *lockstat_shares_find(struct lockstat_shares *shares,
						    const struct lockstat_history *history,
						    const struct lockstat_span *span);
unsigned int lockstat_shares_list(struct lockstat_shares *shares, struct lockstat_share *list);

#endif
