// SPDX-License-Identifier: GPL-2.0
/* IBS samples in JSON. Each is printed as it comes, so that memory does not grow with them. */
#include <string.h>

#include "formats/json.h"
#include "ibs/decode.h"
#include "ibs/show.h"

/* The members ibs0 and on that every sample has: the longest op sample known. */
#define NAMED_REGISTERS 9

static void add_null(struct json_object *object, const char *name)
{
	must(json_object_object_add(object, name, NULL) ? NULL : object);
}

void ibs_json_add_number(struct json_object *object, const char *name, bool is_known, u64 number)
{
	if (is_known)
		json_add_u64(object, name, number);
	else
		add_null(object, name);
}

void ibs_json_add_name(struct json_object *object, const char *name, const char *text)
{
	if (text)
		json_add_text(object, name, text);
	else
		add_null(object, name);
}

void ibs_json_add_address(struct json_object *object, const char *name, bool is_known, u64 address)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "0x%016llx", address);
	ibs_json_add_name(object, name, is_known ? text : NULL);
}

void ibs_json_add_locations(struct json_object *object, const struct location *code,
			    const struct location *data)
{
	ibs_json_add_name(object, "object", code->object);
	ibs_json_add_name(object, "symbol", code->symbol);
	ibs_json_add_number(object, "symbol_offset", code->symbol, code->offset);
	ibs_json_add_name(object, "variable", data->symbol);
	ibs_json_add_number(object, "variable_offset", data->symbol, data->offset);
}

static const char *serialise(struct json_object *object)
{
	return must((char *)json_object_to_json_string_ext(object,
							   JSON_C_TO_STRING_PLAIN |
								   JSON_C_TO_STRING_NOSLASHESCAPE));
}

/* Without the braces around them. Frees @object. */
static void print_members(FILE *out, struct json_object *object)
{
	const char *text = serialise(object);

	fwrite(text + 1, strlen(text) - 2, 1, out);
	json_object_put(object);
}

void ibs_json_print(FILE *out, const char *prefix, struct json_object *object)
{
	fprintf(out, "%s%s", prefix, serialise(object));
	json_object_put(object);
}

void ibs_json_open(FILE *out, struct json_object *object, const char *array)
{
	putc('{', out);
	print_members(out, object);
	fprintf(out, ",\"%s\":[", array);
}

void ibs_json_begin(const struct ibs_stream *stream, const char *array)
{
	struct json_object *head = must(json_object_new_object()), *cpu;
	const struct ibs_source *source = &stream->source;

	json_add_int(head, "format", JSON_FORMAT);
	json_add_text(head, "kind", ibs_kind_name(source->kind));
	json_add_u64(head, "period", source->period);
	cpu = json_add_object(head, "processor");
	json_add_text(cpu, "name", source->cpu_name);
	json_add_u64(cpu, "family", source->family);
	json_add_u64(cpu, "model", source->model);
	json_add_u64(cpu, "stepping", source->stepping);
	ibs_json_open(stream->out, head, array);
}

void ibs_json_element(const struct ibs_stream *stream, struct json_object *element, bool is_first)
{
	ibs_json_print(stream->out, is_first ? "\n" : ",\n", element);
}

void ibs_json_end(const struct ibs_stream *stream, struct json_object *other)
{
	struct json_object *tail = must(json_object_new_object());

	if (other)
		must(json_object_object_add(tail, "other", other) ? NULL : tail);
	json_add_u64(tail, "total_samples", stream->count);
	json_add_bool(tail, "complete", stream->is_complete);
	ibs_json_add_number(tail, "lost", stream->is_complete, stream->lost);
	ibs_json_add_number(tail, "throttled", stream->is_complete, stream->throttled);
	fputs("\n],", stream->out);
	print_members(stream->out, tail);
	fputs("}\n", stream->out);
}

static void add_registers(struct json_object *object, const struct ibs_sample *sample)
{
	for (size_t i = 0; i < max_u64(sample->nr_registers, NAMED_REGISTERS); i++) {
		char name[sizeof("ibs") + 20];

		snprintf(name, sizeof(name), "ibs%zu", i);
		ibs_json_add_address(object, name, i < sample->nr_registers, sample->registers[i]);
	}
}

static void add_fields(struct json_object *object, const struct ibs_decoded *decoded)
{
	for (enum ibs_field field = 0; field < NR_IBS_FIELDS; field++) {
		const struct ibs_value *value = &decoded->field[field];
		const char *name = ibs_fields[field].name;

		if (ibs_fields[field].type == IBS_AS_TEXT)
			ibs_json_add_name(object, name, value->text);
		else if (ibs_fields[field].type == IBS_AS_ADDRESS)
			ibs_json_add_address(object, name, value->is_known, value->number);
		else
			ibs_json_add_number(object, name, value->is_known, value->number);
	}
}

static void begin_samples(struct ibs_stream *stream)
{
	ibs_json_begin(stream, "samples");
}

static void print_sample(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	struct json_object *object = must(json_object_new_object());
	struct ibs_decoded decoded;

	ibs_decode(&stream->source, sample, &decoded);
	json_add_text(object, "kind", ibs_kind_name(stream->source.kind));
	json_add_u64(object, "n", stream->count);
	json_add_u64(object, "time_ns", sample->time);
	json_add_u64(object, "cpu", sample->cpu);
	json_add_int(object, "pid", sample->pid);
	json_add_int(object, "tid", sample->tid);
	ibs_json_add_name(object, "comm", sample->comm);
	ibs_json_add_locations(object, &sample->code, &sample->data);
	json_add_address(object, "caps", sample->caps);
	add_registers(object, sample);
	add_fields(object, &decoded);
	ibs_json_element(stream, object, stream->count == 1);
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
