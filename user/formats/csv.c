// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "formats/csv.h"
#include "util/text.h"

/* Frees @text. */
static void print_text(FILE *out, const char *before, char *text, bool is_name,
		       const char *separator)
{
	char *escaped = (is_name ? text_for_csv : text_for_csv_number)(text, separator);

	fprintf(out, "%s%s", before, escaped);
	free(escaped);
	free(text);
}

static void print_headings(FILE *out, const struct sheet *sheet, const char *separator)
{
	struct line line = sheet_line(sheet, NULL, MEDIUM_CSV);

	for (size_t i = 0; i < line.count; i++) {
		fputs(i ? separator : "# output:", out);
		print_text(out, " ", format_string("%s", line.cells[i].heading), false,
			   line.cells[i].escapes_heading ? separator : "");
	}
	fputs(line.count ? "\n" : "", out);
	line_free(&line);
}

static void print_cell(FILE *out, const char *space, const struct cell *cell, const char *separator)
{
	switch (cell->type) {
	case CELL_STACK:
		fputs(space, out);
		for (size_t i = 0; i < cell->stack->depth; i++)
			print_text(out, "",
				   format_string("%s0x%llx %s", i ? ": " : "",
						 cell->stack->frames[i].address,
						 cell->stack->frames[i].symbol),
				   true, separator);
		break;
	case CELL_FUNCTIONS:
		for (size_t i = 0; i < cell->stack->depth; i++)
			print_text(out, " ", format_string("%s", cell->stack->frames[i].symbol),
				   true, separator);
		break;
	default:
		print_text(out, space, cell_text(cell, MEDIUM_CSV),
			   cell->type == CELL_TEXT && !cell->unknown, separator);
	}
}

void csv_print(FILE *out, const struct sheet *sheet, const char *separator, bool with_headings)
{
	if (with_headings)
		print_headings(out, sheet, separator);
	for (size_t i = 0; i < sheet->count; i++) {
		struct line line = sheet_line(sheet, sheet_record(sheet, i), MEDIUM_CSV);

		for (size_t column = 0; column < line.count; column++) {
			fputs(column ? separator : "", out);
			print_cell(out, column ? " " : "", &line.cells[column], separator);
		}
		fputc('\n', out);
		line_free(&line);
	}
}
