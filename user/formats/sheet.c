// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "formats/sheet.h"
#include "util/text.h"

static void add_cell(struct sheet *sheet, struct sheet_column column, struct sheet_cell cell)
{
	if (!sheet->nr_rows) {
		if (sheet->nr_columns == SHEET_MAX_COLUMNS)
			abort();
		sheet->columns[sheet->nr_columns++] = column;
	}
	APPEND(sheet->cells, sheet->nr_cells, cell);
}

void sheet_add_number(struct sheet *sheet, struct sheet_column column, double number)
{
	add_cell(sheet, column, (struct sheet_cell){ .number = number });
}

void sheet_add_text(struct sheet *sheet, struct sheet_column column, const char *text)
{
	add_cell(sheet, column, (struct sheet_cell){ .text = text });
}

void sheet_end_row(struct sheet *sheet)
{
	sheet->nr_rows++;
}

void sheet_free(struct sheet *sheet)
{
	free(sheet->cells);
}

static const struct sheet_cell *cell_at(const struct sheet *sheet, size_t row, size_t column)
{
	return &sheet->cells[row * sheet->nr_columns + column];
}

/* Allocated, and escaped for CSV if there is a @separator. */
static char *cell_text(const struct sheet *sheet, size_t row, size_t column, const char *separator)
{
	const struct sheet_cell *cell = cell_at(sheet, row, column);
	char *number, *escaped;

	if (cell->text)
		return separator ? text_for_csv(cell->text, separator) :
				   text_for_terminal(cell->text);
	if (isfinite(cell->number))
		number = format_string("%.*f", sheet->columns[column].decimals, cell->number);
	else
		number = format_string("-");
	escaped = text_for_csv_number(number, separator ?: "");
	free(number);
	return escaped;
}

static void measure(const struct sheet *sheet, size_t *widths)
{
	for (size_t column = 0; column < sheet->nr_columns; column++) {
		widths[column] = strlen(sheet->columns[column].heading);
		for (size_t row = 0; row < sheet->nr_rows; row++) {
			char *text = cell_text(sheet, row, column, NULL);

			widths[column] = max_u64(widths[column], text_width(text));
			free(text);
		}
	}
}

static void print_cell(FILE *out, const struct sheet *sheet, size_t column, const char *text,
		       size_t width, const char *separator)
{
	bool last = column + 1 == sheet->nr_columns;
	int padding = separator ? 0 : width - text_width(text);

	if (sheet->columns[column].decimals == SHEET_NAME)
		fprintf(out, "%s%*s", text, last ? 0 : padding, "");
	else
		fprintf(out, "%*s%s", padding, "", text);
	if (last)
		fputc('\n', out);
	else
		fprintf(out, "%s ", separator ?: " ");
}

void sheet_print(FILE *out, const struct sheet *sheet, const char *separator, bool with_header)
{
	size_t widths[SHEET_MAX_COLUMNS];

	measure(sheet, widths);
	if (with_header && separator && sheet->nr_columns)
		fputs("# output: ", out);
	for (size_t i = 0; with_header && i < sheet->nr_columns; i++)
		print_cell(out, sheet, i, sheet->columns[i].heading, widths[i], separator);
	for (size_t row = 0; row < sheet->nr_rows; row++) {
		for (size_t i = 0; i < sheet->nr_columns; i++) {
			char *text = cell_text(sheet, row, i, separator);

			print_cell(out, sheet, i, text, widths[i], separator);
			free(text);
		}
	}
}

struct json_object *sheet_json_head(u64 duration_ns)
{
	struct json_object *object = must(json_object_new_object());
	struct utsname system;

	uname(&system);
	json_add_int(object, "format", JSON_FORMAT);
	json_add_text(object, "host", system.nodename);
	json_add_text(object, "kernel", system.release);
	json_add_u64(object, "duration_ns", duration_ns);
	return object;
}

struct json_object *sheet_json_row(struct json_object *object, const struct sheet *sheet,
				   size_t row)
{
	for (size_t i = 0; i < sheet->nr_columns; i++) {
		const struct sheet_cell *cell = cell_at(sheet, row, i);
		const struct sheet_column *column = &sheet->columns[i];

		if (cell->text)
			json_add_text(object, column->key, cell->text);
		else
			json_add_decimal(object, column->key, cell->number, column->decimals);
	}
	return object;
}
