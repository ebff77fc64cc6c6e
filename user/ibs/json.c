// SPDX-License-Identifier: GPL-2.0
/* IBS samples in JSON. Each is printed as it comes, so that memory does not grow with them. */
#include "ibs/decode.h"
#include "ibs/show.h"

/* The members ibs0 and on that every sample has: the longest op sample known. */
#define NAMED_REGISTERS 9

void ibs_add_locations(struct line *line, const struct location *code, const struct location *data)
{
	ADD_CELL(line, .name = "object", TEXT(code->object));
	ADD_CELL(line, .name = "symbol", TEXT(code->symbol));
	ADD_CELL(line, .name = "symbol_offset", COUNT(code->offset), .unknown = !code->symbol);
	ADD_CELL(line, .name = "variable", TEXT(data->symbol));
	ADD_CELL(line, .name = "variable_offset", COUNT(data->offset), .unknown = !data->symbol);
}

void ibs_json_begin(const struct ibs_stream *stream, const char *array)
{
	struct json_object *head = json_head(), *cpu;
	const struct ibs_source *source = &stream->source;

	json_add_text(head, "kind", ibs_kind_name(source->kind));
	json_add_u64(head, "period", source->period);
	cpu = json_add_object(head, "processor");
	json_add_text(cpu, "name", source->cpu_name);
	json_add_u64(cpu, "family", source->family);
	json_add_u64(cpu, "model", source->model);
	json_add_u64(cpu, "stepping", source->stepping);
	json_open_array(stream->out, head, array);
}

void ibs_json_end(const struct ibs_stream *stream, struct json_object *other)
{
	struct line tail = { .medium = MEDIUM_JSON };

	if (other)
		ADD_CELL(&tail, .name = "other", JSON(other));
	ADD_CELL(&tail, .name = "total_samples", COUNT(stream->count));
	ADD_CELL(&tail, .name = "complete", JSON(json_object_new_boolean(stream->is_complete)));
	ADD_CELL(&tail, .name = "lost", COUNT(stream->lost), .unknown = !stream->is_complete);
	ADD_CELL(&tail, .name = "throttled", COUNT(stream->throttled),
		 .unknown = !stream->is_complete);
	fputc('\n', stream->out);
	json_close_array(stream->out, line_to_json(&tail));
	fputc('\n', stream->out);
}

static void add_registers(struct line *line, const struct ibs_sample *sample)
{
	for (size_t i = 0; i < max_u64(sample->nr_registers, NAMED_REGISTERS); i++)
		ADD_CELL(line, .name = line_own(line, format_string("ibs%zu", i)),
			 IBS_ADDRESS(sample->registers[i]), .unknown = i >= sample->nr_registers);
}

static void add_fields(struct line *line, const struct ibs_decoded *decoded)
{
	for (enum ibs_field field = 0; field < NR_IBS_FIELDS; field++) {
		const struct ibs_value *value = &decoded->field[field];
		struct cell cell = { COUNT(value->number) };

		if (ibs_fields[field].type == IBS_AS_ADDRESS)
			cell = (struct cell){ IBS_ADDRESS(value->number) };
		cell.unknown = !value->is_known;
		if (ibs_fields[field].type == IBS_AS_TEXT)
			cell = (struct cell){ TEXT(value->text) };
		cell.name = ibs_fields[field].name;
		line_add(line, cell);
	}
}

static void begin_samples(struct ibs_stream *stream)
{
	ibs_json_begin(stream, "samples");
}

static void print_sample(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	struct line line = { .medium = MEDIUM_JSON };
	struct ibs_decoded decoded;

	ibs_decode(&stream->source, sample, &decoded);
	ADD_CELL(&line, .name = "kind", TEXT(ibs_kind_name(stream->source.kind)));
	ADD_CELL(&line, .name = "n", COUNT(stream->count));
	ADD_CELL(&line, .name = "time_ns", TIME(sample->time));
	ADD_CELL(&line, .name = "cpu", COUNT(sample->cpu));
	ADD_CELL(&line, .name = "pid", INTEGER(sample->pid));
	ADD_CELL(&line, .name = "tid", INTEGER(sample->tid));
	ADD_CELL(&line, .name = "comm", TEXT(sample->comm));
	ibs_add_locations(&line, &sample->code, &sample->data);
	ADD_CELL(&line, .name = "caps", ADDRESS(sample->caps, 0));
	add_registers(&line, sample);
	add_fields(&line, &decoded);
	json_print(stream->out, ibs_json_comma(stream->count == 1), line_to_json(&line), "");
}

static void end_samples(struct ibs_stream *stream)
{
	ibs_json_end(stream, NULL);
}

const struct ibs_sink ibs_json_listing = {
	.begin = begin_samples,
	.add = print_sample,
	.end = end_samples,
};
