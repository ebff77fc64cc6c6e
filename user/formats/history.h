/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a span of time out of a history's directory, or out of one file of intervals. A damaged
 * line costs a remark. A span without any interval is fatal.
 */
#ifndef FORMATS_HISTORY_H
#define FORMATS_HISTORY_H

#include <stdio.h>

#include "formats/excerpt.h"

/* What -i, --since and --until ask for. */
struct selection {
	const char *path; /* "-" is standard input */
	const char *since, *until; /* as typed; NULL for no bound */
	bool is_day_before; /* moves both back; there must be a @since */
	u64 latest_ns; /* unless 0, in place of @since: only so much of the directory's end */
};

/* What messages call @path. */
const char *saved_name(const char *path);
/*
 * Calls @visit for each interval that overlaps the span, in the order of recording. It may sweep the
 * transients. @stream is NULL, or stands in for the path and is closed.
 */
void history_visit(const struct selection *selection, FILE *stream, interval_visitor *visit,
		   void *context, struct excerpt *excerpt);
/* Fills a new @sum with those intervals, in bounded memory if they are a history's. */
void history_add_up(const struct selection *selection, FILE *stream, struct interval *sum);

#endif /* FORMATS_HISTORY_H */
