// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/string.h>

#include "arch/generation.h"
#include "arch/x86/memo.h"

struct memos lockstat_memos;

static atomic64_t last_serial = ATOMIC64_INIT(MEMO_CLAIMED);

static unsigned int first_index(const struct walked_stack *stack)
{
	u32 hash = 0, i;

	for (i = 0; i < stack->depth; i++)
		hash = (hash + stack->frames[i]) * GOLDEN_RATIO_32;
	return reciprocal_scale(hash, NR_MEMOS);
}

static bool memo_holds(const struct memo *memo, const struct walked_stack *stack,
		       struct lockstat_stack_id *id)
{
	unsigned int i;

	id->serial = smp_load_acquire(&memo->serial); /* see memo_write() */
	if (id->serial <= MEMO_CLAIMED || READ_ONCE(memo->stack.depth) != stack->depth)
		return false;
	/* The first walk of a stack learns its rules, and only the second its places. */
	if (READ_ONCE(memo->stack.next[0]) == PLACE_UNKNOWN && stack->next[0] != PLACE_UNKNOWN)
		return false;
	for (i = 0; i < stack->depth; i++)
		if (READ_ONCE(memo->stack.frames[i]) != stack->frames[i])
			return false;

	id->generation = READ_ONCE(memo->generation);
	smp_rmb(); /* all of that was read before we look whether it has been replaced */
	return READ_ONCE(memo->serial) == id->serial;
}

static void memo_write(struct memo *memo, const struct walked_stack *stack,
		       const struct lockstat_stack_id *id)
{
	u64 old = READ_ONCE(memo->serial);

	if (old == MEMO_CLAIMED || cmpxchg(&memo->serial, old, MEMO_CLAIMED) != old)
		return;
	memo->generation = id->generation;
	memo->stack = *stack;
	smp_store_release(&memo->serial, id->serial); /* whoever sees it sees the stack */
}

/* Finds or makes the memo of @stack, and says @where it is. */
struct lockstat_stack_id lockstat_memo_store(const struct walked_stack *stack, u16 *where)
{
	struct memo *all = lockstat_memos.all;
	unsigned int index = first_index(stack);
	struct lockstat_stack_id id;

	if (memo_holds(&all[index ^ 1], stack, &id)) {
		index ^= 1;
	} else if (!memo_holds(&all[index], stack, &id)) {
		if (READ_ONCE(all[index ^ 1].serial) < READ_ONCE(all[index].serial))
			index ^= 1;
		id.serial = atomic64_inc_return(&last_serial);
		id.generation = lockstat_frames_generation(stack->frames, stack->depth);
		memo_write(&all[index], stack, &id);
	}
	*where = index;
	return id;
}

/* A memo that is being written is of code that runs, and so is neither coming nor going. */
void lockstat_memos_forget(void)
{
	struct memo *memo;

	for (memo = lockstat_memos.all; memo < lockstat_memos.all + NR_MEMOS; memo++) {
		u64 serial = READ_ONCE(memo->serial);

		if (serial > MEMO_CLAIMED)
			cmpxchg(&memo->serial, serial, MEMO_EMPTY);
	}
}
