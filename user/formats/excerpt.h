/* SPDX-License-Identifier: GPL-2.0 */
/* What the reading of a span gives: each interval, and then what is known of them all. */
#ifndef FORMATS_EXCERPT_H
#define FORMATS_EXCERPT_H

#include "model/interval.h"
#include "util/list.h"

struct excerpt {
	u64 since_ns; /* 0 for no bound */
	u64 until_ns; /* likewise; no later than an interval can have been written */
	u64 begin_ns, end_ns; /* of the intervals */
	u64 gaps_ns; /* between them */
	bool has_clock_step;
	struct word_list remarks; /* for the caller to free */
};

typedef void interval_visitor(struct interval *interval, void *context);

#endif /* FORMATS_EXCERPT_H */
