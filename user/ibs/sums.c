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

int ibs_compare_keys(const void *left, const void *right)
{
	const struct ibs_key *a = left, *b = right;
	int order = compare_u64(a->address, b->address) ?: compare_u64(a->pid, b->pid);

	if (order)
		return order;
	return compare_locations(&a->code, &b->code) ?: compare_locations(&a->data, &b->data);
}

void ibs_row_add(struct ibs_row *row, enum ibs_kind kind, const struct ibs_decoded *decoded)
{
	row->samples++;
	for (size_t i = 0; columns[kind][i].name; i++) {
		const struct ibs_value *value = &decoded->field[columns[kind][i].field];

		row->sums[i].total += value->number;
		row->sums[i].count += value->is_known;
	}
}

void ibs_row_add_cpu(struct ibs_row *row, u32 cpu)
{
	struct id_list *cpus = &row->cpus;
	size_t at = 0;

	while (at < cpus->count && cpus->ids[at] < cpu)
		at++;
	if (at < cpus->count && cpus->ids[at] == cpu)
		return;
	APPEND(cpus->ids, cpus->count, cpu);
	memmove(cpus->ids + at + 1, cpus->ids + at, (cpus->count - at - 1) * sizeof(cpu));
	cpus->ids[at] = cpu;
}

void ibs_row_merge(struct ibs_row *row, const struct ibs_row *part)
{
	row->samples += part->samples;
	row->heat += part->heat;
	for (size_t i = 0; i < IBS_MAX_COLUMNS; i++) {
		row->sums[i].total += part->sums[i].total;
		row->sums[i].count += part->sums[i].count;
	}
	for (size_t i = 0; i < part->cpus.count; i++)
		ibs_row_add_cpu(row, part->cpus.ids[i]);
}

struct ibs_row *ibs_table_row(struct ibs_table *table, const struct ibs_key *key)
{
	struct ibs_row *row = tree_get(&table->index, &(struct ibs_row){ .key = *key },
				       sizeof(*row), ibs_compare_keys);

	if (!row->samples)
		APPEND(table->rows, table->count, row);
	return row;
}

static void free_row(void *row)
{
	free(((struct ibs_row *)row)->cpus.ids);
	free(row);
}

void ibs_table_truncate(struct ibs_table *table, size_t count)
{
	while (table->count > count) {
		struct ibs_row *row = table->rows[--table->count];

		tdelete(row, &table->index, ibs_compare_keys);
		free_row(row);
	}
}

void ibs_table_free(struct ibs_table *table)
{
	tdestroy(table->index, free_row);
	free(table->rows);
}
