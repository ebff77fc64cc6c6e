/* SPDX-License-Identifier: GPL-2.0 */
/* The command with which the screen ends, ready to be pasted into a shell. It is interned. */
#ifndef WHY_CLOSER_H
#define WHY_CLOSER_H

#include "formats/history.h"
#include "why/findings.h"

/* Four rows of the screen. */
#define MAX_CLOSER_BYTES 320

bool closer_fits(const char *line);
/* It measures @scope again. If that takes too many words, it measures the whole machine. */
const char *closer_for_scope(const struct findings *findings, const struct scope *scope);
/* It shows the rows of what was saved, or its stalls. NULL if there is no such command. */
const char *closer_for_file(struct selection selection, bool has_stalls);

#endif /* WHY_CLOSER_H */
