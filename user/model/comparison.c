// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "model/comparison.h"
#include "model/stable.h"

double comparison_value(const struct comparison *comparison, const struct change *change,
			enum side side, enum field_id field)
{
	if (!change->rows[side])
		return 0;
	return stats_rate(&change->rows[side]->stats, field, comparison->results[side].duration_ns);
}

static int by_delta(const void *left, const void *right, void *keys)
{
	const struct change *a = left, *b = right;

	if (change_row(a)->other != change_row(b)->other || fabs(a->delta) == fabs(b->delta))
		return row_compare(change_row(a), change_row(b), *(u32 *)keys);
	return fabs(a->delta) > fabs(b->delta) ? -1 : 1;
}

/* Regrouping has left both results in the order of their keys. */
static void match_rows(struct comparison *comparison, u32 keys)
{
	const struct result *before = &comparison->results[BEFORE];
	const struct result *after = &comparison->results[AFTER];
	size_t i = 0, j = 0;

	while (i < before->nr_rows || j < after->nr_rows) {
		int order = (i == before->nr_rows) - (j == after->nr_rows);
		struct change change = {};

		if (!order)
			order = row_compare(&before->rows[i], &after->rows[j], keys);
		if (order <= 0)
			change.rows[BEFORE] = &before->rows[i++];
		if (order >= 0)
			change.rows[AFTER] = &after->rows[j++];
		change.delta = comparison_value(comparison, &change, AFTER, comparison->field) -
			       comparison_value(comparison, &change, BEFORE, comparison->field);
		APPEND(comparison->changes, comparison->count, change);
	}
}

void comparison_make(struct comparison *comparison, u32 keys)
{
	for (int side = 0; side < NR_SIDES; side++) {
		result_keep_stable_names(&comparison->results[side]);
		result_regroup(&comparison->results[side], keys);
	}
	match_rows(comparison, keys);
	if (comparison->count)
		qsort_r(comparison->changes, comparison->count, sizeof(*comparison->changes),
			by_delta, &keys);
}

void comparison_free(struct comparison *comparison)
{
	for (int side = 0; side < NR_SIDES; side++)
		result_free(&comparison->results[side]);
	free(comparison->changes);
}
