/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file of results, one at a time and in little memory. Each has a line, and the indented ones that
 * follow it if a tool has laid it out. One that has lost the newline before it is found too.
 */
#ifndef FORMATS_LINES_H
#define FORMATS_LINES_H

#include <stdio.h>

#include "util/util.h"

/* Set the first two, and zero the rest. */
struct lines {
	FILE *file;
	const char *name;
	/* The latest result, or whatever stands in the place of one. It is terminated. */
	char *text;
	size_t size;
	size_t number; /* of the line on which it begins, counted from where reading did */
	bool is_tail; /* that was not at the start */

	char *buffer;
	size_t room, next, line_end, end; /* offsets in it */
	char covered; /* by the text's terminator */
	size_t nr_lines; /* before @next */
};

/* Before the first: leaves out all but the whole results in the last @bytes. */
void lines_skip_to_tail(struct lines *lines, long bytes);
/* Returns false at the end. An error, or a result past the limit, is fatal. */
bool lines_next(struct lines *lines);
/* The count after the first @name, which has its quotes and colon, without parsing; or 0. */
u64 lines_peek(const struct lines *lines, const char *name);
/* In the file, of what follows the latest result. */
off_t lines_offset(const struct lines *lines);
/* Also closes the file. */
void lines_close(struct lines *lines);

#endif /* FORMATS_LINES_H */
