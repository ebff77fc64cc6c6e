// SPDX-License-Identifier: GPL-2.0
/* Learning a holder's stack from the holder itself, as it takes or releases the lock. */
#include "capture/holds.h"
#include "control/control.h"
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

/* Whether @hold tells more of the owner than a wait of @ns, just ended, found at its begin. */
static bool tells_more(const struct lockstat_hold *hold, const struct lockstat_key *key, u64 ns)
{
	bool same_task = hold->task.id == key->owner.id;

	if (hold->origin == LOCKSTAT_ORIGIN_ACQUIRE)
		return same_task && key->owner_origin == LOCKSTAT_ORIGIN_NONE;

	/* A release from before the wait was of some earlier hold. */
	return (same_task || key->owner.id == LOCKSTAT_TASK_UNKNOWN) &&
	       lockstat_stamp_age_ns(&hold->when) < ns;
}

/*
 * Completes the owner in @key, and notes the waiter as the next one. The caller
 * holds rcu_read_lock().
 */
void lockstat_holds_end_wait(struct lockstat_holds *holds, struct lockstat_key *key, u64 ns)
{
	u64 lock = lockstat_lock_address(key->lock);
	struct lockstat_hold *hold = try_get_hold(holds, lock);

	if (!hold)
		return;

	if (hold->lock == lock && tells_more(hold, key, ns)) {
		key->owner = hold->task;
		key->owner_origin = hold->origin;
		memcpy(key->owner_frames, hold->frames, sizeof(key->owner_frames));
	}
	if (lockstat_owner((void *)lock, key->type) == current) {
		record_current(hold, lock, LOCKSTAT_ORIGIN_ACQUIRE);
		memcpy(hold->frames, key->frames, sizeof(hold->frames));
	}
	put_hold(hold);
}

static void on_release(void *unused, void *lock)
{
	unsigned long flags;
	unsigned int index;

	local_irq_save(flags);
	for (index = 0; index < LOCKSTAT_MAX_CAPTURES; index++) {
		struct lockstat_capture *capture = lockstat_running_at(index);
		struct lockstat_hold *hold;

		if (!capture || !(capture->flags & LOCKSTAT_CONFIG_RELEASES))
			continue;
		hold = try_get_hold(capture->holds, (unsigned long)lock);
		if (!hold)
			continue;

		record_current(hold, (unsigned long)lock, LOCKSTAT_ORIGIN_RELEASE);
		if (capture->needs & LOCKSTAT_KEY_OWNER_STACK)
			lockstat_stack_save(__builtin_frame_address(0), hold->frames,
					    capture->stack_depth);
		put_hold(hold);
	}
	local_irq_restore(flags);
}

const struct lockstat_hook lockstat_release_hooks[] = {
	{ "contended_release", on_release },
	{},
};
