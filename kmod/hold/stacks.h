/* SPDX-License-Identifier: GPL-2.0 */
/* The stacks of one capture's holders, so that a hold need keep only a number. */
#ifndef LOCKSTAT_HOLD_STACKS_H
#define LOCKSTAT_HOLD_STACKS_H

#include "key/key.h"

#define LOCKSTAT_NR_STACKS 4096
#define LOCKSTAT_NO_STACK 0

struct lockstat_kept_stack {
	u32 state;
	u32 generation;
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
};

/* Any context may add one. None is ever removed, so a number stays good. */
struct lockstat_stacks {
	unsigned int depth;
	struct lockstat_kept_stack all[LOCKSTAT_NR_STACKS];
};

u16 lockstat_stacks_add(struct lockstat_stacks *stacks, const lockstat_frame_t *frames,
			unsigned int count);
void lockstat_stacks_get(const struct lockstat_stacks *stacks, u16 number,
			 struct lockstat_key *key);

#endif
