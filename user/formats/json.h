/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces for every output in JSON. docs/json.rst describes the format. */
#ifndef FORMATS_JSON_H
#define FORMATS_JSON_H

#include <json.h>
#include <stdio.h>

#include "model/result.h"

#define JSON_FORMAT 1

/* These add a member to @object; the first two return the new, empty container. */
struct json_object *json_add_object(struct json_object *object, const char *name);
struct json_object *json_add_array(struct json_object *object, const char *name);
void json_add_text(struct json_object *object, const char *name, const char *text);
void json_add_u64(struct json_object *object, const char *name, u64 value);
void json_add_int(struct json_object *object, const char *name, int value);
void json_add_double(struct json_object *object, const char *name, double value);
/* Rounded; null if @value is not finite. */
void json_add_decimal(struct json_object *object, const char *name, double value, int decimals);
void json_add_bool(struct json_object *object, const char *name, bool value);
void json_add_address(struct json_object *object, const char *name, u64 address);
void json_add_keys(struct json_object *object, u32 keys);
void json_add_row_keys(struct json_object *object, const struct row *row, u32 keys);

/* Returns @element. */
struct json_object *json_append(struct json_object *array, struct json_object *element);

/* A new object with what a result says of its machine and capture: all but keys and rows. */
struct json_object *json_from_summary(const struct result *result);

/* Prints @object as one line, and frees it. */
void json_print(FILE *out, struct json_object *object);
/*
 * The same, with one more member: an array of @count objects that exist only one at a time,
 * because json-c's objects are many times the size of their text.
 */
void json_print_with_array(FILE *out, struct json_object *object, const char *name, size_t count,
			   void (*fill)(struct json_object *element, size_t index,
					const void *context),
			   const void *context);

#endif /* FORMATS_JSON_H */
