// SPDX-License-Identifier: GPL-2.0
/* Which words of a key a table uses, and packing them. */
#include <linux/kernel.h>

#include "key.h"

#define PART(key, member)                                         \
	{                                                         \
		key, offsetof(struct lockstat_key, member),       \
			sizeof_field(struct lockstat_key, member) \
	}

static const struct {
	u32 key;
	u16 offset;
	u16 size;
} fixed_parts[] = {
	PART(LOCKSTAT_KEY_LOCK, lock),	     PART(LOCKSTAT_KEY_CPU, cpu),
	PART(LOCKSTAT_KEY_CGROUP, cgroup),   PART(LOCKSTAT_KEY_THREAD, thread),
	PART(LOCKSTAT_KEY_PROCESS, process), PART(LOCKSTAT_KEY_OWNER, owner),
};

static void layout_append(struct lockstat_layout *layout, size_t offset, size_t size)
{
	size_t word;

	for (word = offset / sizeof(u64); word < (offset + size) / sizeof(u64); word++)
		layout->word[layout->nr_words++] = word;
}

/* @stack_depth must fill whole words. */
void lockstat_layout_init(struct lockstat_layout *layout, u32 keys, u32 stack_depth)
{
	unsigned int i;

	*layout = (struct lockstat_layout){ .keys = keys };
	layout_append(layout, offsetof(struct lockstat_key, type), sizeof(u64));

	for (i = 0; i < ARRAY_SIZE(fixed_parts); i++)
		if (keys & fixed_parts[i].key)
			layout_append(layout, fixed_parts[i].offset, fixed_parts[i].size);

	if (keys & LOCKSTAT_KEY_STACK) {
		layout->stack_depth = stack_depth;
		layout_append(layout, offsetof(struct lockstat_key, frames),
			      stack_depth * sizeof(lockstat_frame_t));
	}
}

void lockstat_key_pack(const struct lockstat_layout *layout, const struct lockstat_key *key,
		       u64 *packed)
{
	const u64 *words = (const u64 *)key;
	unsigned int i;

	for (i = 0; i < layout->nr_words; i++)
		packed[i] = words[layout->word[i]];
}

/* Leaves the other words of @key as they are. */
void lockstat_key_unpack(const struct lockstat_layout *layout, const u64 *packed,
			 struct lockstat_key *key)
{
	u64 *words = (u64 *)key;
	unsigned int i;

	for (i = 0; i < layout->nr_words; i++)
		words[layout->word[i]] = packed[i];
}
