/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ORC entries are private to the kernel, so we measure them instead. The
 * unwinder is made to take one step on a stack in which each word holds its own
 * index. The registers that come out show where it looked, and no real stack
 * has been read.
 */
#ifndef LOCKSTAT_X86_RULER_H
#define LOCKSTAT_X86_RULER_H

#include <asm/unwind.h>

#ifdef CONFIG_UNWINDER_ORC

/* sp starts at the first word and bp at this one, further on than any frame is long. */
#define RULER_BP 768
#define RULER_WORDS 1024

extern unsigned long lockstat_ruler[RULER_WORDS];

/* Returns false if the frame at @state's ip is the last, or lies beyond the ruler's means. */
static inline bool ruler_step(struct unwind_state *state)
{
	state->stack_info.begin = lockstat_ruler;
	state->stack_info.end = lockstat_ruler + RULER_WORDS;
	state->sp = (unsigned long)lockstat_ruler;
	state->bp = (unsigned long)&lockstat_ruler[RULER_BP];
	return unwind_next_frame(state) && !unwind_error(state);
}

static inline long ruler_index(unsigned long address)
{
	return (unsigned long *)address - lockstat_ruler;
}

/* Whether the step restored bp from the frame, which makes it an index. */
static inline bool ruler_saved_bp(const struct unwind_state *state)
{
	return state->bp < RULER_WORDS;
}

#endif
#endif
