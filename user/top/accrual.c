// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "top/accrual.h"

static bool could_hold(const struct row *row, const struct open_wait *wait)
{
	return row->stats.max_ns >= wait->shown_ns &&
	       stats_field(&row->stats, FIELD_WAIT_TOTAL) >= wait->shown_ns;
}

static struct row *row_with_keys(const struct result *result, const struct row *wanted)
{
	size_t low = 0, high = result->nr_rows;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		int order = row_compare(&result->rows[middle], wanted, result->keys);

		if (!order)
			return &result->rows[middle];
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

/* A row has the owner and the names as of the begin, which no look saw; or it may be folded. */
static struct row *row_of(const struct result *result, const struct open_wait *wait)
{
	const u32 alike[] = { result->keys & ~KEY_OWNER, result->keys & KEY_TYPE };
	struct row *row = row_with_keys(result, &wait->row);

	if (row && could_hold(row, wait))
		return row;
	for (size_t i = 0; i < ARRAY_SIZE(alike); i++) {
		for (row = result->rows; row < result->rows + result->nr_rows; row++) {
			if (could_hold(row, wait) &&
			    (row->other || !row_compare(row, &wait->row, alike[i])))
				return row;
		}
	}
	return NULL;
}

/* Returns false if no row has it. */
static bool take_off(struct result *result, const struct open_wait *wait)
{
	struct row *row = row_of(result, wait);

	if (row)
		row->stats.open_ns -= wait->shown_ns;
	return row;
}

void accrual_apply(struct accrual *accrual, u32 table, const struct open_waits *open,
		   struct result *result)
{
	result_sort_by_keys(result);
	for (size_t i = 0; i < accrual->nr_late[table]; i++)
		take_off(result, &accrual->late[table][i]);
	accrual->nr_late[table] = 0;
	for (const struct open_wait *wait = open->ended; wait < open->ended + open->nr_ended;
	     wait++) {
		if (!wait->began_earlier && wait->shown_ns && !take_off(result, wait))
			APPEND(accrual->late[table], accrual->nr_late[table], *wait);
	}

	for (const struct open_wait *wait = open->all; wait < open->all + open->count; wait++) {
		u64 accrued_ns = wait->waited_ns - min_u64(wait->shown_ns, wait->waited_ns);
		struct row row =
			hang_as_row(&(struct hang){ wait->row, 1, wait->age_ns, accrued_ns },
				    accrued_ns);

		result_add(result, &row);
	}
}

void accrual_mark_shown(struct open_waits *open)
{
	for (size_t i = 0; i < open->count; i++)
		open->all[i].shown_ns = max_u64(open->all[i].shown_ns, open->all[i].waited_ns);
}

void accrual_keep(const struct accrual *accrual)
{
	for (u32 table = 0; table < MAX_TABLES; table++) {
		for (size_t i = 0; i < accrual->nr_late[table]; i++)
			row_keep(&accrual->late[table][i].row);
	}
}

void accrual_free(struct accrual *accrual)
{
	for (u32 table = 0; table < MAX_TABLES; table++)
		free(accrual->late[table]);
}
