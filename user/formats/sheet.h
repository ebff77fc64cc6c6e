/* SPDX-License-Identifier: GPL-2.0 */
/* Rows of plain figures and names, for the results that are not of waits. */
#ifndef FORMATS_SHEET_H
#define FORMATS_SHEET_H

#include "formats/json.h"
#include "render/render.h"

#define SHEET_MAX_COLUMNS 24
#define SHEET_NAME (-1)

struct sheet_column {
	const char *heading;
	const char *key; /* in JSON */
	int decimals; /* or SHEET_NAME */
};

/* A @number that is not finite is unavailable: "-", or null in JSON. @text takes its place. */
struct sheet_cell {
	double number;
	const char *text;
};

/* Starts zeroed. The columns are those of its first row. */
struct sheet {
	struct sheet_column columns[SHEET_MAX_COLUMNS];
	size_t nr_columns;
	struct sheet_cell *cells;
	size_t nr_cells;
	size_t nr_rows;
};

/* These add a cell to the current row. */
void sheet_add_number(struct sheet *sheet, struct sheet_column column, double number);
void sheet_add_text(struct sheet *sheet, struct sheet_column column, const char *text);
void sheet_end_row(struct sheet *sheet);
void sheet_free(struct sheet *sheet);

/* As CSV with a @separator, and as a table if that is NULL. */
void sheet_print(FILE *out, const struct sheet *sheet, const char *separator, bool with_header);
/* A new object that names the format and the machine. */
struct json_object *sheet_json_head(u64 duration_ns);
/* Adds the cells of a row to @object, which it returns. */
struct json_object *sheet_json_row(struct json_object *object, const struct sheet *sheet,
				   size_t row);

#endif /* FORMATS_SHEET_H */
