// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/filter.h"

bool lock_pattern_is_cache(const struct lock_pattern *pattern)
{
	return pattern->name && *pattern->name == SLAB_PREFIX;
}

/* Symbols have dots too, as in "lock.3" or "lock.llvm.51", but a number follows the last. */
bool lock_pattern_is_member(const struct lock_pattern *pattern)
{
	const char *dot = pattern->name ? strrchr(pattern->name, '.') : NULL;

	return dot && !isdigit((u8)dot[1]) && !lock_pattern_is_cache(pattern) &&
	       !strchr(pattern->name, '/');
}

bool lock_pattern_is_taker(const struct lock_pattern *pattern)
{
	return pattern->name && is_taker_name(pattern->name);
}

bool filter_has_members(const struct filter *filter)
{
	for (size_t i = 0; i < filter->nr_locks; i++) {
		if (lock_pattern_is_member(&filter->locks[i]) ||
		    lock_pattern_is_taker(&filter->locks[i]))
			return true;
	}
	return false;
}

static bool splits_a_kind(u32 types)
{
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (!(types & BIT(type)) != !(types & BIT(type_kind(type))))
			return true;
	}
	return false;
}

/* Addresses, offsets and caches tell apart locks that may have one name. */
static bool has_only_plain_names(const struct filter *filter)
{
	for (const struct lock_pattern *at = filter->locks; at < filter->locks + filter->nr_locks;
	     at++) {
		if (!at->name || at->has_offset || lock_pattern_is_cache(at))
			return false;
	}
	return true;
}

u32 filter_missing_keys(const struct filter *filter, u32 held)
{
	u32 needed = 0;

	if (filter->types && (!(held & (KEY_LOCK | KEY_NAME)) || splits_a_kind(filter->types)))
		needed |= KEY_TYPE;
	if (filter->nr_locks)
		needed |= held & KEY_NAME && has_only_plain_names(filter) ? KEY_NAME : KEY_LOCK;
	if (filter->functions.count)
		needed |= KEY_CALLER | KEY_STACK;
	return keys_missing(held, needed);
}

static bool name_matches(const struct lock_pattern *pattern, const char *name)
{
	size_t length = strlen(pattern->name);
	const char *rest;

	if (strncmp(pattern->name, name, length) != 0)
		return false;
	rest = name + length;
	if (*rest == '.' || *rest == '[')
		return !pattern->has_offset && lock_pattern_is_member(pattern);
	if (*rest && *rest != '+')
		return false;
	return !pattern->has_offset || strtoull(rest, NULL, 16) == pattern->value;
}

static bool lock_matches(const struct lock_pattern *pattern, const struct row *row)
{
	const char *outer = process_lock_struct(row->symbol);

	if (!pattern->name)
		return row->address == pattern->value;
	return name_matches(pattern, row->symbol) ||
	       (outer && name_matches(pattern, intern_format("%s.%s", outer, row->symbol))) ||
	       (row->variable && name_matches(pattern, row->variable)) ||
	       (row->slab && name_matches(pattern, row->slab));
}

static bool any_lock_matches(const struct filter *filter, const struct row *row)
{
	for (size_t i = 0; i < filter->nr_locks; i++) {
		if (lock_matches(&filter->locks[i], row))
			return true;
	}
	return !filter->nr_locks;
}

static bool function_matches(const char *part, const struct stack *stack)
{
	for (size_t depth = 0; depth < stack->depth; depth++) {
		const char *symbol = stack->frames[depth].symbol;

		if (!strcmp(symbol, part) ||
		    memmem(symbol, strcspn(symbol, "+"), part, strlen(part)))
			return true;
	}
	return false;
}

static bool any_function_matches(const struct word_list *parts, const struct row *row)
{
	const struct frame frame = { .symbol = row->caller };
	/* Without -u, that is all that a user lock has of its stack. */
	const struct stack caller = { &frame, type_is_user(row->type) && row->caller };

	for (size_t i = 0; i < parts->count; i++) {
		if (function_matches(parts->words[i], &row->stack) ||
		    function_matches(parts->words[i], &row->user_stack) ||
		    function_matches(parts->words[i], &caller))
			return true;
	}
	return !parts->count;
}

bool filter_matches(const struct filter *filter, const struct row *row)
{
	if (filter->types && row->type != TYPE_MIXED && !(filter->types & BIT(row->type)))
		return false;
	/* A folded wait may have matched, and leaving it out would hide that. */
	if (row->other)
		return true;
	return any_lock_matches(filter, row) && any_function_matches(&filter->functions, row);
}

void result_filter(struct result *result, const struct filter *filter)
{
	size_t kept = 0;

	for (size_t i = 0; i < result->nr_rows; i++) {
		const struct row *row = &result->rows[i];

		if (!filter_matches(filter, row))
			continue;
		if (row->other && (filter->nr_locks || filter->functions.count ||
				   (filter->types && row->type == TYPE_MIXED)))
			result->other_unfiltered = true;
		result->rows[kept++] = *row;
	}
	result->nr_rows = kept;
	if (filter->types)
		result->types &= filter->types;
}

static bool some_row_matches(const struct filter *filter, const struct result *results,
			     size_t count)
{
	for (const struct result *result = results; result < results + count; result++) {
		for (size_t i = 0; i < result->nr_rows; i++) {
			if (!result->rows[i].other && filter_matches(filter, &result->rows[i]))
				return true;
		}
	}
	return false;
}

const char *filter_misses(const struct filter *filter, const struct result *results, size_t count)
{
	struct filter missed = {};
	const char *text;

	for (size_t i = 0; i < filter->nr_locks; i++) {
		struct filter one = { .locks = &filter->locks[i], .nr_locks = 1 };

		if (!some_row_matches(&one, results, count))
			APPEND(missed.locks, missed.nr_locks, filter->locks[i]);
	}
	for (size_t i = 0; i < filter->functions.count; i++) {
		struct filter one = { .functions = { &filter->functions.words[i], 1 } };

		if (!some_row_matches(&one, results, count))
			words_add(&missed.functions, filter->functions.words[i]);
	}
	text = filter_text(&missed);
	free(missed.functions.words);
	free(missed.locks);
	return *text ? intern_format("no row has the name in %s; -l and -v list the names", text) :
		       NULL;
}
