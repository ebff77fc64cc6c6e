// SPDX-License-Identifier: GPL-2.0
/* The table for people, laid out as by perf lock contention. */
#include <stdlib.h>

#include "render/columns.h"
#include "render/render.h"
#include "util/text.h"

struct table {
	FILE *out;
	const struct view *view;
	struct columns columns;
	size_t widths[MAX_KEY_COLUMNS];
};

static int field_width(enum field_id field)
{
	return fields[field].is_time ? 12 : 10;
}

static char *cell_text(const struct table *table, size_t column, const struct row *row)
{
	char *text = columns_text(&table->columns, column, row);
	char *escaped = text_for_terminal(text);

	free(text);
	return escaped;
}

static void measure(struct table *table, const struct row *rows, size_t nr_rows)
{
	for (size_t i = 0; i < table->columns.count; i++) {
		const struct column *column = table->columns.at[i];

		table->widths[i] = max_u64(column->width, text_width(column->heading));
		for (size_t row = 0; row < nr_rows; row++) {
			char *text = cell_text(table, i, &rows[row]);

			table->widths[i] = max_u64(table->widths[i], text_width(text));
			free(text);
		}
	}
}

static void print_cell(const struct table *table, size_t column, const char *text)
{
	int padding = table->widths[column] - text_width(text);
	bool last = column + 1 == table->columns.count;

	fputs(column ? "   " : "  ", table->out);
	if (table->columns.at[column]->width)
		fprintf(table->out, "%*s%s", padding, "", text);
	else
		fprintf(table->out, "%s%*s", text, last ? 0 : padding, "");
}

static void print_header(const struct table *table)
{
	for (size_t i = 0; i < table->view->nr_fields; i++) {
		enum field_id field = table->view->fields[i];

		fprintf(table->out, "%*s ", field_width(field), fields[field].heading);
	}
	for (size_t i = 0; i < table->columns.count; i++)
		print_cell(table, i, table->columns.at[i]->heading);
	fputs("\n\n", table->out);
}

static void print_row(const struct table *table, const struct row *row)
{
	char *text;

	for (size_t i = 0; i < table->view->nr_fields; i++) {
		enum field_id field = table->view->fields[i];
		u64 value = stats_field(&row->stats, field);

		text = fields[field].is_time ? text_from_time(value) : format_string("%llu", value);
		fprintf(table->out, "%*s ", field_width(field), text);
		free(text);
	}
	for (size_t i = 0; i < table->columns.count; i++) {
		text = cell_text(table, i, row);
		print_cell(table, i, text);
		free(text);
	}
	fputc('\n', table->out);
}

static void print_stack(FILE *out, const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++) {
		char *symbol = text_for_terminal(stack->frames[i].symbol);

		fputs("\t\t\t", out);
		if (stack->frames[i].address)
			fprintf(out, "0x%llx  ", stack->frames[i].address);
		fprintf(out, "%s\n", symbol);
		free(symbol);
	}
}

void render_stacks(FILE *out, const struct row *row, u32 keys)
{
	if (keys & KEY_STACK)
		print_stack(out, &row->stack);
	if (!(keys & KEY_OWNER_STACK) || row->other || row->owner.id == LOCKSTAT_TASK_UNKNOWN)
		return;
	fprintf(out, "\t\t\t%s\n", owner_stack_label(row->owner_origin, row->owner_state));
	print_stack(out, &row->owner_stack);
}

static void render_table(FILE *out, const struct report *report, const struct view *view)
{
	struct table table = { .out = out, .view = view };
	size_t nr_rows = view_nr_rows(view, report);

	columns_choose(&table.columns, report->keys, COLUMNS_FOR_TABLE);
	measure(&table, report->rows, nr_rows);
	if (!view->quiet)
		print_header(&table);
	for (size_t i = 0; i < nr_rows; i++) {
		print_row(&table, &report->rows[i]);
		render_stacks(out, &report->rows[i], report->keys);
	}
}

const struct format format_table = { .render = render_table };
