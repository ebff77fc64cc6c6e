// SPDX-License-Identifier: GPL-2.0
/*
 * The two sources that name a holder as it lets go of a lock that has waiters. Few kernels
 * have an event for that. But on all of them, the unlock of a sleeping lock wakes a waiter,
 * and the scheduler's event for that is raised in the waker. Neither source opens a wait.
 */
#include "capture/running.h"
#include "capture/sharing.h"
#include "hold/handover.h"
#include "source/source.h"
#include "source/unlocks.h"
#include "wait/slots.h"

static DEFINE_PER_CPU(u16, stack_guess);

enum verdict {
	UNEXAMINED,
	RELEASES,
	ENDS_OTHER_SLEEP,
	MEANS_NOTHING,
};

/* A release in the making. Its stack is walked only if some capture follows the lock. */
struct suspect {
	struct lockstat_release release;
	unsigned long *origin;
	enum verdict verdict;
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
};

static bool may_have_held(enum lockstat_type type)
{
	if (lockstat_context() != LOCKSTAT_IN_TASK)
		return false;
	/* Whoever completes an I/O for another has kept nobody waiting. */
	if (type == LOCKSTAT_TYPE_SEMAPHORE &&
	    (in_serving_softirq() || current->flags & PF_WQ_WORKER))
		return false;
	/* In the middle of a wait of its own, it only passes a wake-up on. */
	return !lockstat_slot_find(lockstat_slot_home(current), current);
}

/* Gives the release its stack, from the unlock on. */
static enum lockstat_unlocker find_unlocker(struct suspect *suspect)
{
	enum lockstat_type type = suspect->release.sighting.type;
	enum lockstat_unlocker unlocker = LOCKSTAT_SOLE_HOLDER;
	bool spins = lockstat_type_is(type, LOCKSTAT_SPINS);
	unsigned int first = 0;

	if (!spins && !may_have_held(type))
		return LOCKSTAT_NO_UNLOCKER;
	lockstat_stack_save(suspect->origin, suspect->frames, LOCKSTAT_MAX_FRAMES,
			    this_cpu_ptr(&stack_guess));
	if (!spins)
		unlocker = lockstat_find_unlock(suspect->frames, type, &first);
	suspect->release.frames = suspect->frames + first;
	suspect->release.nr_frames = LOCKSTAT_MAX_FRAMES - first;
	return unlocker;
}

static enum verdict examine(struct suspect *suspect)
{
	struct lockstat_release *release = &suspect->release;
	enum lockstat_type type = release->sighting.type;
	void *lock = release->sighting.lock;

	switch (find_unlocker(suspect)) {
	case LOCKSTAT_SOLE_HOLDER:
		return RELEASES;
	case LOCKSTAT_READER_OR_WRITER:
		/* A reader wakes only a writer, and leaves its mark in the lock. */
		release->by_reader =
			type == LOCKSTAT_TYPE_RWSEM_WRITE && lockstat_is_read_held(lock, type);
		return RELEASES;
	case LOCKSTAT_READER:
		release->by_reader = true;
		/* Each reader of an rwsem raises the release event, and only the last counts. */
		return release->woken || !lockstat_has_readers(lock, type) ? RELEASES :
									     MEANS_NOTHING;
	case LOCKSTAT_NO_UNLOCKER:
		/* On some kernels such a wait begins with a grace period, which no reader causes. */
		if (release->woken && type == LOCKSTAT_TYPE_PERCPU_RWSEM_WRITE &&
		    percpu_rwsem_admits_readers(lock))
			return ENDS_OTHER_SLEEP;
		return MEANS_NOTHING;
	default:
		return MEANS_NOTHING;
	}
}

static void tell_capture(struct lockstat_sharing *sharing, unsigned long name,
			 struct suspect *suspect)
{
	struct lockstat_history *history = lockstat_history_visit(&sharing->histories, name);
	struct lockstat_release *release = &suspect->release;

	if (!history)
		return;
	if (suspect->verdict == UNEXAMINED) {
		/* Without a waiter to tell it, the lock's type is that of its first wait. */
		if (!release->woken)
			release->sighting.type = READ_ONCE(history->type);
		suspect->verdict = examine(suspect);
	}
	if (suspect->verdict == RELEASES)
		lockstat_history_release(&sharing->histories, history, release);
	else if (suspect->verdict == ENDS_OTHER_SLEEP)
		lockstat_history_restart(&sharing->histories, history, release->sighting.now_ns);
	lockstat_sharing_leave(sharing, history);
}

static noinline void tell_captures(u32 flag, unsigned long name, struct lockstat_sighting sighting,
				   struct task_struct *woken, unsigned long *origin)
{
	unsigned long indexes = READ_ONCE(lockstat_running.with_histories);
	struct suspect suspect;

	suspect.release = (struct lockstat_release){ .sighting = sighting, .woken = woken };
	suspect.origin = origin;
	suspect.verdict = UNEXAMINED;
	for (; indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));

		if (capture && capture->sharing && capture->flags & flag)
			tell_capture(capture->sharing, name, &suspect);
	}
}

static void release_as(void *lock, bool spins, unsigned long *origin)
{
	struct lockstat_stamp now;

	lockstat_stamp_set(&now, false);
	tell_captures(LOCKSTAT_CONFIG_RELEASES, lockstat_queue_name(lock, spins, now.in_cycles),
		      (struct lockstat_sighting){ lock, .now_ns = lockstat_stamp_ns(&now) }, NULL,
		      origin);
}

/* The event does not say what kind of lock it is. */
static void on_release(void *unused, void *lock)
{
	unsigned long flags;

	local_irq_save(flags);
	release_as(lock, true, __builtin_frame_address(0));
	release_as(lock, false, __builtin_frame_address(0));
	local_irq_restore(flags);
}

/* The wait may end under us if something else has woken the task already. */
static noinline void on_waiter_waking(struct task_struct *task, struct lockstat_slot *slot)
{
	struct lockstat_stamp began;
	enum lockstat_type type;
	unsigned long flags;
	void *lock;

	if (!smp_load_acquire(&slot->described)) /* see prepare_counts() */
		return;
	began = slot->began;
	type = READ_ONCE(slot->key.type);
	lock = READ_ONCE(slot->lock);
	smp_rmb(); /* all of that was read while the slot still held this wait */
	if (!lock || READ_ONCE(slot->task) != task ||
	    !smp_load_acquire(&slot->described) || /* see open_slot() */
	    READ_ONCE(slot->began.ticks) != began.ticks)
		return;

	local_irq_save(flags);
	tell_captures(LOCKSTAT_CONFIG_WAKERS, lockstat_queue_of_wait(lock, type, &began),
		      lockstat_sighting(lock, type,
					lockstat_stamp_ns(&began) + lockstat_stamp_age_ns(&began)),
		      task, __builtin_frame_address(0));
	local_irq_restore(flags);
}

/* This runs for every wake-up on the machine. */
static void on_waking(void *unused, struct task_struct *task)
{
	struct lockstat_slot *slot = lockstat_slot_find(lockstat_slot_home(task), task);

	if (unlikely(slot))
		on_waiter_waking(task, slot);
}

static const struct lockstat_hook release_hooks[] = {
	LOCKSTAT_HOOK(contended_release, on_release),
	{},
};

static const struct lockstat_hook waker_hooks[] = {
	LOCKSTAT_HOOK(sched_waking, on_waking),
	{},
};

const struct lockstat_event_source lockstat_release_source = {
	.flag = LOCKSTAT_CONFIG_RELEASES,
	.hooks = release_hooks,
};

const struct lockstat_event_source lockstat_waker_source = {
	.flag = LOCKSTAT_CONFIG_WAKERS,
	.hooks = waker_hooks,
	.bytes = lockstat_unlocks_bytes,
};
