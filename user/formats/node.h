/* SPDX-License-Identifier: GPL-2.0 */
/* The members of a saved JSON object. One that is missing or of the wrong sort is fatal. */
#ifndef FORMATS_NODE_H
#define FORMATS_NODE_H

#include <json.h>
#include <stdint.h>

#include "util/util.h"

#define for_each_element(element, array)                                                    \
	for (size_t index = 0; index < json_object_array_length(array) &&                   \
			       ((element) = json_object_array_get_idx(array, index), true); \
	     index++)

/* An object of the file, and where it is. */
struct node {
	struct json_object *object;
	const char *file;
	size_t row; /* from 1; 0 outside the rows */
	bool is_passing; /* of so long a series that the names in its rows are to be transient */
};

__noreturn void reject(const struct node *node, const char *name, const char *expected);
struct node within(const struct node *node, struct json_object *object);
/* NULL if there is none, or if it is no object at all. */
struct json_object *member(const struct node *node, const char *name);

bool is_int64(struct json_object *value);
struct json_object *get_typed(const struct node *node, const char *name, enum json_type type);
int64_t get_integer(const struct node *node, const char *name, int64_t min, int64_t max);
u64 get_count(const struct node *node, const char *name);
/* It lasts as long as the object. */
const char *peek_text(const struct node *node, const char *name);
/* Interned. */
const char *get_text(const struct node *node, const char *name);

/* These give 0, NULL or false for one that is missing. */
u64 get_optional_count(const struct node *node, const char *name);
const char *get_optional_text(const struct node *node, const char *name);
bool get_flag(const struct node *node, const char *name);

#endif /* FORMATS_NODE_H */
