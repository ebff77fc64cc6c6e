// SPDX-License-Identifier: GPL-2.0
/* IBS samples one by one, as text. */
#include <stdlib.h>

#include "ibs/decode.h"
#include "ibs/show.h"
#include "util/text.h"

void ibs_print_name(FILE *out, const char *name)
{
	char *escaped = text_for_terminal(name ?: IBS_UNKNOWN);

	fputs(escaped, out);
	free(escaped);
}

void ibs_print_symbol(FILE *out, const struct location *location)
{
	ibs_print_name(out, location->symbol);
	if (location->symbol && location->offset)
		fprintf(out, "+0x%llx", location->offset);
}

void ibs_print_code(FILE *out, const struct location *code)
{
	ibs_print_symbol(out, code);
	fputs(" (", out);
	ibs_print_name(out, code->object);
	putc(')', out);
}

static void print_field(FILE *out, const struct ibs_field_info *info, const struct ibs_value *value)
{
	switch (info->type) {
	case IBS_AS_FLAG:
		if (value->number)
			fprintf(out, " %s", info->name);
		break;
	case IBS_AS_NUMBER:
		fprintf(out, " %s=%llu", info->name, value->number);
		break;
	case IBS_AS_ADDRESS:
		fprintf(out, " %s=0x%llx", info->name, value->number);
		break;
	case IBS_AS_TEXT:
		fprintf(out, " %s=%s", info->name, value->text);
		break;
	}
}

static void print_origin(FILE *out, const struct ibs_sample *sample, const struct ibs_value *rip)
{
	fprintf(out, "%llu.%06llu cpu%u ", sample->time / NSEC_PER_SEC,
		sample->time % NSEC_PER_SEC / NSEC_PER_USEC, sample->cpu);
	ibs_print_name(out, sample->comm);
	fprintf(out, " %d/%d ", (int)sample->pid, (int)sample->tid);
	if (rip->is_known)
		fprintf(out, "0x%llx ", rip->number);
	else
		fputs("- ", out);
	ibs_print_code(out, &sample->code);
	putc(':', out);
}

static void print_data(FILE *out, const struct ibs_value *address, const struct location *data)
{
	print_field(out, &ibs_fields[IBS_LIN_ADDR], address);
	if (data->symbol) {
		fputs(" <", out);
		ibs_print_symbol(out, data);
		putc('>', out);
	}
}

static void print_decoded(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	struct ibs_decoded decoded;
	FILE *out = stream->out;

	ibs_decode(&stream->source, sample, &decoded);
	print_origin(out, sample, &decoded.field[IBS_RIP]);
	if (!decoded.field[IBS_VALID].number)
		fputs(" invalid", out);
	for (enum ibs_field field = 0; field < NR_IBS_FIELDS; field++) {
		const struct ibs_value *value = &decoded.field[field];

		if (value->is_known && ibs_fields[field].in_listing)
			print_field(out, &ibs_fields[field], value);
		if (value->is_known && field == IBS_LIN_ADDR && stream->source.kind == IBS_OP)
			print_data(out, value, &sample->data);
	}
	putc('\n', out);
}

static void print_registers(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	fprintf(stream->out, "IBS_%s sample on cpu%u\n",
		stream->source.kind == IBS_OP ? "OP" : "FETCH", sample->cpu);
	for (size_t i = 0; i < sample->nr_registers; i++)
		fprintf(stream->out, "\tIBS%zu: 0x%016llx\n", i, sample->registers[i]);
}

const struct ibs_sink ibs_listing = { .add = print_decoded };
const struct ibs_sink ibs_raw_listing = { .add = print_registers };
