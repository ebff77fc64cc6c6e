// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "ibs/sums.h"

static const struct ibs_column columns[NR_IBS_KINDS][IBS_MAX_COLUMNS + 1] = {
	[IBS_OP] = {
		{ "misses", IBS_DC_MISS, false },
		{ "miss_lat", IBS_LOAD_MISS_LAT, true },
		{ "loads", IBS_LOAD, false },
		{ "stores", IBS_STORE, false },
		{ "locked", IBS_LOCKED, false },
		{ "tlb_misses", IBS_L1_DTLB_MISS, false },
		{ "mispredicts", IBS_MISPREDICTED, false },
		{ "retire_lat", IBS_TAG_TO_RET, true },
	},
	[IBS_FETCH] = {
		{ "misses", IBS_IC_MISS, false },
		{ "l2_misses", IBS_L2_MISS, false },
		{ "tlb_misses", IBS_L1_ITLB_MISS, false },
		{ "completed", IBS_FETCH_COMPLETE, false },
		{ "fetch_lat", IBS_FETCH_LAT, true },
	},
};

const struct ibs_column *ibs_columns(enum ibs_kind kind)
{
	return columns[kind];
}

static int compare_names(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

static int compare_locations(const struct location *a, const struct location *b)
{
	return compare_names(a->symbol, b->symbol)	   ?:
		       compare_names(a->object, b->object) ?:
							     compare_u64(a->offset, b->offset);
}

static int compare_keys(const void *left, const void *right)
{
	const struct ibs_key *a = left, *b = right;
	int order = compare_u64(a->address, b->address) ?: compare_u64(a->pid, b->pid);

	if (order)
		return order;
	return compare_locations(&a->code, &b->code) ?: compare_locations(&a->data, &b->data);
}

struct ibs_group *ibs_group_part(struct ibs_group *group, const struct ibs_key *key)
{
	/* A group begins with its key, so the tree can hold either. */
	void **node = must(tsearch(key, &group->index, compare_keys));

	if (*node == key) {
		struct ibs_group *part = zalloc(sizeof(*part));

		part->key = *key;
		*node = part;
		APPEND(group->parts, group->nr_parts, part);
	}
	return *node;
}

void ibs_group_add(struct ibs_group *group, enum ibs_kind kind, const struct ibs_decoded *decoded)
{
	group->samples++;
	for (size_t i = 0; columns[kind][i].name; i++) {
		const struct ibs_value *value = &decoded->field[columns[kind][i].field];

		group->sums[i].total += value->number;
		group->sums[i].count += value->is_known;
	}
}

void ibs_group_add_cpu(struct ibs_group *group, u32 cpu)
{
	struct id_list *cpus = &group->cpus;
	size_t at = 0;

	while (at < cpus->count && cpus->ids[at] < cpu)
		at++;
	if (at < cpus->count && cpus->ids[at] == cpu)
		return;
	APPEND(cpus->ids, cpus->count, cpu);
	memmove(cpus->ids + at + 1, cpus->ids + at, (cpus->count - at - 1) * sizeof(cpu));
	cpus->ids[at] = cpu;
}

static int by_weight(const void *left, const void *right, void *by_misses)
{
	const struct ibs_group *a = *(void *const *)left, *b = *(void *const *)right;

	if (*(bool *)by_misses && a->sums[0].total != b->sums[0].total)
		return compare_u64(b->sums[0].total, a->sums[0].total);
	return compare_u64(b->samples, a->samples) ?: compare_keys(&a->key, &b->key);
}

void ibs_group_sort(struct ibs_group *group, bool by_misses)
{
	if (group->nr_parts)
		qsort_r(group->parts, group->nr_parts, sizeof(void *), by_weight, &by_misses);
	for (size_t i = 0; i < group->nr_parts; i++)
		ibs_group_sort(group->parts[i], by_misses);
}

void ibs_group_free(void *freed)
{
	struct ibs_group *group = freed;

	tdestroy(group->index, ibs_group_free);
	free(group->parts);
	free(group->cpus.ids);
	free(group);
}
