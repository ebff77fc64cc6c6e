// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/interval.h"
#include "model/thinning.h"
#include "util/transient.h"

#define CODE (KEY_CALLER | KEY_STACK)
/* The first weight to be tried is this many times less than one that is sure to do. */
#define HEADROOM 8

/* Light rows that are equal in @keys are merged if that makes them heavy, by a bar so much lower. */
static const struct level {
	u32 keys;
	unsigned int discount;
} levels[] = {
	{ KEY_LOCK | CODE | KEY_COMM | KEY_CGROUP | KEY_OWNER_COMM | KEY_OWNER_CGROUP, 1 },
	{ KEY_LOCK | CODE | KEY_OWNER_COMM, 1 },
	{ KEY_NAME | CODE | KEY_COMM | KEY_CGROUP | KEY_OWNER_COMM, 1 },
	{ KEY_LOCK | KEY_CALLER | KEY_OWNER_COMM, 1 },
	{ KEY_NAME | KEY_CALLER | KEY_OWNER_COMM, 1 },
	{ KEY_NAME | CODE, 1 },
	{ KEY_NAME | KEY_CALLER, 2 },
	{ KEY_NAME | KEY_TYPE, 16 },
};

static const struct task several = { LOCKSTAT_TASK_ANY, OTHER_LABEL };

void row_blur_tasks(struct row *row)
{
	row->thread = several;
	row->process = several;
	row->cgroup = OTHER_LABEL;
	row->owner = (struct task){ LOCKSTAT_TASK_UNKNOWN, UNKNOWN_LABEL };
	row->owner_cgroup = UNKNOWN_LABEL;
}

static const char *agreed(const char *a, const char *b, const char *otherwise)
{
	return a == b || !strcmp(a ?: "", b ?: "") ? a : otherwise;
}

static struct task agreed_task(struct task a, struct task b)
{
	/* An id that has had two names may have been two tasks. */
	if (strcmp(a.comm ?: "", b.comm ?: "") != 0)
		return several;
	return (struct task){ a.id == b.id ? a.id : several.id, a.comm };
}

static struct stack agreed_stack(struct stack a, struct stack b)
{
	const struct frame other = { .symbol = transient(OTHER_LABEL) };
	size_t depth = 0;

	while (depth < min_u64(a.depth, b.depth) &&
	       !strcmp(a.frames[depth].symbol, b.frames[depth].symbol))
		depth++;
	if (!depth && (a.depth || b.depth))
		return (struct stack){ transient_bytes(&other, sizeof(other)), 1 };
	return (struct stack){ a.frames, depth };
}

static void keep_agreed(struct row *row, const struct row *like)
{
	if (row->address != like->address)
		row->address = 0;
	row->slab = agreed(row->slab, like->slab, NULL);
	row->variable = agreed(row->variable, like->variable, NULL);
	row->object = agreed(row->object, like->object, OTHER_LABEL);
	row->caller = agreed(row->caller, like->caller, OTHER_LABEL);
	row->stack = agreed_stack(row->stack, like->stack);
	row->thread = agreed_task(row->thread, like->thread);
	row->process = agreed_task(row->process, like->process);
	row->cgroup = agreed(row->cgroup, like->cgroup, OTHER_LABEL);
	row->owner = agreed_task(row->owner, like->owner);
	row->owner_cgroup = agreed(row->owner_cgroup, like->owner_cgroup, OTHER_LABEL);
}

static struct row merged(const struct row *rows, size_t count)
{
	struct row row = *rows;

	for (size_t i = 1; !row.other && i < count; i++)
		keep_agreed(&row, &rows[i]);
	if (count > 1)
		row.stats = rows_sum(rows, count);
	return row;
}

static int by_keys(const void *left, const void *right, void *keys)
{
	const struct row *a = left, *b = right;

	return a->type - b->type ?: row_compare(a, b, *(u32 *)keys);
}

/* Moves to @heavy, as one row, each group of @light that is equal in @keys and has @least_ns. */
static void merge_groups(struct result *heavy, struct result *light, u32 keys, u64 least_ns)
{
	struct row *rows = light->rows;
	size_t kept = 0;

	if (light->nr_rows)
		qsort_r(rows, light->nr_rows, sizeof(*rows), by_keys, &keys);
	for (size_t first = 0, end = 0; first < light->nr_rows; first = end) {
		u64 ns = rows[end].stats.total_ns;

		while (++end < light->nr_rows && !by_keys(&rows[first], &rows[end], &keys))
			ns += rows[end].stats.total_ns;
		if (ns >= least_ns) {
			struct row row = merged(&rows[first], end - first);

			result_add(heavy, &row);
			continue;
		}
		memmove(&rows[kept], &rows[first], (end - first) * sizeof(*rows));
		kept += end - first;
	}
	light->nr_rows = kept;
}

/* Takes the rows of @result, and gives it as many as have @least_ns. The others go to @rest. */
static void keep_heavy(struct result *result, struct result *rest, u64 least_ns, u64 floor_ns)
{
	struct result light = { .rows = result->rows, .nr_rows = result->nr_rows };

	result->rows = NULL;
	result->nr_rows = 0;
	merge_groups(result, &light, HISTORY_KEYS, max_u64(least_ns, floor_ns));
	for (const struct level *level = levels; level < levels + ARRAY_SIZE(levels); level++)
		merge_groups(result, &light, level->keys,
			     max_u64(least_ns / level->discount, floor_ns));
	for (size_t i = 0; i < light.nr_rows; i++)
		result_add(rest, &light.rows[i]);
	result_free(&light);
}

/* Returns the time of the rows that stay. */
static u64 move_other_rows(struct result *result, struct result *rest, bool all)
{
	size_t kept = 0;
	u64 ns = 0;

	for (size_t i = 0; i < result->nr_rows; i++) {
		if (all || result->rows[i].other) {
			result_add(rest, &result->rows[i]);
			continue;
		}
		ns += result->rows[i].stats.total_ns;
		result->rows[kept++] = result->rows[i];
	}
	result->nr_rows = kept;
	return ns;
}

void result_thin(struct result *result, size_t max_rows, u64 floor_ns)
{
	struct result rest = {};
	u64 least_ns = move_other_rows(result, &rest, !max_rows) / (HEADROOM * max_rows ?: 1);

	/* Where all may fit, merging only the equal rows is tried first. */
	if (!floor_ns || result->nr_rows <= max_rows)
		keep_heavy(result, &rest, 0, floor_ns);
	for (; result->nr_rows > max_rows; least_ns += least_ns / 2 + 1)
		keep_heavy(result, &rest, least_ns, floor_ns);
	result_sort(result, FIELD_WAIT_TOTAL);

	for (size_t i = 0; i < rest.nr_rows; i++)
		rest.rows[i] = (struct row){ true, rest.rows[i].type, .stats = rest.rows[i].stats };
	merge_groups(result, &rest, KEY_TYPE, 0);
	result_free(&rest);
}
