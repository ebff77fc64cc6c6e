/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file of results, one at a time and in little memory. Each begins with a brace at the start of a
 * line, which also holds once a tool has indented them.
 */
#ifndef FORMATS_LINES_H
#define FORMATS_LINES_H

#include <stdio.h>

#include "util/util.h"

/* Set the first two, and zero the rest. */
struct lines {
	FILE *file;
	const char *name;
	/* The latest result, and whatever follows it up to the next. It is terminated. */
	char *text;
	size_t size;
	size_t number; /* of the line on which it begins, counted from where reading did */

	char *buffer;
	size_t room, next, end; /* offsets in it */
	size_t nr_lines;
};

/* Returns false at the end. An error, or a result past the limit, is fatal. */
bool lines_next(struct lines *lines);
/* The number after the first @name, which has its quotes and colon, without parsing; or 0. */
u64 lines_peek(const struct lines *lines, const char *name);
/* Also closes the file. */
void lines_close(struct lines *lines);

#endif /* FORMATS_LINES_H */
