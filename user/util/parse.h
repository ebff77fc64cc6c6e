/* SPDX-License-Identifier: GPL-2.0 */
/* Parsers of option values. A bad value is a usage error that names @option. */
#ifndef UTIL_PARSE_H
#define UTIL_PARSE_H

#include "util/util.h"

struct id_list {
	u32 *ids;
	size_t count;
};

/* Its words are interned. */
struct word_list {
	const char **words;
	size_t count;
};

static inline bool has_id(const struct id_list *list, u32 id)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->ids[i] == id)
			return true;
	}
	return false;
}

void ids_sort(struct id_list *list);
bool sorted_ids_have(const struct id_list *list, u32 id);

bool words_have(const struct word_list *list, const char *word);
/* Adds an interned @word, unless it is there. */
void words_add(struct word_list *list, const char *word);
/* The elements in order and between commas, as an option takes them; interned. */
const char *words_text(const struct word_list *list);
const char *ids_text(const struct id_list *list);
/* "a, b" and "c" give "a, b, c"; interned. */
static inline const char *with_element(const char *list, const char *element)
{
	return intern_format("%s%s%s", list, *list ? ", " : "", element);
}

/* @text, followed by @option and its @value unless that is empty. */
const char *with_option(const char *text, const char *option, const char *value);

/* Whether all of @text is a number in @base, without sign or space. */
bool read_number(const char *text, int base, u64 *value);

u64 parse_number(const char *option, const char *text, u64 min, u64 max);
/* "1.5ms" and the like, in nanoseconds. A bare number counts in units of @bare_unit_ns. */
u64 parse_time(const char *option, const char *text, u64 bare_unit_ns);
/* Bytes, or with K, M, G or T as powers of 1024. Both limits are whole KiB. */
u64 parse_size(const char *option, const char *text, u64 min, u64 max);
/* The exact inverse of parse_time(); interned. */
const char *time_as_typed(u64 ns);

/* These add to @list from a text of elements between commas. */
void parse_words(const char *option, const char *text, struct word_list *list);
void parse_task_ids(const char *option, const char *text, struct id_list *list);
void parse_cpus(const char *option, const char *text, struct id_list *list);

#endif /* UTIL_PARSE_H */
