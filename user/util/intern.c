// SPDX-License-Identifier: GPL-2.0
/* One copy of each value, for good or until it is swept. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "util/transient.h"

#define MIN_PILE_BYTES (64 << 10)
/* What malloc() and the tree take for a value, besides its struct. */
#define OVERHEAD_BYTES 48

/* Its bytes follow it, except in a key that is being looked up. */
struct value {
	const void *bytes;
	struct value *next;
	u32 size;
	bool for_good;
	bool kept;
};

static struct {
	void *tree;
	struct value *list;
	size_t bytes;
	size_t bytes_after_sweep;
} pool;

static int compare_values(const void *left, const void *right)
{
	const struct value *a = left, *b = right;

	return compare_u64(a->size, b->size) ?: memcmp(a->bytes, b->bytes, a->size);
}

static size_t footprint(const struct value *value)
{
	return OVERHEAD_BYTES + sizeof(*value) + value->size;
}

static struct value *get_value(const void *bytes, size_t size)
{
	struct value key = { .bytes = bytes, .size = size }, *copy;
	struct value **node = must(tsearch(&key, &pool.tree, compare_values));

	if (*node != &key)
		return *node;
	copy = zalloc(sizeof(*copy) + size);
	*copy = (struct value){ memcpy(copy + 1, bytes, size), pool.list, .size = size };
	pool.list = copy;
	pool.bytes += footprint(copy);
	*node = copy;
	return copy;
}

const void *intern_bytes(const void *bytes, size_t size)
{
	struct value *value = get_value(bytes, size);

	value->for_good = true;
	return value->bytes;
}

const void *transient_bytes(const void *bytes, size_t size)
{
	return get_value(bytes, size)->bytes;
}

const char *intern(const char *string)
{
	return intern_bytes(string, strlen(string) + 1);
}

const char *transient(const char *string)
{
	return transient_bytes(string, strlen(string) + 1);
}

static const char *exchange(char *allocated, const char *(*get)(const char *string))
{
	const char *interned = get(allocated);

	free(allocated);
	return interned;
}

const char *intern_format(const char *format, ...)
{
	return exchange(FORMAT_REST(format), intern);
}

const char *transient_format(const char *format, ...)
{
	return exchange(FORMAT_REST(format), transient);
}

void transient_keep_bytes(const void *bytes)
{
	if (bytes)
		((struct value *)bytes - 1)->kept = true;
}

void transient_keep(const char *string)
{
	if (string)
		transient_keep_bytes(transient(string));
}

bool transients_have_piled_up(void)
{
	return pool.bytes > MIN_PILE_BYTES + pool.bytes_after_sweep * 3 / 2;
}

void transients_sweep(void)
{
	for (struct value **link = &pool.list, *value; (value = *link);) {
		if (value->for_good || value->kept) {
			value->kept = false;
			link = &value->next;
			continue;
		}
		*link = value->next;
		pool.bytes -= footprint(value);
		tdelete(value, &pool.tree, compare_values);
		free(value);
	}
	pool.bytes_after_sweep = pool.bytes;
}
