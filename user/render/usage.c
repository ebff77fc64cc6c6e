// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "formats/json.h"
#include "render/usage.h"
#include "util/text.h"

#define NAME_HEADING "Name"

/* @id heads the last column, which tells apart the rows of one name. */
static const struct {
	const char *name;
	const char *id;
} views[] = {
	[USAGE_BY_INSTANCE] = { "instance", "address" },
	[USAGE_BY_CLASS] = { "class", NULL },
	[USAGE_BY_THREAD] = { "thread", "tid" },
};

struct table {
	FILE *out;
	enum usage_view view;
	const char *separator; /* NULL for a table */
	size_t name_width;
};

static void print_name(const struct table *table, const char *name)
{
	char *text =
		table->separator ? text_for_csv(name, table->separator) : text_for_terminal(name);
	int padding = table->separator ? 0 : table->name_width - text_width(text);

	fprintf(table->out, "%*s%s", padding, "", text);
	free(text);
}

static void print_cell(const struct table *table, const char *text, int width)
{
	char *escaped = text_for_csv_number(text, table->separator ?: "");

	if (table->separator)
		fprintf(table->out, "%s %s", table->separator, escaped);
	else
		fprintf(table->out, " %*s", width, escaped);
	free(escaped);
}

static int figure_width(int figure)
{
	return usage_fields[figure].is_time ? 12 : 10;
}

static int id_width(const struct table *table)
{
	return table->view == USAGE_BY_THREAD ? 10 : 18;
}

static void print_header(const struct table *table)
{
	fputs(table->separator ? "# output: " : "", table->out);
	print_name(table, NAME_HEADING);
	for (int figure = 0; figure < NR_USAGE_FIGURES; figure++)
		print_cell(table, usage_fields[figure].heading, figure_width(figure));
	if (views[table->view].id)
		print_cell(table, views[table->view].id, id_width(table));
	fputs(table->separator ? "\n" : "\n\n", table->out);
}

static void print_row(const struct table *table, const struct usage_row *row)
{
	char *text;

	print_name(table, row->name);
	for (int figure = 0; figure < NR_USAGE_FIGURES; figure++) {
		if (usage_fields[figure].is_time && !table->separator)
			text = text_from_time(row->figures[figure]);
		else
			text = format_string("%llu", row->figures[figure]);
		print_cell(table, text, figure_width(figure));
		free(text);
	}
	if (views[table->view].id) {
		text = table->view == USAGE_BY_THREAD ? format_string("%d", row->tid) :
							format_string("%016llx", row->address);
		print_cell(table, row->other ? "" : text, id_width(table));
		free(text);
	}
	fputc('\n', table->out);
}

static void print_table(FILE *out, const struct usage *usage, size_t nr_rows,
			const struct view *view)
{
	struct table table = { out, usage->view, view->separator, text_width(NAME_HEADING) };

	for (size_t i = 0; i < nr_rows; i++) {
		char *name = text_for_terminal(usage->rows[i].name);

		table.name_width = max_u64(table.name_width, text_width(name));
		free(name);
	}
	if (!view->quiet)
		print_header(&table);
	for (size_t i = 0; i < nr_rows; i++)
		print_row(&table, &usage->rows[i]);
}

static void add_row(struct json_object *object, const struct usage_row *row, enum usage_view view)
{
	if (row->other) {
		json_add_bool(object, "other", true);
	} else if (view == USAGE_BY_THREAD) {
		json_add_int(object, "tid", row->tid);
		json_add_text(object, "comm", row->name);
	} else {
		json_add_text(object, "class", row->name);
		if (view == USAGE_BY_INSTANCE)
			json_add_address(object, "address", row->address);
	}
	for (int figure = 0; figure < NR_USAGE_FIGURES; figure++) {
		const struct field *field = &usage_fields[figure];

		json_add_u64(object,
			     intern_format("%s%s", field->name, field->is_time ? "_ns" : ""),
			     row->figures[figure]);
	}
}

static void print_json(FILE *out, const struct usage *usage, size_t nr_rows)
{
	struct json_object *object = json_from_summary(&usage->summary), *rows;

	json_add_text(object, "view", views[usage->view].name);
	rows = json_add_array(object, "rows");
	for (size_t i = 0; i < nr_rows; i++)
		add_row(json_append(rows, json_object_new_object()), &usage->rows[i], usage->view);
	json_print(out, object);
}

void render_usage(FILE *out, const struct usage *usage, const struct view *view)
{
	size_t nr_rows = view_nr_rows(view, usage->nr_rows);

	if (view->format == &format_json)
		print_json(out, usage, nr_rows);
	else
		print_table(out, usage, nr_rows, view);
}

void render_usage_notes(const struct usage *usage)
{
	if (usage->nr_rows && usage->rows[usage->nr_rows - 1].other)
		note("the table was full: rows are lower bounds, and %s holds the rest; %s",
		     OTHER_LABEL, "a larger -M keeps more");
	render_notes(&usage->summary);
}
