/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names for the locks that are no variable of their own. Such a lock is called by its struct and
 * member where that is certain, and else by a function that takes it. Both depend on all that is
 * known of its takers, so first the waits are noted, and then the names are asked for.
 */
#ifndef SYMBOLS_LOCKS_H
#define SYMBOLS_LOCKS_H

#include "symbols/heap.h"
#include "symbols/kernel_symbols.h"
#include "symbols/variables.h"

/* What the instances of a lock have in common. It is interned, and so has no padding. */
struct lock_place {
	struct lockstat_slab slab; /* its cache is empty if it is in none */
	struct variable variable; /* its symbol is NULL if it is in none */
	u64 kind; /* as type_kind() gives it */
	/* Where a row has the locks of a whole cache: its function, which alone tells them apart. */
	const char *taker;
};

/* A zeroed one is ready for use, once it has @kernel. */
struct locks {
	struct kernel_symbols *kernel; /* NULL if the sizes of variables are not to be had */
	struct heap heap;
	const struct filter *filter; /* NULL, or one whose names are used wherever they are true */
	void *instances, *uses, *shares; /* tsearch() trees */
	size_t nr_instances;
	u64 round;
};

struct lock_name {
	const char *text; /* interned; NULL if there is none */
	const char *shortfall; /* NULL, or what is missing for a better one; interned */
};

/* Whether its name depends on who takes it. */
bool place_needs_takers(const struct lock_place *place);
/* @taker is interned, and had @waits at the monotonic time @now_ns. This loads no types. */
void locks_note(struct locks *locks, const struct lock_place *place, u64 address,
		const struct taker *taker, u64 waits, u64 now_ns);
/* The first answer for a lock stands until locks_reconsider(). */
struct lock_name locks_name(struct locks *locks, const struct lock_place *place, u64 address);

/* Between two results: lets what has been noted since a lock was named count too. */
static inline void locks_reconsider(struct locks *locks)
{
	locks->round++;
}

/* Forgets which locks were seen, of which a long run meets no end. */
void locks_forget(struct locks *locks);
void locks_free(struct locks *locks);

#endif /* SYMBOLS_LOCKS_H */
