/* SPDX-License-Identifier: GPL-2.0 */
/* The columns that show a row's keys, for any renderer that has columns. */
#ifndef RENDER_COLUMNS_H
#define RENDER_COLUMNS_H

#include <stdio.h>

#include "model/result.h"

#define MAX_KEY_COLUMNS 16

struct column {
	const char *heading;
	size_t width; /* at least; a column that has one is aligned right */
	bool is_number; /* so a leading minus sign is no formula */
	char *(*text)(const struct row *row);
};

struct columns {
	const struct column *at[MAX_KEY_COLUMNS];
	size_t widths[MAX_KEY_COLUMNS];
	size_t count;
	size_t label; /* the one that names the other row */
};

enum column_style {
	COLUMNS_FOR_TABLE,
	COLUMNS_FOR_CSV,
	COLUMNS_OF_NAMES, /* without addresses and task ids */
};

void columns_choose(struct columns *columns, u32 keys, enum column_style style);
/* Allocated, and not escaped. */
char *columns_text(const struct columns *columns, size_t index, const struct row *row);

/* Widens the columns to hold @row. */
void columns_fit(struct columns *columns, const struct row *row);
/* Prints the cells of a row that they were fitted to, aligned and escaped; for NULL, the headings. */
void columns_print(FILE *out, const struct columns *columns, const struct row *row);
/* The same as an allocated text. */
char *columns_line(const struct columns *columns, const struct row *row);

#endif /* RENDER_COLUMNS_H */
