/* SPDX-License-Identifier: GPL-2.0 */
/* From the names in a filter to the addresses that the module compares with. */
#ifndef SYMBOLS_RANGES_H
#define SYMBOLS_RANGES_H

#include "model/filter.h"
#include "symbols/names.h"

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

#endif /* SYMBOLS_RANGES_H */
