/* SPDX-License-Identifier: GPL-2.0 */
/* The text by which results show a lock or a stack: that of the time of the wait. */
#ifndef SYMBOLS_NAMES_H
#define SYMBOLS_NAMES_H

#include "model/row.h"
#include "symbols/locks.h"
#include "symbols/objects.h"
#include "symbols/user_locks.h"

/*
 * The run queue's lock is the only one in the first two cache lines of struct rq. It is at the
 * very start up to Linux 6, and in the second line in 7.3.
 */
#define RUN_QUEUE_SYMBOL "runqueues"
#define RUN_QUEUE_LOCK_SPAN 128

#define MAX_CACHED_NAMES 16384

struct names {
	const struct device *device;
	struct kernel_symbols *kernel;
	struct locks locks;
	struct objects objects;
	struct user_locks user;
	void *cache; /* a tsearch() tree */
	size_t nr_cached; /* with the locks that are remembered */
	/* NULL, or notes more takers with names_set_lock(). It is called once they are needed. */
	void (*find_takers)(struct names *names);
	bool has_found_takers;
};

void names_init(struct names *names, const struct device *device, const struct symbol_files *files);
void names_free(struct names *names);
/* Before a sweep, since its names are transient: keeps them, or forgets them if they are many. */
void names_keep_some(struct names *names);

/* While a capture runs: does what cannot wait until it is read. Returns when that is next due. */
u64 names_tend(struct names *names);
/* Before a new interval or message, whose locks may not be those that had their addresses before. */
void names_reconsider(struct names *names);

/*
 * Sets the symbol, the slab and the variable of a new @row that has its type, and notes who took its lock. That is
 * called by its place for now, if by anything.
 */
void names_set_lock(struct names *names, const struct wait_record *record, struct row *row);
/*
 * Calls it by its member instead, where that is certain, or else by its taker. This may take
 * megabytes of types. Call it once all rows of a result are set, and again for a row that is older.
 */
void names_set_member(struct names *names, struct row *row);
/* NULL, or what is missing for a member's name, as "the module xfs has no BTF"; interned. */
const char *names_shortfall(struct names *names, const struct row *row);
/* At most @max_depth frames of the waiter's stack, beginning after its lock functions. */
struct stack names_stack(struct names *names, const struct wait_record *record, size_t max_depth);
/* The owner's, which also leaves out how the task was switched out, or how it unlocked. */
struct stack names_owner_stack(struct names *names, const struct wait_record *record);

/* NULL for LOCKSTAT_ROLE_NONE. */
const char *role_name(unsigned int role);

#endif /* SYMBOLS_NAMES_H */
