/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture does for arch/saving.c. */
#ifndef LOCKSTAT_ARCH_WALK_H
#define LOCKSTAT_ARCH_WALK_H

#include "arch/memo.h"

/*
 * A place is where a return address lies on the present stack. The architecture defines:
 *
 * LOCKSTAT_HAS_STEPS: whether a walk can give the steps, by which its stack is recognised.
 * known_stack_end(sp): of the stack that @sp is in, or 0 if it is not known.
 * first_place(origin, end): that of the first return address.
 * word_at(place): the return address there.
 * take_step(place, step): go on to the next, as a memo's step says. The memo may be changing, so
 *	whatever it says, every read lies between the origin and the end.
 */
enum recognition {
	STACK_UNKNOWN,
	STACK_ENDS,
	STACK_GOES_ON,
};

#define stack_word(address) READ_ONCE_NOCHECK(*(unsigned long *)(address))

#ifdef CONFIG_X86_64
#include "arch/x86/place.h"
#else
#include "arch/arm64/place.h"
#endif

extern bool lockstat_stack_cache;

static __always_inline bool lockstat_recognises_stacks(void)
{
	return LOCKSTAT_HAS_STEPS && READ_ONCE(lockstat_stack_cache);
}

/* @stack is zeroed but for its depth. @origin is as for lockstat_stack_save(). */
void lockstat_walk(unsigned long *origin, struct walked_stack *stack);
/* Returns the number of frames. Each read may fail, and the stack may change under it. */
unsigned int lockstat_walk_sleeper(struct task_struct *task, lockstat_frame_t *frames,
				   unsigned int depth);

/* For what a walk learns about the kernel's text. Frame pointers need none of it. */
#ifdef CONFIG_UNWINDER_ORC
void lockstat_walk_init(void);
void lockstat_walk_forget(void);
size_t lockstat_walk_bytes(void);
#else
#define lockstat_walk_init() ((void)0)
#define lockstat_walk_forget() ((void)0)
#define lockstat_walk_bytes() 0
#endif

#endif
