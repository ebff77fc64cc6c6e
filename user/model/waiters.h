/* SPDX-License-Identifier: GPL-2.0 */
/* The waits that are open at one moment, and who is behind whom. */
#ifndef MODEL_WAITERS_H
#define MODEL_WAITERS_H

#include "model/filter.h"

#define WAITER_KEYS \
	(KEY_LOCK | KEY_CALLER | KEY_STACK | KEY_THREAD | KEY_PROCESS | KEY_OWNER | KEY_OWNER_STACK)

/*
 * @row has WAITER_KEYS and no figures. If the module did not see the wait begin, the age is
 * LOCKSTAT_AGE_UNKNOWN, the owner is unknown, and the lock's and the frames' addresses are 0.
 */
struct waiter {
	struct row row;
	u64 age_ns;
	struct waiter *blocker; /* the owner's own wait, if it has one */
	bool blocks_others; /* it is some waiter's @blocker */
	bool deadlocked; /* following @blocker leads back here, and everyone on the way sleeps */
};

struct waiters {
	struct waiter *all;
	size_t count;
};

static inline bool waiter_has_age(const struct waiter *waiter)
{
	return waiter->age_ns != LOCKSTAT_AGE_UNKNOWN;
}

/* Call waiters_link() after the last. */
void waiters_add(struct waiters *waiters, const struct row *row, u64 age_ns);
/* Sorts them oldest first, and works out the chains. */
void waiters_link(struct waiters *waiters);
void waiters_free(struct waiters *waiters);

/* NULL if that thread is not among them. */
const struct waiter *waiters_find(const struct waiters *waiters, int tid);
/*
 * Fills @chosen with at most @most, oldest first, and returns how many: the oldest that may pass
 * @filter and, whether or not it does, the last wait of each chain that one of those is in.
 */
size_t waiters_choose(const struct waiters *waiters, const struct filter *filter,
		      const struct waiter **chosen, size_t most);
bool waiters_have_deadlock(const struct waiters *waiters);
/* Unmarks each deadlock that was not there, with the same waits, in @earlier. */
void waiters_confirm_deadlocks(struct waiters *waiters, const struct waiters *earlier);

#endif /* MODEL_WAITERS_H */
