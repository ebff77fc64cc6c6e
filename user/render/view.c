// SPDX-License-Identifier: GPL-2.0
#include "render/render.h"

void view_arrange(const struct view *view, struct result *result)
{
	bool has_stacks = view->keys & (KEY_STACK | KEY_OWNER_STACK);

	result->origin.max_stack =
		min_u64(result->origin.max_stack, has_stacks ? view->max_stack : 0);
	result_limit_stacks(result, view->max_stack);
	result_regroup(result, view->keys);
	result_sort(result, view->sort_field);
}

size_t view_nr_rows(const struct view *view, size_t nr_rows)
{
	return view->max_rows ? min_u64(view->max_rows, nr_rows) : nr_rows;
}
