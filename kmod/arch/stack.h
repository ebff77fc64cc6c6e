/* SPDX-License-Identifier: GPL-2.0 */
/* Saving kernel stacks. */
#ifndef LOCKSTAT_ARCH_STACK_H
#define LOCKSTAT_ARCH_STACK_H

#include <linux/sched.h>

/* A return address as keys keep it: its low half, or 0 for none. */
typedef s32 lockstat_frame_t;

/* Defines lockstat_frame_address(), which makes it whole again. */
#ifdef CONFIG_X86_64
#include "arch/x86/frame.h"
#else
#include "arch/arm64/frame.h"
#endif

struct lockstat_stack_id {
	u64 serial; /* the same only for the same frames, and mostly the same for those */
	u64 generation; /* see generation.h */
};

int lockstat_stack_init(void);
void lockstat_stack_exit(void);
bool lockstat_stack_is_cached(void);
size_t lockstat_stack_bytes(void);

/**
 * lockstat_stack_save() - save the present stack; safe in any context
 * @origin: __builtin_frame_address(0) of a running function that has not realigned its stack
 * @frames: has room for LOCKSTAT_MAX_FRAMES; gets the return address of that function
 *	and its callers', then zeroes as far as @depth
 * @depth: how many of those are wanted, at least 1
 * @guess: the caller's own, at first zero; makes it quicker to save the same stack again
 *
 * The caller must not move to another CPU.
 *
 * Return: what tells this stack from others.
 */
struct lockstat_stack_id lockstat_stack_save(unsigned long *origin, lockstat_frame_t *frames,
					     unsigned int depth, u16 *guess);

/**
 * lockstat_stack_repeats() - whether the present stack is one that was saved before
 * @origin: as for lockstat_stack_save()
 * @depth: likewise
 * @guess: as that function left it
 * @serial: that it returned
 *
 * For a caller that still has the frames, this is cheaper than saving them again.
 *
 * Return: false if it is another, or that cannot be told quickly.
 */
bool lockstat_stack_repeats(unsigned long *origin, unsigned int depth, u16 guess, u64 serial);

/**
 * lockstat_sleeper_stack() - save another task's stack; safe in any context
 * @task: the task, which the caller keeps from being freed
 * @frames: zeroed; gets the frames, beginning in the scheduler
 * @depth: the size of @frames
 *
 * Return: false, with @frames zeroed, if the task is or has been on a CPU.
 */
bool lockstat_sleeper_stack(struct task_struct *task, lockstat_frame_t *frames, unsigned int depth);

/* Whether the caller, whose interrupts are off, is inside irq_enter() or irq_exit(). */
bool lockstat_stack_is_interrupts(void);

/* In an interrupt, the kernel stack on which it landed, from the very instruction on. @frames is zeroed. */
void lockstat_interrupted_stack(lockstat_frame_t *frames, unsigned int depth);

#endif
