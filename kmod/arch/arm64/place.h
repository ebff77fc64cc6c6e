/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that calls another keeps a record of its caller's frame pointer and its own return
 * address. The records lead to each other, so a step says only whether to go on.
 */
#ifndef LOCKSTAT_ARCH_ARM64_PLACE_H
#define LOCKSTAT_ARCH_ARM64_PLACE_H

#include <asm/memory.h>
#include <asm/sdei.h>

#define LOCKSTAT_HAS_STEPS 1

struct stack_record {
	unsigned long fp;
	unsigned long lr;
};

struct stack_place {
	const struct stack_record *record;
	const struct stack_record *last; /* for which the stack has room */
};

/* With CONFIG_VMAP_STACK every stack is aligned to its size, the interrupts' too. */
static __always_inline unsigned long known_stack_end(unsigned long sp)
{
	BUILD_BUG_ON(IRQ_STACK_SIZE != THREAD_SIZE || SDEI_STACK_SIZE != THREAD_SIZE);
	return round_up(sp, THREAD_SIZE);
}

static __always_inline struct stack_place first_place(unsigned long *origin, unsigned long end)
{
	return (struct stack_place){ (void *)origin, (struct stack_record *)end - 1 };
}

static __always_inline unsigned long word_at(const struct stack_place *place)
{
	return stack_word(&place->record->lr);
}

/* Returns false if the next record is on another stack, or there is none. */
static __always_inline bool go_to_caller(struct stack_place *place)
{
	const struct stack_record *next = (void *)stack_word(&place->record->fp);

	if (unlikely(next <= place->record || next > place->last))
		return false;
	place->record = next;
	return true;
}

static __always_inline enum recognition take_step(struct stack_place *place, const s16 *step)
{
	if (*step == STEP_END)
		return STACK_ENDS;
	return go_to_caller(place) ? STACK_GOES_ON : STACK_UNKNOWN;
}

#endif
