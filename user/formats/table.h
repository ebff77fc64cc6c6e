/* SPDX-License-Identifier: GPL-2.0 */
/* A sheet in aligned columns, for people. */
#ifndef FORMATS_TABLE_H
#define FORMATS_TABLE_H

#include "formats/sheet.h"

#define TABLE_MAX_COLUMNS 64

/* Unless it is fitted, each cell takes its own width, or what its text needs. */
struct table {
	const struct sheet *sheet;
	size_t widths[TABLE_MAX_COLUMNS];
};

/* Widens the columns to hold the headings and every record. */
void table_fit(struct table *table);
/* For NULL, the headings. It is allocated and escaped, and has no newline. */
char *table_line(const struct table *table, const void *record);
void table_print(FILE *out, const struct sheet *sheet, bool with_headings);

#endif /* FORMATS_TABLE_H */
