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
	LOCKSTAT_BY_LOCK_AND_OBJECT,
	LOCKSTAT_BY_BOTH_STACKS, /* the kernel's and the program's */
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
			    const struct lockstat_cost *cost);
void lockstat_tallies_count_unshaped(struct lockstat_tallies *tallies,
				     const struct lockstat_key *key,
				     const struct lockstat_cost *cost);
void lockstat_tallies_count_unowned(struct lockstat_tallies *tallies,
				    const struct lockstat_key *key, u64 ns, u64 spin_ns);
void lockstat_tallies_blame(struct lockstat_tallies *tallies, const struct lockstat_key *key,
			    const struct lockstat_blame *blame);
struct lockstat_entry *lockstat_tally_count_new(struct lockstat_tally *tally,
						const struct lockstat_key *key, u64 ns,
						size_t bucket, size_t chain);
struct lockstat_entry *lockstat_tally_add_task(struct lockstat_tally *tally, u64 type,
					       const struct lockstat_task *task);
void lockstat_tally_retire(struct lockstat_tally *tally, struct lockstat_entry *full);

/* It may free the entry, so any blame is added first. */
static __always_inline void lockstat_tally_add(struct lockstat_tally *tally,
					       struct lockstat_entry *entry, u64 ns, u64 spin_ns,
					       size_t bucket)
{
	const struct lockstat_times time = lockstat_one_time(ns, spin_ns, bucket);

	lockstat_times_add(&entry->times, &time);
	entry->histogram[bucket]++;
	if (unlikely(!--entry->room))
		lockstat_tally_retire(tally, entry);
}

static __always_inline size_t lockstat_task_chain(const struct lockstat_task *task)
{
	return (u32)task->id % LOCKSTAT_TALLY_CHAINS;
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
	case LOCKSTAT_BY_LOCK_AND_OBJECT:
		return of_lock;
	case LOCKSTAT_BY_STACK:
		return key->stack_serial % LOCKSTAT_TALLY_CHAINS;
	case LOCKSTAT_BY_LOCK_AND_STACK:
		return (of_lock + key->stack_serial) % LOCKSTAT_TALLY_CHAINS;
	case LOCKSTAT_BY_BOTH_STACKS:
		return (key->stack_serial + key->user_stack) % LOCKSTAT_TALLY_CHAINS;
	case LOCKSTAT_BY_THREAD:
		return lockstat_task_chain(&key->thread);
	default:
		return lockstat_task_chain(&key->owner);
	}
}

#define LOCKSTAT_TASK_WORDS (sizeof(struct lockstat_task) / sizeof(u64))

/* A task is packed as it is. */
static __always_inline bool lockstat_is_of_task(const struct lockstat_entry *entry,
						const struct lockstat_task *task)
{
	const u64 *ours = entry->key.words, *theirs = (const u64 *)task;

	return likely(ours[0] == theirs[0] && ours[1] == theirs[1] && ours[2] == theirs[2]);
}

/* A site is the first word of a packed key, and a user stack is the last. */
static __always_inline bool lockstat_shape_equal(enum lockstat_shape shape,
						 const struct lockstat_tally *tally,
						 const struct lockstat_key *key,
						 const struct lockstat_entry *entry)
{
	const struct lockstat_task *task = shape == LOCKSTAT_BY_THREAD ? &key->thread : &key->owner;
	const struct lockstat_packed_key *packed = &entry->key;
	bool by_both = shape == LOCKSTAT_BY_LOCK_AND_STACK;

	if (shape == LOCKSTAT_BY_LOCK_AND_OBJECT && unlikely(packed->words[1] != key->object))
		return false;
	if ((by_both || shape == LOCKSTAT_BY_LOCK || shape == LOCKSTAT_BY_LOCK_AND_OBJECT) &&
	    unlikely(packed->lock != key->lock || packed->words[0] != key->site))
		return false;
	if ((by_both || shape == LOCKSTAT_BY_STACK || shape == LOCKSTAT_BY_BOTH_STACKS) &&
	    unlikely(entry->stack_serial != key->stack_serial))
		return false;
	if (shape == LOCKSTAT_BY_BOTH_STACKS &&
	    unlikely(packed->words[tally->table->layout.nr_words - 1] != key->user_stack))
		return false;
	if ((shape == LOCKSTAT_BY_THREAD || shape == LOCKSTAT_BY_OWNER) &&
	    !lockstat_is_of_task(entry, task))
		return false;
	return likely(packed->type == key->type);
}

static __always_inline void lockstat_blame_task_entry(struct lockstat_entry *entry,
						      const struct lockstat_blame *blame)
{
	lockstat_blame_add(lockstat_blame_behind(&entry->key, LOCKSTAT_TASK_WORDS), blame);
}

static __always_inline void lockstat_shape_count(struct lockstat_tallies *tallies,
						 enum lockstat_shape shape,
						 const struct lockstat_key *key,
						 struct lockstat_cost cost, size_t bucket)
{
	struct lockstat_tally *tally = tallies->shaped[shape];
	struct lockstat_entry *entry;
	size_t chain = lockstat_shape_chain(shape, key);

	for (entry = tally->chains[chain]; likely(entry); entry = entry->next) {
		if (lockstat_shape_equal(shape, tally, key, entry)) {
			if (shape == LOCKSTAT_BY_OWNER)
				lockstat_blame_task_entry(entry, &cost.blame);
			lockstat_tally_add(tally, entry, cost.ns, cost.spin_ns, bucket);
			return;
		}
	}
	entry = lockstat_tally_count_new(tally, key, cost.ns, bucket, chain);
	entry->times.spin_ns += cost.spin_ns;
	if (shape == LOCKSTAT_BY_OWNER)
		lockstat_blame_task_entry(entry, &cost.blame);
}

/* For a tally of the shape LOCKSTAT_BY_OWNER. */
static __always_inline void lockstat_tally_blame_task(struct lockstat_tally *tally, u64 type,
						      const struct lockstat_task *task,
						      struct lockstat_blame blame)
{
	struct lockstat_entry *entry = tally->chains[lockstat_task_chain(task)];

	while (likely(entry) &&
	       unlikely(!lockstat_is_of_task(entry, task) || entry->key.type != type))
		entry = entry->next;
	if (unlikely(!entry))
		entry = lockstat_tally_add_task(tally, type, task);
	lockstat_blame_task_entry(entry, &blame);
}

/* For those of the standing capture. Those by lock and stack serve the table by lock too. */
static __always_inline void lockstat_tallies_count_standing(struct lockstat_tallies *tallies,
							    const struct lockstat_key *key,
							    struct lockstat_cost cost,
							    size_t bucket)
{
	lockstat_shape_count(tallies, LOCKSTAT_BY_STACK, key, cost, bucket);
	lockstat_shape_count(tallies, LOCKSTAT_BY_LOCK_AND_STACK, key, cost, bucket);
	lockstat_shape_count(tallies, LOCKSTAT_BY_THREAD, key, cost, bucket);
	lockstat_shape_count(tallies, LOCKSTAT_BY_OWNER, key, cost, bucket);
}

/* The same as lockstat_tallies_count_unowned(), but quicker for the commonest captures. */
static __always_inline void lockstat_tallies_count_inline(struct lockstat_tallies *tallies,
							  const struct lockstat_key *key, u64 ns,
							  u64 spin_ns)
{
	const struct lockstat_cost cost = { ns, spin_ns, { .blame_ns = ns } };
	size_t bucket = lockstat_bucket(ns);
	u32 shapes = tallies->shapes;

	if (shapes == BIT(LOCKSTAT_BY_THREAD))
		lockstat_shape_count(tallies, LOCKSTAT_BY_THREAD, key, cost, bucket);
	else if (shapes == BIT(LOCKSTAT_BY_LOCK_AND_OBJECT))
		lockstat_shape_count(tallies, LOCKSTAT_BY_LOCK_AND_OBJECT, key, cost, bucket);
	else if (shapes == BIT(LOCKSTAT_BY_STACK))
		lockstat_shape_count(tallies, LOCKSTAT_BY_STACK, key, cost, bucket);
	else if (shapes == BIT(LOCKSTAT_BY_OWNER + 1) - BIT(LOCKSTAT_BY_STACK))
		lockstat_tallies_count_standing(tallies, key, cost, bucket);
	else if (shapes == BIT(LOCKSTAT_BY_LOCK))
		lockstat_shape_count(tallies, LOCKSTAT_BY_LOCK, key, cost, bucket);
	else
		lockstat_tallies_count_unowned(tallies, key, ns, spin_ns);
}

#endif
