// SPDX-License-Identifier: GPL-2.0
/*
 * A user lock is taken where the kernel cannot see it, and a waiter that is woken may find it taken
 * again. But a holder that has waiters cannot let go without waking one. So a hold lasts from one
 * release to the next, and is the releaser's. Until that comes, the holder is whoever the lock
 * named to its latest waiter, or is presumed to be the waiter that was woken last.
 */
#include "hold/holder.h"
#include "hold/user_handover.h"
#include "key/describe.h"

static void name_present(struct lockstat_histories *histories, struct lockstat_history *history,
			 struct task_struct *holder, enum lockstat_basis basis)
{
	struct lockstat_task task;

	lockstat_describe_task(&task, holder->pid, holder);
	lockstat_name_holder(histories, &history->present.holder, &task, basis);
	history->is_presumed = false;
}

static void close_hold(struct lockstat_histories *histories, struct lockstat_history *history,
		       u64 now_ns)
{
	lockstat_history_close_hold(histories, history, history->present.released_ns ?: now_ns);
	history->is_presumed = false;
}

/* The current task is about to sleep. @holder is NULL if the lock names none. */
static void see_begin(struct lockstat_histories *histories, struct lockstat_history *history,
		      struct task_struct *holder, u64 now_ns)
{
	/* It was woken in vain, so what was taken for its hold is another's. */
	if (history->is_presumed && lockstat_is_held_by(history, current->pid))
		close_hold(histories, history, history->present.start_ns);

	if (!holder)
		return;
	if (!lockstat_is_held_by(history, holder->pid) &&
	    !lockstat_is_held_by(history, LOCKSTAT_TASK_UNKNOWN))
		close_hold(histories, history, now_ns);
	name_present(histories, history, holder, LOCKSTAT_BASIS_HELD);
}

/* Returns NULL if other locks have all the room. */
struct lockstat_history *lockstat_user_history_join(struct lockstat_histories *histories,
						    unsigned long name, struct task_struct *holder,
						    u64 now_ns)
{
	bool is_first;
	struct lockstat_history *history = lockstat_history_enter(histories, name, &is_first);

	if (!history || !lockstat_history_take_turn(histories, history))
		return history;
	if (is_first) {
		/* It may have held the lock ever since it was woken, or have let go unseen. */
		bool has_taker = history->queue.name == name && history->is_presumed;

		history->earlier_taker = has_taker ? history->present.holder.pid : 0;
		history->is_presumed = false;
		lockstat_history_open(histories, history, name, now_ns);
	}
	see_begin(histories, history, holder, now_ns);
	lockstat_queue_end_turn(&history->queue);
	return history;
}

/* The lock had named @holder at @seen_ns, but that was not understood until now. */
void lockstat_user_history_fill_in(struct lockstat_histories *histories,
				   struct lockstat_history *history, struct task_struct *holder,
				   u64 seen_ns)
{
	if (!lockstat_history_take_turn(histories, history))
		return;
	if (lockstat_is_held_by(history, LOCKSTAT_TASK_UNKNOWN) &&
	    history->present.start_ns <= seen_ns)
		name_present(histories, history, holder, LOCKSTAT_BASIS_HELD);
	lockstat_queue_end_turn(&history->queue);
}

/* Returns the hold that the current task ends, now named; or NULL if another was known to have it. */
static struct lockstat_hold *released_hold(struct lockstat_histories *histories,
					   struct lockstat_history *history,
					   const struct lockstat_user_release *release)
{
	struct lockstat_hold *present = &history->present, *previous = history->previous;
	enum lockstat_basis basis = release->basis;
	pid_t holder = present->holder.pid;

	/* One release may wake many. */
	if (holder == current->pid)
		return present;
	/* A lock is free before its waiter is woken, so the next holder may have been seen already. */
	if (!present->released_ns && previous && previous->holder.pid == current->pid &&
	    !previous->released_ns)
		return previous;

	if (present->released_ns) {
		close_hold(histories, history, 0);
	} else if (holder == current->tgid) {
		/* A file lock names only the process. */
		basis = LOCKSTAT_BASIS_HELD;
	} else if (holder != LOCKSTAT_TASK_UNKNOWN && !history->is_presumed) {
		/* A release was missed, and nothing tells when. */
		if (release->is_of_sole_holder)
			*present = (struct lockstat_hold){
				.holder = LOCKSTAT_NO_HOLDER,
				.start_ns = present->start_ns,
			};
		return NULL;
	}
	if (current->pid == history->earlier_taker && basis == LOCKSTAT_BASIS_RELEASED)
		basis = LOCKSTAT_BASIS_HELD;
	name_present(histories, history, current, basis);
	return present;
}

void lockstat_user_history_release(struct lockstat_histories *histories,
				   struct lockstat_history *history,
				   const struct lockstat_user_release *release)
{
	struct lockstat_hold *hold;

	if (!lockstat_history_take_turn(histories, history))
		return;
	hold = released_hold(histories, history, release);
	if (hold && release->user_stack) {
		hold->holder.user_stack = release->user_stack;
		hold->holder.origin = LOCKSTAT_ORIGIN_RELEASE;
	}
	hold = hold ?: &history->present;
	hold->released_ns = min(release->now_ns, hold->end_ns ?: U64_MAX);
	if (hold == &history->present)
		history->is_presumed = false;
	lockstat_queue_end_turn(&history->queue);
}

/* A waiter that a release woke is about to run. @taker is that, if it will try to hold the lock. */
void lockstat_user_history_pass_on(struct lockstat_histories *histories,
				   struct lockstat_history *history, struct task_struct *taker,
				   u64 now_ns)
{
	if (!READ_ONCE(history->present.released_ns) ||
	    !lockstat_history_take_turn(histories, history))
		return;
	if (history->present.released_ns) {
		lockstat_history_close_hold(histories, history, now_ns);
		if (taker)
			name_present(histories, history, taker, LOCKSTAT_BASIS_HELD);
		history->is_presumed = taker;
	}
	lockstat_queue_end_turn(&history->queue);
}
