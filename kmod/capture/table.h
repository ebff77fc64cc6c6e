/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_TABLE_H
#define LOCKSTAT_CAPTURE_TABLE_H

#include "capture/entry.h"
#include "capture/roster.h"

/* The high halves of a histogram. Few rows ever count 2^32 waits, so they share a stock of these. */
struct lockstat_carries {
	unsigned long taken;
	u32 histogram[LOCKSTAT_NR_BUCKETS];
};

struct lockstat_table_row {
	struct lockstat_table_row *next;
	struct lockstat_table_row **chain; /* NULL while the row is free */
	u32 index; /* in the table's rows and scores */
	u32 carries; /* their number in its stock, counted from 1; or 0 */
	u64 count;
	struct lockstat_times times;
	u32 histogram[LOCKSTAT_NR_BUCKETS];
	struct lockstat_packed_key key; /* must be last; its blame may follow */
};

/*
 * A bounded hash table that keeps the heavy rows. Handlers on all CPUs add their
 * tallies' entries to it, and one reader at a time holds the capture's lock.
 *
 * A chain and its rows belong to whoever has taken the chain's head away. Only
 * the reader waits for one; a handler that finds it gone tries another entry.
 *
 * When the table is full, a new key takes over the row with the lowest score in a
 * sample, whose waits are folded into the other waits of their type. The score is
 * its time and blame, plus the score that the row had when it was taken over (as in
 * the Space-Saving algorithm). So newcomers overtake rows that have gone quiet.
 */
struct lockstat_table {
	struct lockstat_layout layout;
	u64 hash_factor;
	u32 max_rows;
	u32 stride;
	u32 chain_shift;
	u32 sample_step;
	u32 nr_carries;
	u32 nr_types; /* that its waits can have */
	bool frozen; /* the reader is copying it, so handlers must not fold a row */
	void *rows;
	u64 *scores; /* of each row; apart from them, so that a sample touches less memory */
	struct lockstat_table_row **chains;
	struct lockstat_carries *carries;
	struct lockstat_roster *roster; /* NULL, or the table is by lock alone, and owns it */

	/* @rows is a ring, in which the positions from @first up to @end are in use. */
	unsigned long first ____cacheline_aligned;
	unsigned long end;

	/* The reader's own. */
	u64 emptied_ns; /* the capture's duration when the table was last empty */
	struct lockstat_sums other[LOCKSTAT_NR_ALL_TYPES];
};

/* What one writer has folded. Each has its own, or all CPUs would write one cache line. */
struct lockstat_folds {
	u32 next_sample;
	struct lockstat_sums *other; /* for each of the table's types */
	struct lockstat_streak streak;
};

struct lockstat_table *lockstat_table_alloc(const struct lockstat_table_config *config,
					    u32 stack_depth, u32 nr_types);
void lockstat_table_free(struct lockstat_table *table);
size_t lockstat_table_bytes(const struct lockstat_table *table);

/* For the reader. Handlers may add more at any time. */
static inline u32 lockstat_table_nr_rows(const struct lockstat_table *table)
{
	return READ_ONCE(table->end) - table->first;
}

/* Freezing takes effect once the reader has had each tally in hand. */
static inline void lockstat_table_freeze(struct lockstat_table *table, bool frozen)
{
	/* A handler that sees it thawed sees the rows that were freed meanwhile. */
	smp_store_release(&table->frozen, frozen);
}

#endif
