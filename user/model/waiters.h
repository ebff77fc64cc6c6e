/* SPDX-License-Identifier: GPL-2.0 */
/* The waits that are open at one moment, and who is behind whom. */
#ifndef MODEL_WAITERS_H
#define MODEL_WAITERS_H

#include "model/filter.h"

#define WAITER_KEYS                                                                 \
	(KEY_LOCK | KEY_CALLER | KEY_STACK | KEY_THREAD | KEY_PROCESS | KEY_OWNER | \
	 KEY_OWNER_CGROUP | KEY_OWNER_STACK)

/* The last reader to enter a lock. It may have left, so it is never a row's owner. */
struct guess {
	struct task task;
	struct stack stack; /* if it is off the CPU */
	u8 state; /* enum lockstat_owner_state */
	const char *throttler; /* as in a row */
	struct stack user_stack; /* like @stack */
};

/* Whom a waiter is next behind. */
enum ahead {
	AHEAD_UNKNOWN,
	AHEAD_OWNER,
	AHEAD_QUEUED_WRITER, /* readers hold the lock, and only that keeps this one from joining */
	AHEAD_GUESSED_READER,
};

enum deadlock {
	DEADLOCK_NONE,
	DEADLOCK_POSSIBLE, /* the cycle runs through a guess */
	DEADLOCK_CERTAIN,
};

/*
 * @row has WAITER_KEYS and no figures. If the module did not see the wait begin, the age is
 * LOCKSTAT_AGE_UNKNOWN, the owner is unknown, and the lock's and the frames' addresses are 0.
 */
struct waiter {
	struct row row;
	u64 age_ns;
	bool read_held; /* the owner is then unknown */
	bool seen_asleep; /* and so it has not been granted the lock; false if nobody looked */
	bool has_guess;
	struct guess guess;

	/* waiters_link() sets the rest. */
	enum ahead ahead;
	struct waiter *blocker; /* the own wait of the task ahead, if it has one */
	bool blocks_others; /* it is some waiter's @blocker */
	/* Whether following @blocker leads back here, and everyone on the way sleeps. */
	enum deadlock deadlocked;
};

struct waiters {
	struct waiter *all;
	size_t count;
	u32 more_keys; /* that their rows have */
};

static inline bool waiter_has_age(const struct waiter *waiter)
{
	return waiter->age_ns != LOCKSTAT_AGE_UNKNOWN;
}

static inline bool waiter_is_reader_among_readers(const struct waiter *waiter)
{
	return waiter->read_held && waiter->row.type == LOCKSTAT_TYPE_RWSEM_READ;
}

/* NULL for AHEAD_UNKNOWN. */
const struct task *waiter_task_ahead(const struct waiter *waiter);

/* Call waiters_link() after the last. */
void waiters_add(struct waiters *waiters, const struct row *row, u64 age_ns);
/* Likewise, for a lock that readers hold. The owner in @row is taken as a guess. */
void waiters_add_read_held(struct waiters *waiters, const struct row *row, u64 age_ns);
/* Sorts them oldest first, works out the chains, and drops each guess that waits for its lock. */
void waiters_link(struct waiters *waiters);
void waiters_limit_stacks(struct waiters *waiters, size_t depth);
void waiters_free(struct waiters *waiters);

/* NULL if that thread is not among them. */
const struct waiter *waiters_find(const struct waiters *waiters, int tid);
/*
 * Fills @chosen with at most @most, oldest first, and returns how many: the oldest that may pass
 * @filter and, whether or not it does, the last wait of each chain that one of those is in.
 */
size_t waiters_choose(const struct waiters *waiters, const struct filter *filter,
		      const struct waiter **chosen, size_t most);
/* Certain or possible. */
bool waiters_have_deadlock(const struct waiters *waiters);
/* Unmarks each deadlock that was not there, with the same waits, in @earlier. */
void waiters_confirm_deadlocks(struct waiters *waiters, const struct waiters *earlier);

#endif /* MODEL_WAITERS_H */
