/* SPDX-License-Identifier: GPL-2.0 */
/* Where results go: standard output, or the file of --output. Any failure is fatal. */
#ifndef UTIL_OUTPUT_H
#define UTIL_OUTPUT_H

#include <stdio.h>

#include "util/util.h"

/*
 * A regular file is written under a temporary name beside @target, and replaces it only when
 * complete. Anything else, such as a pipe or a device, is written in place and has no @target.
 */
struct output {
	const char *name;
	const char *target;
	FILE *stream;
};

/* Call before measuring, so that a bad @path costs no result. NULL or "-" is standard output. */
void output_prepare(struct output *output, const char *path);
FILE *output_begin(struct output *output);
/* For results that come in parts. */
void output_flush(struct output *output);
void output_commit(struct output *output);

static inline bool output_is_stdout(const struct output *output)
{
	return output->stream == stdout;
}

#endif /* UTIL_OUTPUT_H */
