// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/string.h>

#include "arch/generation.h"
#include "hold/stacks.h"

#define PROBES 32

enum {
	STACK_FREE,
	STACK_FILLING,
	STACK_READY
};

/* Returns the number of a stack of at most @count frames, or LOCKSTAT_NO_STACK if none is left. */
u16 lockstat_stacks_add(struct lockstat_stacks *stacks, const lockstat_frame_t *frames,
			unsigned int count)
{
	size_t bytes = min(count, stacks->depth) * sizeof(*frames);
	u32 generation = lockstat_frames_generation(frames, bytes / sizeof(*frames));
	u32 hash = jhash(frames, bytes, generation), probe;

	for (probe = 0; probe < PROBES; probe++) {
		u16 number = 1 + (hash + probe) % (LOCKSTAT_NR_STACKS - 1);
		struct lockstat_kept_stack *kept = &stacks->all[number];

		if (READ_ONCE(kept->state) == STACK_FREE &&
		    cmpxchg(&kept->state, STACK_FREE, STACK_FILLING) == STACK_FREE) {
			kept->generation = generation;
			memcpy(kept->frames, frames, bytes);
			smp_store_release(&kept->state, STACK_READY); /* after the frames */
		}
		/* Whoever sees it ready sees the frames. */
		if (smp_load_acquire(&kept->state) == STACK_READY &&
		    kept->generation == generation && !memcmp(kept->frames, frames, bytes))
			return number;
	}
	return LOCKSTAT_NO_STACK;
}

/* Makes it the owner's stack in @key. */
void lockstat_stacks_get(const struct lockstat_stacks *stacks, u16 number, struct lockstat_key *key)
{
	key->owner_generation = stacks->all[number].generation;
	memcpy(key->owner_frames, stacks->all[number].frames,
	       stacks->depth * sizeof(*key->owner_frames));
}
