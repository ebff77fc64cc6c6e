/* SPDX-License-Identifier: GPL-2.0 */
/* Working on the rows of a table. It is inline, since under a churn of keys each wait runs it. */
#ifndef LOCKSTAT_CAPTURE_ROWS_H
#define LOCKSTAT_CAPTURE_ROWS_H

#include <linux/atomic.h>

#include "capture/table.h"

#define LOCKSTAT_CHAIN_TAKEN ((struct lockstat_table_row *)1)

enum lockstat_outcome {
	LOCKSTAT_ABSORBED,
	LOCKSTAT_CHAIN_BUSY,
	LOCKSTAT_NO_ROW, /* it is full, and frozen */
};

typedef void lockstat_row_visitor(const struct lockstat_table *table,
				  const struct lockstat_table_row *row, void *arg);

void lockstat_folds_absorb(struct lockstat_folds *folds, const struct lockstat_table *table,
			   const struct lockstat_entry *entry);
void lockstat_table_read(struct lockstat_table *table, u32 count, bool clear,
			 lockstat_row_visitor *visit, void *arg);
void lockstat_table_sum_by_name(struct lockstat_table *table, struct lockstat_total *totals);
bool lockstat_row_carry(struct lockstat_table *table, struct lockstat_table_row *row,
			const struct lockstat_entry *entry);
void lockstat_row_add_carries(const struct lockstat_table *table,
			      const struct lockstat_table_row *row, struct lockstat_stats *stats);
void lockstat_row_drop_carries(const struct lockstat_table *table, struct lockstat_table_row *row);

/* A chain in its owner's hands. */
struct lockstat_chain {
	struct lockstat_table_row **head;
	struct lockstat_table_row *first;
};

static __always_inline bool lockstat_take_chain(struct lockstat_chain *chain,
						struct lockstat_table_row **head)
{
	chain->head = head;
	chain->first = xchg(head, LOCKSTAT_CHAIN_TAKEN);
	return chain->first != LOCKSTAT_CHAIN_TAKEN;
}

static __always_inline void lockstat_return_chain(const struct lockstat_chain *chain)
{
	/* Our use of its rows comes before the xchg() of its next owner. */
	smp_store_release(chain->head, chain->first);
}

static __always_inline void lockstat_unlink_row(struct lockstat_chain *chain,
						const struct lockstat_table_row *row)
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

static __always_inline struct lockstat_table_row *
lockstat_row_at(const struct lockstat_table *table, size_t index)
{
	return table->rows + index * table->stride;
}

static __always_inline void lockstat_row_add_to(const struct lockstat_table *table,
						const struct lockstat_table_row *row,
						struct lockstat_stats *stats)
{
	lockstat_stats_add(stats, row->count, &row->times);
	lockstat_each_bucket(bucket, &row->times,
			     stats->histogram[bucket] += row->histogram[bucket]);
	if (unlikely(row->carries))
		lockstat_row_add_carries(table, row, stats);
}

/* Leaves the histogram zeroed, which is all that a free row needs to be. */
static __always_inline void lockstat_empty_row(const struct lockstat_table *table,
					       struct lockstat_table_row *row)
{
	/* Too few to be worth a call to memset(). */
	lockstat_each_bucket(bucket, &row->times, WRITE_ONCE(row->histogram[bucket], 0));
	if (unlikely(row->carries))
		lockstat_row_drop_carries(table, row);
}

/* Returns the index of a row that was free, or @max_rows. */
static __always_inline size_t lockstat_take_free_row(struct lockstat_table *table)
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
static __always_inline size_t lockstat_find_light_row(const struct lockstat_table *table,
						      struct lockstat_folds *folds)
{
	const u64 *end = table->scores + table->max_rows, *lightest, *score;
	size_t step = table->sample_step;
	u64 lowest;

	lightest = &table->scores[folds->next_sample++ % table->sample_step];
	lowest = READ_ONCE(*lightest);
	for (score = lightest + step; score < end; score += step) {
		u64 value = READ_ONCE(*score);

		if (unlikely(value < lowest)) {
			lowest = value;
			lightest = score;
		}
	}
	return lightest - table->scores;
}

/* Takes @row from its key, for one of the chain @ours. It keeps its score, to be built on. */
static __always_inline bool lockstat_fold_row(const struct lockstat_table *table,
					      struct lockstat_table_row *row,
					      struct lockstat_chain *ours,
					      struct lockstat_folds *folds)
{
	struct lockstat_table_row **head = READ_ONCE(row->chain);
	struct lockstat_chain theirs;
	struct lockstat_sums *other;
	bool still_there;

	if (head == ours->head) {
		lockstat_unlink_row(ours, row);
	} else {
		if (!head || !lockstat_take_chain(&theirs, head))
			return false;
		still_there = READ_ONCE(row->chain) == head;
		if (still_there) {
			lockstat_unlink_row(&theirs, row);
			WRITE_ONCE(row->chain, ours->head);
		}
		lockstat_return_chain(&theirs);
		if (!still_there)
			return false;
	}

	other = &folds->other[lockstat_plain_type(row->key.type)];
	lockstat_row_add_to(table, row, &other->stats);
	other->spin_ns += row->times.spin_ns;
	if (lockstat_has_blame(&table->layout))
		lockstat_blame_add(&other->blame,
				   lockstat_blame_behind(&row->key, table->layout.nr_words));
	if (table->roster)
		lockstat_roster_fold(table->roster, &folds->streak, &row->key, row->count,
				     row->times.total_ns);
	lockstat_empty_row(table, row);
	return true;
}

/* Returns a row on @chain, which has yet to get its key and figures; or NULL, and says why. */
static __always_inline struct lockstat_table_row *lockstat_add_row(struct lockstat_table *table,
								   struct lockstat_chain *chain,
								   struct lockstat_folds *folds,
								   bool is_reader,
								   enum lockstat_outcome *why_not)
{
	/* Before we look whether it is full; see lockstat_table_freeze(). */
	bool may_fold = is_reader || !smp_load_acquire(&table->frozen);
	size_t index = lockstat_take_free_row(table);
	struct lockstat_table_row *row;

	if (index < table->max_rows) {
		row = lockstat_row_at(table, index);
		WRITE_ONCE(table->scores[index], 0);
		WRITE_ONCE(row->chain, chain->head);
	} else {
		*why_not = may_fold ? LOCKSTAT_CHAIN_BUSY : LOCKSTAT_NO_ROW;
		if (!may_fold)
			return NULL;
		index = lockstat_find_light_row(table, folds);
		row = lockstat_row_at(table, index);
		if (!lockstat_fold_row(table, row, chain, folds))
			return NULL;
	}

	row->index = index;
	row->next = chain->first;
	chain->first = row;
	return row;
}

/**
 * lockstat_table_absorb() - add an entry's waits to its key's row; safe in any context
 * @table: the table
 * @entry: has a wait; its key begins with the table's
 * @folds: gets the waits of a row that makes way
 * @is_reader: the caller may fold a row although the table is frozen
 * @nr_words: of the table's layout; a constant makes it quicker
 *
 * Return: whether it was absorbed. If not, nothing has changed.
 */
static __always_inline enum lockstat_outcome
lockstat_table_absorb(struct lockstat_table *table, const struct lockstat_entry *entry,
		      struct lockstat_folds *folds, bool is_reader, size_t nr_words)
{
	u64 hash = lockstat_packed_hash(&entry->key, nr_words, table->hash_factor);
	enum lockstat_outcome outcome = LOCKSTAT_ABSORBED;
	u64 count = lockstat_entry_count(entry), score = entry->times.total_ns + count;
	/* A constant that is too small for an owner spares the test. */
	bool has_blame = nr_words > LOCKSTAT_LOCK_WORDS && lockstat_has_blame(&table->layout);
	struct lockstat_table_row *row;
	struct lockstat_chain chain;

	if (unlikely(!lockstat_take_chain(&chain, &table->chains[hash >> table->chain_shift])))
		return LOCKSTAT_CHAIN_BUSY;

	row = chain.first;
	while (row && !lockstat_packed_equal(&row->key, &entry->key, nr_words))
		row = row->next;
	if (!row) {
		row = lockstat_add_row(table, &chain, folds, is_reader, &outcome);
		if (unlikely(!row))
			goto out;
		lockstat_packed_copy(&row->key, &entry->key, nr_words);
		row->count = count;
		row->times = entry->times;
		if (has_blame)
			*lockstat_blame_behind(&row->key, nr_words) = (struct lockstat_blame){};
	} else if (likely(row->count <= U32_MAX - LOCKSTAT_ENTRY_WAITS) ||
		   lockstat_row_carry(table, row, entry)) {
		row->count += count;
		lockstat_times_add(&row->times, &entry->times);
	} else {
		lockstat_folds_absorb(folds, table, entry);
		goto out;
	}

	lockstat_each_bucket(bucket, &entry->times,
			     row->histogram[bucket] += entry->histogram[bucket]);
	if (has_blame) {
		const struct lockstat_blame *blame = lockstat_blame_behind(&entry->key, nr_words);

		lockstat_blame_add(lockstat_blame_behind(&row->key, nr_words), blame);
		score += blame->blame_ns;
	}
	WRITE_ONCE(table->scores[row->index], table->scores[row->index] + score);
	outcome = LOCKSTAT_ABSORBED;
out:
	lockstat_return_chain(&chain);
	return outcome;
}

#endif
