// SPDX-License-Identifier: GPL-2.0
#include "ibs/decode.h"

void ibs_stream_begin(struct ibs_stream *stream)
{
	if (stream->sink->begin)
		stream->sink->begin(stream);
}

void ibs_stream_add(struct ibs_stream *stream, const struct ibs_sample *sample)
{
	if (ibs_is_bogus(&stream->source, sample)) {
		stream->bogus++;
		return;
	}
	stream->count++;
	stream->sink->add(stream, sample);
}

void ibs_stream_end(struct ibs_stream *stream)
{
	if (stream->sink->end)
		stream->sink->end(stream);
}
