// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "formats/table.h"
#include "ibs/summary.h"

#define MIN_COLUMN_WIDTH 8

/* A latency is a mean in a table, and in JSON the two numbers that make it. */
static void add_sum(struct line *line, const struct ibs_column *column, u64 total, u64 count)
{
	struct cell cell = { column->name, column->name, COUNT(total), .unknown = !count };

	if (column->is_latency) {
		ADD_CELL(line, .name = intern_format("%s_samples", column->name), COUNT(count));
		ADD_CELL(line, .name = intern_format("%s_total", column->name), COUNT(total),
			 .unknown = !count);
		cell = (struct cell){ intern_format("avg_%s", column->name),
				      DECIMAL((double)total / count, 1) };
	}
	cell.width = max_u64(strlen(cell.heading), MIN_COLUMN_WIDTH);
	line_add(line, cell);
}

static void fill_sums(struct line *line, const void *record, const void *context)
{
	const struct ibs_stream *stream = context;
	const struct ibs_column *columns = ibs_columns(stream->source.kind);
	const struct ibs_row *row = record;
	char *share = format_string("%.2f%%", 100.0 * row->samples / stream->count);

	ADD_CELL(line, "samples", "samples", COUNT(row->samples), .width = 9);
	ADD_CELL(line, "share", TEXT(line_own(line, share)), .width = 7);
	for (size_t i = 0; columns[i].name; i++)
		add_sum(line, &columns[i], row->sums[i].total, row->sums[i].count);
}

void ibs_print_sums(const struct ibs_stream *stream, const struct ibs_row *row)
{
	static const struct ibs_row blank;
	const struct sheet sheet = { .fill = fill_sums, .context = stream, .blank = &blank };
	const struct table table = { .sheet = &sheet };
	char *text = table_line(&table, row);

	fprintf(stream->out, "%s  ", text);
	free(text);
}

void ibs_print_header(const struct ibs_stream *stream, const char *title)
{
	ibs_print_sums(stream, NULL);
	fprintf(stream->out, "%s\n", title);
}

struct line ibs_json_sums(const struct ibs_stream *stream, const struct ibs_row *row)
{
	struct line line = { .medium = MEDIUM_JSON };

	fill_sums(&line, row, stream);
	return line;
}
