// SPDX-License-Identifier: GPL-2.0
/* The less travelled paths of a per-CPU tally: new keys, and passing entries on to the table. */
#include <linux/sched.h>

#include "base/memory.h"
#include "capture/rows.h"
#include "capture/tally.h"

/* With fewer free entries than the first, the next begin tries to make it the second. */
#define FEW_FREE 4
#define ENOUGH_FREE 14
/* Longer chains would cost more than the entries save. */
#define MAX_ENTRIES (3 * LOCKSTAT_TALLY_CHAINS / 2)
#define MIN_ENTRIES 20

DEFINE_PER_CPU(bool, lockstat_crowded);

static const u32 shape_keys[LOCKSTAT_NR_SHAPES] = {
	[LOCKSTAT_BY_LOCK] = LOCKSTAT_KEY_LOCK,
	[LOCKSTAT_BY_STACK] = LOCKSTAT_KEY_STACK,
	[LOCKSTAT_BY_LOCK_AND_STACK] = LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK,
	[LOCKSTAT_BY_THREAD] = LOCKSTAT_KEY_THREAD,
	[LOCKSTAT_BY_OWNER] = LOCKSTAT_KEY_OWNER,
	[LOCKSTAT_BY_LOCK_AND_OBJECT] = LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_OBJECT,
	[LOCKSTAT_BY_BOTH_STACKS] = LOCKSTAT_KEY_STACK | LOCKSTAT_KEY_USER_STACK,
};

static size_t entry_stride(const struct lockstat_table *table)
{
	return offsetof(struct lockstat_entry, key) + lockstat_packed_size(&table->layout);
}

static bool has_table(struct lockstat_table *const *tables, u32 keys)
{
	while (*tables && (*tables)->layout.keys != keys)
		tables++;
	return *tables;
}

/* Every tally gets as many entries as the others, except one that another's entries serve. */
static size_t tally_capacity(struct lockstat_table *const *tables,
			     const struct lockstat_table *table, size_t entry_bytes)
{
	size_t one_of_each = 0;

	if (table->layout.keys == shape_keys[LOCKSTAT_BY_LOCK] &&
	    has_table(tables, shape_keys[LOCKSTAT_BY_LOCK_AND_STACK]))
		return MIN_ENTRIES;
	for (; *tables; tables++)
		one_of_each += entry_stride(*tables);
	return clamp_t(size_t, entry_bytes / one_of_each, MIN_ENTRIES, MAX_ENTRIES);
}

/* @tables ends with NULL, and is not empty. @entry_bytes is the most that all entries should take. */
size_t lockstat_tallies_bytes(struct lockstat_table *const *tables, size_t entry_bytes)
{
	size_t bytes = sizeof(struct lockstat_tallies);
	struct lockstat_table *const *table;

	for (table = tables; *table; table++)
		bytes += sizeof(struct lockstat_tally) +
			 tally_capacity(tables, *table, entry_bytes) * entry_stride(*table) +
			 (*table)->nr_types * sizeof(struct lockstat_sums);
	return bytes;
}

/* Its histogram is zeroed already. */
static __always_inline void add_free_entry(struct lockstat_tally *tally,
					   struct lockstat_entry *entry)
{
	entry->room = LOCKSTAT_ENTRY_WAITS;
	entry->is_used = false;
	entry->next = tally->free;
	tally->free = entry;
	tally->nr_free++;
}

static __always_inline struct lockstat_entry *advance_hand(struct lockstat_tally *tally)
{
	struct lockstat_entry *entry = tally->hand;

	tally->hand = (void *)entry + tally->stride;
	if (unlikely(tally->hand == tally->end))
		tally->hand = (void *)tally->entries;
	return entry;
}

/* Returns where it ends. */
static void *init_tally(struct lockstat_tally *tally, struct lockstat_table *table, size_t capacity)
{
	tally->table = table;
	if ((table->layout.keys & ~LOCKSTAT_KEY_STACK) == LOCKSTAT_KEY_LOCK)
		tally->first_words = table->layout.nr_words;
	tally->capacity = capacity;
	tally->stride = entry_stride(table);
	tally->hand = (void *)tally->entries;
	tally->end = (void *)&tally->entries[capacity * tally->stride];
	while (capacity--)
		add_free_entry(tally, (void *)&tally->entries[capacity * tally->stride]);
	tally->folds.other = (void *)tally->end;
	return tally->folds.other + table->nr_types;
}

static struct lockstat_tally **vacancy_for(struct lockstat_tallies *tallies, u32 keys)
{
	struct lockstat_tally **place = tallies->unshaped;
	unsigned int shape;

	for (shape = 0; shape < LOCKSTAT_NR_SHAPES; shape++)
		if (keys == shape_keys[shape] && !tallies->shaped[shape])
			return &tallies->shaped[shape];
	while (*place)
		place++;
	return place;
}

struct lockstat_tallies *lockstat_tallies_alloc(struct lockstat_table *const *tables,
						size_t entry_bytes, int node)
{
	struct lockstat_tallies *tallies =
		lockstat_alloc_node(lockstat_tallies_bytes(tables, entry_bytes), node);
	struct lockstat_tally *tally;
	unsigned int i;

	if (!tallies)
		return NULL;

	for (i = 0, tally = (void *)(tallies + 1); tables[i]; i++) {
		tallies->all[i] = tally;
		*vacancy_for(tallies, tables[i]->layout.keys) = tally;
		tally = init_tally(tally, tables[i],
				   tally_capacity(tables, tables[i], entry_bytes));
	}
	if (tallies->shaped[LOCKSTAT_BY_LOCK_AND_STACK]) {
		tallies->shaped[LOCKSTAT_BY_LOCK_AND_STACK]->by_lock =
			tallies->shaped[LOCKSTAT_BY_LOCK];
		tallies->shaped[LOCKSTAT_BY_LOCK] = NULL;
	}
	for (i = 0; i < LOCKSTAT_NR_SHAPES && !tallies->unshaped[0]; i++)
		tallies->shapes |= tallies->shaped[i] ? BIT(i) : 0;
	return tallies;
}

static __always_inline void unlink_entry(struct lockstat_tally *tally, struct lockstat_entry *entry)
{
	struct lockstat_entry **link = &tally->chains[entry->chain];

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
}

/* Returns an entry on @chain, which has yet to get its key and figures. There must be a free one. */
static __always_inline struct lockstat_entry *take_entry(struct lockstat_tally *tally, size_t chain)
{
	struct lockstat_entry *entry = tally->free;

	tally->free = entry->next;
	if (unlikely(--tally->nr_free < FEW_FREE))
		this_cpu_write(lockstat_crowded, true);

	entry->next = tally->chains[chain];
	tally->chains[chain] = entry;
	entry->chain = chain;
	entry->is_used = true;
	return entry;
}

static void force_room(struct lockstat_tally *tally);

/* Adds @from, of a tally by lock and stack, to @tally, which is by lock. */
static noinline void keep_by_lock(struct lockstat_tally *tally, const struct lockstat_entry *from)
{
	size_t chain = lockstat_lock_chain(from->key.lock), count = lockstat_entry_count(from);
	struct lockstat_entry *entry = tally->chains[chain];

	while (entry && !(entry->room >= count &&
			  lockstat_packed_equal(&entry->key, &from->key, LOCKSTAT_LOCK_WORDS)))
		entry = entry->next;
	if (entry) {
		lockstat_times_add(&entry->times, &from->times);
	} else {
		if (!tally->nr_free)
			force_room(tally);
		entry = take_entry(tally, chain);
		entry->times = from->times;
		lockstat_packed_copy(&entry->key, &from->key, LOCKSTAT_LOCK_WORDS);
	}

	lockstat_each_bucket(bucket, &from->times,
			     entry->histogram[bucket] += from->histogram[bucket]);
	entry->room -= count;
	if (!entry->room)
		unlink_entry(tally, entry);
}

/* Its waits are in the tally's own table, or among the other ones. */
static __always_inline void free_entry(struct lockstat_tally *tally, struct lockstat_entry *entry,
				       bool is_reader)
{
	struct lockstat_tally *by_lock = tally->by_lock;
	size_t count = lockstat_entry_count(entry);

	tally->waits += count;
	if (by_lock) {
		if (likely(lockstat_table_absorb(by_lock->table, entry, &by_lock->folds, is_reader,
						 LOCKSTAT_LOCK_WORDS) == LOCKSTAT_ABSORBED))
			by_lock->waits += count;
		else
			keep_by_lock(by_lock, entry);
	}

	/* Too few to be worth a call to memset(). */
	lockstat_each_bucket(bucket, &entry->times, WRITE_ONCE(entry->histogram[bucket], 0));
	if (likely(entry->room))
		unlink_entry(tally, entry);
	add_free_entry(tally, entry);
}

static __always_inline enum lockstat_outcome pass_on_inline(struct lockstat_tally *tally,
							    struct lockstat_entry *entry,
							    bool is_reader, size_t nr_words)
{
	enum lockstat_outcome outcome =
		lockstat_table_absorb(tally->table, entry, &tally->folds, is_reader, nr_words);

	if (likely(outcome == LOCKSTAT_ABSORBED))
		free_entry(tally, entry, is_reader);
	return outcome;
}

static noinline enum lockstat_outcome pass_on(struct lockstat_tally *tally,
					      struct lockstat_entry *entry, bool is_reader)
{
	return pass_on_inline(tally, entry, is_reader, tally->table->layout.nr_words);
}

/* No more waits find it. If the table cannot take it now, it is passed on like any other. */
void lockstat_tally_retire(struct lockstat_tally *tally, struct lockstat_entry *full)
{
	unlink_entry(tally, full);
	pass_on(tally, full, false);
}

static __always_inline void make_room(struct lockstat_tally *tally, size_t nr_words)
{
	unsigned int tries;

	for (tries = ENOUGH_FREE - tally->nr_free; tries; tries--) {
		struct lockstat_entry *entry = advance_hand(tally);

		if (likely(entry->is_used))
			pass_on_inline(tally, entry, false, nr_words);
	}
}

/* Out of line, so that the standing capture's tallies have all the registers. */
static noinline void make_room_in_other(struct lockstat_tally *tally, size_t nr_words)
{
	if (nr_words == LOCKSTAT_LOCK_AND_OBJECT_WORDS)
		make_room(tally, LOCKSTAT_LOCK_AND_OBJECT_WORDS);
	else
		make_room(tally, nr_words);
}

/* Spares the ends, which run with a lock held, from having to pass entries on. */
void lockstat_tallies_make_room(struct lockstat_tallies *tallies)
{
	struct lockstat_tally **next, *tally;

	for (next = tallies->all; (tally = *next); next++) {
		size_t nr_words = tally->table->layout.nr_words;

		if (tally->nr_free >= FEW_FREE)
			continue;
		if (nr_words == LOCKSTAT_LOCK_WORDS)
			make_room(tally, LOCKSTAT_LOCK_WORDS);
		else if (nr_words == LOCKSTAT_LOCK_AND_STACK_WORDS)
			make_room(tally, LOCKSTAT_LOCK_AND_STACK_WORDS);
		else
			make_room_in_other(tally, nr_words);
	}
}

static struct lockstat_blame *blame_of(const struct lockstat_tally *tally,
				       struct lockstat_entry *entry)
{
	const struct lockstat_layout *layout = &tally->table->layout;

	return lockstat_has_blame(layout) ? lockstat_blame_behind(&entry->key, layout->nr_words) :
					    NULL;
}

static u64 weight(const struct lockstat_tally *tally, struct lockstat_entry *entry)
{
	const struct lockstat_blame *blame = blame_of(tally, entry);

	return entry->times.total_ns + (blame ? blame->blame_ns : 0);
}

/*
 * For a tally with no free entry. If the table is full and being read, a light
 * entry is folded. A table with room takes one unless each finds its chain taken,
 * and a CPU that stands still can keep only two chains.
 */
static noinline void force_room(struct lockstat_tally *tally)
{
	struct lockstat_entry *lightest = tally->hand;
	unsigned int tries, refusals = 0;

	for (tries = tally->capacity; tries && refusals < FEW_FREE; tries--) {
		struct lockstat_entry *entry = advance_hand(tally);
		enum lockstat_outcome outcome = pass_on(tally, entry, false);

		if (outcome == LOCKSTAT_ABSORBED)
			return;
		refusals += outcome == LOCKSTAT_NO_ROW;
		if (weight(tally, entry) < weight(tally, lightest))
			lightest = entry;
	}
	lockstat_folds_absorb(&tally->folds, tally->table, lightest);
	free_entry(tally, lightest, false);
}

/* Returns an entry on @chain with no wait and no blame, which has yet to get its key. */
static struct lockstat_entry *add_empty_entry(struct lockstat_tally *tally, size_t chain)
{
	struct lockstat_entry *entry;

	if (!tally->nr_free)
		force_room(tally);
	entry = take_entry(tally, chain);
	entry->times = LOCKSTAT_NO_TIMES;
	if (blame_of(tally, entry))
		*blame_of(tally, entry) = (struct lockstat_blame){};
	return entry;
}

static noinline struct lockstat_entry *add_key(struct lockstat_tally *tally,
					       const struct lockstat_key *key, size_t chain)
{
	struct lockstat_entry *entry = add_empty_entry(tally, chain);

	entry->stack_serial = key->stack_serial;
	lockstat_key_pack(&tally->table->layout, key, &entry->key);
	return entry;
}

/* For a task that has no entry in a tally of the shape LOCKSTAT_BY_OWNER. */
struct lockstat_entry *lockstat_tally_add_task(struct lockstat_tally *tally, u64 type,
					       const struct lockstat_task *task)
{
	struct lockstat_entry *entry = add_empty_entry(tally, lockstat_task_chain(task));

	entry->key.type = type;
	entry->key.lock = 0;
	memcpy(entry->key.words, task, sizeof(*task));
	return entry;
}

static __always_inline struct lockstat_entry *count_first(struct lockstat_entry *entry, u64 ns,
							  size_t bucket)
{
	entry->room = LOCKSTAT_ENTRY_WAITS - 1;
	entry->times = lockstat_one_time(ns, 0, bucket);
	entry->histogram[bucket] = 1;
	return entry;
}

static noinline struct lockstat_entry *count_new(struct lockstat_tally *tally,
						 const struct lockstat_key *key, u64 ns,
						 size_t bucket, size_t chain)
{
	struct lockstat_entry *entry;

	if (!tally->nr_free || tally->table->layout.keys != shape_keys[LOCKSTAT_BY_LOCK_AND_OBJECT])
		return count_first(add_key(tally, key, chain), ns, bucket);

	entry = count_first(take_entry(tally, chain), ns, bucket);
	lockstat_packed_copy(&entry->key, (const void *)key, LOCKSTAT_LOCK_WORDS);
	entry->key.words[LOCKSTAT_LOCK_WORDS] = key->object;
	return entry;
}

/* Counts a wait whose key has no entry on @chain. Leaves its spinning and blame to the caller. */
struct lockstat_entry *lockstat_tally_count_new(struct lockstat_tally *tally,
						const struct lockstat_key *key, u64 ns,
						size_t bucket, size_t chain)
{
	const struct lockstat_packed_key *first_words = (const void *)key;
	struct lockstat_entry *entry;

	if (likely(tally->nr_free) && tally->first_words == LOCKSTAT_LOCK_WORDS) {
		entry = count_first(take_entry(tally, chain), ns, bucket);
		lockstat_packed_copy(&entry->key, first_words, LOCKSTAT_LOCK_WORDS);
	} else if (likely(tally->nr_free) && tally->first_words == LOCKSTAT_LOCK_AND_STACK_WORDS) {
		entry = count_first(take_entry(tally, chain), ns, bucket);
		entry->stack_serial = key->stack_serial;
		lockstat_packed_copy(&entry->key, first_words, LOCKSTAT_LOCK_AND_STACK_WORDS);
	} else {
		return count_new(tally, key, ns, bucket, chain);
	}
	return entry;
}

static struct lockstat_entry *unshaped_entry(struct lockstat_tally *tally,
					     const struct lockstat_key *key)
{
	const struct lockstat_layout *layout = &tally->table->layout;
	size_t chain = lockstat_key_hash(layout, key) >> (32 - LOCKSTAT_TALLY_HASH_BITS);
	struct lockstat_entry *entry = tally->chains[chain];

	while (entry && !lockstat_key_equal(layout, key, &entry->key))
		entry = entry->next;
	return entry ?: add_key(tally, key, chain);
}

void lockstat_tallies_count_unshaped(struct lockstat_tallies *tallies,
				     const struct lockstat_key *key,
				     const struct lockstat_cost *cost)
{
	struct lockstat_tally **next;

	for (next = tallies->unshaped; *next; next++) {
		struct lockstat_entry *entry = unshaped_entry(*next, key);

		if (blame_of(*next, entry))
			lockstat_blame_add(blame_of(*next, entry), &cost->blame);
		lockstat_tally_add(*next, entry, cost->ns, cost->spin_ns,
				   lockstat_bucket(cost->ns));
	}
}

/* Counts a wait in every tally. It never refuses one. */
void lockstat_tallies_count(struct lockstat_tallies *tallies, const struct lockstat_key *key,
			    const struct lockstat_cost *cost)
{
	size_t bucket = lockstat_bucket(cost->ns);
	unsigned int shape;

	for (shape = 0; shape < LOCKSTAT_NR_SHAPES; shape++)
		if (tallies->shaped[shape])
			lockstat_shape_count(tallies, shape, key, *cost, bucket);
	if (tallies->unshaped[0])
		lockstat_tallies_count_unshaped(tallies, key, cost);
}

/* For a wait with no known holder. */
void lockstat_tallies_count_unowned(struct lockstat_tallies *tallies,
				    const struct lockstat_key *key, u64 ns, u64 spin_ns)
{
	const struct lockstat_cost cost = { ns, spin_ns, { .blame_ns = ns } };

	lockstat_tallies_count(tallies, key, &cost);
}

/* For a holder that is not the wait's owner, but stands in @key as if it were. */
void lockstat_tallies_blame(struct lockstat_tallies *tallies, const struct lockstat_key *key,
			    const struct lockstat_blame *blame)
{
	struct lockstat_tally **next;

	if (tallies->shaped[LOCKSTAT_BY_OWNER])
		lockstat_tally_blame_task(tallies->shaped[LOCKSTAT_BY_OWNER], key->type,
					  &key->owner, *blame);
	for (next = tallies->unshaped; *next; next++)
		if (lockstat_has_blame(&(*next)->table->layout))
			lockstat_blame_add(blame_of(*next, unshaped_entry(*next, key)), blame);
}

static void flush_tally(struct lockstat_tally *tally)
{
	unsigned int type;

	/* A handler keeps a chain only for a moment. */
	while (tally->nr_free < tally->capacity) {
		struct lockstat_entry *entry = advance_hand(tally);

		if (entry->is_used && pass_on(tally, entry, true) != LOCKSTAT_ABSORBED)
			cpu_relax();
	}
	for (type = 0; type < tally->table->nr_types; type++)
		lockstat_sums_move(&tally->table->other[type], &tally->folds.other[type]);
	lockstat_streak_end(&tally->folds.streak);
}

/* For the tables' reader. Returns how many waits have reached the first since the last time. */
u64 lockstat_tallies_flush(struct lockstat_tallies *tallies)
{
	struct lockstat_tally **next;
	u64 waits = 0;

	/* First, since it may add to another. */
	if (tallies->shaped[LOCKSTAT_BY_LOCK_AND_STACK])
		flush_tally(tallies->shaped[LOCKSTAT_BY_LOCK_AND_STACK]);
	for (next = tallies->all; *next; next++) {
		flush_tally(*next);
		if (next == tallies->all)
			waits = (*next)->waits;
		(*next)->waits = 0;
	}
	return waits;
}
