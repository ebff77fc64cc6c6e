// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "report/filter.h"

/* A shorter word of the letters a to f is more likely a name. */
#define MIN_BARE_ADDRESS_DIGITS 8
#define BLANKS " \t"

void filter_add_types(struct filter *filter, const char *list)
{
	struct word_list names = {};

	parse_words("-Y", list, &names);
	for (size_t i = 0; i < names.count; i++) {
		u32 types = types_from_name(names.words[i]);

		if (!types)
			usage_error("-Y: unknown lock type '%s'; choose from " TYPE_KIND_NAMES,
				    names.words[i]);
		filter->types |= types;
	}
	free(names.words);
}

static const char *first_word(const char *text)
{
	return intern_format("%.*s", (int)strcspn(text, BLANKS), text);
}

static const char *after_word(const char *text)
{
	text += strcspn(text, BLANKS);
	return text + strspn(text, BLANKS);
}

static bool read_address(const char *text, u64 *value)
{
	return read_number(text, 16, value) &&
	       (isdigit((u8)*text) || strlen(text) >= MIN_BARE_ADDRESS_DIGITS);
}

/* A table follows an address by its name, and a name by its "(kind)". Neither says more. */
static const char *lock_as_pasted(const char *text)
{
	const char *rest = after_word(text);
	u64 address;

	if (*rest != '(' && read_address(first_word(text), &address))
		rest = after_word(rest);
	if (*rest == '(' && strchr(rest, ')') &&
	    types_from_name(intern_format("%.*s", (int)strcspn(rest + 1, ")"), rest + 1)))
		rest = after_word(rest);
	if (*rest)
		usage_error("-L: '%s' is not a lock as -l prints it; put commas between locks",
			    text);
	return first_word(text);
}

static struct lock_pattern parse_lock(const char *text)
{
	const char *plus = strchr(text, '+');
	u64 value;

	if (read_address(text, &value))
		return (struct lock_pattern){ .value = value };
	if (!plus)
		return (struct lock_pattern){ .name = text };
	if (plus == text || !read_number(plus + 1, 0, &value))
		usage_error("-L: '%s' is not of the form symbol+0x10", text);
	return (struct lock_pattern){ intern_format("%.*s", (int)(plus - text), text), true,
				      value };
}

void filter_add_locks(struct filter *filter, const char *list)
{
	struct word_list locks = {};

	parse_words("-L", list, &locks);
	for (size_t i = 0; i < locks.count; i++)
		APPEND(filter->locks, filter->nr_locks, parse_lock(lock_as_pasted(locks.words[i])));
	free(locks.words);
}

/* In the spelling of a frame's symbol. A stack has the frame's address before that. */
static const char *parse_function(const char *text)
{
	const char *word = first_word(text), *plus;
	u64 value;

	if (*after_word(text) && read_address(word, &value))
		text = after_word(text);
	word = first_word(text);
	plus = strchr(word, '+');
	if (*after_word(text) || plus == word || (plus && !read_number(plus + 1, 0, &value)))
		usage_error("-S: '%s' is neither part of a name nor of the form caller+0x10", text);
	return plus ? intern_format("%.*s+0x%llx", (int)(plus - word), word, value) : word;
}

void filter_add_functions(struct filter *filter, const char *list)
{
	size_t first = filter->functions.count;

	parse_words("-S", list, &filter->functions);
	for (size_t i = first; i < filter->functions.count; i++)
		filter->functions.words[i] = parse_function(filter->functions.words[i]);
}

static const char *lock_pattern_text(const struct lock_pattern *pattern)
{
	if (!pattern->name)
		return intern_format("0x%llx", pattern->value);
	return pattern->has_offset ? intern_format("%s+0x%llx", pattern->name, pattern->value) :
				     pattern->name;
}

const char *filter_text(const struct filter *filter)
{
	struct word_list types = {}, locks = {};
	const char *text = "";

	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (filter->types & BIT(type))
			words_add(&types, type_name(type));
	}
	for (size_t i = 0; i < filter->nr_locks; i++)
		words_add(&locks, lock_pattern_text(&filter->locks[i]));
	text = with_option(text, "-Y", words_text(&types));
	text = with_option(text, "-L", words_text(&locks));
	text = with_option(text, "-S", words_text(&filter->functions));
	free(locks.words);
	free(types.words);
	return with_option(text, "--min-wait",
			   filter->min_wait_ns ? time_as_typed(filter->min_wait_ns) : "");
}

/* Symbols have dots too, as in "lock.3" or "lock.llvm.51", but a number follows the last. */
bool lock_pattern_is_of_heap(const struct lock_pattern *pattern)
{
	const char *dot = pattern->name ? strrchr(pattern->name, '.') : NULL;

	return (pattern->name && *pattern->name == SLAB_PREFIX) || (dot && !isdigit((u8)dot[1]));
}

bool filter_has_heap_locks(const struct filter *filter)
{
	for (size_t i = 0; i < filter->nr_locks; i++) {
		if (lock_pattern_is_of_heap(&filter->locks[i]))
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

u32 filter_missing_keys(const struct filter *filter, u32 held)
{
	u32 needed = 0;

	if (filter->types && (!(held & KEY_LOCK) || splits_a_kind(filter->types)))
		needed |= KEY_TYPE;
	if (filter->nr_locks)
		needed |= KEY_LOCK;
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
		return !pattern->has_offset && lock_pattern_is_of_heap(pattern);
	if (*rest && *rest != '+')
		return false;
	return !pattern->has_offset || strtoull(rest, NULL, 16) == pattern->value;
}

static bool lock_matches(const struct lock_pattern *pattern, const struct row *row)
{
	if (!pattern->name)
		return row->address == pattern->value;
	return name_matches(pattern, row->symbol) ||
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

static bool any_function_matches(const struct word_list *parts, const struct stack *stack)
{
	for (size_t i = 0; i < parts->count; i++) {
		if (function_matches(parts->words[i], stack))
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
	return any_lock_matches(filter, row) &&
	       any_function_matches(&filter->functions, &row->stack);
}

void report_filter(struct report *report, const struct filter *filter)
{
	size_t kept = 0;

	for (size_t i = 0; i < report->nr_rows; i++) {
		const struct row *row = &report->rows[i];

		if (!filter_matches(filter, row))
			continue;
		if (row->other && (filter->nr_locks || filter->functions.count ||
				   (filter->types && row->type == TYPE_MIXED)))
			report->other_unfiltered = true;
		report->rows[kept++] = *row;
	}
	report->nr_rows = kept;
	if (filter->types)
		report->types &= filter->types;
}

static bool some_row_matches(const struct filter *filter, const struct report *reports,
			     size_t count)
{
	for (const struct report *report = reports; report < reports + count; report++) {
		for (size_t i = 0; i < report->nr_rows; i++) {
			if (!report->rows[i].other && filter_matches(filter, &report->rows[i]))
				return true;
		}
	}
	return false;
}

const char *filter_misses(const struct filter *filter, const struct report *reports, size_t count)
{
	struct filter missed = {};
	const char *text;

	for (size_t i = 0; i < filter->nr_locks; i++) {
		struct filter one = { .locks = &filter->locks[i], .nr_locks = 1 };

		if (!some_row_matches(&one, reports, count))
			APPEND(missed.locks, missed.nr_locks, filter->locks[i]);
	}
	for (size_t i = 0; i < filter->functions.count; i++) {
		struct filter one = { .functions = { &filter->functions.words[i], 1 } };

		if (!some_row_matches(&one, reports, count))
			words_add(&missed.functions, filter->functions.words[i]);
	}
	text = filter_text(&missed);
	free(missed.functions.words);
	free(missed.locks);
	return *text ? intern_format("no row has the name in %s; -l and -v list the names", text) :
		       NULL;
}
