/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to show IBS samples. The first three print each as it comes, and keep nothing. */
#ifndef IBS_SHOW_H
#define IBS_SHOW_H

#include "ibs/stream.h"

struct json_object;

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
/* Frees @element. */
void ibs_json_element(const struct ibs_stream *stream, struct json_object *element, bool is_first);
/* @other, if not NULL, sums the samples that are in no row. It is freed. */
void ibs_json_end(const struct ibs_stream *stream, struct json_object *other);

/* These free @object. The second leaves it open, in one more member: an array yet to be printed. */
void ibs_json_print(FILE *out, const char *prefix, struct json_object *object);
void ibs_json_open(FILE *out, struct json_object *object, const char *array);

/* These add null for what is not known. */
void ibs_json_add_number(struct json_object *object, const char *name, bool is_known, u64 number);
void ibs_json_add_address(struct json_object *object, const char *name, bool is_known, u64 address);
void ibs_json_add_name(struct json_object *object, const char *name, const char *text);
void ibs_json_add_locations(struct json_object *object, const struct location *code,
			    const struct location *data);

#endif /* IBS_SHOW_H */
