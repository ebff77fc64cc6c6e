// SPDX-License-Identifier: GPL-2.0
/* The bounded table to which the per-CPU tallies pass their entries. */
#include <linux/atomic.h>
#include <linux/log2.h>
#include <linux/sched.h>

#include "capture/memory.h"
#include "capture/table.h"

/* So that even in a small table, few entries of a tally want the same chain. */
#define MIN_CHAIN_BITS 8
#define SAMPLE_ROWS 8
#define ROWS_PER_CARRIES 64
#define MIN_CARRIES 16
#define CHAIN_TAKEN ((struct lockstat_table_row *)1)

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

/* A chain in its owner's hands. */
struct chain {
	struct lockstat_table_row **head;
	struct lockstat_table_row *first;
};

static __always_inline bool take_chain(struct chain *chain, struct lockstat_table_row **head)
{
	chain->head = head;
	chain->first = xchg(head, CHAIN_TAKEN);
	return chain->first != CHAIN_TAKEN;
}

static __always_inline void return_chain(const struct chain *chain)
{
	/* Our use of its rows comes before the xchg() of its next owner. */
	smp_store_release(chain->head, chain->first);
}

static __always_inline void unlink_row(struct chain *chain, const struct lockstat_table_row *row)
{
	struct lockstat_table_row *before = chain->first;

	if (before == row) {
		chain->first = row->next;
		return;
	}
	while (before->next != row)
		before = before->next;
	before->next = row->next;
}

static __always_inline struct lockstat_table_row *row_at(const struct lockstat_table *table,
							 size_t index)
{
	return table->rows + index * table->stride;
}

void lockstat_row_add_to(const struct lockstat_table_row *row, struct lockstat_stats *stats)
{
	size_t bucket, last;

	lockstat_stats_add(stats, row->count, &row->times);
	lockstat_for_each_bucket(bucket, last, &row->times) {
		stats->histogram[bucket] += row->histogram[bucket];
		if (unlikely(row->carries))
			stats->histogram[bucket] += (u64)row->carries->histogram[bucket] << 32;
	}
}

/* Leaves the histogram zeroed, which is all that a free row needs to be. */
static __always_inline void empty_row(struct lockstat_table_row *row)
{
	size_t bucket, last;

	lockstat_for_each_bucket(bucket, last, &row->times)
		WRITE_ONCE(row->histogram[bucket], 0); /* too few to be worth a call to memset() */
	if (unlikely(row->carries)) {
		memset(row->carries->histogram, 0, sizeof(row->carries->histogram));
		smp_store_release(&row->carries->taken, 0); /* see take_carries() */
		row->carries = NULL;
	}
}

/* Returns the index of a row that was free, or @max_rows. */
static __always_inline size_t take_free_row(struct lockstat_table *table)
{
	unsigned long first, end;

	do {
		/* See lockstat_table_read(). It comes first, so that it is not past @end. */
		first = smp_load_acquire(&table->first);
		end = READ_ONCE(table->end);
		if (end - first >= table->max_rows) {
			smp_rmb(); /* the table was full only if @first has not moved since */
			if (READ_ONCE(table->first) == first)
				return table->max_rows;
		} else if (cmpxchg(&table->end, end, end + 1) == end) {
			return end % table->max_rows;
		}
	} while (true);
}

/* The rows of a sample lie far apart, since keys that came together are often heavy together. */
static __always_inline size_t find_light_row(const struct lockstat_table *table,
					     struct lockstat_folds *folds)
{
	size_t step = table->sample_step, lightest = folds->next_sample++ % step, index;
	u64 lowest = READ_ONCE(table->scores[lightest]);

	for (index = lightest + step; index < table->max_rows; index += step) {
		u64 score = READ_ONCE(table->scores[index]);

		if (score < lowest) {
			lowest = score;
			lightest = index;
		}
	}
	return lightest;
}

/* Takes @row from its key, for one of the chain @ours. It keeps its score, to be built on. */
static __always_inline bool fold_row(struct lockstat_table_row *row, struct chain *ours,
				     struct lockstat_folds *folds)
{
	struct lockstat_table_row **head = READ_ONCE(row->chain);
	struct chain theirs;
	bool still_there;

	if (head == ours->head) {
		unlink_row(ours, row);
	} else {
		if (!head || !take_chain(&theirs, head))
			return false;
		still_there = READ_ONCE(row->chain) == head;
		if (still_there) {
			unlink_row(&theirs, row);
			WRITE_ONCE(row->chain, ours->head);
		}
		return_chain(&theirs);
		if (!still_there)
			return false;
	}

	lockstat_row_add_to(row, &folds->other[row->key.type]);
	empty_row(row);
	return true;
}

/* Returns an empty row on @chain, for the key of @entry; or NULL, and says why. */
static __always_inline struct lockstat_table_row *
add_row(struct lockstat_table *table, struct chain *chain, const struct lockstat_entry *entry,
	struct lockstat_folds *folds, bool is_reader, enum lockstat_outcome *why_not)
{
	/* Before we look whether it is full; see lockstat_table_freeze(). */
	bool may_fold = is_reader || !smp_load_acquire(&table->frozen);
	size_t index = take_free_row(table);
	struct lockstat_table_row *row;

	if (index < table->max_rows) {
		row = row_at(table, index);
		WRITE_ONCE(table->scores[index], 0);
		WRITE_ONCE(row->chain, chain->head);
	} else {
		*why_not = may_fold ? LOCKSTAT_CHAIN_BUSY : LOCKSTAT_NO_ROW;
		if (!may_fold)
			return NULL;
		index = find_light_row(table, folds);
		row = row_at(table, index);
		if (!fold_row(row, chain, folds))
			return NULL;
	}

	row->index = index;
	row->count = 0;
	row->times = LOCKSTAT_NO_TIMES;
	lockstat_packed_copy(&table->layout, &row->key, &entry->key);
	row->next = chain->first;
	chain->first = row;
	return row;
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
static noinline bool carry(struct lockstat_table *table, struct lockstat_table_row *row,
			   const struct lockstat_entry *entry)
{
	size_t bucket, last;

	lockstat_for_each_bucket(bucket, last, &entry->times) {
		if (entry->histogram[bucket] <= U32_MAX - row->histogram[bucket])
			continue;
		row->carries = row->carries ?: take_carries(table);
		if (!row->carries)
			return false;
		row->carries->histogram[bucket]++;
	}
	return true;
}

static __always_inline void move_to_row(struct lockstat_table *table,
					struct lockstat_table_row *row,
					struct lockstat_entry *entry)
{
	const struct lockstat_times *times = &entry->times;
	u64 count = lockstat_entry_count(entry), *score = &table->scores[row->index];
	size_t bucket, last;

	row->count += count;
	WRITE_ONCE(*score, *score + times->total_ns + count);
	lockstat_times_add(&row->times, times->total_ns, times->min_ns, times->max_ns);
	lockstat_for_each_bucket(bucket, last, times) {
		row->histogram[bucket] += entry->histogram[bucket];
		entry->histogram[bucket] = 0;
	}
}

/* Counts the waits of @entry among the other ones, and zeroes its histogram. */
void lockstat_folds_absorb(struct lockstat_folds *folds, struct lockstat_entry *entry)
{
	struct lockstat_stats *other = &folds->other[entry->key.type];
	size_t bucket, last;

	lockstat_stats_add(other, lockstat_entry_count(entry), &entry->times);
	lockstat_for_each_bucket(bucket, last, &entry->times) {
		other->histogram[bucket] += entry->histogram[bucket];
		entry->histogram[bucket] = 0;
	}
}

/**
 * lockstat_table_absorb() - add an entry's waits to its key's row; safe in any context
 * @table: the table
 * @entry: has a wait; its histogram is zeroed if it is absorbed
 * @folds: gets the waits of a row that makes way
 * @is_reader: the caller may fold a row although the table is frozen
 *
 * Return: whether it was absorbed. If not, nothing has changed.
 */
enum lockstat_outcome lockstat_table_absorb(struct lockstat_table *table,
					    struct lockstat_entry *entry,
					    struct lockstat_folds *folds, bool is_reader)
{
	u64 hash = lockstat_packed_hash(&table->layout, &entry->key);
	enum lockstat_outcome why_not;
	struct lockstat_table_row *row;
	struct chain chain;

	if (unlikely(!take_chain(&chain, &table->chains[hash >> table->chain_shift])))
		return LOCKSTAT_CHAIN_BUSY;

	for (row = chain.first; row; row = row->next)
		if (row->hash == (u32)hash && lockstat_packed_equal(&table->layout, &row->key, &entry->key))
			break;
	if (!row) {
		row = add_row(table, &chain, entry, folds, is_reader, &why_not);
		if (unlikely(!row)) {
			return_chain(&chain);
			return why_not;
		}
		row->hash = hash;
	}

	if (likely(row->count <= U32_MAX - LOCKSTAT_ENTRY_WAITS) || carry(table, row, entry))
		move_to_row(table, row, entry);
	else
		lockstat_folds_absorb(folds, entry);
	return_chain(&chain);
	return LOCKSTAT_ABSORBED;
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
		struct lockstat_table_row *row = row_at(table, position % table->max_rows);
		struct chain chain;

		/* A handler may have only just taken the row. */
		while (!READ_ONCE(row->chain) || !take_chain(&chain, READ_ONCE(row->chain)))
			cpu_relax();
		if (visit)
			visit(table, row, arg);
		if (clear) {
			unlink_row(&chain, row);
			empty_row(row);
			WRITE_ONCE(row->chain, NULL);
			smp_store_release(&table->first, position + 1); /* see take_free_row() */
		}
		return_chain(&chain);
		cond_resched();
	}
	if (clear)
		memset(table->other, 0, sizeof(table->other));
}
