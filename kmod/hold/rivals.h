/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding a wait's owner in a fixed number of steps. A few places sum up the holds of
 * one task each. A wait marks the sums at its begin, and looks at its end which has
 * grown most. That is exact unless more tasks held the lock than there are places,
 * and then those with the largest shares keep theirs.
 *
 * Only marking is done without the ledger's turn. A race can cost a wait its right owner.
 */
#ifndef LOCKSTAT_HOLD_RIVALS_H
#define LOCKSTAT_HOLD_RIVALS_H

#include <linux/kernel.h>
#include <uapi/lockstat.h>

/* A power of two. Times are multiplied by it, so that a share can carry its place's number. */
#define LOCKSTAT_NR_RIVALS 4

struct lockstat_rival {
	struct lockstat_task task;
	u64 sum; /* of all who have had this place; it never falls */
	u64 own; /* of @task alone */
	u64 number;
};

struct lockstat_rivals {
	struct lockstat_rival *holder;
	struct lockstat_rival *spare; /* for the next newcomer */
	u64 long_wait_ns; /* about the longest of the recent ones */
	struct lockstat_rival all[LOCKSTAT_NR_RIVALS];
};

struct lockstat_marks {
	u64 sums[LOCKSTAT_NR_RIVALS];
};

static inline void lockstat_rivals_init(struct lockstat_rivals *rivals)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_NR_RIVALS; i++)
		rivals->all[i].number = i;
	rivals->holder = rivals->all;
	rivals->spare = rivals->all;
}

/* For a new queue, to which earlier holds mean nothing. Returns where its holder goes. */
static __always_inline struct lockstat_task *lockstat_rivals_start(struct lockstat_rivals *rivals)
{
	WRITE_ONCE(rivals->holder, &rivals->all[0]);
	rivals->spare = &rivals->all[1];
	rivals->long_wait_ns = 0;
	return &rivals->all[0].task;
}

static __always_inline void lockstat_rivals_add(struct lockstat_rivals *rivals, u64 ns)
{
	struct lockstat_rival *holder = rivals->holder;

	WRITE_ONCE(holder->sum, holder->sum + ns * LOCKSTAT_NR_RIVALS);
	holder->own += ns * LOCKSTAT_NR_RIVALS;
}

/* @unadded_ns of the present hold have passed, and will be added later. */
static __always_inline void lockstat_rivals_mark(const struct lockstat_rivals *rivals,
						 u64 unadded_ns, struct lockstat_marks *marks)
{
	unsigned int i;

#pragma GCC unroll 4
	for (i = 0; i < LOCKSTAT_NR_RIVALS; i++)
		marks->sums[i] = READ_ONCE(rivals->all[i].sum);
	marks->sums[READ_ONCE(rivals->holder)->number] += unadded_ns * LOCKSTAT_NR_RIVALS;
}

/* Returns NULL if the task has no place. */
static __always_inline struct lockstat_rival *lockstat_rivals_find(struct lockstat_rivals *rivals,
								   s32 id)
{
	unsigned int i;

#pragma GCC unroll 4
	for (i = 0; i < LOCKSTAT_NR_RIVALS; i++)
		if (rivals->all[i].task.id == id)
			return &rivals->all[i];
	return NULL;
}

struct lockstat_extremes {
	s64 largest, least;
};

static __always_inline void lockstat_weigh_rival(const struct lockstat_rivals *rivals,
						 const struct lockstat_marks *marks,
						 unsigned int index,
						 struct lockstat_extremes *extremes)
{
	const struct lockstat_rival *rival = &rivals->all[index];
	s64 share = min_t(s64, rival->sum - marks->sums[index], rival->own) + index;

	extremes->largest = index ? max(extremes->largest, share) : share;
	extremes->least = index ? min(extremes->least, share) : share;
}

/**
 * lockstat_rivals_choose() - end a wait
 * @rivals: with all holds added
 * @marks: from its begin; they are spoilt
 * @own: the waiter's place, or NULL. No task waits for itself.
 * @ns: its length
 *
 * Return: its owner, or NULL.
 */
static __always_inline const struct lockstat_task *
lockstat_rivals_choose(struct lockstat_rivals *rivals, struct lockstat_marks *marks,
		       const struct lockstat_rival *own, u64 ns)
{
	u64 long_wait_ns = rivals->long_wait_ns - rivals->long_wait_ns / 16;
	struct lockstat_extremes extremes = {};
	unsigned int i;

	if (own)
		marks->sums[own->number] = own->sum;
#pragma GCC unroll 4
	for (i = 0; i < LOCKSTAT_NR_RIVALS; i++)
		lockstat_weigh_rival(rivals, marks, i, &extremes);

	/* A short wait that has overtaken the queue knows nothing of who held the others up. */
	if (2 * ns >= long_wait_ns)
		rivals->spare = &rivals->all[extremes.least & (LOCKSTAT_NR_RIVALS - 1)];
	rivals->long_wait_ns = max(long_wait_ns, ns);

	if (unlikely(extremes.largest < LOCKSTAT_NR_RIVALS))
		return NULL;
	return &rivals->all[extremes.largest & (LOCKSTAT_NR_RIVALS - 1)].task;
}

/* @place is the new holder's, or NULL. The caller then describes it in @rivals->holder->task. */
static __always_inline void lockstat_rivals_pass_to(struct lockstat_rivals *rivals,
						    struct lockstat_rival *place)
{
	if (!place) {
		place = rivals->spare;
		place->own = 0;
	}
	WRITE_ONCE(rivals->holder, place);
}

#endif
