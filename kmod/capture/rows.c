// SPDX-License-Identifier: GPL-2.0
/* Reading the rows of a table, and what a row rarely needs. */
#include <linux/sched.h>

#include "capture/rows.h"

static struct lockstat_carries *carries_of(const struct lockstat_table *table,
					   const struct lockstat_table_row *row)
{
	return &table->carries[row->carries - 1];
}

void lockstat_row_add_carries(const struct lockstat_table *table,
			      const struct lockstat_table_row *row, struct lockstat_stats *stats)
{
	const u32 *histogram = carries_of(table, row)->histogram;

	lockstat_each_bucket(bucket, &row->times,
			     stats->histogram[bucket] += (u64)histogram[bucket] << 32);
}

void lockstat_row_drop_carries(const struct lockstat_table *table, struct lockstat_table_row *row)
{
	struct lockstat_carries *carries = carries_of(table, row);

	memset(carries->histogram, 0, sizeof(carries->histogram));
	smp_store_release(&carries->taken, 0); /* see take_carries() */
	row->carries = 0;
}

/* Returns their number, or 0. */
static u32 take_carries(struct lockstat_table *table)
{
	u32 i;

	for (i = 0; i < table->nr_carries; i++)
		if (!READ_ONCE(table->carries[i].taken) && !xchg(&table->carries[i].taken, 1))
			return i + 1;
	return 0;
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
		carries_of(table, row)->histogram[bucket]++;
	}
	return true;
}

/* Counts the waits of @entry among the other ones. */
void lockstat_folds_absorb(struct lockstat_folds *folds, const struct lockstat_table *table,
			   const struct lockstat_entry *entry)
{
	struct lockstat_sums *other = &folds->other[lockstat_plain_type(entry->key.type)];
	const struct lockstat_layout *layout = &table->layout;

	lockstat_stats_add(&other->stats, lockstat_entry_count(entry), &entry->times);
	lockstat_each_bucket(bucket, &entry->times,
			     other->stats.histogram[bucket] += entry->histogram[bucket]);
	other->spin_ns += entry->times.spin_ns;
	if (lockstat_has_blame(layout))
		lockstat_blame_add(&other->blame,
				   lockstat_blame_behind(&entry->key, layout->nr_words));
	if (table->roster)
		lockstat_roster_fold(table->roster, &folds->streak, &entry->key,
				     lockstat_entry_count(entry), entry->times.total_ns);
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
			lockstat_empty_row(table, row);
			WRITE_ONCE(row->chain, NULL);
			/* See lockstat_take_free_row(). */
			smp_store_release(&table->first, position + 1);
		}
		lockstat_return_chain(&chain);
		cond_resched();
	}
	if (clear) {
		memset(table->other, 0, sizeof(table->other));
		lockstat_roster_clear(table->roster);
	}
}

static void add_to_line(const struct lockstat_table *table, const struct lockstat_table_row *row,
			void *totals)
{
	struct lockstat_line *line =
		lockstat_roster_line(table->roster, &row->key, row->times.total_ns);
	struct lockstat_total *total =
		(struct lockstat_total *)totals + (line - table->roster->lines);

	total->count += row->count;
	total->ns += row->times.total_ns;
}

/**
 * lockstat_table_sum_by_name() - add up the waits of each line of a table's roster
 * @table: was frozen and then flushed, so that no row is folded meanwhile, and no streak has waits
 *	that were ever in a row
 * @totals: one for each line, zeroed. A line whose total gets a count is ready to be read.
 */
void lockstat_table_sum_by_name(struct lockstat_table *table, struct lockstat_total *totals)
{
	lockstat_table_read(table, lockstat_table_nr_rows(table), false, add_to_line, totals);
	lockstat_roster_add_folded(table->roster, totals);
}
