/* SPDX-License-Identifier: GPL-2.0 */
/* One pass over the lines of a history, which loads those in a span and notes what else is there. */
#ifndef FORMATS_READING_H
#define FORMATS_READING_H

#include <stdio.h>

#include "formats/day_files.h"
#include "formats/excerpt.h"
#include "formats/sums.h"

#define NEVER (~0ULL)

enum side_of_span {
	BEFORE_SPAN,
	IN_SPAN,
	AFTER_SPAN,
};

struct damage {
	u64 lines;
	const char *first; /* where it is and what is wrong; interned */
};

/* How far a day's file has been read. */
struct bookmark {
	off_t offset;
	size_t nr_lines;
};

/* Of a line, as far as they can be told without parsing it. */
struct stamp {
	u64 number, end_ns, duration_ns;
};

struct reading {
	const char *name;
	FILE *stream; /* NULL for a directory */
	struct day_files files;
	u64 since_ns, until_ns;
	interval_visitor *visit;
	void *context;
	struct excerpt *excerpt;

	/* Of all lines that were seen: their extent, and the nearest on either side of the span. */
	u64 first_ns, last_ns, before_ns, after_ns;
	struct stamp seen; /* the latest of them */
	enum side_of_span side; /* of that */
	struct damage damage; /* in the span */
	struct damage unplaced; /* since that line; the next one tells whether it is in the span */

	u64 count; /* of the intervals in the span */
	struct stamp visited; /* the latest of them */
	const char *host, *other_host;
	struct sums sums;
	struct bookmark *bookmarks; /* by file */
};

/* Visits the intervals in the span, and closes the stream. */
void reading_run(struct reading *reading);
/* Widens the extent to the first and the last lines of a directory, and visits none. */
void reading_survey(struct reading *reading);
__noreturn void refuse_unreadable(const char *path, int error);

#endif /* FORMATS_READING_H */
