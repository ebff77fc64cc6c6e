// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "ibs/recording.h"

/* As in PNG, a transfer that takes the file for text cannot leave these bytes as they are. */
#define MAGIC "\x89IBS\r\n\x1a\n"
#define MAGIC_SIZE 8
#define MAGIC_NAME_SIZE 4
#define PERF_MAGIC "PERFILE2"
#define FORMAT 1
#define MAX_BODY 65535

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "recordings are little-endian, and are not converted");

struct file_header {
	char magic[MAGIC_SIZE];
	u32 format;
	u32 kind;
	u64 period;
	u32 family;
	u32 model;
	u32 stepping;
	u32 reserved;
	char cpu_name[48];
};

enum record_type {
	RECORD_NAME = 1,
	RECORD_SAMPLE,
	RECORD_END,
};

struct record_header {
	u32 type;
	u32 size; /* of the body that follows */
};

/* Names are given by number: the first in the file is 1, and 0 is none. */
struct file_location {
	u32 object;
	u32 symbol;
	u64 offset;
};

struct file_sample {
	u64 time;
	u32 cpu;
	u32 pid;
	u32 tid;
	u32 comm;
	struct file_location code;
	struct file_location data;
	u32 caps;
	u32 reserved;
	u64 registers[IBS_MAX_REGISTERS]; /* as many as the record has room for */
};

struct file_end {
	u64 count;
	u64 lost;
	u64 throttled;
};

#define SAMPLE_SIZE(nr_registers) \
	(offsetof(struct file_sample, registers) + (nr_registers) * sizeof(u64))

_Static_assert(sizeof(struct file_header) == 88 && SAMPLE_SIZE(0) == 64, "the format is fixed");

struct written_name {
	const char *name;
	u32 number;
};

struct writer {
	void *names; /* a tsearch() tree */
	u32 nr_names;
};

struct reader {
	struct ibs_stream *stream;
	const char **names;
	size_t nr_names;
	u64 nr_samples;
	union {
		char name[MAX_BODY];
		struct file_sample sample;
		struct file_end end;
	} body;
};

static void write_record(FILE *out, enum record_type type, const void *body, size_t size)
{
	struct record_header header = { type, size };

	fwrite(&header, sizeof(header), 1, out);
	fwrite(body, size, 1, out);
}

/* Writes the name if this is its first use. */
static u32 name_number(struct ibs_stream *stream, const char *interned)
{
	struct written_name key = { .name = interned }, *written;
	struct writer *writer = stream->state;

	if (!interned)
		return 0;
	written = tree_get(&writer->names, &key, sizeof(key), compare_leading_pointer);
	if (!written->number) {
		written->number = ++writer->nr_names;
		write_record(stream->out, RECORD_NAME, interned, strnlen(interned, MAX_BODY));
	}
	return written->number;
}

static void write_header(struct ibs_stream *stream)
{
	const struct ibs_source *source = &stream->source;
	struct file_header header = {
		.format = FORMAT,
		.kind = source->kind,
		.period = source->period,
		.family = source->family,
		.model = source->model,
		.stepping = source->stepping,
	};

	memcpy(header.magic, MAGIC, sizeof(header.magic));
	memcpy(header.cpu_name, source->cpu_name,
	       strnlen(source->cpu_name, sizeof(header.cpu_name)));
	fwrite(&header, sizeof(header), 1, stream->out);
	stream->state = zalloc(sizeof(struct writer));
}

static struct file_location location_to_file(struct ibs_stream *stream, const struct location *at)
{
	struct file_location location = { .offset = at->offset };

	location.object = name_number(stream, at->object);
	location.symbol = name_number(stream, at->symbol);
	return location;
}

static void write_sample(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	struct file_sample record = {
		.time = sample->time,
		.cpu = sample->cpu,
		.pid = sample->pid,
		.tid = sample->tid,
		.caps = sample->caps,
	};

	record.comm = name_number(stream, sample->comm);
	record.code = location_to_file(stream, &sample->code);
	record.data = location_to_file(stream, &sample->data);
	memcpy(record.registers, sample->registers, sizeof(record.registers));
	write_record(stream->out, RECORD_SAMPLE, &record, SAMPLE_SIZE(sample->nr_registers));
}

static void write_end(struct ibs_stream *stream)
{
	struct file_end end = { stream->count, stream->lost, stream->throttled };
	struct writer *writer = stream->state;

	write_record(stream->out, RECORD_END, &end, sizeof(end));
	tdestroy(writer->names, free);
	free(writer);
}

const struct ibs_sink ibs_recorder = {
	.begin = write_header,
	.add = write_sample,
	.end = write_end,
};

static void check_magic(const char *magic, size_t size, const char *name)
{
	if (!size)
		die("%s is empty, and not an IBS recording", name);
	if (!memcmp(magic, MAGIC, min_u64(size, MAGIC_SIZE)))
		return;
	if (!memcmp(magic, PERF_MAGIC, MAGIC_SIZE))
		die("%s is perf's data, and not an IBS recording; make one with 'ibs record'",
		    name);
	if (!memcmp(magic, MAGIC, MAGIC_NAME_SIZE))
		die("%s is an IBS recording that was copied as text; copy it as binary", name);
	die("%s is not an IBS recording; make one with 'ibs record'", name);
}

void ibs_recording_open(FILE *file, const char *name, struct ibs_source *source)
{
	struct file_header header = {};
	size_t size = fread(&header, 1, sizeof(header), file);

	if (ferror(file))
		die("cannot read %s: %s", name, strerror(errno));
	check_magic(header.magic, size, name);
	if (size >= offsetof(struct file_header, kind) && header.format != FORMAT)
		die("%s is in format %u, and this version reads format %d", name, header.format,
		    FORMAT);
	if (size < sizeof(header))
		die("%s is truncated in its header", name);
	if (header.kind >= NR_IBS_KINDS)
		die("%s is damaged: its samples are neither op nor fetch", name);
	*source = (struct ibs_source){
		.kind = header.kind,
		.period = header.period,
		.family = header.family,
		.model = header.model,
		.stepping = header.stepping,
		.cpu_name = intern_format("%.*s", (int)sizeof(header.cpu_name), header.cpu_name),
	};
}

static bool find_name(const struct reader *reader, u32 number, const char **name)
{
	if (number > reader->nr_names)
		return false;
	*name = number ? reader->names[number - 1] : NULL;
	return true;
}

static bool find_location(const struct reader *reader, const struct file_location *from,
			  struct location *to)
{
	to->offset = from->offset;
	return find_name(reader, from->object, &to->object) &&
	       find_name(reader, from->symbol, &to->symbol);
}

/* This and the next two return NULL, or what is wrong with the record in @reader. */
static const char *take_sample(struct reader *reader, size_t size)
{
	const struct file_sample *record = &reader->body.sample;
	struct ibs_sample sample = {
		.time = record->time,
		.cpu = record->cpu,
		.pid = record->pid,
		.tid = record->tid,
		.caps = record->caps,
	};

	if (size < SAMPLE_SIZE(ibs_min_registers(reader->stream->source.kind)) ||
	    size > sizeof(*record) || size % sizeof(u64))
		return "is damaged by a sample of the wrong size";
	if (!find_name(reader, record->comm, &sample.comm) ||
	    !find_location(reader, &record->code, &sample.code) ||
	    !find_location(reader, &record->data, &sample.data))
		return "is damaged by a sample whose names are missing";
	sample.nr_registers = (size - SAMPLE_SIZE(0)) / sizeof(u64);
	memcpy(sample.registers, record->registers, sample.nr_registers * sizeof(u64));
	ibs_stream_add(reader->stream, &sample);
	reader->nr_samples++;
	return NULL;
}

static const char *take_end(struct reader *reader, size_t size)
{
	if (size != sizeof(struct file_end) || reader->body.end.count != reader->nr_samples)
		return "is damaged: its end does not match its samples";
	reader->stream->lost = reader->body.end.lost;
	reader->stream->throttled = reader->body.end.throttled;
	reader->stream->is_complete = true;
	return NULL;
}

static const char *take_record(struct reader *reader, const struct record_header *header)
{
	switch (header->type) {
	case RECORD_NAME:
		APPEND(reader->names, reader->nr_names,
		       intern_format("%.*s", (int)header->size, reader->body.name));
		return NULL;
	case RECORD_SAMPLE:
		return take_sample(reader, header->size);
	case RECORD_END:
		return take_end(reader, header->size);
	default:
		return "is damaged by a record of unknown type";
	}
}

static const char *why_short(FILE *file)
{
	return ferror(file) ? intern_format("cannot be read: %s", strerror(errno)) : "is truncated";
}

static const char *read_record(struct reader *reader, FILE *file)
{
	struct record_header header;

	if (fread(&header, sizeof(header), 1, file) != 1)
		return why_short(file);
	if (header.size > MAX_BODY)
		return "is damaged by a record that is too long";
	if (fread(&reader->body, 1, header.size, file) != header.size)
		return why_short(file);
	return take_record(reader, &header);
}

const char *ibs_recording_read(FILE *file, struct ibs_stream *stream)
{
	struct reader *reader = zalloc(sizeof(*reader));
	const char *problem = NULL;

	reader->stream = stream;
	while (!problem && !stream->is_complete)
		problem = read_record(reader, file);
	if (!problem && getc(file) != EOF)
		problem = "goes on past its end, as if two were joined";
	free(reader->names);
	free(reader);
	return problem;
}
