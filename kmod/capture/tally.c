// SPDX-License-Identifier: GPL-2.0
/* The less travelled paths of a per-CPU tally: new keys, and passing entries on to the table. */
#include <linux/sched.h>

#include "capture/memory.h"
#include "capture/tally.h"

/* With fewer free entries than the first, the next begin makes it the second. */
#define FEW_FREE 4
#define ENOUGH_FREE 10
/* Longer chains would cost more than the entries save. */
#define MAX_ENTRIES (3 * LOCKSTAT_TALLY_CHAINS / 2)
#define MIN_ENTRIES (2 * ENOUGH_FREE)

DEFINE_PER_CPU(bool, lockstat_crowded);

static const u32 shape_keys[LOCKSTAT_NR_SHAPES] = {
	[LOCKSTAT_BY_LOCK] = LOCKSTAT_KEY_LOCK,
	[LOCKSTAT_BY_STACK] = LOCKSTAT_KEY_STACK,
	[LOCKSTAT_BY_LOCK_AND_STACK] = LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK,
	[LOCKSTAT_BY_THREAD] = LOCKSTAT_KEY_THREAD,
	[LOCKSTAT_BY_OWNER] = LOCKSTAT_KEY_OWNER,
};

static size_t entry_stride(const struct lockstat_table *table)
{
	return offsetof(struct lockstat_entry, key) + lockstat_packed_size(&table->layout);
}

/* Every tally gets as many entries as the others. */
static size_t tally_capacity(struct lockstat_table *const *tables, size_t entry_bytes)
{
	size_t one_of_each = 0;

	for (; *tables; tables++)
		one_of_each += entry_stride(*tables);
	return clamp_t(size_t, entry_bytes / one_of_each, MIN_ENTRIES, MAX_ENTRIES);
}

/* @tables ends with NULL, and is not empty. @entry_bytes is about what all entries may take. */
size_t lockstat_tallies_bytes(struct lockstat_table *const *tables, size_t entry_bytes)
{
	size_t capacity = tally_capacity(tables, entry_bytes);
	size_t bytes = sizeof(struct lockstat_tallies);

	for (; *tables; tables++)
		bytes += sizeof(struct lockstat_tally) + capacity * entry_stride(*tables);
	return bytes;
}

/* Its histogram is zeroed already. */
static __always_inline void add_free_entry(struct lockstat_tally *tally,
					   struct lockstat_entry *entry)
{
	entry->room = LOCKSTAT_ENTRY_WAITS;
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

static void init_tally(struct lockstat_tally *tally, struct lockstat_table *table, size_t capacity)
{
	tally->table = table;
	tally->capacity = capacity;
	tally->stride = entry_stride(table);
	tally->hand = (void *)tally->entries;
	tally->end = (void *)&tally->entries[capacity * tally->stride];
	while (capacity--)
		add_free_entry(tally, (void *)&tally->entries[capacity * tally->stride]);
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

	for (i = 0, tally = (void *)(tallies + 1); tables[i]; i++, tally = (void *)tally->end) {
		init_tally(tally, tables[i], tally_capacity(tables, entry_bytes));
		tallies->all[i] = tally;
		*vacancy_for(tallies, tables[i]->layout.keys) = tally;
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

/* For an entry that is full. No more waits find it, but it is passed on like any other. */
void lockstat_tally_unlink(struct lockstat_tally *tally, struct lockstat_entry *entry)
{
	unlink_entry(tally, entry);
}

/* Its waits are in the table, or among the other ones. */
static __always_inline void free_entry(struct lockstat_tally *tally, struct lockstat_entry *entry)
{
	tally->waits += lockstat_entry_count(entry);
	if (likely(entry->room))
		unlink_entry(tally, entry);
	add_free_entry(tally, entry);
}

static __always_inline enum lockstat_outcome pass_on(struct lockstat_tally *tally,
						     struct lockstat_entry *entry, bool is_reader)
{
	enum lockstat_outcome outcome =
		lockstat_table_absorb(tally->table, entry, &tally->folds, is_reader);

	if (likely(outcome == LOCKSTAT_ABSORBED))
		free_entry(tally, entry);
	return outcome;
}

/* Spares the ends, which run with a lock held, from having to pass entries on. */
void lockstat_tallies_make_room(struct lockstat_tallies *tallies)
{
	struct lockstat_tally **next, *tally;
	unsigned int tries;

	for (next = tallies->all; (tally = *next); next++) {
		for (tries = MIN_ENTRIES; tally->nr_free < ENOUGH_FREE && tries; tries--) {
			struct lockstat_entry *entry = advance_hand(tally);

			if (lockstat_entry_count(entry))
				pass_on(tally, entry, false);
		}
	}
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
		if (entry->times.total_ns < lightest->times.total_ns)
			lightest = entry;
	}
	lockstat_folds_absorb(&tally->folds, lightest);
	free_entry(tally, lightest);
}

/* Counts a wait whose key has no entry on @chain. */
void lockstat_tally_count_new(struct lockstat_tally *tally, const struct lockstat_key *key, u64 ns,
			      size_t chain)
{
	struct lockstat_entry *entry;

	if (unlikely(tally->nr_free <= FEW_FREE)) {
		this_cpu_write(lockstat_crowded, true);
		if (!tally->nr_free)
			force_room(tally);
	}
	entry = tally->free;
	tally->free = entry->next;
	tally->nr_free--;

	entry->next = tally->chains[chain];
	tally->chains[chain] = entry;
	entry->chain = chain;
	entry->stack_serial = key->stack_serial;
	entry->room = LOCKSTAT_ENTRY_WAITS - 1;
	entry->times = (struct lockstat_times){ ns, ns, ns };
	entry->histogram[lockstat_bucket(ns)] = 1;
	lockstat_key_pack(&tally->table->layout, key, &entry->key);
}

static void count_unshaped(struct lockstat_tally *tally, const struct lockstat_key *key, u64 ns,
			   size_t bucket)
{
	const struct lockstat_layout *layout = &tally->table->layout;
	size_t chain = lockstat_key_hash(layout, key) >> (32 - LOCKSTAT_TALLY_HASH_BITS);
	struct lockstat_entry *entry = tally->chains[chain];

	while (entry && !lockstat_key_equal(layout, key, &entry->key))
		entry = entry->next;
	if (entry)
		lockstat_tally_add(tally, entry, ns, bucket);
	else
		lockstat_tally_count_new(tally, key, ns, chain);
}

/* Counts a wait in every tally. It never refuses one. */
void lockstat_tallies_count(struct lockstat_tallies *tallies, const struct lockstat_key *key, u64 ns)
{
	size_t bucket = lockstat_bucket(ns);
	struct lockstat_tally **next;
	unsigned int shape;

	for (shape = 0; shape < LOCKSTAT_NR_SHAPES; shape++)
		if (tallies->shaped[shape])
			lockstat_shape_count(tallies, shape, key, ns, bucket);
	for (next = tallies->unshaped; *next; next++)
		count_unshaped(*next, key, ns, bucket);
}

static void flush_tally(struct lockstat_tally *tally)
{
	unsigned int type;

	/* A handler keeps a chain only for a moment. */
	while (tally->nr_free < tally->capacity) {
		struct lockstat_entry *entry = advance_hand(tally);

		if (lockstat_entry_count(entry) && pass_on(tally, entry, true) != LOCKSTAT_ABSORBED)
			cpu_relax();
	}
	for (type = 0; tally->waits && type < LOCKSTAT_NR_TYPES; type++)
		lockstat_stats_move(&tally->table->other[type], &tally->folds.other[type]);
}

/* For the tables' reader. Returns how many waits have reached each since the last time. */
u64 lockstat_tallies_flush(struct lockstat_tallies *tallies)
{
	struct lockstat_tally **next;
	u64 waits = 0;

	for (next = tallies->all; *next; next++) {
		flush_tally(*next);
		waits = (*next)->waits;
		(*next)->waits = 0;
	}
	return waits;
}
