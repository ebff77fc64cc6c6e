// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "model/stable.h"

/* Where net.ipv4.ip_local_port_range begins by default. */
#define FIRST_EPHEMERAL_PORT 32768
#define CONNECTED " -> "

static size_t without_offset(const char *symbol)
{
	const char *plus = strrchr(symbol, '+');

	return plus && !strncmp(plus, "+0x", 3) ? (size_t)(plus - symbol) : strlen(symbol);
}

/* A compiler gives its copies and parts of a function such a suffix. Go's names have dots too. */
static bool is_clone_suffix(const char *text)
{
	return !fnmatch(
		"@(.@([0-9]|isra|part|constprop|cold|llvm|lto_priv|localalias|cfi)| [[]clone )*",
		text, FNM_EXTMATCH);
}

static const char *name_of_length(const char *symbol, size_t length)
{
	if (!length || !strncmp(symbol, "0x", 2))
		return UNNAMED_LABEL;
	return intern_format("%.*s", (int)length, symbol);
}

const char *stable_function(const char *symbol)
{
	size_t length = 0, end = without_offset(symbol);

	while (length < end && (*symbol == '[' || !strchr(". ", symbol[length]) ||
				!is_clone_suffix(symbol + length)))
		length++;
	return name_of_length(symbol, length);
}

const char *short_function(const char *symbol)
{
	const char *function = stable_function(symbol), *at = strrchr(function, ')');

	if (*symbol == '[')
		return intern(symbol);
	if (!at || (at[1] && at[1] != ' '))
		return function;
	for (int depth = 1; depth && at > function;) {
		at--;
		depth += (*at == ')') - (*at == '(');
	}
	return at > function ? name_of_length(function, at - function) : function;
}

const char *stable_lock(const char *symbol)
{
	return name_of_length(symbol, without_offset(symbol));
}

static const char *stable_endpoint(const char *text, size_t length)
{
	const char *colon = memrchr(text, ':', length);

	if (colon && strtoul(colon + 1, NULL, 10) >= FIRST_EPHEMERAL_PORT)
		return intern_format("%.*s:*", (int)(colon - text), text);
	return intern_format("%.*s", (int)length, text);
}

/* It ends the text, or precedes the path that the task sees. */
static const char *after_task_id(const char *bracket)
{
	const char *end = bracket + 1 + strspn(bracket + 1, "0123456789");

	return !strcmp(end, "]") || !strncmp(end, "]:/", 3) ? end + 1 : NULL;
}

const char *stable_object(const char *object)
{
	const char *path = strstr(object, ":/") ?: strstr(object, " /") ?: strchr(object, '\0');
	const char *bracket = memrchr(object, '[', path - object);
	const char *peer = strstr(object, CONNECTED);

	if (*object == '/')
		return object;
	if (!fnmatch(SHARED_MEMORY_LABEL " +([0-9])", object, FNM_EXTMATCH))
		return SHARED_MEMORY_LABEL;
	if (bracket && bracket > object && after_task_id(bracket))
		return intern_format("%.*s%s", (int)(bracket - object), object,
				     after_task_id(bracket));
	if (*path || !peer)
		return object;
	return intern_format("%s%s", stable_endpoint(object, peer - object),
			     stable_endpoint(peer, strlen(peer)));
}

static struct stack stable_stack(const struct stack *stack)
{
	struct frame frames[LOCKSTAT_MAX_FRAMES] = {};

	for (size_t i = 0; i < stack->depth; i++)
		frames[i].symbol = stable_function(stack->frames[i].symbol);
	return (struct stack){ intern_bytes(frames, stack->depth * sizeof(*frames)), stack->depth };
}

static void keep_stable_part(struct row *row, const struct part *part)
{
	if (part->type == PART_ADDRESS)
		PART(u64, row, part) = 0;
	/* The others say that there is no such task, which is so in any boot. */
	if (part->type == PART_TASK_ID &&
	    (PART(int, row, part) > 0 || PART(int, row, part) == LOCKSTAT_TASK_ANY))
		PART(int, row, part) = 0;
	if (part->type == PART_STACK)
		PART(struct stack, row, part) = stable_stack(&PART(struct stack, row, part));
}

void result_keep_stable_names(struct result *result)
{
	for (size_t i = 0; i < result->nr_rows; i++) {
		struct row *row = &result->rows[i];

		if (row->other)
			continue;
		for_each_part(part, result->keys)
			keep_stable_part(row, part);
		if (result->keys & (KEY_LOCK | KEY_NAME))
			row->symbol = row->type == LOCKSTAT_TYPE_FILE_LOCK ?
					      stable_object(row->symbol) :
					      stable_lock(row->variable ?: row->symbol);
		if (row_has_object(row))
			row->object = stable_object(row->object);
		if (result->keys & KEY_CALLER)
			row->caller = stable_function(row->caller);
	}
}
