// SPDX-License-Identifier: GPL-2.0
/* The table for people, laid out as by perf lock contention. */
#include <stdlib.h>

#include "render/columns.h"
#include "render/histogram.h"
#include "render/render.h"
#include "util/text.h"

struct table {
	FILE *out;
	const struct view *view;
	struct columns columns;
};

static int field_width(enum field_id field)
{
	return fields[field].is_time ? 12 : 10;
}

static void print_header(const struct table *table)
{
	for (size_t i = 0; i < table->view->nr_fields; i++) {
		enum field_id field = table->view->fields[i];

		fprintf(table->out, "%*s ", field_width(field), fields[field].heading);
	}
	columns_print(table->out, &table->columns, NULL);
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
	columns_print(table->out, &table->columns, row);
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

void render_interval_heading(FILE *out, u64 number, u64 start_ns, u64 end_ns)
{
	fprintf(out, "%s# interval %llu: %.3f s to %.3f s\n", number > 1 ? "\n" : "", number,
		(double)start_ns / NSEC_PER_SEC, (double)end_ns / NSEC_PER_SEC);
}

static void render_table(FILE *out, const struct result *result, const struct view *view)
{
	struct table table = { .out = out, .view = view };
	size_t nr_rows = view_nr_rows(view, result->nr_rows);

	columns_choose(&table.columns, result->keys, COLUMNS_FOR_TABLE);
	for (size_t i = 0; i < nr_rows; i++)
		columns_fit(&table.columns, &result->rows[i]);
	if (!view->quiet && result->interval)
		render_interval_heading(out, result->interval, result->start_ns,
					result->start_ns + result->duration_ns);
	if (!view->quiet)
		print_header(&table);
	for (size_t i = 0; i < nr_rows; i++) {
		print_row(&table, &result->rows[i]);
		if (view->histogram)
			render_histogram(out, &result->rows[i], result->keys);
		else
			render_stacks(out, &result->rows[i], result->keys);
	}
}

const struct format format_table = { .render = render_table };
