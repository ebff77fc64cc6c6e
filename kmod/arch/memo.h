/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stacks that were walked lately. A stack that is remembered has a serial
 * number, which stands for all its frames, and is recognised without a walk: its
 * return addresses are looked for where they lay last time.
 *
 * One memo has room for the usual depth. A deeper stack goes on in further memos,
 * and has the serial number of its last.
 */
#ifndef LOCKSTAT_ARCH_MEMO_H
#define LOCKSTAT_ARCH_MEMO_H

#include <linux/hash.h>
#include <uapi/lockstat.h>

#include "arch/stack.h"

#define MEMO_FRAMES 16
#define NR_MEMOS 2048
#define MEMO_HINT_BITS 14

/* A step leads from one return address to the next, in the architecture's way, unless it is this. */
#define STEP_END S16_MIN

struct walked_stack {
	unsigned int depth; /* that was asked for */
	unsigned int count; /* of frames; zeroes follow them */
	bool has_steps; /* or else it cannot be recognised */
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
	s16 steps[LOCKSTAT_MAX_FRAMES];
};

/*
 * Any context on any CPU may read or replace a memo, and none waits. A writer
 * claims it through @serial, and a reader trusts it if @serial stayed the same.
 */
struct memo {
	u64 serial;
#define MEMO_EMPTY 0
#define MEMO_CLAIMED 1
	/* The serial number of the memo before it; in a stack's first, the depth asked for. */
	u64 follows;
#define MEMO_WITHOUT_STEPS BIT_ULL(63) /* in @follows, so that no recognition picks it */
	u32 generation; /* of its frames and all before them */
	union {
		lockstat_frame_t frames[MEMO_FRAMES];
		u64 pairs[MEMO_FRAMES / 2];
	};
	s16 steps[MEMO_FRAMES];
} ____cacheline_aligned;

struct memos {
	/* Which memo begins with certain frames. A wrong hint costs only time. */
	u16 hints[1 << MEMO_HINT_BITS];
	/* A memo is at the index that its frames hash to, or at the one beside it. */
	struct memo all[NR_MEMOS];
};

extern struct memos lockstat_memos;

struct lockstat_stack_id lockstat_memo_store(const struct walked_stack *stack,
					     unsigned int recognised, u16 *first);
void lockstat_memos_forget(void);

/* For a memo that has the first @count of @frames, and then @next. */
static __always_inline u16 *memo_hint(u64 follows, const lockstat_frame_t *frames,
				      unsigned int count, lockstat_frame_t next)
{
	u32 sum = follows + next;
	unsigned int i;

#pragma GCC unroll 16
	for (i = 0; i < count; i++)
		sum += frames[i];
	return &lockstat_memos.hints[hash_32(sum, MEMO_HINT_BITS)];
}

/* A memo that is being read, and the serial number that it had at first. */
struct memo_reader {
	const struct memo *memo;
	u64 serial;
};

static __always_inline bool memo_open(struct memo_reader *reader, unsigned int index, u64 follows)
{
	reader->memo = &lockstat_memos.all[index];
	OPTIMIZER_HIDE_VAR(reader->memo); /* or it is worked out from its index for each frame */
	reader->serial = smp_load_acquire(&reader->memo->serial); /* see memo_write() */
	return likely(reader->serial > MEMO_CLAIMED) && likely(reader->memo->follows == follows);
}

static __always_inline bool memo_unchanged(const struct memo_reader *reader)
{
	smp_rmb(); /* the memo was read before we look whether it has been replaced */
	return likely(READ_ONCE(reader->memo->serial) == reader->serial);
}

#endif
