// SPDX-License-Identifier: GPL-2.0
#include "model/hang_filter.h"

bool filter_may_match(const struct filter *filter, const struct row *row, u32 keys)
{
	struct filter known = *filter;

	if (!row->address)
		known.nr_locks = 0;
	if (!(keys & KEY_STACK))
		known.functions.count = 0;
	return filter_matches(&known, row);
}

void hangs_filter(struct hangs *hangs, const struct filter *filter)
{
	for (int state = 0; state < NR_HANG_STATES; state++) {
		struct hang_list *list = &hangs->lists[state];
		size_t kept = 0;

		for (size_t i = 0; i < list->count; i++) {
			if (filter_may_match(filter, &list->all[i].row, list->keys))
				list->all[kept++] = list->all[i];
		}
		list->count = kept;
	}
}
