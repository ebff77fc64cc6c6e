// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/string.h>

#include "arch/generation.h"
#include "arch/memo.h"

struct memos lockstat_memos;

/* No serial number may pass for a depth. */
static atomic64_t last_serial = ATOMIC64_INIT(LOCKSTAT_MAX_FRAMES);

/* As much of a walked stack as one memo takes. */
struct piece {
	u64 follows;
	const lockstat_frame_t *frames;
	const s16 *steps;
};

static unsigned int first_index(const struct piece *piece)
{
	u32 hash = piece->follows, i;

#pragma GCC unroll 16
	for (i = 0; i < MEMO_FRAMES; i++)
		hash = (hash + piece->frames[i]) * GOLDEN_RATIO_32;
	return reciprocal_scale(hash, NR_MEMOS);
}

static bool memo_holds(unsigned int index, const struct piece *piece, struct lockstat_stack_id *id)
{
	struct memo_reader reader;
	unsigned int i;

	if (!memo_open(&reader, index, piece->follows))
		return false;
#pragma GCC unroll 16
	for (i = 0; i < MEMO_FRAMES; i++)
		if (reader.memo->frames[i] != piece->frames[i])
			return false;

	*id = (struct lockstat_stack_id){ reader.serial, reader.memo->generation };
	return memo_unchanged(&reader);
}

static void memo_write(struct memo *memo, const struct piece *piece,
		       const struct lockstat_stack_id *id)
{
	u64 old = READ_ONCE(memo->serial);

	if (old == MEMO_CLAIMED || cmpxchg(&memo->serial, old, MEMO_CLAIMED) != old)
		return;
	memo->follows = piece->follows;
	memo->generation = id->generation;
	memcpy(memo->frames, piece->frames, sizeof(memo->frames));
	memcpy(memo->steps, piece->steps, sizeof(memo->steps));
	smp_store_release(&memo->serial, id->serial); /* whoever sees it sees the rest */
}

/* Finds or makes the memo of @piece, and returns its index. @id goes from the last one's to its. */
static unsigned int store_piece(const struct piece *piece, struct lockstat_stack_id *id)
{
	struct memo *all = lockstat_memos.all;
	unsigned int index = first_index(piece);
	u32 generation = id->generation;

	if (memo_holds(index, piece, id))
		return index;
	if (memo_holds(index ^ 1, piece, id))
		return index ^ 1;

	if (READ_ONCE(all[index ^ 1].serial) < READ_ONCE(all[index].serial))
		index ^= 1;
	id->serial = atomic64_inc_return(&last_serial);
	id->generation = max(generation, lockstat_frames_generation(piece->frames, MEMO_FRAMES));
	memo_write(&all[index], piece, id);
	return index;
}

/**
 * lockstat_memo_store() - find or make the memos of a stack
 * @stack: the stack
 * @recognised: how many of its frames were; the next one gets a hint
 * @first: gets the index of its first memo
 */
struct lockstat_stack_id lockstat_memo_store(const struct walked_stack *stack,
					     unsigned int recognised, u16 *first)
{
	struct lockstat_stack_id id = { .serial = stack->depth };
	unsigned int start = 0;

	BUILD_BUG_ON(LOCKSTAT_MAX_FRAMES % MEMO_FRAMES);
	do {
		struct piece piece = {
			.follows = id.serial | (stack->has_steps ? 0 : MEMO_WITHOUT_STEPS),
			.frames = stack->frames + start,
			.steps = stack->steps + start,
		};
		unsigned int index = store_piece(&piece, &id), agreed = recognised - start;

		if (!start)
			*first = index;
		if (stack->has_steps && agreed < MEMO_FRAMES)
			WRITE_ONCE(*memo_hint(piece.follows, piece.frames, agreed,
					      piece.frames[agreed]),
				   index);
		start += MEMO_FRAMES;
	} while (start < stack->count);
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
