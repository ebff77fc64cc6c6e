// SPDX-License-Identifier: GPL-2.0
/* A table's memory. */
#include <linux/log2.h>
#include <linux/random.h>

#include "base/memory.h"
#include "capture/table.h"

/* So that even in a small table, few entries of a tally want the same chain. */
#define MIN_CHAIN_BITS 8
#define SAMPLE_ROWS 8
#define ROWS_PER_CARRIES 64
#define MIN_CARRIES 16

static size_t nr_chains(const struct lockstat_table *table)
{
	return BIT(64 - table->chain_shift);
}

struct lockstat_table *lockstat_table_alloc(const struct lockstat_table_config *config,
					    u32 stack_depth, u32 nr_types)
{
	struct lockstat_table *table = lockstat_alloc(sizeof(*table));

	if (!table)
		return NULL;

	lockstat_layout_init(&table->layout, config->keys, stack_depth);
	table->max_rows = config->max_rows;
	table->nr_types = nr_types;
	table->stride =
		offsetof(struct lockstat_table_row, key) + lockstat_packed_size(&table->layout);
	table->chain_shift = 64 - max(order_base_2(table->max_rows), MIN_CHAIN_BITS);
	table->sample_step = max(table->max_rows / SAMPLE_ROWS, 1U);
	table->nr_carries = min(table->max_rows, table->max_rows / ROWS_PER_CARRIES + MIN_CARRIES);
	/* Anyone can choose a task's name, and must not be able to put all rows on one chain. */
	table->hash_factor = GOLDEN_RATIO_64;
	if (config->keys & lockstat_keys_of_form(LOCKSTAT_FORM_TASK))
		table->hash_factor = get_random_u64() | 1;
	table->rows = lockstat_alloc((size_t)table->max_rows * table->stride);
	table->scores = lockstat_alloc(table->max_rows * sizeof(*table->scores));
	table->chains = lockstat_alloc(nr_chains(table) * sizeof(*table->chains));
	table->carries = lockstat_alloc(table->nr_carries * sizeof(*table->carries));
	if (!table->rows || !table->scores || !table->chains || !table->carries) {
		lockstat_table_free(table);
		return NULL;
	}
	return table;
}

void lockstat_table_free(struct lockstat_table *table)
{
	lockstat_roster_free(table->roster);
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
	       table->nr_carries * sizeof(*table->carries) + lockstat_roster_bytes(table->roster);
}
