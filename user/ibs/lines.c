// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "ibs/lines.h"

/* Each fold halves the heat, so a sample's lasts through a few. A miss counts twice. */
#define SAMPLE_HEAT 16

typedef u64 access_rank(const struct ibs_row *access);

static u64 heat_of(const struct ibs_row *access)
{
	return access->heat;
}

static struct ibs_line line_of(const struct ibs_key *key)
{
	return (struct ibs_line){
		.address = key->address - key->address % IBS_CACHE_LINE,
		.pid = key->pid,
		.in_guest = key->data.object && !strcmp(key->data.object, GUEST_OBJECT),
	};
}

static int compare_addresses(const struct ibs_line *a, const struct ibs_line *b)
{
	int order = compare_u64(a->address, b->address) ?: compare_u64(a->pid, b->pid);

	return order ?: a->in_guest - b->in_guest;
}

static int compare_lines(const void *left, const void *right)
{
	const struct ibs_line *a = left, *b = right;
	int order = compare_u64(b->rank, a->rank) ?: compare_u64(b->samples, a->samples);

	return order ?: compare_addresses(a, b);
}

static int compare_accesses(const void *left, const void *right, void *context)
{
	const struct ibs_row *a = *(void *const *)left, *b = *(void *const *)right;
	struct ibs_line a_line = line_of(&a->key), b_line = line_of(&b->key);
	access_rank *rank = *(access_rank **)context;
	int order = compare_addresses(&a_line, &b_line) ?: compare_u64(rank(b), rank(a));

	order = order ?: compare_u64(b->samples, a->samples);
	return order ?: ibs_compare_keys(&a->key, &b->key);
}

static struct ibs_line *sort_into_lines(struct ibs_table *table, access_rank *rank, size_t *count)
{
	struct ibs_line *lines = NULL, *line = NULL;

	*count = 0;
	if (!table->count)
		return NULL;
	qsort_r(table->rows, table->count, sizeof(void *), compare_accesses, &rank);
	for (size_t i = 0; i < table->count; i++) {
		struct ibs_line own = line_of(&table->rows[i]->key);

		if (!line || compare_addresses(line, &own)) {
			APPEND(lines, *count, own);
			line = &lines[*count - 1];
			line->accesses = &table->rows[i];
		}
		line->nr_accesses++;
		line->rank += rank(table->rows[i]);
		line->samples += table->rows[i]->samples;
	}
	qsort(lines, *count, sizeof(*lines), compare_lines);
	return lines;
}

static void put_hottest_first(struct ibs_table *table)
{
	size_t nr_lines, count = 0;
	struct ibs_line *lines = sort_into_lines(table, heat_of, &nr_lines);
	struct ibs_row **rows = NULL;

	for (size_t i = 0; i < nr_lines; i++) {
		for (size_t j = 0; j < lines[i].nr_accesses; j++)
			APPEND(rows, count, lines[i].accesses[j]);
	}
	free(lines);
	free(table->rows);
	table->rows = rows;
	table->count = count;
}

static void fold_colder_half(struct ibs_lines *lines)
{
	struct ibs_table *table = &lines->accesses;
	size_t kept = table->count / 2;

	put_hottest_first(table);
	for (size_t i = 0; i < table->count; i++) {
		if (i < kept)
			table->rows[i]->heat /= 2;
		else
			ibs_row_merge(&lines->other, table->rows[i]);
	}
	ibs_table_truncate(table, kept);
}

void ibs_lines_add(struct ibs_lines *lines, const struct ibs_source *source,
		   const struct ibs_sample *sample)
{
	struct ibs_key key = { .code = sample->code, .data = sample->data };
	struct ibs_decoded decoded;
	struct ibs_row *access;
	struct ibs_line line;

	ibs_decode(source, sample, &decoded);
	if (!decoded.field[IBS_LIN_ADDR].is_known)
		return;
	key.address = decoded.field[IBS_LIN_ADDR].number;
	line = line_of(&key);
	key.pid = ibs_line_has_pid(&line) ? sample->pid : 0;
	access = ibs_table_row(&lines->accesses, &key);
	ibs_row_add(access, IBS_OP, &decoded);
	ibs_row_add_cpu(access, sample->cpu);
	access->heat += SAMPLE_HEAT * (1 + decoded.field[IBS_DC_MISS].number);
	if (lines->accesses.count == IBS_MAX_ACCESSES)
		fold_colder_half(lines);
}

struct ibs_line *ibs_lines_sorted(struct ibs_lines *lines, size_t *count)
{
	return sort_into_lines(&lines->accesses, ibs_row_misses, count);
}

void ibs_lines_free(struct ibs_lines *lines)
{
	ibs_table_free(&lines->accesses);
	free(lines->other.cpus.ids);
}
