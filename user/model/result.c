// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/result.h"
#include "util/transient.h"

struct order {
	enum field_id field;
	u32 keys;
};

static int compare_tasks(const struct task *a, const struct task *b)
{
	return (a->id > b->id) - (a->id < b->id) ?: strcmp(a->comm, b->comm);
}

/* Where addresses have been zeroed, as for a comparison across boots, the names decide. */
static int compare_places(u64 a, const char *a_name, u64 b, const char *b_name)
{
	return a || b ? compare_u64(a, b) : strcmp(a_name ?: "", b_name ?: "");
}

static int compare_stacks(const struct stack *a, const struct stack *b)
{
	int order = compare_u64(a->depth, b->depth);

	for (size_t i = 0; !order && i < a->depth; i++)
		order = compare_places(a->frames[i].address, a->frames[i].symbol,
				       b->frames[i].address, b->frames[i].symbol);
	return order;
}

static int compare_owner_stacks(const struct row *a, const struct row *b)
{
	int order = a->owner_state - b->owner_state ?: a->owner_origin - b->owner_origin;

	return order ?: compare_stacks(&a->owner_stack, &b->owner_stack);
}

static int compare_key(const struct row *a, const struct row *b, u32 key)
{
	switch (key) {
	case KEY_LOCK:
		return compare_places(a->address, a->symbol, b->address, b->symbol) ?:
			       compare_u64(type_kind(a->type), type_kind(b->type));
	case KEY_CALLER:
		return strcmp(a->caller, b->caller) ?: compare_u64(a->type, b->type);
	case KEY_TYPE:
		return compare_u64(a->type, b->type);
	case KEY_THREAD:
		return compare_tasks(&a->thread, &b->thread);
	case KEY_PROCESS:
		return compare_tasks(&a->process, &b->process);
	case KEY_OWNER:
		return compare_tasks(&a->owner, &b->owner);
	case KEY_CGROUP:
		return strcmp(a->cgroup, b->cgroup);
	case KEY_CPU:
		return compare_u64(a->cpu, b->cpu);
	case KEY_STACK:
		return compare_stacks(&a->stack, &b->stack);
	case KEY_OWNER_STACK:
		return compare_owner_stacks(a, b);
	default:
		return 0;
	}
}

int row_compare(const struct row *a, const struct row *b, u32 keys)
{
	int order = 0;

	if (a->other || b->other)
		return a->other - b->other;
	for (u32 key = 1; !order && key <= keys; key <<= 1)
		order = compare_key(a, b, keys & key);
	return order;
}

static const char *const key_names[] = {
	"lock", "caller", "type", "thread", "process", "owner", "cgroup", "cpu",
};

const char *key_name(u32 key)
{
	size_t bit = __builtin_ctz(key);

	return bit < ARRAY_SIZE(key_names) ? key_names[bit] : NULL;
}

u32 key_from_name(const char *name)
{
	for (size_t bit = 0; bit < ARRAY_SIZE(key_names); bit++) {
		if (!strcmp(name, key_names[bit]))
			return BIT(bit);
	}
	return 0;
}

const char *keys_text(u32 keys)
{
	const char *text = "";

	for (u32 key = 1; key <= keys; key <<= 1) {
		const char *stack = key == KEY_STACK ? "stack (-v)" : "owner's stack (-o -v)";

		if (keys & key)
			text = intern_format("%s%s%s", text, *text ? ", " : "",
					     key_name(key) ?: stack);
	}
	return text;
}

u32 keys_missing(u32 held, u32 wanted)
{
	return wanted & ~(keys_have_type(held) ? held | KEY_TYPE : held);
}

const char *row_type_name(const struct row *row, u32 keys)
{
	return keys_have_type(keys) ? type_name(row->type) : type_kind_name(row->type);
}

struct stats rows_sum(const struct row *rows, size_t count)
{
	struct lockstat_stats sum = {};

	for (size_t i = 0; i < count; i++)
		stats_add(&sum, &rows[i].stats);
	return stats_pack(&sum);
}

/* Frames past a depth that was cut since are never looked at again. */
static void keep_stack(const struct stack *stack)
{
	transient_keep_bytes(stack->frames);
	for (size_t i = 0; i < stack->depth; i++)
		transient_keep(stack->frames[i].symbol);
}

void row_keep(const struct row *row)
{
	transient_keep(row->symbol);
	transient_keep(row->slab);
	transient_keep(row->caller);
	transient_keep(row->thread.comm);
	transient_keep(row->process.comm);
	transient_keep(row->owner.comm);
	transient_keep(row->cgroup);
	keep_stack(&row->stack);
	keep_stack(&row->owner_stack);
	transient_keep_bytes(row->stats.buckets);
}

void result_keep(const struct result *result)
{
	for (size_t i = 0; i < result->nr_rows; i++)
		row_keep(&result->rows[i]);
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
	for (size_t i = 0; i < result->nr_rows; i++)
		result_add(copy, &result->rows[i]);
}

void result_append(struct result *result, const struct result *next)
{
	result->duration_ns += next->duration_ns;
	result->origin.time = next->origin.time;
	result->open_waits = next->open_waits;
	result->omitted_rows += next->omitted_rows;
	result->other_unfiltered |= next->other_unfiltered;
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

static int by_lock_named_first(const void *left, const void *right, void *keys)
{
	const struct row *a = left, *b = right;
	int order = by_keys(a, b, keys);

	return order || a->other ? order : strcmp(b->symbol, a->symbol);
}

void result_share_lock_names(struct result *result)
{
	u32 keys = KEY_LOCK;

	if (!(result->keys & KEY_LOCK))
		return;
	sort_rows(result, by_lock_named_first, &keys);
	for (size_t i = 1; i < result->nr_rows; i++) {
		struct row *row = &result->rows[i];

		if (!row_compare(row - 1, row, keys))
			row->symbol = row[-1].symbol;
	}
}

void row_limit_stacks(struct row *row, size_t depth)
{
	row->stack.depth = min_u64(row->stack.depth, depth);
	row->owner_stack.depth = min_u64(row->owner_stack.depth, depth);
}

void result_limit_stacks(struct result *result, size_t depth)
{
	for (size_t i = 0; i < result->nr_rows; i++)
		row_limit_stacks(&result->rows[i], depth);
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
