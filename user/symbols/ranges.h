/* SPDX-License-Identifier: GPL-2.0 */
/* From the names in a filter to the addresses and slabs that the module compares with. */
#ifndef SYMBOLS_RANGES_H
#define SYMBOLS_RANGES_H

#include "model/filter.h"
#include "symbols/names.h"

struct range_list {
	struct lockstat_range *ranges;
	size_t count;
	bool usable; /* not if addresses are hidden, or there are too many */
	bool has_modules; /* it lets all modules pass, so rows must be judged by name as well */
};

/* A name that the kernel does not have now. It may be of a module or a cache that is gone. */
struct unknown_name {
	struct filter filter; /* of that name alone */
	const char *complaint;
};

struct filter_ranges {
	struct range_list locks;
	struct slab_ranges slabs; /* these and the roles are usable if @locks is */
	u32 roles;
	struct range_list functions;
	struct unknown_name *unknown;
	size_t nr_unknown;
};

/* @filter must outlive @found. */
void filter_ranges_find(struct filter_ranges *found, struct names *names,
			const struct filter *filter);
void filter_ranges_free(struct filter_ranges *found);

#endif /* SYMBOLS_RANGES_H */
