// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/util.h"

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

char *format_string(const char *format, ...)
{
	return FORMAT_REST(format);
}

void *tree_get(void **tree, const void *key, size_t size,
	       int (*compare)(const void *, const void *))
{
	void **node = must(tsearch(key, tree, compare));

	if (*node == key)
		*node = memcpy(zalloc(size), key, size);
	return *node;
}

void *tree_find(void *const *tree, const void *key, int (*compare)(const void *, const void *))
{
	void **node = tfind(key, tree, compare);

	return node ? *node : NULL;
}

int compare_leading_u64(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)a, *(const u64 *)b);
}

int compare_leading_pointer(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(void *));
}

static void keep_element(void *element)
{
	(void)element;
}

void tree_forget(void *tree)
{
	tdestroy(tree, keep_element);
}

static u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

u64 monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

u64 realtime_ns(void)
{
	return clock_ns(CLOCK_REALTIME);
}

u64 uptime_ns(void)
{
	return clock_ns(CLOCK_BOOTTIME);
}
