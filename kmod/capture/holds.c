// SPDX-License-Identifier: GPL-2.0
/* Learning a holder's stack from the holder itself, as it takes or releases the lock. */
#include <linux/hash.h>

#include "capture/holds.h"
#include "key/describe.h"

static struct lockstat_hold *try_get_hold(struct lockstat_holds *holds, u64 lock)
{
	struct lockstat_hold *hold = &holds->holds[hash_64(lock, LOCKSTAT_HOLDS_BITS)];

	return test_and_set_bit_lock(0, &hold->busy) ? NULL : hold;
}

static void put_hold(struct lockstat_hold *hold)
{
	clear_bit_unlock(0, &hold->busy);
}

/* Leaves the frames to the caller. */
static void record_current(struct lockstat_hold *hold, u64 lock, enum lockstat_owner_origin origin)
{
	hold->lock = lock;
	hold->origin = origin;
	lockstat_stamp_set(&hold->when, false);
	if (lockstat_context() == LOCKSTAT_IN_TASK)
		lockstat_describe_task(&hold->task, current->pid, current);
	else
		lockstat_describe_nobody(&hold->task, LOCKSTAT_TASK_INTERRUPT);
}

/* Whether @hold tells more of the owner than a wait, just ended, found when it @began. */
static bool tells_more(const struct lockstat_hold *hold, const struct lockstat_key *key,
		       const struct lockstat_stamp *began)
{
	bool same_task = hold->task.id == key->owner.id;

	if (hold->origin == LOCKSTAT_ORIGIN_ACQUIRE)
		return same_task && key->owner_origin == LOCKSTAT_ORIGIN_NONE;

	/* A release from before the wait was of some earlier hold. */
	return (same_task || key->owner.id == LOCKSTAT_TASK_UNKNOWN) &&
	       lockstat_stamp_is_after(&hold->when, began);
}

/*
 * Completes the owner in @key, and notes the waiter as the next one. The caller
 * holds rcu_read_lock().
 */
void lockstat_holds_end_wait(struct lockstat_holds *holds, struct lockstat_key *key,
			     const struct lockstat_stamp *began)
{
	u64 lock = lockstat_lock_address(key->lock);
	struct lockstat_hold *hold = try_get_hold(holds, lock);

	if (!hold)
		return;

	if (hold->lock == lock && tells_more(hold, key, began)) {
		key->owner = hold->task;
		key->owner_origin = hold->origin;
		key->owner_generation = hold->generation;
		memcpy(key->owner_frames, hold->frames, sizeof(key->owner_frames));
	}
	if (lockstat_owner((void *)lock, key->type) == current) {
		record_current(hold, lock, LOCKSTAT_ORIGIN_ACQUIRE);
		hold->generation = key->generation;
		memcpy(hold->frames, key->frames, sizeof(hold->frames));
	}
	put_hold(hold);
}

/**
 * lockstat_holds_release() - note that the current context lets go of a lock
 * @holds: of one capture
 * @lock: its address
 * @origin: where the stack begins, as for lockstat_stack_save()
 * @depth: how many frames to keep; 0 for no stack
 */
void lockstat_holds_release(struct lockstat_holds *holds, u64 lock, unsigned long *origin,
			    unsigned int depth)
{
	struct lockstat_hold *hold = try_get_hold(holds, lock);

	if (!hold)
		return;

	record_current(hold, lock, LOCKSTAT_ORIGIN_RELEASE);
	if (depth)
		hold->generation =
			lockstat_stack_save(origin, hold->frames, depth, &hold->stack_guess)
				.generation;
	put_hold(hold);
}
