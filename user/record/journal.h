/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From intervals to the lines of a history. It makes each fit its allowance of bytes. While the
 * spool is full it keeps only the sum of their totals, which becomes one line later.
 */
#ifndef RECORD_JOURNAL_H
#define RECORD_JOURNAL_H

#include "model/interval.h"
#include "record/spool.h"

#define JOURNAL_MAX_STALLS 16
#define JOURNAL_MAX_SUMS 8

struct journal {
	struct spool spool;
	size_t max_line_bytes;
	size_t saved_bytes; /* by earlier lines, for those of an incident */
	u64 number; /* of the last line */
	struct interval dropped[JOURNAL_MAX_SUMS]; /* one for each capture, oldest first */
	size_t nr_dropped;
};

void journal_open(struct journal *journal, const char *path, struct caps caps, u64 buffer_bytes);
/* Takes over @interval. A capture's first has an uptime, and its lines are numbered from there. */
void journal_add(struct journal *journal, struct interval *interval);
/* Passes on what has been waiting for room, if there is some now. */
void journal_catch_up(struct journal *journal);
/* Spares what it refers to from the next transients_sweep(). */
void journal_keep(const struct journal *journal);
/* Returns whether all has been written. */
bool journal_close(struct journal *journal);

/* Thins @interval out, and returns its line, of at most @bytes; allocated. */
char *line_within(struct interval *interval, size_t bytes);

#endif /* RECORD_JOURNAL_H */
