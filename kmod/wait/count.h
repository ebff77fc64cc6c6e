/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One capture's part in one wait. It makes a claim at the begin, and settles it
 * at the end. What most captures do is inline here, and the rest is in claim.c.
 * All of it runs with interrupts off.
 */
#ifndef LOCKSTAT_CLAIM_H
#define LOCKSTAT_CLAIM_H

#include "capture/capture.h"

/* No tally has it: the low half of an epoch counts entries retired between two folds. */
#define LOCKSTAT_NO_EPOCH U64_MAX

struct lockstat_entry *lockstat_new_entry(struct lockstat_capture *capture,
					  struct lockstat_tally *tally,
					  const struct lockstat_key *key, u32 hash);
bool lockstat_claim_if_wanted(struct lockstat_capture *capture, struct lockstat_slot *slot,
			      struct lockstat_claim *claim, enum lockstat_context context);
void lockstat_claim_settle_late(struct lockstat_capture *capture, struct lockstat_tally *tally,
				const struct lockstat_slot *slot,
				const struct lockstat_claim *claim, u64 ns);

/* Returns the tally for the caller's use alone, or NULL if every lane is taken. */
static __always_inline struct lockstat_tally *lockstat_take_tally(struct lockstat_capture *capture,
								  struct lockstat_lane **lane)
{
	struct lockstat_tally *tally;

	*lane = this_cpu_ptr(capture->cpus)->lanes;
	tally = xchg(&(*lane)->live, NULL);
	if (unlikely(!tally))
		tally = xchg(&(++*lane)->live, NULL);
	return tally;
}

static __always_inline void lockstat_return_tally(struct lockstat_lane *lane,
						  struct lockstat_tally *tally)
{
	/* Our additions come before the cmpxchg() with which the fold takes the tally. */
	smp_store_release(&lane->live, tally);
}

static __always_inline struct lockstat_entry *lockstat_get_entry(struct lockstat_capture *capture,
								 struct lockstat_tally *tally,
								 const struct lockstat_key *key)
{
	u32 hash = lockstat_key_hash(&capture->layout, key, capture->layout.nr_hashed);
	struct lockstat_entry *entry = lockstat_tally_find(tally, &capture->layout, key, hash);

	return likely(entry) ? entry : lockstat_new_entry(capture, tally, key, hash);
}

/* Saves the end from having to look for the wait's entry, if it comes soon and on this CPU. */
static __always_inline void lockstat_claim_reserve(struct lockstat_capture *capture,
						   struct lockstat_slot *slot,
						   struct lockstat_claim *claim)
{
	struct lockstat_lane *lane;
	struct lockstat_tally *tally = lockstat_take_tally(capture, &lane);

	if (unlikely(!tally)) {
		claim->epoch = LOCKSTAT_NO_EPOCH;
		return;
	}
	claim->entry = lockstat_get_entry(capture, tally, &slot->key);
	claim->epoch = tally->epoch;
	lockstat_return_tally(lane, tally);
}

static __always_inline void lockstat_claim_settle(struct lockstat_capture *capture,
						  const struct lockstat_slot *slot,
						  const struct lockstat_claim *claim, u64 ns)
{
	struct lockstat_lane *lane;
	struct lockstat_tally *tally = lockstat_take_tally(capture, &lane);

	/* A new serial comes with a fold, so the same epoch vouches for the serial too. */
	if (likely(tally && claim->epoch == tally->epoch))
		lockstat_tally_add(tally, claim->entry, ns);
	else
		lockstat_claim_settle_late(capture, tally, slot, claim, ns);
	if (likely(tally))
		lockstat_return_tally(lane, tally);
}

#endif
