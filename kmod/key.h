/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_KEY_H
#define LOCKSTAT_KEY_H

#include <linux/hash.h>
#include <uapi/lockstat.h>

#include "x86/stack.h"

/* Locks are aligned to four bytes, which leaves room for the role beside the address. */
#define LOCKSTAT_ROLE_MASK 3UL

/*
 * Everything that can tell one row from another. Each part is a whole number
 * of words, and is filled in only when some capture needs it.
 */
struct lockstat_key {
	u64 type;
	u64 lock;
	u64 cpu;
	u64 cgroup;
	struct lockstat_task thread;
	struct lockstat_task process;
	struct lockstat_task owner;
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES]; /* padded with zeroes */
};

#define LOCKSTAT_KEY_WORDS (sizeof(struct lockstat_key) / sizeof(u64))

/*
 * The words of a key that one table uses. The table stores them packed, in
 * this order; the type always comes first.
 */
struct lockstat_layout {
	u32 keys;
	u32 stack_depth;
	u32 nr_words;
	u8 word[LOCKSTAT_KEY_WORDS];
};

#define LOCKSTAT_SUPPORTED_KEYS                                                                \
	(LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK | LOCKSTAT_KEY_THREAD | LOCKSTAT_KEY_PROCESS | \
	 LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_CGROUP | LOCKSTAT_KEY_CPU)

void lockstat_layout_init(struct lockstat_layout *layout, u32 keys, u32 stack_depth);
void lockstat_key_pack(const struct lockstat_layout *layout, const struct lockstat_key *key,
		       u64 *packed);
void lockstat_key_unpack(const struct lockstat_layout *layout, const u64 *packed,
			 struct lockstat_key *key);

/* Only the high bits of the result are well mixed. */
static __always_inline u32 lockstat_key_hash(const struct lockstat_layout *layout,
					     const struct lockstat_key *key)
{
	const u64 *words = (const u64 *)key;
	u64 hash = key->type * GOLDEN_RATIO_64;
	size_t i;

	for (i = layout->nr_words - 1; i; i--)
		hash = (hash + words[layout->word[i]]) * GOLDEN_RATIO_64;
	return hash >> 32;
}

static __always_inline bool lockstat_key_equal(const struct lockstat_layout *layout,
					       const struct lockstat_key *key, const u64 *packed)
{
	const u64 *words = (const u64 *)key;
	size_t i;

	for (i = layout->nr_words - 1; i; i--)
		if (packed[i] != words[layout->word[i]])
			return false;
	return packed[0] == key->type;
}

#endif
