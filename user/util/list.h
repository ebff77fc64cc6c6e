/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of ids and of words. */
#ifndef UTIL_LIST_H
#define UTIL_LIST_H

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

/* Whether @word matches one of the @count shell @patterns. */
bool matches_any(const char *word, const char *const *patterns, size_t count);

#endif /* UTIL_LIST_H */
