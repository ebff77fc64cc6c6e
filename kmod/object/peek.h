/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a struct that may have been freed, or that may be no such struct at all. What cannot be
 * read is zero, so a chain of these needs a test only at its end.
 */
#ifndef LOCKSTAT_OBJECT_PEEK_H
#define LOCKSTAT_OBJECT_PEEK_H

#include <linux/uaccess.h>

#include "arch/image.h"
#include "compat/compat.h"

/* Elsewhere a stray pointer could find a device's registers. */
static __always_inline bool lockstat_may_peek(const void *address)
{
	return lockstat_in_linear_map(address) || lockstat_in_image((unsigned long)address);
}

static __always_inline unsigned long lockstat_peek_word(const void *from)
{
	unsigned long word;

	return lockstat_may_peek(from) && read_word_nofault(&word, from) ? word : 0;
}

static inline bool lockstat_peek_bytes(void *to, const void *from, size_t size)
{
	if (lockstat_may_peek(from) && !copy_from_kernel_nofault(to, from, size))
		return true;
	memset(to, 0, size);
	return false;
}

/* @to is zeroed. Byte by byte, since the text may end just before a page that is not there. */
static inline void lockstat_peek_text(char *to, const char *from, size_t size)
{
	while (--size && lockstat_peek_bytes(to, from++, 1) && *to)
		to++;
}

#define lockstat_peek_pointer(member) ((void *)lockstat_peek_word((__force const void *)&(member)))

/* An aligned number lies within one word, whose lowest byte comes first. */
static __always_inline unsigned long lockstat_peek_within_word(const void *from)
{
	size_t offset = (unsigned long)from % sizeof(long);

	return lockstat_peek_word(from - offset) >> offset * BITS_PER_BYTE;
}

#define lockstat_peek_number(member) ((typeof(member))lockstat_peek_within_word(&(member)))

#endif
