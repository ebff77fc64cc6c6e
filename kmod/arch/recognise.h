/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding the memo of the present stack. Each frame that agrees with a memo vouches
 * for the step to the next. Where one differs, a hint leads to a memo that has the
 * same frames so far, so no frame is read twice, however poor the first guess.
 */
#ifndef LOCKSTAT_ARCH_RECOGNISE_H
#define LOCKSTAT_ARCH_RECOGNISE_H

#include "arch/walk.h"

/* Whether the stack at @place has the frames of @memo, and ends with them. */
static __always_inline bool stack_matches(struct stack_place place, const struct memo *memo)
{
	unsigned int i;

#pragma GCC unroll 16
	for (i = 0; i < MEMO_FRAMES; i++) {
		enum recognition outcome;

		if (unlikely((lockstat_frame_t)word_at(&place) != memo->frames[i]))
			return false;
		outcome = take_step(&place, &memo->steps[i]);
		if (outcome != STACK_GOES_ON)
			return outcome == STACK_ENDS;
	}
	return false;
}

static __always_inline bool begin_alike(const struct memo *a, const struct memo *b,
					unsigned int count)
{
	unsigned int i;

#pragma GCC unroll 8
	for (i = 0; i < count / 2; i++)
		if (a->pairs[i] != b->pairs[i])
			return false;
	return count % 2 == 0 || a->frames[count - 1] == b->frames[count - 1];
}

/* The stack has the first @agreed frames of @reader's memo, and then @frame instead. */
static __always_inline bool change_memo(struct memo_reader *reader, u64 follows,
					unsigned int agreed, lockstat_frame_t frame, u16 *guess)
{
	struct memo_reader old = *reader;
	unsigned int index;

	OPTIMIZER_HIDE_VAR(old.memo); /* or the frames that agreed are all kept for this */
	index = READ_ONCE(*memo_hint(follows, old.memo->frames, agreed, frame));
	*guess = index;
	return memo_open(reader, index, follows) && reader->memo->frames[agreed] == frame &&
	       begin_alike(reader->memo, old.memo, agreed) && (!agreed || memo_unchanged(&old));
}

/**
 * recognise() - find the memo of the next MEMO_FRAMES frames
 * @place: of the first of them; moves on past the last
 * @follows: what that memo must follow
 * @guess: the memo to try first; gets the one that was tried last
 * @frames: gets the memo's
 * @id: gets the memo's
 * @agreed: for an unknown stack, gets the number of the frame whose hint was no help
 */
static __always_inline enum recognition recognise(struct stack_place *place, u64 follows,
						  u16 *guess, lockstat_frame_t *frames,
						  struct lockstat_stack_id *id,
						  unsigned int *agreed)
{
	enum recognition outcome = STACK_GOES_ON;
	struct memo_reader reader;
	bool is_open = memo_open(&reader, *guess, follows);
	unsigned int i;

#pragma GCC unroll 16
	for (i = 0; i < MEMO_FRAMES; i++) {
		lockstat_frame_t frame = word_at(place);

		if (unlikely((!i && !is_open) || frame != reader.memo->frames[i]) &&
		    !change_memo(&reader, follows, i, frame, guess)) {
			*agreed = i;
			return STACK_UNKNOWN;
		}
		outcome = take_step(place, &reader.memo->steps[i]);
		if (outcome != STACK_GOES_ON)
			break;
	}

	*agreed = 0;
	if (outcome == STACK_UNKNOWN)
		return outcome;
	__builtin_memcpy(frames, reader.memo->frames, sizeof(reader.memo->frames));
	*id = (struct lockstat_stack_id){ reader.serial, reader.memo->generation };
	return memo_unchanged(&reader) ? outcome : STACK_UNKNOWN;
}

#endif
