// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/list.h"

bool words_have(const struct word_list *list, const char *word)
{
	for (size_t i = 0; i < list->count; i++) {
		if (!strcmp(list->words[i], word))
			return true;
	}
	return false;
}

void words_add(struct word_list *list, const char *word)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->words[i] == word)
			return;
	}
	APPEND(list->words, list->count, word);
}

static int compare_words(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

const char *words_text(const struct word_list *list)
{
	const char **sorted = zalloc((list->count + 1) * sizeof(*sorted)), *interned;
	size_t size;
	char *text;
	FILE *memory = must(open_memstream(&text, &size));

	for (size_t i = 0; i < list->count; i++)
		sorted[i] = list->words[i];
	qsort(sorted, list->count, sizeof(*sorted), compare_words);
	for (size_t i = 0; i < list->count; i++)
		fprintf(memory, "%s%s", i ? "," : "", sorted[i]);
	interned = intern(must(fclose(memory) ? NULL : text));
	free(text);
	free(sorted);
	return interned;
}

const char *ids_text(const struct id_list *list)
{
	struct word_list numbers = {};
	const char *text;

	for (size_t i = 0; i < list->count; i++)
		APPEND(numbers.words, numbers.count, intern_format("%u", list->ids[i]));
	text = words_text(&numbers);
	free(numbers.words);
	return text;
}

static int compare_ids(const void *a, const void *b)
{
	return compare_u64(*(const u32 *)a, *(const u32 *)b);
}

void ids_sort(struct id_list *list)
{
	if (list->count)
		qsort(list->ids, list->count, sizeof(*list->ids), compare_ids);
}

bool sorted_ids_have(const struct id_list *list, u32 id)
{
	return list->count && bsearch(&id, list->ids, list->count, sizeof(id), compare_ids);
}

bool matches_any(const char *word, const char *const *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!fnmatch(patterns[i], word, 0))
			return true;
	}
	return false;
}
