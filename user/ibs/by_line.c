// SPDX-License-Identifier: GPL-2.0
/* IBS samples shown by data cache line, and then by each access to it. */
#include <stdlib.h>

#include "ibs/lines.h"
#include "ibs/summary.h"

static void begin(struct ibs_stream *stream)
{
	stream->state = zalloc(sizeof(struct ibs_lines));
}

static void add(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	ibs_lines_add(stream->state, &stream->source, sample);
}

/* Free the ids of its CPUs. */
static struct ibs_row line_total(const struct ibs_line *line)
{
	struct ibs_row total = { .key.address = line->address };

	for (size_t i = 0; i < line->nr_accesses; i++)
		ibs_row_merge(&total, line->accesses[i]);
	return total;
}

/* The names of what was touched in a line, each once, the most missed first. Free its words. */
static struct word_list line_variables(const struct ibs_line *line)
{
	struct word_list names = {};

	for (size_t i = 0; i < line->nr_accesses; i++) {
		const char *name = line->accesses[i]->key.data.symbol;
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

static void print_access(const struct ibs_stream *stream, const struct ibs_row *access)
{
	FILE *out = stream->out;

	ibs_print_sums(stream, access);
	fprintf(out, "  +0x%02llx ", access->key.address % IBS_CACHE_LINE);
	if (access->key.data.symbol) {
		putc('<', out);
		ibs_print_symbol(out, &access->key.data);
		fputs("> ", out);
	}
	ibs_print_code(out, &access->key.code);
	print_cpus(out, &access->cpus);
	putc('\n', out);
}

static void print_line(const struct ibs_stream *stream, const struct ibs_line *line)
{
	struct word_list variables = line_variables(line);
	struct ibs_row total = line_total(line);
	FILE *out = stream->out;

	putc('\n', out);
	ibs_print_sums(stream, &total);
	fprintf(out, "0x%llx", line->address);
	for (size_t i = 0; i < variables.count; i++) {
		fputs(i ? ", " : " <", out);
		ibs_print_name(out, variables.words[i]);
	}
	if (variables.count)
		putc('>', out);
	if (line->in_guest)
		fputs(" " GUEST_OBJECT, out);
	if (ibs_line_has_pid(line))
		fprintf(out, " pid=%d", (int)line->pid);
	print_cpus(out, &total.cpus);
	putc('\n', out);
	for (size_t i = 0; i < line->nr_accesses; i++)
		print_access(stream, line->accesses[i]);
	free(variables.words);
	free(total.cpus.ids);
}

static void print_table(const struct ibs_stream *stream, const struct ibs_line *lines, size_t count,
			const struct ibs_row *other)
{
	ibs_print_header(stream, "cache line, and each access to it");
	for (size_t i = 0; i < count; i++)
		print_line(stream, &lines[i]);
	if (other->samples) {
		putc('\n', stream->out);
		ibs_print_sums(stream, other);
		fputs("(other)\n", stream->out);
	}
}

static struct line cells_of_row(const struct ibs_stream *stream, const struct ibs_row *row)
{
	struct json_object *cpus = must(json_object_new_array());
	struct line cells = ibs_json_sums(stream, row);

	for (size_t i = 0; i < row->cpus.count; i++)
		json_append(cpus, json_object_new_int64(row->cpus.ids[i]));
	ADD_CELL(&cells, .name = "address", IBS_ADDRESS(row->key.address));
	ADD_CELL(&cells, .name = "cpus", JSON(cpus));
	return cells;
}

/* An access at a time: one line may have them all, and an object takes ten times a row's memory. */
static void print_json_line(const struct ibs_stream *stream, const struct ibs_line *line)
{
	struct ibs_row total = line_total(line);
	struct line cells = cells_of_row(stream, &total);

	ADD_CELL(&cells, .name = "pid", COUNT(line->pid), .unknown = !ibs_line_has_pid(line));
	ADD_CELL(&cells, .name = "guest", JSON(json_object_new_boolean(line->in_guest)));
	json_open_array(stream->out, line_to_json(&cells), "accesses");
	for (size_t i = 0; i < line->nr_accesses; i++) {
		const struct ibs_row *access = line->accesses[i];

		cells = cells_of_row(stream, access);
		ibs_add_locations(&cells, &access->key.code, &access->key.data);
		json_print(stream->out, i ? "," : "", line_to_json(&cells), "");
	}
	json_close_array(stream->out, NULL);
	free(total.cpus.ids);
}

static void print_json(struct ibs_stream *stream, const struct ibs_line *lines, size_t count,
		       const struct ibs_row *other)
{
	struct line cells;

	ibs_json_begin(stream, "rows");
	for (size_t i = 0; i < count; i++) {
		fputs(ibs_json_comma(!i), stream->out);
		print_json_line(stream, &lines[i]);
	}
	if (other->samples)
		cells = ibs_json_sums(stream, other);
	ibs_json_end(stream, other->samples ? line_to_json(&cells) : NULL);
}

static void end(struct ibs_stream *stream)
{
	struct ibs_lines *all = stream->state;
	size_t count;
	struct ibs_line *lines = ibs_lines_sorted(all, &count);

	count = ibs_rows_to_show(stream, count);
	if (stream->json)
		print_json(stream, lines, count, &all->other);
	else
		print_table(stream, lines, count, &all->other);
	stream->folded = all->other.samples;
	free(lines);
	ibs_lines_free(all);
	free(all);
}

const struct ibs_sink ibs_by_line = { .begin = begin, .add = add, .end = end, .sums = true };
