// SPDX-License-Identifier: GPL-2.0
#include "formats/row_cells.h"
#include "formats/save.h"
#include "render/folding.h"
#include "render/usage.h"

static const char *const view_names[] = {
	[USAGE_BY_INSTANCE] = "instance",
	[USAGE_BY_CLASS] = "class",
	[USAGE_BY_THREAD] = "thread",
};

/* What tells apart the rows of one name. */
static void add_id(struct line *line, const struct usage_row *row, enum usage_view view)
{
	struct cell tid = { "tid", "tid", INTEGER(row->tid), .width = 10 };
	struct cell address = { "address", "address",
				ADDRESS(row->address, line->medium == MEDIUM_JSON ? 0 : 16),
				.width = 18 };
	struct cell id = view == USAGE_BY_THREAD ? tid : address;

	if (row->other)
		id = (struct cell){ id.heading, TEXT(""), .width = id.width };
	if (view != USAGE_BY_CLASS)
		line_add(line, id);
}

static void fill_row(struct line *line, const void *record, const void *context)
{
	enum usage_view view = ((const struct usage *)context)->view;
	bool in_json = line->medium == MEDIUM_JSON;
	const struct usage_row *row = record;

	if (in_json && view == USAGE_BY_THREAD)
		add_id(line, row, view);
	if (in_json && row->other)
		line_add_keys(line, &blank_row, 0);
	else
		ADD_CELL(line, "Name", view == USAGE_BY_THREAD ? "comm" : "class", TEXT(row->name),
			 .width = 1);
	if (in_json && view != USAGE_BY_THREAD)
		add_id(line, row, view);
	for (int figure = 0; figure < NR_USAGE_FIGURES; figure++)
		line_add_field(line, &usage_fields[figure], row->figures[figure]);
	if (!in_json)
		add_id(line, row, view);
	for (size_t i = 0; i < line->count; i++)
		line->cells[i].escapes_heading = true;
}

void render_usage(FILE *out, const struct usage *usage, const struct view *view)
{
	const struct sheet sheet = { RECORDS(usage->rows, view_nr_rows(view, usage->nr_rows)),
				     fill_row, usage, &(struct usage_row){}, .spaced = true };
	struct json_object *head;

	if (view->format != &format_json) {
		render_sheet(out, &sheet, view);
		return;
	}
	head = json_from_summary(&usage->summary);
	json_add_text(head, "view", view_names[usage->view]);
	sheet_print_json(out, &sheet, head, "rows");
}

void render_usage_notes(const struct usage *usage)
{
	const struct usage_row *last = usage->nr_rows ? &usage->rows[usage->nr_rows - 1] : NULL;
	u32 rows = usage->summary.origin.table.max_rows;

	if (last && last->other)
		note("the table was full, at %u row%s: rows are lower bounds, and %s holds the rest; %s",
		     rows, plural(rows), OTHER_LABEL,
		     folding_cure(rows,
				  last->figures[USAGE_ACQUIRED] + last->figures[USAGE_CONTENDED],
				  LOCKSTAT_MAX_ROWS));
	render_notes(&usage->summary);
}
