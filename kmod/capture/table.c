// SPDX-License-Identifier: GPL-2.0
/* The bounded table into which the per-CPU tallies are flushed. */
#include <linux/log2.h>
#include <linux/sched.h>

#include "capture/memory.h"
#include "capture/stats.h"
#include "capture/table.h"

struct lockstat_table *lockstat_table_alloc(const struct lockstat_table_config *config,
					    u32 stack_depth)
{
	struct lockstat_table *table = lockstat_alloc(sizeof(*table));

	if (!table)
		return NULL;

	lockstat_layout_init(&table->layout, config->keys, stack_depth);
	table->max_rows = config->max_rows;
	table->stride =
		offsetof(struct lockstat_table_row, key) + lockstat_packed_size(&table->layout);
	table->hash_bits = max(order_base_2(table->max_rows), 1);
	table->rows = lockstat_alloc((size_t)table->max_rows * table->stride);
	table->ranks = lockstat_alloc(table->max_rows * sizeof(*table->ranks));
	table->chains = lockstat_alloc(BIT(table->hash_bits) * sizeof(*table->chains));
	if (!table->rows || !table->ranks || !table->chains) {
		lockstat_table_free(table);
		return NULL;
	}
	return table;
}

void lockstat_table_free(struct lockstat_table *table)
{
	lockstat_free(table->chains);
	lockstat_free(table->ranks);
	lockstat_free(table->rows);
	lockstat_free(table);
}

size_t lockstat_table_bytes(const struct lockstat_table *table)
{
	return sizeof(*table) + table->max_rows * (table->stride + sizeof(*table->ranks)) +
	       BIT(table->hash_bits) * sizeof(*table->chains);
}

void lockstat_table_clear(struct lockstat_table *table)
{
	memset(table->chains, 0, BIT(table->hash_bits) * sizeof(*table->chains));
	memset(table->other, 0, sizeof(table->other));
	table->nr_rows = 0;
}

static void sink_first_rank(struct lockstat_table *table)
{
	struct lockstat_table_rank *ranks = table->ranks;
	u32 parent, child;

	for (parent = 0; (child = 2 * parent + 1) < table->nr_rows; parent = child) {
		if (child + 1 < table->nr_rows && ranks[child + 1].score < ranks[child].score)
			child++;
		if (ranks[parent].score <= ranks[child].score)
			break;
		swap(ranks[parent], ranks[child]);
	}
}

/* The row keeps its score, for the next key to build on. */
static struct lockstat_table_row *evict_lightest_row(struct lockstat_table *table)
{
	struct lockstat_table_rank *first = &table->ranks[0];

	while (first->score != first->row->score) {
		first->score = first->row->score;
		sink_first_rank(table);
		cond_resched();
	}

	hlist_del(&first->row->node);
	lockstat_stats_merge(&table->other[first->row->key.type], &first->row->stats);
	return first->row;
}

static struct lockstat_table_row *append_row(struct lockstat_table *table)
{
	struct lockstat_table_row *row = lockstat_table_row(table, table->nr_rows);

	/* Until the first eviction every rank is zero, which is a heap already. */
	row->score = 0;
	table->ranks[table->nr_rows++] = (struct lockstat_table_rank){ .row = row };
	return row;
}

/* Finds or makes @key's row, and returns its statistics for the caller to add to. */
struct lockstat_stats *lockstat_table_charge(struct lockstat_table *table,
					     const struct lockstat_key *key, u64 weight)
{
	/* Names too, or a task that keeps renaming itself could put every row on one chain. */
	u32 hash = lockstat_key_hash(&table->layout, key, table->layout.nr_words);
	struct hlist_head *chain = &table->chains[hash >> (32 - table->hash_bits)];
	struct lockstat_table_row *row;

	hlist_for_each_entry(row, chain, node)
		if (lockstat_key_equal(&table->layout, key, &row->key))
			break;

	if (!row) {
		if (table->nr_rows < table->max_rows)
			row = append_row(table);
		else
			row = evict_lightest_row(table);
		memset(&row->stats, 0, sizeof(row->stats));
		lockstat_key_pack(&table->layout, key, &row->key);
		hlist_add_head(&row->node, chain);
	}

	row->score += weight;
	return &row->stats;
}
