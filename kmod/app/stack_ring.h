/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a capture keeps its user stacks; see app/user_stacks.h. Handlers add them to a ring, over
 * the oldest. Whoever reads one checks its id afterwards.
 */
#ifndef LOCKSTAT_APP_STACK_RING_H
#define LOCKSTAT_APP_STACK_RING_H

#include "app/request.h"

#define LOCKSTAT_NR_USER_STACKS 8192
#define LOCKSTAT_HINT_BITS 13
#define LOCKSTAT_HINT_WAYS 4

/* The words after a futex that a verdict may call its holder's id. */
#define LOCKSTAT_FIRST_OWNER_OFFSET 8
#define LOCKSTAT_NR_OWNER_OFFSETS 3

/* As in struct lockstat_verdict. The type is 0 until there is one. */
struct lockstat_sorting {
	u8 type;
	u8 flags;
	u8 futex_offset;
	u8 owner_offset;
};

/* A verdict may come as its stack is overwritten, so each of its words has the id too. */
union lockstat_sorting_word {
	struct {
		struct lockstat_sorting sorting;
		u32 id;
	};
	u64 word;
};

struct lockstat_user_stack {
	u32 id; /* 0 while it is being written */
	u32 older; /* the id of the next on its chain */
	u64 program; /* its id, and over that the link register, which is a mark outside the stack */
	unsigned long ip;
	u8 occasion;
	u8 wants_sample;
	u64 marks; /* bit N: mark N counts. Above those are the low bits of the id. */
	u64 all_marks;
	union lockstat_sorting_word verdict;
	u32 length; /* in bytes, over which marks were looked for */
	u16 offsets[LOCKSTAT_MAX_RETURNS];
	unsigned long words[LOCKSTAT_MAX_RETURNS];
};

struct lockstat_user_stacks {
	struct lockstat_samples *samples;
	u32 length; /* the most bytes of a stack to look at */
	atomic_t last_id;
	u32 chains[LOCKSTAT_NR_USER_STACKS]; /* by program and @ip, newest first */
	u32 hints[1 << LOCKSTAT_HINT_BITS][LOCKSTAT_HINT_WAYS]; /* by those and the stack pointer */
	struct lockstat_user_stack all[LOCKSTAT_NR_USER_STACKS];
};

static __always_inline struct lockstat_user_stack *
lockstat_user_stack_at(struct lockstat_user_stacks *stacks, u32 id)
{
	return &stacks->all[id % LOCKSTAT_NR_USER_STACKS];
}

/* The next wait with that stack gives one. If a newer stack has its place, that gives one too many. */
static inline void lockstat_user_stack_want_sample(struct lockstat_user_stacks *stacks, u32 id)
{
	WRITE_ONCE(lockstat_user_stack_at(stacks, id)->wants_sample, true);
}

static __always_inline struct lockstat_sorting
lockstat_sorting_of(struct lockstat_user_stacks *stacks, u32 id)
{
	union lockstat_sorting_word verdict = {
		.word = READ_ONCE(lockstat_user_stack_at(stacks, id)->verdict.word),
	};

	return verdict.id == id ? verdict.sorting : (struct lockstat_sorting){};
}

#endif
