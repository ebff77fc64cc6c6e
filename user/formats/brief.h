/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lines of a history. Each is a saved result that stands alone, spelt briefly, since there are
 * 8,640 to a day: without what is zero, what every line would repeat and what can be worked out.
 */
#ifndef FORMATS_BRIEF_H
#define FORMATS_BRIEF_H

#include <stdio.h>

#include "formats/scan.h"
#include "model/interval.h"

/* The recorder writes no longer line. */
#define BRIEF_MAX_BYTES (64 << 10)

/* Whether such a line lies within the @size bytes. */
bool has_brief_mark(const char *text, size_t size);
/* @interval has HISTORY_KEYS, and at most one other row of each type. */
void brief_save(FILE *out, const struct interval *interval);
/* Fills a zeroed @interval from the @head that @scanner has just given, whether brief or not. */
void interval_load(struct json_object *head, struct scanner *scanner, struct interval *interval);

#endif /* FORMATS_BRIEF_H */
