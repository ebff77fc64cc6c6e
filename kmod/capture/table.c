// SPDX-License-Identifier: GPL-2.0
/* Making and reading a table, and its rarely needed parts. */
#include <linux/log2.h>
#include <linux/sched.h>

#include "capture/memory.h"
#include "capture/rows.h"

/* So that even in a small table, few entries of a tally want the same chain. */
#define MIN_CHAIN_BITS 8
#define SAMPLE_ROWS 8
#define ROWS_PER_CARRIES 64
#define MIN_CARRIES 16

static size_t nr_chains(const struct lockstat_table *table)
{
	return BIT(64 - table->chain_shift);
}

static size_t nr_carries(const struct lockstat_table *table)
{
	return min(table->max_rows, table->max_rows / ROWS_PER_CARRIES + MIN_CARRIES);
}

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
	table->chain_shift = 64 - max(order_base_2(table->max_rows) + 1, MIN_CHAIN_BITS);
	table->sample_step = max(table->max_rows / SAMPLE_ROWS, 1U);
	table->rows = lockstat_alloc((size_t)table->max_rows * table->stride);
	table->scores = lockstat_alloc(table->max_rows * sizeof(*table->scores));
	table->chains = lockstat_alloc(nr_chains(table) * sizeof(*table->chains));
	table->carries = lockstat_alloc(nr_carries(table) * sizeof(*table->carries));
	if (!table->rows || !table->scores || !table->chains || !table->carries) {
		lockstat_table_free(table);
		return NULL;
	}
	return table;
}

void lockstat_table_free(struct lockstat_table *table)
{
	lockstat_free(table->carries);
	lockstat_free(table->chains);
	lockstat_free(table->scores);
	lockstat_free(table->rows);
	lockstat_free(table);
}

size_t lockstat_table_bytes(const struct lockstat_table *table)
{
	return sizeof(*table) + table->max_rows * (table->stride + sizeof(*table->scores)) +
	       nr_chains(table) * sizeof(*table->chains) +
	       nr_carries(table) * sizeof(*table->carries);
}

void lockstat_row_add_carries(const struct lockstat_table_row *row, struct lockstat_stats *stats)
{
	lockstat_each_bucket(bucket, &row->times,
			     stats->histogram[bucket] += (u64)row->carries->histogram[bucket]
							 << 32);
}

void lockstat_row_drop_carries(struct lockstat_table_row *row)
{
	memset(row->carries->histogram, 0, sizeof(row->carries->histogram));
	smp_store_release(&row->carries->taken, 0); /* see take_carries() */
	row->carries = NULL;
}

static struct lockstat_carries *take_carries(struct lockstat_table *table)
{
	struct lockstat_carries *carries;

	for (carries = table->carries; carries < table->carries + nr_carries(table); carries++)
		if (!READ_ONCE(carries->taken) && !xchg(&carries->taken, 1))
			return carries;
	return NULL;
}

/* Readies @row for an entry that could overflow its histogram. Fails if the stock has run out. */
bool lockstat_row_carry(struct lockstat_table *table, struct lockstat_table_row *row,
			const struct lockstat_entry *entry)
{
	size_t bucket;

	for (bucket = entry->times.min_bucket; bucket <= entry->times.max_bucket; bucket++) {
		if (entry->histogram[bucket] <= U32_MAX - row->histogram[bucket])
			continue;
		row->carries = row->carries ?: take_carries(table);
		if (!row->carries)
			return false;
		row->carries->histogram[bucket]++;
	}
	return true;
}

/* Counts the waits of @entry among the other ones. */
void lockstat_folds_absorb(struct lockstat_folds *folds, const struct lockstat_entry *entry)
{
	struct lockstat_stats *other = &folds->other[entry->key.type];

	lockstat_stats_add(other, lockstat_entry_count(entry), &entry->times);
	lockstat_each_bucket(bucket, &entry->times,
			     other->histogram[bucket] += entry->histogram[bucket]);
}

/**
 * lockstat_table_read() - go through the oldest rows of a frozen table
 * @table: the table
 * @count: how many; at most lockstat_table_nr_rows()
 * @clear: free each one in the same step, and forget the other waits
 * @visit: NULL, or called for each while no handler can change it
 * @arg: for @visit
 */
void lockstat_table_read(struct lockstat_table *table, u32 count, bool clear,
			 lockstat_row_visitor *visit, void *arg)
{
	unsigned long position, end = table->first + count;

	for (position = table->first; position != end; position++) {
		struct lockstat_table_row *row = lockstat_row_at(table, position % table->max_rows);
		struct lockstat_chain chain;

		/* A handler may have only just taken the row. */
		while (!READ_ONCE(row->chain) ||
		       !lockstat_take_chain(&chain, READ_ONCE(row->chain)))
			cpu_relax();
		if (visit)
			visit(table, row, arg);
		if (clear) {
			lockstat_unlink_row(&chain, row);
			lockstat_empty_row(row);
			WRITE_ONCE(row->chain, NULL);
			smp_store_release(&table->first,
					  position + 1); /* see lockstat_take_free_row() */
		}
		lockstat_return_chain(&chain);
		cond_resched();
	}
	if (clear)
		memset(table->other, 0, sizeof(table->other));
}
