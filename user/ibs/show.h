/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to show IBS samples. The first three print each as it comes, and keep nothing. */
#ifndef IBS_SHOW_H
#define IBS_SHOW_H

#include "formats/sheet.h"
#include "ibs/stream.h"

extern const struct ibs_sink ibs_listing;
extern const struct ibs_sink ibs_raw_listing;
extern const struct ibs_sink ibs_json_listing;
extern const struct ibs_sink ibs_by_symbol;
extern const struct ibs_sink ibs_by_line;

#define IBS_UNKNOWN "[unknown]"

/* Prints @name escaped, or IBS_UNKNOWN for NULL. */
void ibs_print_name(FILE *out, const char *name);
/* "symbol+0x1c", without an offset of 0. */
void ibs_print_symbol(FILE *out, const struct location *location);
/* The same, and then " (object)". */
void ibs_print_code(FILE *out, const struct location *code);

/* A JSON result is an object that is printed in parts, around the elements of one array. */
void ibs_json_begin(const struct ibs_stream *stream, const char *array);
/* @other, if not NULL, sums the samples that are in no row. It is freed. */
void ibs_json_end(const struct ibs_stream *stream, struct json_object *other);

/* What goes before an element of that array. */
static inline const char *ibs_json_comma(bool is_first)
{
	return is_first ? "\n" : ",\n";
}

#define IBS_ADDRESS(address) ADDRESS(address, 16)

void ibs_add_locations(struct line *line, const struct location *code, const struct location *data);

#endif /* IBS_SHOW_H */
