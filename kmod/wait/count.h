/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One capture's part in one wait. It prepares the count at the begin, and finishes
 * it at the end. What most captures do is inline here, and the rest is in count.c.
 * All of it runs with interrupts off.
 */
#ifndef LOCKSTAT_WAIT_COUNT_H
#define LOCKSTAT_WAIT_COUNT_H

#include "capture/capture.h"
#include "capture/running.h"
#include "key/describe.h"
#include "wait/slots.h"

/* No tally has it: the low half of a version counts entries retired between two flushes. */
#define LOCKSTAT_NO_TALLY_VERSION U64_MAX

struct lockstat_entry *lockstat_new_entry(struct lockstat_capture *capture,
					  struct lockstat_tally *tally,
					  const struct lockstat_key *key, u32 hash);
bool lockstat_count_prepare_if_wanted(struct lockstat_capture *capture, struct lockstat_slot *slot,
				      struct lockstat_pending_count *pending,
				      enum lockstat_context context);
void lockstat_count_finish_late(struct lockstat_capture *capture, struct lockstat_tally *tally,
				const struct lockstat_slot *slot,
				const struct lockstat_pending_count *pending, u64 ns);

static __always_inline void lockstat_fill_stack(struct lockstat_slot *slot, u32 depth)
{
	/* Deep enough for the other captures too, so that it is walked once. */
	slot->stack_depth = max(depth, READ_ONCE(lockstat_running.stack_depth));
	lockstat_stack_save(slot->origin, slot->key.frames, slot->stack_depth);
}

/* Fills in what @capture needs of the key, unless an earlier capture needed it too. */
static __always_inline void lockstat_fill_key(struct lockstat_slot *slot,
					      const struct lockstat_capture *capture,
					      enum lockstat_context context)
{
	u32 parts = capture->needs & ~slot->described;

	if (!parts)
		return;

	/* The stack may yet prove too short, and the owner's is left to the caller. */
	slot->described |= parts & ~lockstat_keys_of_form(LOCKSTAT_FORM_STACK);
	if (parts & LOCKSTAT_KEY_STACK && capture->stack_depth > slot->stack_depth)
		lockstat_fill_stack(slot, capture->stack_depth);
	lockstat_describe(&slot->key, parts, context);
}

/* Returns the tally for the caller's use alone, or NULL if both of this CPU's are taken. */
static __always_inline struct lockstat_tally *lockstat_take_tally(struct lockstat_capture *capture,
								  struct lockstat_tally_pair **pair)
{
	struct lockstat_tally *tally;

	*pair = this_cpu_ptr(capture->cpus)->pairs;
	tally = xchg(&(*pair)->live, NULL);
	if (unlikely(!tally))
		tally = xchg(&(++*pair)->live, NULL);
	return tally;
}

static __always_inline void lockstat_return_tally(struct lockstat_tally_pair *pair,
						  struct lockstat_tally *tally)
{
	/* Our additions come before the cmpxchg() with which the flush takes the tally. */
	smp_store_release(&pair->live, tally);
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
static __always_inline void lockstat_count_reserve(struct lockstat_capture *capture,
						   struct lockstat_slot *slot,
						   struct lockstat_pending_count *pending)
{
	struct lockstat_tally_pair *pair;
	struct lockstat_tally *tally = lockstat_take_tally(capture, &pair);

	if (unlikely(!tally)) {
		pending->tally_version = LOCKSTAT_NO_TALLY_VERSION;
		return;
	}
	pending->entry = lockstat_get_entry(capture, tally, &slot->key);
	pending->tally_version = tally->version;
	lockstat_return_tally(pair, tally);
}

static __always_inline void lockstat_count_finish(struct lockstat_capture *capture,
						  const struct lockstat_slot *slot,
						  const struct lockstat_pending_count *pending,
						  u64 ns)
{
	struct lockstat_tally_pair *pair;
	struct lockstat_tally *tally = lockstat_take_tally(capture, &pair);

	/* A new run begins with a flush, so the same version vouches for the run too. */
	if (likely(tally && pending->tally_version == tally->version))
		lockstat_tally_add(tally, pending->entry, ns);
	else
		lockstat_count_finish_late(capture, tally, slot, pending, ns);
	if (likely(tally))
		lockstat_return_tally(pair, tally);
}

#endif
