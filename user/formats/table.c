// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "formats/table.h"
#include "util/text.h"

#define AT_LEAST ">="

static struct line line_of(const struct table *table, const void *record)
{
	struct line line = sheet_line(table->sheet, record, MEDIUM_TABLE);

	if (line.count > TABLE_MAX_COLUMNS)
		abort();
	return line;
}

static const char *shown(struct line *line, size_t column, bool is_heading)
{
	const struct cell *cell = &line->cells[column];
	const char *text =
		is_heading ? cell->heading : line_own(line, cell_text(cell, MEDIUM_TABLE));

	if (cell->at_least && !cell->unknown && !is_heading)
		text = line_own(line, format_string(AT_LEAST "%s", text));
	return line_own(line, text_for_terminal(text));
}

static void fit_line(struct table *table, const void *record)
{
	struct line line = line_of(table, record);

	for (size_t i = 0; i < line.count; i++)
		table->widths[i] = max_u64(table->widths[i], text_width(shown(&line, i, !record)));
	line_free(&line);
}

void table_fit(struct table *table)
{
	fit_line(table, NULL);
	for (size_t i = 0; i < table->sheet->count; i++)
		fit_line(table, sheet_record(table->sheet, i));
}

static void print_line(FILE *out, const struct table *table, const void *record)
{
	struct line line = line_of(table, record);

	for (size_t i = 0; i < line.count; i++) {
		const struct cell *cell = &line.cells[i];
		const char *text = shown(&line, i, !record);
		size_t width = max_u64(table->widths[i], cell->width);
		int padding = width - min_u64(width, text_width(text));

		if (i)
			fputs(cell->gap ?: table->sheet->gap ?: " ", out);
		if (cell->width || cell->type != CELL_TEXT)
			fprintf(out, "%*s%s", padding, "", text);
		else
			fprintf(out, "%s%*s", text, i + 1 == line.count ? 0 : padding, "");
	}
	line_free(&line);
}

char *table_line(const struct table *table, const void *record)
{
	return PRINTED(out, print_line(out, table, record));
}

void table_print(FILE *out, const struct sheet *sheet, bool with_headings)
{
	struct table table = { .sheet = sheet };

	table_fit(&table);
	if (with_headings && (sheet->blank || sheet->count)) {
		print_line(out, &table, NULL);
		fputs(sheet->spaced ? "\n\n" : "\n", out);
	}
	for (size_t i = 0; i < sheet->count; i++) {
		print_line(out, &table, sheet_record(sheet, i));
		fputc('\n', out);
		if (sheet->under)
			sheet->under(out, sheet_record(sheet, i), sheet->context);
	}
}
