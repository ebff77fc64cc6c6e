// SPDX-License-Identifier: GPL-2.0
/* Between a filter and the options that people type or paste. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/filter.h"
#include "util/parse.h"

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
			usage_error("-Y: unknown lock type '%s'; choose from %s", names.words[i],
				    type_kind_names());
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

/* The name of a file lock, which may have any character in it. */
static bool is_path(const char *text)
{
	return strchr(text, '/');
}

static const char *path_as_pasted(const char *text)
{
	const char *kind = strstr(text, " (file-lock)");

	return kind ? intern_format("%.*s", (int)(kind - text), text) : text;
}

/* A table follows an address by its name, and a name by its "(kind)". Neither says more. */
static const char *lock_as_pasted(const char *text)
{
	const char *name = text, *rest = after_word(text);
	u64 address;

	if (is_path(text))
		return path_as_pasted(text);
	if (*rest != '(' && read_address(first_word(text), &address))
		name = rest;
	rest = after_word(is_taker_name(name) ? name + strlen(TAKER_PREFIX) : name);
	if (*rest == '(' && strchr(rest, ')') &&
	    types_from_name(intern_format("%.*s", (int)strcspn(rest + 1, ")"), rest + 1)))
		rest = after_word(rest);
	if (*rest)
		usage_error("-L: '%s' is not a lock as -l prints it; put commas between locks",
			    text);
	if (is_taker_name(text))
		return intern_format(TAKER_PREFIX "%s", first_word(text + strlen(TAKER_PREFIX)));
	return first_word(text);
}

static struct lock_pattern parse_lock(const char *text)
{
	const char *plus = strchr(text, '+');
	size_t length = strcspn(text, "+");
	u64 value;

	if (read_address(text, &value))
		return (struct lock_pattern){ .value = value };
	if (is_path(text))
		return (struct lock_pattern){ .name = text };
	if (plus && (plus == text || !read_number(plus + 1, 0, &value)))
		usage_error("-L: '%s' is not of the form symbol+0x10", text);
	/* Rows have no more of a cache's name than this. */
	if (*text == SLAB_PREFIX)
		length = min_u64(length, LOCKSTAT_CACHE_LEN);
	return (struct lock_pattern){ intern_format("%.*s", (int)length, text), plus,
				      plus ? value : 0 };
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

	for_each_type(type, filter->types)
		words_add(&types, type_name(type));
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
