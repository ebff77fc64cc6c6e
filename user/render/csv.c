// SPDX-License-Identifier: GPL-2.0
/* perf's CSV. A space follows the separator, so quoting would not work: names are escaped. */
#include <stdlib.h>
#include <string.h>

#include "render/columns.h"
#include "render/render.h"
#include "util/text.h"

static void print_header(FILE *out, const struct view *view, const struct columns *columns,
			 const struct result *result)
{
	fputs("# output: ", out);
	for (size_t i = 0; i < view->nr_fields; i++)
		fprintf(out, "%s%s ", fields[view->fields[i]].heading, view->separator);
	for (size_t i = 0; i < columns->count; i++) {
		if (i)
			fprintf(out, "%s ", view->separator);
		fputs(columns->at[i]->heading, out);
	}
	if (result->keys & KEY_STACK)
		fprintf(out, "%s stacktrace", view->separator);
	if (result->keys & KEY_OWNER_STACK)
		fprintf(out, "%s owner stacktrace", view->separator);
	if (result->interval)
		fprintf(out, "%s interval end", view->separator);
	fputc('\n', out);
}

static void print_stack(FILE *out, const struct stack *stack, const char *separator)
{
	fprintf(out, "%s ", separator);
	for (size_t i = 0; i < stack->depth; i++) {
		char *frame = format_string("%s0x%llx %s", i ? ": " : "", stack->frames[i].address,
					    stack->frames[i].symbol);
		char *escaped = text_for_csv(frame, separator);

		fputs(escaped, out);
		free(escaped);
		free(frame);
	}
}

static void print_row(FILE *out, const struct view *view, const struct columns *columns,
		      const struct row *row)
{
	for (size_t i = 0; i < view->nr_fields; i++)
		fprintf(out, "%llu%s ", stats_field(&row->stats, view->fields[i]), view->separator);
	for (size_t i = 0; i < columns->count; i++) {
		char *text = columns_text(columns, i, row);
		char *escaped = columns->at[i]->is_number ?
					text_for_csv_number(text, view->separator) :
					text_for_csv(text, view->separator);

		if (i)
			fprintf(out, "%s ", view->separator);
		fputs(escaped, out);
		free(escaped);
		free(text);
	}
}

static void render_csv(FILE *out, const struct result *result, const struct view *view)
{
	struct columns columns;

	columns_choose(&columns, result->keys, COLUMNS_FOR_CSV);
	if (!view->quiet && result->interval <= 1)
		print_header(out, view, &columns, result);
	for (size_t i = 0; i < view_nr_rows(view, result->nr_rows); i++) {
		print_row(out, view, &columns, &result->rows[i]);
		if (result->keys & KEY_STACK)
			print_stack(out, &result->rows[i].stack, view->separator);
		if (result->keys & KEY_OWNER_STACK)
			print_stack(out, &result->rows[i].owner_stack, view->separator);
		if (result->interval)
			fprintf(out, "%s %llu", view->separator,
				result->start_ns + result->duration_ns);
		fputc('\n', out);
	}
}

const struct format format_csv = { "-x", true, render_csv };
