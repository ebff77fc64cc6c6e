// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "formats/json.h"
#include "formats/load.h"
#include "formats/node.h"
#include "formats/saved.h"
#include "why/closer.h"
#include "why/file.h"
#include "why/past.h"
#include "why/schema.h"
#include "why/verdict.h"

#define SLEEP_TYPE_NAME "sleep"

static void save_members(struct json_object *object, const struct member *members,
			 const void *base);
static void load_members(const struct node *node, const struct member *members, void *base);

static const char *name_of_type(u8 type, bool as_kind)
{
	if (type == LOCKSTAT_TYPE_SLEEP)
		return SLEEP_TYPE_NAME;
	return as_kind ? type_kind_name(type) : type_name(type);
}

static struct json_object *saved_value(const struct member *member, const void *value)
{
	struct json_object *object;

	switch (member->type) {
	case MEMBER_COUNT:
		return json_u64(min_u64(*(const u64 *)value, INT64_MAX));
	case MEMBER_FLAG:
		return json_object_new_boolean(*(const bool *)value);
	case MEMBER_TEXT:
		return json_text(*(const char *const *)value ?: "");
	case MEMBER_WORD:
		return json_text(word_at(member->words, *(const u8 *)value));
	case MEMBER_LOCK_TYPE:
	case MEMBER_LOCK_KIND:
		return json_text(name_of_type(*(const u8 *)value,
					      member->type == MEMBER_LOCK_KIND));
	default:
		object = must(json_object_new_object());
		save_members(object, member->members, value);
		return object;
	}
}

static size_t list_count(const struct member *member, const void *base)
{
	return *(const size_t *)((const char *)base + member->count_offset);
}

/* A struct is judged by its members, since its padding may hold anything. */
static bool is_empty(const struct member *member, const void *base)
{
	const char *value = (const char *)base + member->offset;

	if (member->most)
		return !list_count(member, base);
	if (member->type != MEMBER_STRUCT)
		return !*value && !memcmp(value, value + 1, member->size - 1);
	for (const struct member *inner = member->members; inner->type; inner++) {
		if (!is_empty(inner, value))
			return false;
	}
	return true;
}

static void save_member(struct json_object *object, const struct member *member, const void *base)
{
	const char *value = (const char *)base + member->offset;
	struct json_object *array;

	if (!member->most) {
		json_add(object, member->name, saved_value(member, value));
		return;
	}
	array = json_add_array(object, member->name);
	for (size_t i = 0; i < list_count(member, base); i++)
		json_append(array, saved_value(member, value + i * member->size));
}

static void save_members(struct json_object *object, const struct member *members, const void *base)
{
	for (const struct member *member = members; member->type; member++) {
		if (!member->name)
			save_members(object, member->members, (const char *)base + member->offset);
		else if (member->is_required || !is_empty(member, base))
			save_member(object, member, base);
	}
}

void findings_save(FILE *out, const struct findings *findings)
{
	struct json_object *head = json_head();

	json_add_text(head, WHY_MEMBER, verdict_name(verdict_of(findings)));
	save_members(head, findings_members, findings);
	json_print(out, "", head, "\n");
}

/* A later release may know more types, and what is said of a lock holds for those too. */
static u8 type_of_name(const char *name)
{
	return strcmp(name, SLEEP_TYPE_NAME) ? type_from_name(name) : LOCKSTAT_TYPE_SLEEP;
}

/* From the member of that name in @node. */
static void load_value(const struct node *node, const struct member *member, void *value)
{
	const char *name = member->name;
	struct node inner;

	switch (member->type) {
	case MEMBER_COUNT:
		*(u64 *)value = get_count(node, name);
		break;
	case MEMBER_FLAG:
		*(bool *)value = get_flag(node, name);
		break;
	case MEMBER_TEXT:
		*(const char **)value = get_text(node, name);
		break;
	case MEMBER_WORD:
		*(u8 *)value = word_index(member->words, peek_text(node, name));
		if (strcmp(member->words[*(u8 *)value], peek_text(node, name)) != 0)
			reject(node, name, "a word that this reader knows");
		break;
	case MEMBER_LOCK_TYPE:
	case MEMBER_LOCK_KIND:
		*(u8 *)value = type_of_name(peek_text(node, name));
		break;
	default:
		inner = within(node, get_typed(node, name, json_type_object));
		load_members(&inner, member->members, value);
	}
}

static void load_list(const struct node *node, const struct member *member, void *base)
{
	struct json_object *array = get_typed(node, member->name, json_type_array), *element;
	enum json_type wanted = member->type == MEMBER_TEXT ? json_type_string : json_type_object;
	size_t *count = (size_t *)((char *)base + member->count_offset);

	if (json_object_array_length(array) > member->most)
		reject(node, member->name, intern_format("a list of at most %zu", member->most));
	for_each_element(element, array) {
		void *value = (char *)base + member->offset + (*count)++ * member->size;
		struct node inner = within(node, element);

		if (!json_object_is_type(element, wanted))
			reject(node, member->name,
			       intern_format("a list of JSON %ss", json_type_to_name(wanted)));
		if (member->type == MEMBER_TEXT)
			*(const char **)value = intern(json_object_get_string(element));
		else
			load_members(&inner, member->members, value);
	}
}

static void load_members(const struct node *node, const struct member *members, void *base)
{
	for (const struct member *each = members; each->type; each++) {
		void *value = (char *)base + each->offset;

		if (!each->name)
			load_members(node, each->members, value);
		else if (!each->is_required && !member(node, each->name))
			continue;
		else if (each->most)
			load_list(node, each, base);
		else
			load_value(node, each, value);
	}
}

static void load_head(struct findings *findings, const struct node *head)
{
	check_format_number(head);
	*findings = (struct findings){};
	load_members(head, findings_members, findings);
	if (findings->closer && !closer_fits(findings->closer))
		reject(head, "closer",
		       intern_format("a line of at most %d printable bytes", MAX_CLOSER_BYTES));
}

void findings_load(struct findings *findings, struct selection selection)
{
	struct interval sum;
	struct node head = { saved_read_any(selection, &sum, true),
			     .file = saved_name(selection.path) };

	if (head.object) {
		load_head(findings, &head);
		json_object_put(head.object);
		return;
	}
	findings_from_saved(findings, &sum);
	findings->closer = closer_for_file(selection, sum.stalls.count);
	interval_free(&sum);
}
