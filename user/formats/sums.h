/* SPDX-License-Identifier: GPL-2.0 */
/* Figures from a file are added up with a check, since they can be anything. Too much is fatal. */
#ifndef FORMATS_SUMS_H
#define FORMATS_SUMS_H

#include "model/result.h"

struct sums {
	u64 duration_ns, omitted_rows, waits, wait_ns;
	u64 within_ns; /* waited within the intervals of a history */
};

u64 checked_sum(u64 a, u64 b, const char *name);
/* Adds the figures of one result to those of the results before it. */
void check_sums(struct sums *sums, const struct result *result, const char *name);
/* Where a result that fails is only left out, one absurd figure must not make all later ones fail. */
void check_room_is_left(const struct sums *before, const struct sums *after, const char *name);

#endif /* FORMATS_SUMS_H */
