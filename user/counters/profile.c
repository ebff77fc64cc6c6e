// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "counters/profile.h"

static int compare_names(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;

	return strcmp(a->symbol, b->symbol)	    ?:
		       strcmp(a->object, b->object) ?:
						      strcmp(a->comm, b->comm);
}

void profile_add(struct profile *profile, const struct profile_row *sample)
{
	struct profile_row names = { .comm = sample->comm,
				     .object = sample->object,
				     .symbol = sample->symbol };
	struct profile_row *row = tree_get(&profile->tree, &names, sizeof(names), compare_names);

	if (!row->samples)
		APPEND(profile->rows, profile->nr_rows, row);
	profile->samples += sample->samples;
	profile->weight += sample->weight;
	row->samples += sample->samples;
	row->weight += sample->weight;
	row->counts.ns += sample->counts.ns;
	for (enum counter counter = 0; counter < NR_COUNTERS; counter++)
		row->counts.of[counter] += sample->counts.of[counter];
}

static int compare_weights(const void *left, const void *right)
{
	const struct profile_row *const *a = left, *const *b = right;

	return compare_u64((*b)->weight, (*a)->weight) ?: compare_names(*a, *b);
}

void profile_sort(struct profile *profile)
{
	if (profile->nr_rows)
		qsort(profile->rows, profile->nr_rows, sizeof(*profile->rows), compare_weights);
}

void profile_free(struct profile *profile)
{
	tdestroy(profile->tree, free);
	free(profile->rows);
}
