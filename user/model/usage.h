/* SPDX-License-Identifier: GPL-2.0 */
/* What lockdep tells of locks: every acquisition and its hold time, beside the waits. */
#ifndef MODEL_USAGE_H
#define MODEL_USAGE_H

#include "model/result.h"

enum usage_view {
	USAGE_BY_INSTANCE,
	USAGE_BY_CLASS,
	USAGE_BY_THREAD,
};

enum usage_figure {
	USAGE_ACQUIRED,
	USAGE_CONTENDED,
	USAGE_WAIT_TOTAL,
	USAGE_WAIT_MAX,
	USAGE_WAIT_MIN,
	USAGE_HOLD_TOTAL,
	USAGE_HOLD_MAX,
	NR_USAGE_FIGURES,
};

extern const struct field usage_fields[NR_USAGE_FIGURES];

struct usage_row {
	bool other; /* what a full table folded */
	const char *name; /* of the class, or of the thread; interned */
	u64 address; /* of the instance's lockdep_map, or 0 */
	int tid;
	u64 figures[NR_USAGE_FIGURES];
};

struct usage {
	struct result summary; /* without rows */
	enum usage_view view;
	struct usage_row *rows;
	size_t nr_rows;
};

/* Adds @row with the figures of @stats, which are of the enum lockstat_type @type. */
void usage_add(struct usage *usage, struct usage_row row, unsigned int type,
	       const struct lockstat_stats *stats);
/* Joins each row's holds and waits. Then the largest is first, and the other row last. */
void usage_arrange(struct usage *usage, enum usage_figure sort_by);
void usage_free(struct usage *usage);

#endif /* MODEL_USAGE_H */
