/* SPDX-License-Identifier: GPL-2.0 */
/* Long waits as they were while they lasted: with the chain ahead of them, and both sides' stacks. */
#ifndef MODEL_STALLS_H
#define MODEL_STALLS_H

#include "model/waiters.h"

#define MAX_STALL_CHAIN 6

/* The tasks that waited in one way for one lock. */
struct stall {
	u64 seen_ns; /* since 1970 */
	u64 tasks;
	/* The oldest of their waits, and then each one's blocker. They are not linked. */
	struct waiter chain[MAX_STALL_CHAIN];
	size_t length;
};

struct stalls {
	struct stall *all; /* heaviest first */
	size_t count;
};

static inline u64 stall_began_ns(const struct stall *stall)
{
	return stall->seen_ns - min_u64(stall->chain->age_ns, stall->seen_ns);
}

/* About the time that its tasks had waited. */
u64 stall_weight_ns(const struct stall *stall);
/* Fills new @waiters with the chain, and returns its first wait there. */
const struct waiter *stall_link(const struct stall *stall, struct waiters *waiters);

/* Adds @stall, or brings an earlier sighting of it up to date. Keeps the @most heaviest. */
void stalls_add(struct stalls *stalls, const struct stall *stall, size_t most);
/* Does that for the linked @waiters that have lasted @min_age_ns, and returns how many have. */
u64 stalls_note(struct stalls *stalls, const struct waiters *waiters, u64 min_age_ns, u64 seen_ns,
		size_t most);
/* Spares what they refer to from the next transients_sweep(). */
void stalls_keep(const struct stalls *stalls);
void stalls_free(struct stalls *stalls);

#endif /* MODEL_STALLS_H */
