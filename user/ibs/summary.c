// SPDX-License-Identifier: GPL-2.0
/* IBS samples summed by symbol, or by data cache line and then by each access to it. */
#include <stdlib.h>
#include <string.h>

#include "ibs/show.h"
#include "ibs/sums.h"
#include "render/json.h"

#define CACHE_LINE 64
#define MIN_COLUMN_WIDTH 8
#define MEAN_PREFIX "avg_"

struct summary_view {
	const char *title;
	bool by_misses;
	void (*print_row)(const struct ibs_stream *stream, const struct ibs_group *row);
	void (*add_keys)(const struct ibs_stream *stream, struct json_object *object,
			 const struct ibs_group *row);
};

static int column_width(const struct ibs_column *column)
{
	return max_u64(strlen(column->name) + (column->is_latency ? strlen(MEAN_PREFIX) : 0),
		       MIN_COLUMN_WIDTH);
}

static void print_header(const struct ibs_stream *stream, const char *title)
{
	fprintf(stream->out, "%9s %7s", "samples", "share");
	for (const struct ibs_column *at = ibs_columns(stream->source.kind); at->name; at++)
		fprintf(stream->out, " %*s", column_width(at),
			intern_format("%s%s", at->is_latency ? MEAN_PREFIX : "", at->name));
	fprintf(stream->out, "  %s\n", title);
}

static void print_sums(const struct ibs_stream *stream, const struct ibs_group *group)
{
	const struct ibs_column *columns = ibs_columns(stream->source.kind);
	FILE *out = stream->out;

	fprintf(out, "%9llu %6.2f%%", group->samples, 100.0 * group->samples / stream->count);
	for (size_t i = 0; columns[i].name; i++) {
		u64 total = group->sums[i].total, count = group->sums[i].count;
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

static struct json_object *json_from_sums(const struct ibs_stream *stream,
					  const struct ibs_group *group)
{
	const struct ibs_column *columns = ibs_columns(stream->source.kind);
	struct json_object *object = must(json_object_new_object());

	json_add_u64(object, "samples", group->samples);
	for (size_t i = 0; columns[i].name; i++) {
		const char *name = columns[i].name;
		u64 count = group->sums[i].count;

		if (columns[i].is_latency) {
			json_add_u64(object, intern_format("%s_samples", name), count);
			name = intern_format("%s_total", name);
		}
		ibs_json_add_number(object, name, count, group->sums[i].total);
	}
	return object;
}

static void begin_summary(struct ibs_stream *stream)
{
	stream->state = zalloc(sizeof(struct ibs_group));
}

static void end_summary(struct ibs_stream *stream, const struct summary_view *view)
{
	struct ibs_group *all = stream->state;
	size_t count = min_u64(all->nr_parts, stream->max_rows ?: all->nr_parts);

	ibs_group_sort(all, view->by_misses);
	if (stream->json) {
		ibs_json_begin(stream, "rows");
		for (size_t i = 0; i < count; i++) {
			struct json_object *row = json_from_sums(stream, all->parts[i]);

			view->add_keys(stream, row, all->parts[i]);
			ibs_json_element(stream, row, !i);
		}
		ibs_json_end(stream);
	} else {
		print_header(stream, view->title);
		for (size_t i = 0; i < count; i++)
			view->print_row(stream, all->parts[i]);
	}
	ibs_group_free(all);
}

static void print_code(FILE *out, const struct location *code)
{
	ibs_print_symbol(out, code);
	fputs(" (", out);
	ibs_print_name(out, code->object);
	putc(')', out);
}

static void add_by_symbol(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	struct ibs_key key = { .code = { sample->code.object, sample->code.symbol, 0 } };
	struct ibs_decoded decoded;

	ibs_decode(&stream->source, sample, &decoded);
	ibs_group_add(ibs_group_part(stream->state, &key), stream->source.kind, &decoded);
}

static void print_symbol_row(const struct ibs_stream *stream, const struct ibs_group *row)
{
	print_sums(stream, row);
	print_code(stream->out, &row->key.code);
	putc('\n', stream->out);
}

static void add_symbol_keys(const struct ibs_stream *stream, struct json_object *object,
			    const struct ibs_group *row)
{
	(void)stream;
	ibs_json_add_name(object, "object", row->key.code.object);
	ibs_json_add_name(object, "symbol", row->key.code.symbol);
}

static void end_by_symbol(struct ibs_stream *stream)
{
	end_summary(stream,
		    &(struct summary_view){ "symbol", false, print_symbol_row, add_symbol_keys });
}

static void add_by_line(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	struct ibs_key line = {}, access = { .code = sample->code, .data = sample->data };
	struct ibs_group *group = stream->state;
	struct ibs_decoded decoded;

	ibs_decode(&stream->source, sample, &decoded);
	if (!decoded.field[IBS_LIN_ADDR].is_known)
		return;
	access.address = decoded.field[IBS_LIN_ADDR].number;
	line.address = access.address - access.address % CACHE_LINE;
	line.pid = is_kernel_address(line.address) ? 0 : sample->pid;
	for (int level = 0; level < 2; level++) {
		group = ibs_group_part(group, level ? &access : &line);
		ibs_group_add(group, IBS_OP, &decoded);
		ibs_group_add_cpu(group, sample->cpu);
	}
}

/* The names of what was touched in a line, each once, the most missed first. Free its words. */
static struct word_list line_variables(const struct ibs_group *line)
{
	struct word_list names = {};

	for (size_t i = 0; i < line->nr_parts; i++) {
		const char *name = line->parts[i]->key.data.symbol;
		size_t at = 0;

		while (at < names.count && names.words[at] != name)
			at++;
		if (name && at == names.count)
			APPEND(names.words, names.count, name);
	}
	return names;
}

/* As -C takes them: "0-3,8". */
static void print_cpus(FILE *out, const struct id_list *cpus)
{
	fputs(" cpus=", out);
	for (size_t first = 0, last = 0; first < cpus->count; first = ++last) {
		while (last + 1 < cpus->count && cpus->ids[last + 1] == cpus->ids[last] + 1)
			last++;
		fprintf(out, "%s%u", first ? "," : "", cpus->ids[first]);
		if (last > first)
			fprintf(out, "-%u", cpus->ids[last]);
	}
}

static void print_access(const struct ibs_stream *stream, const struct ibs_group *access)
{
	FILE *out = stream->out;

	print_sums(stream, access);
	fprintf(out, "  +0x%02llx ", access->key.address % CACHE_LINE);
	if (access->key.data.symbol) {
		putc('<', out);
		ibs_print_symbol(out, &access->key.data);
		fputs("> ", out);
	}
	print_code(out, &access->key.code);
	print_cpus(out, &access->cpus);
	putc('\n', out);
}

static void print_line_row(const struct ibs_stream *stream, const struct ibs_group *line)
{
	struct word_list variables = line_variables(line);
	FILE *out = stream->out;

	putc('\n', out);
	print_sums(stream, line);
	fprintf(out, "0x%llx", line->key.address);
	for (size_t i = 0; i < variables.count; i++) {
		fputs(i ? ", " : " <", out);
		ibs_print_name(out, variables.words[i]);
	}
	if (variables.count)
		putc('>', out);
	if (!is_kernel_address(line->key.address))
		fprintf(out, " pid=%d", (int)line->key.pid);
	print_cpus(out, &line->cpus);
	putc('\n', out);
	for (size_t i = 0; i < line->nr_parts; i++)
		print_access(stream, line->parts[i]);
	free(variables.words);
}

static void add_address_and_cpus(struct json_object *object, const struct ibs_group *group)
{
	struct json_object *cpus;

	ibs_json_add_address(object, "address", true, group->key.address);
	cpus = json_add_array(object, "cpus");
	for (size_t i = 0; i < group->cpus.count; i++)
		json_append(cpus, json_object_new_int64(group->cpus.ids[i]));
}

static void add_line_keys(const struct ibs_stream *stream, struct json_object *object,
			  const struct ibs_group *line)
{
	struct json_object *accesses;

	add_address_and_cpus(object, line);
	ibs_json_add_number(object, "pid", !is_kernel_address(line->key.address), line->key.pid);
	accesses = json_add_array(object, "accesses");
	for (size_t i = 0; i < line->nr_parts; i++) {
		const struct ibs_group *access = line->parts[i];
		struct json_object *element = json_append(accesses, json_from_sums(stream, access));

		add_address_and_cpus(element, access);
		ibs_json_add_locations(element, &access->key.code, &access->key.data);
	}
}

static void end_by_line(struct ibs_stream *stream)
{
	end_summary(stream, &(struct summary_view){ "cache line, and each access to it", true,
						    print_line_row, add_line_keys });
}

const struct ibs_sink ibs_by_symbol = { begin_summary, add_by_symbol, end_by_symbol };
const struct ibs_sink ibs_by_line = { begin_summary, add_by_line, end_by_line };
