/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every table, CSV and JSON array is made from. A sheet is a list of records, and a function
 * that turns one into a line of typed cells. Only one line exists at a time, so a long sheet takes
 * no more memory than its records.
 */
#ifndef FORMATS_SHEET_H
#define FORMATS_SHEET_H

#include <stdio.h>

#include "formats/json.h"
#include "model/row.h"

enum medium {
	MEDIUM_TABLE,
	MEDIUM_CSV,
	MEDIUM_JSON,
};

enum cell_type {
	CELL_TEXT, /* any bytes; each medium escapes them in its own way */
	CELL_COUNT,
	CELL_INTEGER,
	CELL_TIME, /* in nanoseconds, except in a table */
	CELL_DECIMAL,
	CELL_ADDRESS,
	CELL_STACK, /* not for a table */
	CELL_FUNCTIONS, /* the same, but CSV has no addresses */
	CELL_JSON, /* for JSON alone, which takes the object over */
};

/* A cell is in a table or CSV if it has a @heading, and in JSON if it has a @name. */
struct cell {
	const char *heading;
	const char *name;
	enum cell_type type;
	union {
		const char *text;
		u64 count;
		int integer;
		double decimal;
		const struct stack *stack;
		struct json_object *json;
	};
	int digits; /* after a decimal's point, or at least in an address */
	bool unknown; /* "-", or null; so is a NULL text, and a decimal that is not finite */
	bool at_least; /* a table marks it as a lower bound */
	bool escapes_heading; /* in CSV; perf does not, even if the separator is a space */
	size_t width; /* in a table, at least; a text without one is aligned left */
	const char *gap; /* before it in a table, if not the sheet's */
};

#define TEXT(value) .type = CELL_TEXT, .text = (value)
#define COUNT(value) .type = CELL_COUNT, .count = (value)
#define INTEGER(value) .type = CELL_INTEGER, .integer = (value)
#define TIME(ns) .type = CELL_TIME, .count = (ns)
#define DECIMAL(value, places) .type = CELL_DECIMAL, .decimal = (value), .digits = (places)
#define ADDRESS(value, least) .type = CELL_ADDRESS, .count = (value), .digits = (least)
#define JSON(object) .type = CELL_JSON, .json = (object)

struct line {
	enum medium medium;
	struct cell *cells;
	size_t count;
	char **texts; /* to be freed with it */
	size_t nr_texts;
};

struct sheet {
	const void *records;
	size_t record_size;
	size_t count;
	/* Gives every record the same columns, except in JSON. */
	void (*fill)(struct line *line, const void *record, const void *context);
	const void *context;
	const void *blank; /* a record to take the headings from; without it, the first, if any */

	/* For a table, and optional. */
	const char *gap; /* between columns, if not one space */
	bool spaced; /* an empty line follows the headings */
	void (*under)(FILE *out, const void *record, const void *context); /* each line */
};

#define RECORDS(array, how_many) \
	.records = (array), .record_size = sizeof(*(array)), .count = (how_many)

static inline const void *sheet_record(const struct sheet *sheet, size_t index)
{
	return (const char *)sheet->records + index * sheet->record_size;
}

/* Unless the line's medium leaves it out. */
void line_add(struct line *line, struct cell cell);
#define ADD_CELL(line, ...) line_add(line, (struct cell){ __VA_ARGS__ })
/* Returns the allocated @text, which lasts as long as the line. */
const char *line_own(struct line *line, char *text);
void line_free(struct line *line);
/* A new object. It frees @line. */
struct json_object *line_to_json(struct line *line);

/* For NULL, the line that has the headings, which may be empty. */
struct line sheet_line(const struct sheet *sheet, const void *record, enum medium medium);
/* Allocated, and not escaped. It is not for stacks or JSON. */
char *cell_text(const struct cell *cell, enum medium medium);

struct json_object *sheet_json(const struct sheet *sheet, const void *record);
/* One line: @head, which is freed, and in it the records as one more member, @name. */
void sheet_print_json(FILE *out, const struct sheet *sheet, struct json_object *head,
		      const char *name);

#endif /* FORMATS_SHEET_H */
