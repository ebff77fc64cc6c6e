// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "ibs/decode.h"
#include "ibs/stream.h"

static void begin(struct ibs_stream *stream)
{
	stream->awaits_sample = false;
	if (stream->sink->begin)
		stream->sink->begin(stream);
}

static bool has_older_file(const struct output *output)
{
	return output->replacement && !access(output->name, F_OK);
}

void ibs_stream_open(struct ibs_stream *stream, struct output *output)
{
	stream->output = output;
	stream->out = stream->sink->sums ? output_begin(output) : output_begin_records(output);
	/* A header alone is not worth an older file. */
	stream->awaits_sample = !stream->sink->sums && has_older_file(output);
	if (!stream->awaits_sample)
		begin(stream);
}

void ibs_stream_add(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	if (ibs_is_bogus(&stream->source, sample)) {
		stream->bogus++;
		return;
	}
	if (stream->awaits_sample)
		begin(stream);
	stream->count++;
	stream->sink->add(stream, sample);
	/* The file takes its name with the first, in case there is room for no whole batch. */
	if (stream->count == 1)
		ibs_stream_flush(stream);
}

void ibs_stream_flush(struct ibs_stream *stream)
{
	if (stream->output)
		output_flush(stream->output);
}

void ibs_stream_close(struct ibs_stream *stream)
{
	if (!stream->awaits_sample && stream->sink->end)
		stream->sink->end(stream);
	output_commit(stream->output);
}
