// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "formats/node.h"

void reject(const struct node *node, const char *name, const char *expected)
{
	die("%s is damaged: %s\"%s\" must be %s", node->file,
	    node->row ? intern_format("in row %zu, ", node->row) : "", name, expected);
}

struct node within(const struct node *node, struct json_object *object)
{
	return (struct node){ object, node->file, node->row, node->is_passing };
}

struct json_object *member(const struct node *node, const char *name)
{
	return json_object_object_get(node->object, name);
}

struct json_object *get_typed(const struct node *node, const char *name, enum json_type type)
{
	if (!json_object_is_type(member(node, name), type))
		reject(node, name, intern_format("a JSON %s", json_type_to_name(type)));
	return member(node, name);
}

/* Tools that keep numbers as doubles write large ones back as 1e+18. */
bool is_int64(struct json_object *value)
{
	double real = json_object_get_double(value);

	if (json_object_is_type(value, json_type_int))
		return true; /* see scan_begin() */
	return json_object_is_type(value, json_type_double) && real == floor(real) &&
	       fabs(real) < 0x1p63;
}

int64_t get_integer(const struct node *node, const char *name, int64_t min, int64_t max)
{
	struct json_object *value = member(node, name);
	int64_t integer = json_object_get_int64(value);

	if (!is_int64(value) || integer < min || integer > max)
		reject(node, name,
		       intern_format("a whole number from %lld to %lld", (long long)min,
				     (long long)max));
	return integer;
}

u64 get_count(const struct node *node, const char *name)
{
	return get_integer(node, name, 0, INT64_MAX);
}

u64 get_optional_count(const struct node *node, const char *name)
{
	return member(node, name) ? get_count(node, name) : 0;
}

const char *peek_text(const struct node *node, const char *name)
{
	struct json_object *value = get_typed(node, name, json_type_string);
	const char *text = json_object_get_string(value);

	if (strlen(text) != (size_t)json_object_get_string_len(value))
		reject(node, name, "text without a null character");
	return text;
}

const char *get_text(const struct node *node, const char *name)
{
	return intern(peek_text(node, name));
}

const char *get_optional_text(const struct node *node, const char *name)
{
	return member(node, name) ? get_text(node, name) : NULL;
}

bool get_flag(const struct node *node, const char *name)
{
	return member(node, name) &&
	       json_object_get_boolean(get_typed(node, name, json_type_boolean));
}
