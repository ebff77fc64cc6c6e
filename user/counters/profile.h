/* SPDX-License-Identifier: GPL-2.0 */
/* The counts of samples, summed by command, object and symbol. */
#ifndef COUNTERS_PROFILE_H
#define COUNTERS_PROFILE_H

#include "counters/counts.h"

/* The names are interned. @weight is how far the event that triggers samples moved. */
struct profile_row {
	const char *comm;
	const char *object;
	const char *symbol;
	u64 samples;
	u64 weight;
	struct counts counts;
};

/* Starts zeroed. */
struct profile {
	void *tree; /* of the same rows, by their names */
	struct profile_row **rows;
	size_t nr_rows;
	u64 samples;
	u64 weight;
};

void profile_add(struct profile *profile, const struct profile_row *sample);
/* Heaviest first. */
void profile_sort(struct profile *profile);
void profile_free(struct profile *profile);

#endif /* COUNTERS_PROFILE_H */
