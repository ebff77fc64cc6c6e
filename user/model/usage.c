// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/usage.h"

const struct field usage_fields[NR_USAGE_FIGURES] = {
	[USAGE_ACQUIRED] = { "acquired", "acquired", "acquired", .is_time = false },
	[USAGE_CONTENDED] = { "contended", "contended", "contended", .is_time = false },
	[USAGE_WAIT_TOTAL] = { "wait_total", "total wait", "wait_total_ns", .is_time = true },
	[USAGE_WAIT_MAX] = { "wait_max", "max wait", "wait_max_ns", .is_time = true },
	[USAGE_WAIT_MIN] = { "wait_min", "min wait", "wait_min_ns", .is_time = true },
	[USAGE_HOLD_TOTAL] = { "hold_total", "total hold", "hold_total_ns", .is_time = true },
	[USAGE_HOLD_MAX] = { "hold_max", "max hold", "hold_max_ns", .is_time = true },
};

void usage_add(struct usage *usage, struct usage_row row, unsigned int type,
	       const struct lockstat_stats *stats)
{
	if (type == LOCKSTAT_TYPE_LOCKDEP_HOLD) {
		row.figures[USAGE_ACQUIRED] = stats->count;
		row.figures[USAGE_HOLD_TOTAL] = stats->total_ns;
		row.figures[USAGE_HOLD_MAX] = stats->max_ns;
	} else {
		row.figures[USAGE_CONTENDED] = stats->count;
		row.figures[USAGE_WAIT_TOTAL] = stats->total_ns;
		row.figures[USAGE_WAIT_MAX] = stats->max_ns;
		row.figures[USAGE_WAIT_MIN] = stats->min_ns;
	}
	APPEND(usage->rows, usage->nr_rows, row);
}

static int by_keys(const void *left, const void *right)
{
	const struct usage_row *a = left, *b = right;

	if (a->other != b->other)
		return a->other - b->other;
	return strcmp(a->name, b->name) ?: compare_u64(a->address, b->address) ?: a->tid - b->tid;
}

static int by_figure(const void *left, const void *right, void *argument)
{
	const struct usage_row *a = left, *b = right;
	enum usage_figure figure = *(enum usage_figure *)argument;
	int order = compare_u64(b->figures[figure], a->figures[figure]);

	return order && a->other == b->other ? order : by_keys(a, b);
}

/* Holds and waits come in rows of their own, and so do those before and after a module's load. */
static void merge_figures(u64 *sum, const u64 *more)
{
	if (!sum[USAGE_CONTENDED] ||
	    (more[USAGE_CONTENDED] && more[USAGE_WAIT_MIN] < sum[USAGE_WAIT_MIN]))
		sum[USAGE_WAIT_MIN] = more[USAGE_WAIT_MIN];
	for (int figure = 0; figure < NR_USAGE_FIGURES; figure++) {
		if (figure == USAGE_WAIT_MAX || figure == USAGE_HOLD_MAX)
			sum[figure] = max_u64(sum[figure], more[figure]);
		else if (figure != USAGE_WAIT_MIN)
			sum[figure] += more[figure];
	}
}

void usage_arrange(struct usage *usage, enum usage_figure sort_by)
{
	struct usage_row *rows = usage->rows;
	size_t kept = 1;

	if (!usage->nr_rows)
		return;
	qsort(rows, usage->nr_rows, sizeof(*rows), by_keys);
	for (size_t i = 1; i < usage->nr_rows; i++) {
		if (by_keys(&rows[kept - 1], &rows[i])) {
			rows[kept++] = rows[i];
			continue;
		}
		merge_figures(rows[kept - 1].figures, rows[i].figures);
	}
	usage->nr_rows = kept;
	qsort_r(rows, kept, sizeof(*rows), by_figure, &sort_by);
}

void usage_free(struct usage *usage)
{
	free(usage->rows);
	result_free(&usage->summary);
}
