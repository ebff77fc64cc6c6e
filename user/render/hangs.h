/* SPDX-License-Identifier: GPL-2.0 */
/* A result's hangs, in words. */
#ifndef RENDER_HANGS_H
#define RENDER_HANGS_H

#include "model/hangs.h"

#define MAX_HANGS_TOLD 5

/* Transient, and not escaped. For each state: the locks, a sum of the rest; then the doubt. */
struct hang_lines {
	const char *lines[NR_HANG_STATES * (MAX_HANGS_TOLD + 1) + 1];
	size_t count;
};

/* Adds a line for each of the first @max_locks locks of one state, and one for all others. */
void hang_lines_add(struct hang_lines *lines, const struct hangs *hangs, enum hang_state state,
		    size_t max_locks);
/* All there is to say, on standard error. @file is NULL, or begins each line. */
void render_hang_notes(const struct hangs *hangs, const char *file);

#endif /* RENDER_HANGS_H */
