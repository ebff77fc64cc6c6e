// SPDX-License-Identifier: GPL-2.0
/* Which words of a key a table uses, and packing them. */
#include <linux/kernel.h>

#include "key/layout.h"

#define OFFSET(member) offsetof(struct lockstat_key, member)

struct part {
	u32 key;
	u16 offset;
};

/* One word each. */
static const struct part numbers[] = {
	{ .key = LOCKSTAT_KEY_CPU, .offset = OFFSET(cpu) },
	{ .key = LOCKSTAT_KEY_CGROUP, .offset = OFFSET(cgroup) },
	{ .key = LOCKSTAT_KEY_THREAD, .offset = OFFSET(thread.id) },
	{ .key = LOCKSTAT_KEY_PROCESS, .offset = OFFSET(process.id) },
	{ .key = LOCKSTAT_KEY_OWNER, .offset = OFFSET(owner.id) },
	{ .key = LOCKSTAT_KEY_OWNER_STACK, .offset = OFFSET(owner_state) },
	{},
};

static const struct part stacks[] = {
	{ .key = LOCKSTAT_KEY_STACK, .offset = OFFSET(frames) },
	{ .key = LOCKSTAT_KEY_OWNER_STACK, .offset = OFFSET(owner_frames) },
	{},
};

static const struct part classes[] = {
	{ .key = LOCKSTAT_KEY_CLASS, .offset = OFFSET(class_name) },
	{},
};

static const struct part names[] = {
	{ .key = LOCKSTAT_KEY_THREAD, .offset = OFFSET(thread.comm) },
	{ .key = LOCKSTAT_KEY_PROCESS, .offset = OFFSET(process.comm) },
	{ .key = LOCKSTAT_KEY_OWNER, .offset = OFFSET(owner.comm) },
	{},
};

static void append_words(struct lockstat_layout *layout, size_t offset, size_t size)
{
	size_t word;

	for (word = offset / sizeof(u64); word < (offset + size) / sizeof(u64); word++)
		layout->word[layout->nr_words++] = word;
}

static void append_parts(struct lockstat_layout *layout, const struct part *part, size_t size)
{
	for (; part->key; part++)
		if (layout->keys & part->key)
			append_words(layout, part->offset, size);
}

/* @stack_depth must fill whole words. */
void lockstat_layout_init(struct lockstat_layout *layout, u32 keys, u32 stack_depth)
{
	*layout = (struct lockstat_layout){
		.lock_mask = keys & LOCKSTAT_KEY_LOCK ? U64_MAX : 0,
		.keys = keys,
		.nr_frames = hweight32(keys & LOCKSTAT_STACK_KEYS) * stack_depth,
	};

	append_parts(layout, numbers, sizeof(u64));
	append_parts(layout, stacks, stack_depth * sizeof(lockstat_frame_t));
	append_parts(layout, classes, LOCKSTAT_CLASS_LEN);
	layout->nr_hashed = layout->nr_words;
	append_parts(layout, names, LOCKSTAT_COMM_LEN);
}

void lockstat_key_pack(const struct lockstat_layout *layout, const struct lockstat_key *key,
		       struct lockstat_packed_key *packed)
{
	const u64 *words = (const u64 *)key;
	unsigned int i;

	packed->type = key->type;
	packed->lock = key->lock & layout->lock_mask;
	for (i = 0; i < layout->nr_words; i++)
		packed->words[i] = words[layout->word[i]];
}

/* Leaves the other words of @key as they are. */
void lockstat_key_unpack(const struct lockstat_layout *layout,
			 const struct lockstat_packed_key *packed, struct lockstat_key *key)
{
	u64 *words = (u64 *)key;
	unsigned int i;

	key->type = packed->type;
	key->lock = packed->lock;
	for (i = 0; i < layout->nr_words; i++)
		words[layout->word[i]] = packed->words[i];
}

/* Copies only the layout's words: another capture's may be there too, or an earlier wait's. */
void lockstat_key_copy(const struct lockstat_layout *layout, const struct lockstat_key *from,
		       struct lockstat_key *to)
{
	unsigned int i;

	to->type = from->type;
	to->lock = from->lock & layout->lock_mask;
	for (i = 0; i < layout->nr_words; i++)
		((u64 *)to)[layout->word[i]] = ((const u64 *)from)[layout->word[i]];
}
