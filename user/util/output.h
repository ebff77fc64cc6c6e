/* SPDX-License-Identifier: GPL-2.0 */
/* Where results go: standard output, or the file of --output. Any failure is fatal. */
#ifndef UTIL_OUTPUT_H
#define UTIL_OUTPUT_H

#include <stdio.h>

#include "util/replacement.h"

/*
 * A regular file gets a @replacement. Anything else, such as a pipe or a device, is written in
 * place, as @device.
 */
struct output {
	const char *name;
	FILE *device;
	struct replacement *replacement;
	FILE *stream; /* once begun */
	bool holds_records;
};

/*
 * Call before measuring, so that a bad @path costs no result. NULL or "-" is standard output.
 * A new file is private, and under sudo it is the invoking user's.
 */
void output_prepare(struct output *output, const char *path);
/* The same for a result without addresses or paths, which the umask alone protects. */
void output_prepare_public(struct output *output, const char *path);
/* A usage error if the output is the file @input, which may be NULL, or "-" for standard input. */
void output_spare(const struct output *output, const char *input);

/* For one result, which replaces an older file only when it is committed. */
FILE *output_begin(struct output *output);
/*
 * For a series of records. Flush after whole ones: they then outlast any failure. An older file
 * gives way at the first flush that has something to write, and stays if there is none.
 */
FILE *output_begin_records(struct output *output);
void output_flush(struct output *output);
void output_commit(struct output *output);

static inline bool output_is_stdout(const struct output *output)
{
	return output->device == stdout;
}

bool output_is_terminal(const struct output *output);

#endif /* UTIL_OUTPUT_H */
