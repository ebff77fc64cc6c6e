// SPDX-License-Identifier: GPL-2.0
#include "render/render.h"

void view_arrange(const struct view *view, struct report *report)
{
	report_limit_stacks(report, view->max_stack);
	report_regroup(report, view->keys);
	report_sort(report, view->sort_field);
}

size_t view_nr_rows(const struct view *view, size_t nr_rows)
{
	return view->max_rows ? min_u64(view->max_rows, nr_rows) : nr_rows;
}
