/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_TABLE_H
#define LOCKSTAT_CAPTURE_TABLE_H

#include <linux/list.h>

#include "key/layout.h"

struct lockstat_table_row {
	struct hlist_node node;
	u64 score;
	struct lockstat_stats stats;
	struct lockstat_packed_key key; /* must be last */
};

struct lockstat_table_rank {
	u64 score; /* at most the row's: it is brought up to date only to evict */
	struct lockstat_table_row *row;
};

/*
 * A bounded table that keeps the heavy rows. Flushes write it and snapshots read
 * it, under the capture's lock; handlers never see it.
 *
 * When it is full, a new key takes over the row with the lowest score, whose
 * waits are folded into @other. The score is the time waited, plus the score
 * that the row had when it was taken over (the Space-Saving algorithm). So
 * newcomers overtake rows that have gone quiet, and a key that has more than one
 * part in @max_rows of all the time waited always has a row.
 */
struct lockstat_table {
	struct lockstat_layout layout;
	u32 max_rows;
	u32 nr_rows;
	u32 stride;
	u32 hash_bits;
	u64 emptied_ns; /* the capture's duration when the table was last empty */
	void *rows;
	struct hlist_head *chains;
	struct lockstat_table_rank *ranks; /* a min-heap of the rows */
	struct lockstat_stats other[LOCKSTAT_NR_TYPES];
};

struct lockstat_table *lockstat_table_alloc(const struct lockstat_table_config *config,
					    u32 stack_depth);
void lockstat_table_free(struct lockstat_table *table);
size_t lockstat_table_bytes(const struct lockstat_table *table);
void lockstat_table_clear(struct lockstat_table *table);
struct lockstat_stats *lockstat_table_charge(struct lockstat_table *table,
					     const struct lockstat_key *key, u64 weight);

static inline struct lockstat_table_row *lockstat_table_row(const struct lockstat_table *table,
							    u32 index)
{
	return table->rows + (size_t)index * table->stride;
}

#endif
