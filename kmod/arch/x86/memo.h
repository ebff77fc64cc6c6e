/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stacks that were walked lately. A stack that is remembered has a serial
 * number, which stands for all its frames, and is recognised without a walk: its
 * return addresses are looked for where they lay last time.
 */
#ifndef LOCKSTAT_ARCH_X86_MEMO_H
#define LOCKSTAT_ARCH_X86_MEMO_H

#include <uapi/lockstat.h>

#include "arch/stack.h"

/*
 * A return address's place is its distance from a base, which at first is the
 * walk's origin. Behind a frame of varying size, the saved frame pointer is the
 * new base. The place then says where that is, and the return address is beside it.
 */
#define PLACE_NEW_BASE 0x8000
#define PLACE_UNKNOWN 0xfffe /* only ever the first, and the others then mean nothing */
#define PLACE_END 0xffff

struct walked_stack {
	u32 depth; /* that was asked for */
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
	u16 next[LOCKSTAT_MAX_FRAMES]; /* the place of the frame after each; the last is PLACE_END */
};

/*
 * Any context on any CPU may read or replace a memo, and none waits. A writer
 * claims it through @serial, and a reader trusts it if @serial stayed the same.
 */
struct memo {
	u64 serial;
#define MEMO_EMPTY 0
#define MEMO_CLAIMED 1
	u32 generation;
	struct walked_stack stack;
} ____cacheline_aligned;

#define NR_MEMOS 2048
#define MEMO_HINT_BITS 14

struct memos {
	/* Which memo to try. A wrong hint costs only time. */
	u16 hints[1 << MEMO_HINT_BITS];
	/* A stack is at the index that its frames hash to, or at the one beside it. */
	struct memo all[NR_MEMOS];
};

extern struct memos lockstat_memos;

struct lockstat_stack_id lockstat_memo_store(const struct walked_stack *stack, u16 *where);
void lockstat_memos_forget(void);

#endif
