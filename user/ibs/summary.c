// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "formats/json.h"
#include "ibs/summary.h"

#define MIN_COLUMN_WIDTH 8
#define MEAN_PREFIX "avg_"

static int column_width(const struct ibs_column *column)
{
	return max_u64(strlen(column->name) + (column->is_latency ? strlen(MEAN_PREFIX) : 0),
		       MIN_COLUMN_WIDTH);
}

void ibs_print_header(const struct ibs_stream *stream, const char *title)
{
	fprintf(stream->out, "%9s %7s", "samples", "share");
	for (const struct ibs_column *at = ibs_columns(stream->source.kind); at->name; at++)
		fprintf(stream->out, " %*s", column_width(at),
			intern_format("%s%s", at->is_latency ? MEAN_PREFIX : "", at->name));
	fprintf(stream->out, "  %s\n", title);
}

void ibs_print_sums(const struct ibs_stream *stream, const struct ibs_row *row)
{
	const struct ibs_column *columns = ibs_columns(stream->source.kind);
	FILE *out = stream->out;

	fprintf(out, "%9llu %6.2f%%", row->samples, 100.0 * row->samples / stream->count);
	for (size_t i = 0; columns[i].name; i++) {
		u64 total = row->sums[i].total, count = row->sums[i].count;
		int width = column_width(&columns[i]);

		if (!count)
			fprintf(out, " %*s", width, "-");
		else if (columns[i].is_latency)
			fprintf(out, " %*.1f", width, (double)total / count);
		else
			fprintf(out, " %*llu", width, total);
	}
	fputs("  ", out);
}

struct json_object *ibs_json_from_sums(const struct ibs_stream *stream, const struct ibs_row *row)
{
	const struct ibs_column *columns = ibs_columns(stream->source.kind);
	struct json_object *object = must(json_object_new_object());

	json_add_u64(object, "samples", row->samples);
	for (size_t i = 0; columns[i].name; i++) {
		const char *name = columns[i].name;
		u64 count = row->sums[i].count;

		if (columns[i].is_latency) {
			json_add_u64(object, intern_format("%s_samples", name), count);
			name = intern_format("%s_total", name);
		}
		ibs_json_add_number(object, name, count, row->sums[i].total);
	}
	return object;
}
