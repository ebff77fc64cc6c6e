// SPDX-License-Identifier: GPL-2.0
/* A result as a table, laid out as by perf lock contention, or as CSV or JSON. */
#include "formats/row_cells.h"
#include "formats/save.h"
#include "render/histogram.h"
#include "render/render.h"
#include "render/stacks.h"

struct showing {
	const struct result *result;
	const struct view *view;
	u32 keys; /* that have columns */
};

/* They follow perf's columns, which so keep their places. */
static void add_owner_figures(struct line *line, const struct row *row, const struct view *view)
{
	for (enum field_id field = 0; field < NR_FIELDS; field++) {
		if (fields[field].needs_owner && !view_has_field(view, field))
			line_add_figure(line, &row->stats, field);
	}
	line_add_basis(line, row);
}

static void fill_row(struct line *line, const void *record, const void *context)
{
	const struct showing *showing = context;
	const struct result *result = showing->result;
	const struct view *view = showing->view;
	const struct row *row = record;

	for (size_t i = 0; i < view->nr_fields; i++)
		line_add_figure(line, &row->stats, view->fields[i]);
	line_add_keys(line, row, showing->keys);
	if (result->keys & OWNER_KEYS && line->medium == MEDIUM_TABLE)
		add_owner_figures(line, row, view);
	if (view_has_field(view, FIELD_SPIN_TOTAL) && line->medium == MEDIUM_CSV)
		line_add_spin_bound(line, "spin bound", &row->stats);
	if (result->interval && line->medium == MEDIUM_CSV)
		ADD_CELL(line, "interval end", TIME(result->start_ns + result->duration_ns));
}

static void print_under_row(FILE *out, const void *row, const void *context)
{
	const struct showing *showing = context;

	if (showing->view->histogram)
		render_histogram(out, row, showing->result->keys);
	else
		render_stacks(out, row, showing->result->keys);
}

static void render_rows(FILE *out, const struct result *result, const struct view *view)
{
	size_t count = view_nr_rows(view, result->nr_rows);
	u32 keys = view->format->medium == MEDIUM_TABLE ?
			   keys_with_objects(result->keys, result->rows, count) :
			   result->keys;
	const struct sheet sheet = {
		RECORDS(result->rows, count),
		.fill = fill_row,
		.context = &(struct showing){ result, view, keys },
		.blank = &blank_row,
		.spaced = true,
		.under = print_under_row,
	};
	const struct interval_heading interval = {
		.number = result->interval,
		.start_ns = result->start_ns,
		.end_ns = result->start_ns + result->duration_ns,
		.time_ns = result->origin.time_ns,
	};

	render_interval(out, &sheet, view, &interval);
}

static void render_json(FILE *out, const struct result *result, const struct view *view)
{
	result_save(out, result, view_nr_rows(view, result->nr_rows));
}

const struct format format_table = { NULL, MEDIUM_TABLE, false, render_rows };
const struct format format_csv = { "-x", MEDIUM_CSV, true, render_rows };
const struct format format_json = { "--json", MEDIUM_JSON, true, render_json };
