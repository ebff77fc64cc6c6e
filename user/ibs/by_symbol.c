// SPDX-License-Identifier: GPL-2.0
/* IBS samples summed by function. */
#include <stdlib.h>

#include "ibs/summary.h"

static void begin(struct ibs_stream *stream)
{
	stream->state = zalloc(sizeof(struct ibs_table));
}

static void add(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	struct ibs_key key = { .code = { sample->code.object, sample->code.symbol, 0 } };
	struct ibs_decoded decoded;

	ibs_decode(&stream->source, sample, &decoded);
	ibs_row_add(ibs_table_row(stream->state, &key), stream->source.kind, &decoded);
}

static int by_samples(const void *left, const void *right)
{
	const struct ibs_row *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_u64(b->samples, a->samples) ?: ibs_compare_keys(&a->key, &b->key);
}

static void print_table(const struct ibs_stream *stream, const struct ibs_table *table)
{
	ibs_print_header(stream, "symbol");
	for (size_t i = 0; i < ibs_rows_to_show(stream, table->count); i++) {
		ibs_print_sums(stream, table->rows[i]);
		ibs_print_code(stream->out, &table->rows[i]->key.code);
		putc('\n', stream->out);
	}
}

static void print_json(struct ibs_stream *stream, const struct ibs_table *table)
{
	ibs_json_begin(stream, "rows");
	for (size_t i = 0; i < ibs_rows_to_show(stream, table->count); i++) {
		struct line line = ibs_json_sums(stream, table->rows[i]);

		ADD_CELL(&line, .name = "object", TEXT(table->rows[i]->key.code.object));
		ADD_CELL(&line, .name = "symbol", TEXT(table->rows[i]->key.code.symbol));
		json_print(stream->out, ibs_json_comma(!i), line_to_json(&line), "");
	}
	ibs_json_end(stream, NULL);
}

static void end(struct ibs_stream *stream)
{
	struct ibs_table *table = stream->state;

	if (table->count)
		qsort(table->rows, table->count, sizeof(void *), by_samples);
	if (stream->json)
		print_json(stream, table);
	else
		print_table(stream, table);
	ibs_table_free(table);
	free(table);
}

const struct ibs_sink ibs_by_symbol = { .begin = begin, .add = add, .end = end, .sums = true };
