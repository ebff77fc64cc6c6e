/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_TALLY_H
#define LOCKSTAT_CAPTURE_TALLY_H

#include "capture/stats.h"
#include "key/layout.h"

#define LOCKSTAT_TALLY_HASH_BITS 10

/* Counts are narrow so that more keys fit. A key that fills them gets a new entry. */
struct lockstat_entry {
	struct lockstat_entry *next;
	u32 hash;
	u16 count;
	u64 total_ns;
	u64 min_ns;
	u64 max_ns;
	u16 histogram[LOCKSTAT_NR_BUCKETS];
	struct lockstat_packed_key key; /* must be last */
};

/*
 * A tally is a small hash table of the waits that ended on one CPU since the
 * last flush. It has one user at a time, a handler or the flush, and so needs no
 * synchronisation of its own. It never refuses a wait: when it is full, a light
 * entry is folded into @other to make room.
 *
 * @version is unique among all tallies, and changes whenever an entry stops
 * standing for its key. A pointer to an entry is good while it stays the same.
 */
struct lockstat_tally {
	u64 version;
	u32 used;
	u32 capacity;
	u32 stride;
	u32 hand; /* where the search for a light entry goes on */
	bool spilled; /* @other is not empty */
	struct lockstat_entry *chains[1 << LOCKSTAT_TALLY_HASH_BITS];
	struct lockstat_stats other[LOCKSTAT_NR_TYPES];
	u8 entries[] __aligned(8);
};

struct lockstat_tally *lockstat_tally_alloc(const struct lockstat_layout *layout, size_t bytes,
					    int node);
void lockstat_tally_clear(struct lockstat_tally *tally);
struct lockstat_entry *lockstat_tally_insert(struct lockstat_tally *tally,
					     const struct lockstat_layout *layout,
					     const struct lockstat_key *key, u32 hash);
void lockstat_tally_retire(struct lockstat_tally *tally, struct lockstat_entry *entry);
void lockstat_entry_merge(struct lockstat_stats *to, const struct lockstat_entry *entry);

static inline struct lockstat_entry *lockstat_tally_entry(struct lockstat_tally *tally, u32 index)
{
	return (struct lockstat_entry *)&tally->entries[index * tally->stride];
}

static inline struct lockstat_entry **lockstat_tally_chain(struct lockstat_tally *tally, u32 hash)
{
	return &tally->chains[hash >> (32 - LOCKSTAT_TALLY_HASH_BITS)];
}

/* Early enough for the flush to come before the tally is full. */
static inline bool lockstat_tally_wants_flush(const struct lockstat_tally *tally)
{
	return READ_ONCE(tally->used) >= tally->capacity / 3;
}

static __always_inline struct lockstat_entry *
lockstat_tally_find(struct lockstat_tally *tally, const struct lockstat_layout *layout,
		    const struct lockstat_key *key, u32 hash)
{
	struct lockstat_entry *entry;

	for (entry = *lockstat_tally_chain(tally, hash); entry; entry = entry->next)
		if (likely(lockstat_key_equal(layout, key, &entry->key)))
			break;
	return entry;
}

static __always_inline void lockstat_tally_add(struct lockstat_tally *tally,
					       struct lockstat_entry *entry, u64 ns)
{
	entry->total_ns += ns;
	if (unlikely(ns < entry->min_ns))
		entry->min_ns = ns;
	if (unlikely(ns > entry->max_ns))
		entry->max_ns = ns;
	entry->histogram[lockstat_bucket(ns)]++;
	if (unlikely(++entry->count == U16_MAX))
		lockstat_tally_retire(tally, entry);
}

#endif
