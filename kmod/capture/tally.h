/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_TALLY_H
#define LOCKSTAT_CAPTURE_TALLY_H

#include <linux/percpu.h>

#include "capture/config.h"
#include "capture/table.h"

#define LOCKSTAT_TALLY_HASH_BITS 8
#define LOCKSTAT_TALLY_CHAINS (1 << LOCKSTAT_TALLY_HASH_BITS)

/*
 * A tally is one CPU's cache in front of one table, so that a key which keeps
 * coming back costs no shared memory. It has one user at a time, a handler or the
 * flush, and so needs no synchronisation of its own.
 *
 * Whoever needs room passes an entry on to the table there and then. So no wait
 * depends on a worker's coming in time, and one table's keys never cost another's.
 *
 * A new lock is a new key by lock and stack too. To spare it a second entry, the
 * entries of such a tally serve the capture's table by lock as well. That table's
 * own tally then keeps only what found its row busy.
 */
struct lockstat_tally {
	struct lockstat_entry *chains[LOCKSTAT_TALLY_CHAINS];
	struct lockstat_table *table;
	struct lockstat_tally *by_lock; /* NULL, or it gets all that this one passes on */
	struct lockstat_entry *free;
	struct lockstat_entry *hand; /* the next to be passed on */
	struct lockstat_entry *end;
	u32 nr_free;
	u32 capacity;
	u32 stride;
	u32 first_words; /* if its packed keys are the first words of a key, their @nr_words */
	u64 waits; /* passed on since the last flush */
	struct lockstat_folds folds;
	u8 entries[] __aligned(8);
};

/* The keys of the usual views. Their tallies are searched by code made for them. */
enum lockstat_shape {
	LOCKSTAT_BY_LOCK,
	LOCKSTAT_BY_STACK,
	LOCKSTAT_BY_LOCK_AND_STACK,
	LOCKSTAT_BY_THREAD,
	LOCKSTAT_BY_OWNER,
	LOCKSTAT_NR_SHAPES,
};

/* A tally for each table of a capture, in one piece of memory. The lists end with NULL. */
struct lockstat_tallies {
	struct lockstat_tally *shaped[LOCKSTAT_NR_SHAPES]; /* NULL if waits go to none such */
	struct lockstat_tally *unshaped[LOCKSTAT_ALL_TABLES + 1];
	struct lockstat_tally *all[LOCKSTAT_ALL_TABLES + 1];
	u32 shapes; /* bit N: it has shape N; 0 if some tally has none */
};

/* Some tally of this CPU is about to run out of free entries. */
DECLARE_PER_CPU(bool, lockstat_crowded);

size_t lockstat_tallies_bytes(struct lockstat_table *const *tables, size_t entry_bytes);
struct lockstat_tallies *lockstat_tallies_alloc(struct lockstat_table *const *tables,
						size_t entry_bytes, int node);
void lockstat_tallies_make_room(struct lockstat_tallies *tallies);
u64 lockstat_tallies_flush(struct lockstat_tallies *tallies);
void lockstat_tallies_count(struct lockstat_tallies *tallies, const struct lockstat_key *key,
			    u64 ns);
void lockstat_tally_count_new(struct lockstat_tally *tally, const struct lockstat_key *key, u64 ns,
			      size_t bucket, size_t chain);
void lockstat_tally_retire(struct lockstat_tally *tally, struct lockstat_entry *full);

static __always_inline void lockstat_tally_add(struct lockstat_tally *tally,
					       struct lockstat_entry *entry, u64 ns, size_t bucket)
{
	const struct lockstat_times time = lockstat_one_time(ns, bucket);

	lockstat_times_add(&entry->times, &time);
	entry->histogram[bucket]++;
	if (unlikely(!--entry->room))
		lockstat_tally_retire(tally, entry);
}

static __always_inline size_t lockstat_lock_chain(u64 lock)
{
	return lock * GOLDEN_RATIO_64 >> (64 - LOCKSTAT_TALLY_HASH_BITS);
}

/* Serial numbers and ids are spread well enough as they are. */
static __always_inline size_t lockstat_shape_chain(enum lockstat_shape shape,
						   const struct lockstat_key *key)
{
	size_t of_lock = lockstat_lock_chain(key->lock);

	switch (shape) {
	case LOCKSTAT_BY_LOCK:
		return of_lock;
	case LOCKSTAT_BY_STACK:
		return key->stack_serial % LOCKSTAT_TALLY_CHAINS;
	case LOCKSTAT_BY_LOCK_AND_STACK:
		return (of_lock + key->stack_serial) % LOCKSTAT_TALLY_CHAINS;
	case LOCKSTAT_BY_THREAD:
		return (u32)key->thread.id % LOCKSTAT_TALLY_CHAINS;
	default:
		return (u32)key->owner.id % LOCKSTAT_TALLY_CHAINS;
	}
}

/* A task is packed as it is, and a site comes first. */
static __always_inline bool lockstat_shape_equal(enum lockstat_shape shape,
						 const struct lockstat_key *key,
						 const struct lockstat_entry *entry)
{
	const u64 *task = (const u64 *)(shape == LOCKSTAT_BY_THREAD ? &key->thread : &key->owner);
	const struct lockstat_packed_key *packed = &entry->key;
	bool by_both = shape == LOCKSTAT_BY_LOCK_AND_STACK;

	if ((by_both || shape == LOCKSTAT_BY_LOCK) &&
	    unlikely(packed->lock != key->lock || packed->words[0] != key->site))
		return false;
	if ((by_both || shape == LOCKSTAT_BY_STACK) &&
	    unlikely(entry->stack_serial != key->stack_serial))
		return false;
	if ((shape == LOCKSTAT_BY_THREAD || shape == LOCKSTAT_BY_OWNER) &&
	    unlikely(packed->words[0] != task[0] || packed->words[1] != task[1] ||
		     packed->words[2] != task[2]))
		return false;
	return likely(packed->type == key->type);
}

static __always_inline void lockstat_shape_count(struct lockstat_tallies *tallies,
						 enum lockstat_shape shape,
						 const struct lockstat_key *key, u64 ns,
						 size_t bucket)
{
	struct lockstat_tally *tally = tallies->shaped[shape];
	struct lockstat_entry *entry;
	size_t chain = lockstat_shape_chain(shape, key);

	for (entry = tally->chains[chain]; likely(entry); entry = entry->next) {
		if (lockstat_shape_equal(shape, key, entry)) {
			lockstat_tally_add(tally, entry, ns, bucket);
			return;
		}
	}
	lockstat_tally_count_new(tally, key, ns, bucket, chain);
}

/* The same as lockstat_tallies_count(), but quicker for the commonest captures. */
static __always_inline void lockstat_tallies_count_inline(struct lockstat_tallies *tallies,
							  const struct lockstat_key *key, u64 ns)
{
	size_t bucket = lockstat_bucket(ns);
	u32 shapes = tallies->shapes;

	if (shapes == BIT(LOCKSTAT_BY_THREAD)) {
		lockstat_shape_count(tallies, LOCKSTAT_BY_THREAD, key, ns, bucket);
	} else if (shapes == BIT(LOCKSTAT_BY_LOCK)) {
		lockstat_shape_count(tallies, LOCKSTAT_BY_LOCK, key, ns, bucket);
	} else if (shapes == BIT(LOCKSTAT_BY_STACK)) {
		lockstat_shape_count(tallies, LOCKSTAT_BY_STACK, key, ns, bucket);
	} else if (shapes == BIT(LOCKSTAT_NR_SHAPES) - 1 - BIT(LOCKSTAT_BY_LOCK)) {
		lockstat_shape_count(tallies, LOCKSTAT_BY_STACK, key, ns, bucket);
		lockstat_shape_count(tallies, LOCKSTAT_BY_LOCK_AND_STACK, key, ns, bucket);
		lockstat_shape_count(tallies, LOCKSTAT_BY_THREAD, key, ns, bucket);
		lockstat_shape_count(tallies, LOCKSTAT_BY_OWNER, key, ns, bucket);
	} else {
		lockstat_tallies_count(tallies, key, ns);
	}
}

#endif
