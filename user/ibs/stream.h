/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run of samples on its way to an output. Whoever produces it fills in @source, and calls
 * ibs_stream_open(), ibs_stream_add() for each sample, and ibs_stream_close().
 */
#ifndef IBS_STREAM_H
#define IBS_STREAM_H

#include "ibs/sample.h"
#include "util/output.h"

struct ibs_stream {
	const struct ibs_sink *sink;
	struct output *output; /* NULL until it is open */
	FILE *out;
	bool awaits_sample; /* the sink has not begun, so an older file is still there */
	void *state; /* the sink's own */
	bool json; /* for the sinks that sum */
	size_t max_rows; /* likewise; 0 for all */
	struct ibs_source source;
	u64 count;
	u64 bogus; /* samples dropped because of an erratum */
	u64 folded; /* samples that a full table summed as (other) */
	u64 lost;
	u64 throttled;
	bool is_complete; /* if not, the two losses are unknown */
};

/* @begin and @end are optional. */
struct ibs_sink {
	void (*begin)(struct ibs_stream *stream);
	void (*add)(struct ibs_stream *stream, const struct ibs_sample *sample);
	void (*end)(struct ibs_stream *stream);
	bool sums; /* and so writes nothing before its end */
};

void ibs_stream_open(struct ibs_stream *stream, struct output *output);
void ibs_stream_add(struct ibs_stream *stream, const struct ibs_sample *sample);
/* What has been written so far then outlasts a full disk or a kill. */
void ibs_stream_flush(struct ibs_stream *stream);
void ibs_stream_close(struct ibs_stream *stream);

#endif /* IBS_STREAM_H */
