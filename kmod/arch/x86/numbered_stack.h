/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ORC entries are private to the kernel, so we measure them instead. The
 * unwinder is made to take one step on a numbered stack, in which each word holds
 * its own index. The registers that come out show where it looked, and no real
 * stack has been read.
 */
#ifndef LOCKSTAT_ARCH_X86_NUMBERED_STACK_H
#define LOCKSTAT_ARCH_X86_NUMBERED_STACK_H

#include <asm/unwind.h>

#ifdef CONFIG_UNWINDER_ORC

/* sp starts at the first word and bp at this one, further on than any frame is long. */
#define NUMBERED_BP 768
#define NUMBERED_WORDS 1024

extern unsigned long lockstat_numbered_stack[NUMBERED_WORDS];

/* Returns false if the frame at @state's ip is the last, or cannot be measured this way. */
static inline bool numbered_step(struct unwind_state *state)
{
	state->stack_info.begin = lockstat_numbered_stack;
	state->stack_info.end = lockstat_numbered_stack + NUMBERED_WORDS;
	state->sp = (unsigned long)lockstat_numbered_stack;
	state->bp = (unsigned long)&lockstat_numbered_stack[NUMBERED_BP];
	return unwind_next_frame(state) && !unwind_error(state);
}

static inline long numbered_index(unsigned long address)
{
	return (unsigned long *)address - lockstat_numbered_stack;
}

/* Whether the step restored bp from the frame, which makes it an index. */
static inline bool numbered_saved_bp(const struct unwind_state *state)
{
	return state->bp < NUMBERED_WORDS;
}

#endif
#endif
