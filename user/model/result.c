// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/result.h"

struct order {
	enum field_id field;
	u32 keys;
};

struct stats rows_sum(const struct row *rows, size_t count)
{
	struct lockstat_stats ended = {};
	struct stats sum;

	for (size_t i = 0; i < count; i++)
		stats_add(&ended, &rows[i].stats);
	sum = stats_pack(&ended);
	for (size_t i = 0; i < count; i++) {
		sum.max_ns = max_u64(sum.max_ns, rows[i].stats.max_ns);
		sum.nr_stuck += rows[i].stats.nr_stuck;
		sum.open_ns += rows[i].stats.open_ns;
		blame_add(&sum.blame, &rows[i].stats.blame);
		spin_add(&sum.spin, &rows[i].stats.spin);
	}
	return sum;
}

void result_keep(const struct result *result)
{
	for (size_t i = 0; i < result->nr_rows; i++)
		row_keep(&result->rows[i]);
	hangs_keep(&result->hangs);
}

void result_remark(struct result *result, const char *remark)
{
	for (size_t i = 0; i < result->nr_remarks; i++) {
		if (result->remarks[i] == remark)
			return;
	}
	if (result->nr_remarks < MAX_REMARKS)
		result->remarks[result->nr_remarks++] = remark;
}

void result_add(struct result *result, const struct row *row)
{
	APPEND(result->rows, result->nr_rows, *row);
}

void result_copy(struct result *copy, const struct result *result)
{
	*copy = *result;
	copy->rows = NULL;
	copy->nr_rows = 0;
	hangs_copy(&copy->hangs, &result->hangs);
	for (size_t i = 0; i < result->nr_rows; i++)
		result_add(copy, &result->rows[i]);
}

void result_append(struct result *result, const struct result *next)
{
	result->duration_ns += next->duration_ns;
	result->origin.time_ns = next->origin.time_ns;
	result->open_waits = next->open_waits;
	hangs_append(&result->hangs, &next->hangs);
	result->omitted_rows += next->omitted_rows;
	result->other_unfiltered |= next->other_unfiltered;
	result->blames_first_holder |= next->blames_first_holder;
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		result->losses[loss] += next->losses[loss];
	for (size_t i = 0; i < next->nr_remarks; i++)
		result_remark(result, next->remarks[i]);
	for (size_t i = 0; i < next->nr_rows; i++)
		result_add(result, &next->rows[i]);
}

void result_free(struct result *result)
{
	free(result->rows);
	result->rows = NULL;
	result->nr_rows = 0;
	hangs_free(&result->hangs);
}

u64 result_lost_waits(const struct result *result)
{
	u64 lost = 0;

	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++)
		lost += result->losses[loss];
	return lost;
}

const struct row *result_other_row(const struct result *result)
{
	const struct row *last = result->nr_rows ? &result->rows[result->nr_rows - 1] : NULL;

	return last && last->other ? last : NULL;
}

static void sort_rows(struct result *result, int (*compare)(const void *, const void *, void *),
		      void *argument)
{
	if (result->nr_rows)
		qsort_r(result->rows, result->nr_rows, sizeof(*result->rows), compare, argument);
}

static int by_keys(const void *a, const void *b, void *keys)
{
	return row_compare(a, b, *(u32 *)keys);
}

static int compare_places(const struct row *a, const struct row *b)
{
	return compare_u64(a->address, b->address) ?:
		       compare_u64(type_kind(a->type), type_kind(b->type));
}

static bool has_name_to_share(const struct row *row)
{
	return !row->other && row->address && !row->slab && process_lock_struct(row->symbol);
}

static int by_place_sharers_first(const void *a, const void *b, void *unused)
{
	(void)unused;
	return compare_places(a, b) ?: has_name_to_share(b) - has_name_to_share(a);
}

void result_share_lock_names(struct result *result)
{
	const struct row *sharer = NULL;

	if (!(result->keys & (KEY_LOCK | KEY_NAME)))
		return;
	sort_rows(result, by_place_sharers_first, NULL);
	for (size_t i = 0; i < result->nr_rows; i++) {
		struct row *row = &result->rows[i];

		if (has_name_to_share(row))
			sharer = row;
		else if (sharer && !row->other && !*row->symbol && !compare_places(sharer, row))
			row->symbol = sharer->symbol;
	}
}

void result_limit_stacks(struct result *result, size_t depth)
{
	for (size_t i = 0; i < result->nr_rows; i++)
		row_limit_stacks(&result->rows[i], depth);
	for (int state = 0; state < NR_HANG_STATES; state++) {
		const struct hang_list *list = &result->hangs.lists[state];

		for (size_t i = 0; i < list->count; i++)
			row_limit_stacks(&list->all[i].row, depth);
	}
}

/* Folded waits keep their type, so a result by type alone has a true row for each of them. */
static void settle_other_rows(struct result *result, u32 keys)
{
	for (size_t i = 0; i < result->nr_rows; i++) {
		struct row *row = &result->rows[i];

		if (keys == KEY_TYPE && row->type != TYPE_MIXED && !result->other_unfiltered)
			row->other = false;
		if (row->other)
			row->type = TYPE_MIXED;
	}
}

static bool has_figures(const struct stats *stats, u32 keys)
{
	return stats->count || stats->nr_stuck || stats->open_ns ||
	       (keys & OWNER_KEYS && (stats->blame.ns || stats->blame.open_ns));
}

void result_regroup(struct result *result, u32 keys)
{
	struct row *rows = result->rows;
	size_t kept = 0;

	settle_other_rows(result, keys);
	sort_rows(result, by_keys, &keys);
	for (size_t first = 0, end = 0; first < result->nr_rows; first = end) {
		while (++end < result->nr_rows && !row_compare(&rows[first], &rows[end], keys))
			;
		if (end - first > 1)
			rows[first].stats = rows_sum(&rows[first], end - first);
		if (has_figures(&rows[first].stats, keys))
			rows[kept++] = rows[first];
	}
	result->nr_rows = kept;
	result->keys = keys;
}

static int by_field(const void *left, const void *right, void *argument)
{
	const struct row *a = left, *b = right;
	const struct order *order = argument;

	if (a->other != b->other)
		return a->other - b->other;
	return compare_u64(stats_field(&b->stats, order->field), stats_field(&a->stats, order->field)) ?:
		       row_compare(a, b, order->keys);
}

void result_sort(struct result *result, enum field_id field)
{
	sort_rows(result, by_field, &(struct order){ field, result->keys });
}
