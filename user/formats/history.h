/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a span of time out of a history's directory, or out of one file of intervals. A damaged
 * line costs a remark. A span without any interval is fatal.
 */
#ifndef FORMATS_HISTORY_H
#define FORMATS_HISTORY_H

#include <stdio.h>

#include "model/interval.h"
#include "util/parse.h"

/* What -i, --since and --until ask for. */
struct selection {
	const char *path; /* "-" is standard input */
	const char *since, *until; /* as typed; NULL for no bound */
	bool is_day_before; /* moves both back; there must be a @since */
	u64 latest_ns; /* unless 0, in place of @since: only so much of the directory's end */
};

/* What was read. */
struct excerpt {
	u64 since_ns; /* 0 for no bound */
	u64 until_ns; /* likewise; no later than an interval can have been written */
	u64 begin_ns, end_ns; /* of the intervals */
	u64 gaps_ns; /* between them */
	bool has_clock_step;
	struct word_list remarks; /* for the caller to free */
};

typedef void interval_visitor(struct interval *interval, void *context);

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
