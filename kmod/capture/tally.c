// SPDX-License-Identifier: GPL-2.0
/* The less travelled paths of a per-CPU tally. */
#include <linux/atomic.h>

#include "capture/memory.h"
#include "capture/tally.h"

#define EVICTION_CANDIDATES 4

/* The high half of a version. The low half counts the entries retired since. */
static atomic_t clears;

struct lockstat_tally *lockstat_tally_alloc(const struct lockstat_layout *layout, size_t bytes,
					    int node)
{
	struct lockstat_tally *tally = lockstat_alloc_node(bytes, node);

	if (!tally)
		return NULL;

	tally->stride = offsetof(struct lockstat_entry, key) + lockstat_packed_size(layout);
	tally->capacity = (bytes - sizeof(*tally)) / tally->stride;
	lockstat_tally_clear(tally);
	return tally;
}

void lockstat_tally_clear(struct lockstat_tally *tally)
{
	u32 i;

	for (i = 0; i < tally->used; i++)
		*lockstat_tally_chain(tally, lockstat_tally_entry(tally, i)->hash) = NULL;
	if (tally->spilled)
		memset(tally->other, 0, sizeof(tally->other));

	tally->version = (u64)atomic_inc_return(&clears) << 32;
	tally->used = 0;
	tally->spilled = false;
}

void lockstat_entry_merge(struct lockstat_stats *to, const struct lockstat_entry *entry)
{
	unsigned int bucket, last = lockstat_bucket(entry->max_ns);

	if (!entry->count)
		return;

	lockstat_stats_add(to, entry->count, entry->total_ns, entry->min_ns, entry->max_ns);
	for (bucket = lockstat_bucket(entry->min_ns); bucket <= last; bucket++)
		to->histogram[bucket] += entry->histogram[bucket];
}

/* Lets no more waits find @entry. The flush still sees the ones it has. */
void lockstat_tally_retire(struct lockstat_tally *tally, struct lockstat_entry *entry)
{
	struct lockstat_entry **link = lockstat_tally_chain(tally, entry->hash);

	while (*link && *link != entry)
		link = &(*link)->next;
	if (*link)
		*link = entry->next;
	tally->version++;
}

static struct lockstat_entry *evict_light_entry(struct lockstat_tally *tally)
{
	struct lockstat_entry *lightest = NULL;
	unsigned int i;

	for (i = 0; i < EVICTION_CANDIDATES; i++) {
		struct lockstat_entry *entry = lockstat_tally_entry(tally, tally->hand);

		if (!lightest || entry->total_ns < lightest->total_ns)
			lightest = entry;
		if (++tally->hand == tally->capacity)
			tally->hand = 0;
	}

	lockstat_tally_retire(tally, lightest);
	lockstat_entry_merge(&tally->other[lightest->key.type], lightest);
	tally->spilled = true;
	return lightest;
}

struct lockstat_entry *lockstat_tally_insert(struct lockstat_tally *tally,
					     const struct lockstat_layout *layout,
					     const struct lockstat_key *key, u32 hash)
{
	struct lockstat_entry **chain = lockstat_tally_chain(tally, hash);
	struct lockstat_entry *entry;

	if (tally->used < tally->capacity) {
		entry = lockstat_tally_entry(tally, tally->used);
		WRITE_ONCE(tally->used, tally->used + 1);
	} else {
		entry = evict_light_entry(tally);
	}

	*entry = (struct lockstat_entry){ .next = *chain, .hash = hash, .min_ns = U64_MAX };
	lockstat_key_pack(layout, key, &entry->key);
	*chain = entry;
	return entry;
}
