/* SPDX-License-Identifier: GPL-2.0 */
/* What the saving and the loading of a history's lines must agree on. */
#ifndef FORMATS_BRIEF_MEMBERS_H
#define FORMATS_BRIEF_MEMBERS_H

#include "model/interval.h"

/* It has the other rows by type, and marks a line as brief. */
#define FOLDED_MEMBER "folded"

/* Such a row is an array of these numbers, and then the counts of successive buckets. */
enum folded_figure {
	FOLDED_TOTAL_NS,
	FOLDED_MIN_NS,
	FOLDED_MAX_NS,
	FOLDED_SPIN_NS,
	FOLDED_FIRST_BUCKET,
};

/* The counts that are left out if they are 0. */
static const struct brief_count {
	const char *name;
	size_t offset;
} brief_counts[] = {
	{ "open_waits", offsetof(struct interval, result.open_waits) },
	{ "stalled_tasks", offsetof(struct interval, stalled_tasks) },
	{ "estimated_ns", offsetof(struct interval, estimated_ns) },
	{ "dropped_intervals", offsetof(struct interval, dropped) },
	{ "uptime_ns", offsetof(struct interval, uptime_ns) },
};

#define BRIEF_COUNT(interval, count) (*(u64 *)((char *)(interval) + (count).offset))

#endif /* FORMATS_BRIEF_MEMBERS_H */
