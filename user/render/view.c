// SPDX-License-Identifier: GPL-2.0
#include "formats/csv.h"
#include "formats/table.h"
#include "render/render.h"
#include "util/moment.h"

void view_arrange(const struct view *view, struct result *result)
{
	bool has_stacks = view->keys & STACK_KEYS;

	result->origin.max_stack =
		min_u64(result->origin.max_stack, has_stacks ? view->max_stack : 0);
	result_limit_stacks(result, view->max_stack);
	result_regroup(result, view->keys);
	result_sort(result, view->sort_field);
	for (int state = 0; state < NR_HANG_STATES; state++)
		hang_list_regroup(&result->hangs.lists[state], view->keys | HANG_KEYS);
}

bool view_has_field(const struct view *view, enum field_id field)
{
	for (size_t i = 0; i < view->nr_fields; i++) {
		if (view->fields[i] == field)
			return true;
	}
	return false;
}

size_t view_nr_rows(const struct view *view, size_t nr_rows)
{
	return view->max_rows ? min_u64(view->max_rows, nr_rows) : nr_rows;
}

void render_sheet(FILE *out, const struct sheet *sheet, const struct view *view)
{
	render_interval(out, sheet, view, &(struct interval_heading){});
}

void render_interval(FILE *out, const struct sheet *sheet, const struct view *view,
		     const struct interval_heading *interval)
{
	u64 number = interval->number;

	if (view->format->medium == MEDIUM_CSV) {
		csv_print(out, sheet, view->separator, !view->quiet && number <= 1);
		return;
	}
	if (number && !view->quiet)
		fprintf(out, "%s# interval %llu: %.3f s to %.3f s, ended %s %s\n",
			number > 1 ? "\n" : "", number, (double)interval->start_ns / NSEC_PER_SEC,
			(double)interval->end_ns / NSEC_PER_SEC, moment_text(interval->time_ns, 3),
			moment_zone(interval->time_ns));
	table_print(out, sheet, !view->quiet);
}
