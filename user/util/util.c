// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/text.h"
#include "util/util.h"

#define MAX_SYSFS_SIZE 4096

struct interned {
	const void *bytes;
	size_t size;
};

static void *interned_tree;

void (*before_message)(void);

void *must(void *allocated)
{
	if (!allocated) {
		fputs(PROGRAM ": out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return allocated;
}

void *zalloc(size_t size)
{
	return must(calloc(1, size));
}

void *array_grow(void *array, size_t count, size_t element_size)
{
	if (count & (count - 1))
		return array;
	return must(reallocarray(array, count ? 2 * count : 1, element_size));
}

char *format_arguments(const char *format, va_list arguments)
{
	char *string;

	return must(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

/* In a variadic function: its arguments, formatted into an allocated string. */
#define FORMATTED(format)                                   \
	({                                                  \
		va_list rest;                               \
		char *formatted;                            \
		va_start(rest, format);                     \
		formatted = format_arguments(format, rest); \
		va_end(rest);                               \
		formatted;                                  \
	})

char *format_string(const char *format, ...)
{
	return FORMATTED(format);
}

static void say(char *message)
{
	char *escaped = text_for_terminal(message);

	if (before_message)
		before_message();
	fprintf(stderr, PROGRAM ": %s\n", escaped);
	free(escaped);
	free(message);
}

void note(const char *format, ...)
{
	say(FORMATTED(format));
}

void die(const char *format, ...)
{
	say(FORMATTED(format));
	exit(EXIT_FAILURE);
}

void usage_error(const char *format, ...)
{
	say(FORMATTED(format));
	exit(EXIT_USAGE);
}

void *tree_get(void **tree, const void *key, size_t size,
	       int (*compare)(const void *, const void *))
{
	void **node = must(tsearch(key, tree, compare));

	if (*node == key)
		*node = memcpy(zalloc(size), key, size);
	return *node;
}

static void keep_element(void *element)
{
	(void)element;
}

void tree_forget(void *tree)
{
	tdestroy(tree, keep_element);
}

static int compare_interned(const void *left, const void *right)
{
	const struct interned *a = left, *b = right;

	return compare_u64(a->size, b->size) ?: memcmp(a->bytes, b->bytes, a->size);
}

const void *intern_bytes(const void *bytes, size_t size)
{
	struct interned key = { bytes, size }, *copy;
	struct interned **node = must(tsearch(&key, &interned_tree, compare_interned));

	if (*node == &key) {
		copy = zalloc(sizeof(*copy) + size);
		copy->bytes = memcpy(copy + 1, bytes, size);
		copy->size = size;
		*node = copy;
	}
	return (*node)->bytes;
}

const char *intern(const char *string)
{
	return intern_bytes(string, strlen(string) + 1);
}

const char *intern_format(const char *format, ...)
{
	char *string = FORMATTED(format);
	const char *interned = intern(string);

	free(string);
	return interned;
}

const char *first_line(const char *path)
{
	char line[MAX_SYSFS_SIZE] = "";
	FILE *file = fopen(path, "re");
	bool found;

	if (!file)
		return NULL;
	found = fgets(line, sizeof(line), file);
	fclose(file);
	*strchrnul(line, '\n') = '\0';
	return found ? intern(line) : NULL;
}

u64 monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
