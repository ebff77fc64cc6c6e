/* SPDX-License-Identifier: GPL-2.0 */
/* From the names in a filter to the addresses that the module compares with. */
#ifndef NAMES_RANGES_H
#define NAMES_RANGES_H

#include "names/names.h"
#include "report/filter.h"

struct range_list {
	struct lockstat_range *ranges;
	size_t count;
	bool usable; /* not for the heap, or if addresses are hidden, or there are too many */
};

struct filter_ranges {
	struct range_list locks;
	u32 roles;
	struct range_list functions;
};

/* A lock or a function that the kernel does not have is a usage error. */
void filter_ranges_find(struct filter_ranges *found, struct names *names,
			const struct filter *filter);
void filter_ranges_free(struct filter_ranges *found);

#endif /* NAMES_RANGES_H */
