// SPDX-License-Identifier: GPL-2.0
/*
 * Three things show that a lock has changed hands: a wait that ends well, the lock's owner
 * field, and a release. Only a release shows a task that took the lock without waiting, if the
 * lock keeps no owner or nobody looked meanwhile.
 */
#include "app/user_stacks.h"
#include "hold/handover.h"
#include "hold/holder.h"
#include "key/describe.h"
#include "object/catalog.h"

/* Of a releaser. */
struct whereabouts {
	u16 stack;
	u32 user_stack;
};

static DEFINE_PER_CPU(u16, stack_guess);

static struct lockstat_task this_context(enum lockstat_type type)
{
	struct lockstat_task task = { .id = LOCKSTAT_TASK_INTERRUPT };

	if (lockstat_locking_task(type))
		lockstat_describe_task(&task, current->pid, current);
	return task;
}

/* Where it slept tells most about why it took long. Where it let go tells more than the rest. */
static void set_stack(struct lockstat_holder *holder, u16 stack, enum lockstat_owner_origin origin)
{
	if (stack == LOCKSTAT_NO_STACK || holder->origin == LOCKSTAT_ORIGIN_SLEEP)
		return;
	holder->stack = stack;
	holder->origin = origin;
}

static void pass_to_readers(struct lockstat_histories *histories, struct lockstat_history *history,
			    u64 when_ns)
{
	if (history->is_shared && !history->present.released_ns)
		return;
	lockstat_history_close_hold(histories, history, when_ns);
	history->is_shared = true;
}

static void pass_to(struct lockstat_histories *histories, struct lockstat_history *history,
		    const struct lockstat_task *task, u64 when_ns)
{
	lockstat_history_close_hold(histories, history, when_ns);
	lockstat_name_holder(histories, &history->present.holder, task, LOCKSTAT_BASIS_HELD);
}

/* Whoever has taken the lock without waiting has done so at its release, or it would be gone. */
static void follow_owner_field(struct lockstat_histories *histories,
			       struct lockstat_history *history,
			       const struct lockstat_sighting *sighting)
{
	unsigned long held_by = lockstat_held_by(sighting->lock, sighting->type);
	u64 when_ns = history->present.released_ns ?: sighting->now_ns;
	struct lockstat_task task;

	if (held_by == LOCKSTAT_HELD_BY_READERS) {
		/* Readers leave their mark behind when they go. */
		if (!history->is_shared)
			pass_to_readers(histories, history, when_ns);
	} else if (held_by) {
		lockstat_describe_holder(&task, held_by);
		if (!lockstat_is_held_by(history, task.id))
			pass_to(histories, history, &task, when_ns);
	}
}

/* For the first waiter. */
static void open_history(struct lockstat_histories *histories, struct lockstat_history *history,
			 unsigned long name, const struct lockstat_sighting *begin)
{
	struct lockstat_holder earlier = history->present.holder;
	bool is_news = history->queue.name != name || history->present.released_ns;

	WRITE_ONCE(history->type, begin->type);
	history->earlier_taker = is_news ? LOCKSTAT_TASK_UNKNOWN : earlier.pid;
	lockstat_history_open(histories, history, name, begin->now_ns);

	if (lockstat_type_is(begin->type, LOCKSTAT_RECORDS_OWNER))
		follow_owner_field(histories, history, begin);
	if (!is_news && lockstat_is_held_by(history, earlier.pid) &&
	    earlier.origin == LOCKSTAT_ORIGIN_ACQUIRE) {
		set_stack(&history->present.holder, earlier.stack, earlier.origin);
		history->present.holder.user_stack = earlier.user_stack;
	}
}

/* Most begins find the holder that is known already, and need no turn. */
static bool has_news(const struct lockstat_history *history, const struct lockstat_sighting *begin)
{
	struct lockstat_task task;
	unsigned long held_by;

	if (!lockstat_type_is(begin->type, LOCKSTAT_RECORDS_OWNER))
		return false;
	held_by = lockstat_held_by(begin->lock, begin->type);
	if (held_by == LOCKSTAT_HELD_BY_READERS)
		return !READ_ONCE(history->is_shared);
	lockstat_describe_holder(&task, held_by);
	return held_by && (READ_ONCE(history->present.holder.pid) != task.id ||
			   READ_ONCE(history->present.released_ns));
}

/* Returns NULL if other locks have all the room. */
struct lockstat_history *lockstat_history_join(struct lockstat_histories *histories,
					       unsigned long name,
					       const struct lockstat_sighting *begin)
{
	bool is_first;
	struct lockstat_history *history = lockstat_history_enter(histories, name, &is_first);

	if (history && (is_first || has_news(history, begin)) &&
	    lockstat_history_take_turn(histories, history)) {
		if (is_first)
			open_history(histories, history, name, begin);
		else
			follow_owner_field(histories, history, begin);
		lockstat_queue_end_turn(&history->queue);
	}
	return history;
}

/* It gives the ring back. Whoever joins meanwhile has no use for earlier holds. */
void lockstat_history_leave_last(struct lockstat_history *history)
{
	struct lockstat_queue *queue = &history->queue;

	if (READ_ONCE(history->ring) && lockstat_queue_take_turn(queue)) {
		if (atomic_read(&queue->waiters) == 1)
			lockstat_history_forget(history);
		lockstat_queue_end_turn(queue);
	}
	lockstat_queue_leave(queue);
}

/* Notes what the holder is doing. @scratch has the wait's type and lock, and loses its owner's stack. */
void lockstat_history_observe(struct lockstat_histories *histories,
			      struct lockstat_history *history, struct lockstat_key *scratch)
{
	struct lockstat_holder *holder = &history->present.holder;
	u16 stack = LOCKSTAT_NO_STACK;
	struct task_struct *owner;
	u64 throttler = 0;

	if (READ_ONCE(holder->origin) == LOCKSTAT_ORIGIN_SLEEP)
		return;

	rcu_read_lock();
	owner = lockstat_owner((void *)lockstat_lock_address(scratch->lock), scratch->type);
	lockstat_owner_observe(scratch, owner);
	if (scratch->owner_origin == LOCKSTAT_ORIGIN_SLEEP)
		stack = lockstat_stacks_add(histories->stacks, scratch->owner_frames,
					    LOCKSTAT_MAX_FRAMES);
	if (scratch->owner_state == LOCKSTAT_OWNER_PREEMPTED)
		throttler = lockstat_catalog_cgroup(histories->catalog, lockstat_throttler(owner));
	if (owner && lockstat_queue_take_turn(&history->queue)) {
		if (lockstat_is_held_by(history, owner->pid) &&
		    holder->origin != LOCKSTAT_ORIGIN_SLEEP) {
			holder->state = scratch->owner_state;
			holder->throttler = throttler;
			set_stack(holder, stack, LOCKSTAT_ORIGIN_SLEEP);
		}
		lockstat_queue_end_turn(&history->queue);
	}
	rcu_read_unlock();
}

static noinline u16 keep_own_stack(struct lockstat_stacks *stacks, unsigned long *origin)
{
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];

	lockstat_stack_save(origin, frames, stacks->depth, this_cpu_ptr(&stack_guess));
	return lockstat_stacks_add(stacks, frames, stacks->depth);
}

/* Of whoever takes or releases a lock of @type here and now. */
static u32 own_user_stack(const struct lockstat_histories *histories, enum lockstat_type type)
{
	if (likely(!histories->user_stacks) || !lockstat_locking_task(type))
		return 0;
	return lockstat_own_user_stack(histories->user_stacks, LOCKSTAT_AT_KERNEL_LOCK);
}

/* The wait need not be one that the capture counts. @origin is as for lockstat_stack_save(). */
void lockstat_history_end_wait(struct lockstat_histories *histories,
			       struct lockstat_history *history,
			       const struct lockstat_sighting *end, bool failed,
			       unsigned long *origin)
{
	bool shares = lockstat_type_is(end->type, LOCKSTAT_SHARES);
	struct lockstat_task task = this_context(end->type);
	u16 stack = LOCKSTAT_NO_STACK;
	u32 user_stack = 0;

	if (failed ? !has_news(history, end) :
		     shares && READ_ONCE(history->is_shared) &&
			     !READ_ONCE(history->present.released_ns))
		return;
	if (histories->stacks && !failed && !shares)
		stack = keep_own_stack(histories->stacks, origin);
	if (!failed && !shares)
		user_stack = own_user_stack(histories, end->type);
	if (!lockstat_history_take_turn(histories, history))
		return;

	if (failed) {
		follow_owner_field(histories, history, end);
	} else if (shares) {
		pass_to_readers(histories, history, end->now_ns);
	} else {
		pass_to(histories, history, &task, end->now_ns);
		set_stack(&history->present.holder, stack, LOCKSTAT_ORIGIN_ACQUIRE);
		history->present.holder.user_stack = user_stack;
	}
	lockstat_queue_end_turn(&history->queue);
}

/* Of a wait whose begin was not seen, the end does not say whether it was a reader's. */
void lockstat_history_end_unseen_wait(struct lockstat_histories *histories,
				      struct lockstat_history *history,
				      struct lockstat_sighting end, bool failed)
{
	struct lockstat_task task;

	end.type = READ_ONCE(history->type);
	task = this_context(end.type);
	if (failed || !lockstat_history_take_turn(histories, history))
		return;

	if (lockstat_type_is(end.type, LOCKSTAT_RECORDS_OWNER))
		follow_owner_field(histories, history, &end);
	else if (end.type == LOCKSTAT_TYPE_SEMAPHORE)
		pass_to(histories, history, &task, end.now_ns);
	else
		lockstat_history_close_hold(histories, history, end.now_ns);
	lockstat_queue_end_turn(&history->queue);
}

/* The wait has so far been for something other than a holder. */
void lockstat_history_restart(struct lockstat_histories *histories,
			      struct lockstat_history *history, u64 now_ns)
{
	if (!lockstat_history_take_turn(histories, history))
		return;
	if (history->present.holder.pid == LOCKSTAT_TASK_UNKNOWN)
		lockstat_history_close_hold(histories, history, now_ns);
	lockstat_queue_end_turn(&history->queue);
}

/* A writer lets readers in before it wakes them, and one may be quick to end its wait. */
static bool readers_came_first(const struct lockstat_history *history,
			       const struct lockstat_release *release, pid_t releaser)
{
	const struct lockstat_sighting *sighting = &release->sighting;
	const struct lockstat_hold *previous = history->previous;

	if (release->by_reader || !previous)
		return false;
	if (lockstat_type_is(sighting->type, LOCKSTAT_MARKS_READERS) &&
	    !lockstat_is_read_held(sighting->lock, sighting->type))
		return false;
	return previous->holder.pid == releaser || !previous->released_ns;
}

/* A lock is free before its waiter is woken, so the next holder may have been seen already. */
static bool is_overtaken(const struct lockstat_history *history,
			 const struct lockstat_release *release, pid_t releaser)
{
	const struct lockstat_sighting *sighting = &release->sighting;
	pid_t holder = history->present.holder.pid;

	if (history->present.released_ns || holder == releaser)
		return false;
	if (history->is_shared)
		return readers_came_first(history, release, releaser);
	return holder != LOCKSTAT_TASK_UNKNOWN &&
	       holder == lockstat_owner_pid(sighting->lock, sighting->type);
}

/* One release may raise its own event, and then wake many waiters; but each of them only once. */
static bool is_repeat(const struct lockstat_history *history,
		      const struct lockstat_release *release, pid_t releaser)
{
	return history->present.released_ns && history->releaser == releaser && release->woken &&
	       release->woken->pid != history->woken;
}

/* Each reader that leaves such a lock wakes the writer, which goes on waiting for the rest. */
static bool is_further_reader(const struct lockstat_history *history,
			      const struct lockstat_release *release)
{
	return release->by_reader && history->is_shared &&
	       !lockstat_type_is(release->sighting.type, LOCKSTAT_MARKS_READERS);
}

static void release_hold(struct lockstat_histories *histories, struct lockstat_history *history,
			 struct lockstat_hold *hold, const struct lockstat_release *release,
			 struct whereabouts where)
{
	struct lockstat_task task = this_context(release->sighting.type);
	enum lockstat_basis basis = LOCKSTAT_BASIS_RELEASED;

	if (release->by_reader)
		basis = LOCKSTAT_BASIS_LAST_READER;
	else if (task.id == history->earlier_taker)
		basis = LOCKSTAT_BASIS_HELD;

	if (hold->holder.pid != task.id)
		lockstat_name_holder(histories, &hold->holder, &task, basis);
	set_stack(&hold->holder, where.stack, LOCKSTAT_ORIGIN_RELEASE);
	hold->holder.user_stack = where.user_stack ?: hold->holder.user_stack;
	hold->released_ns = min(release->sighting.now_ns, hold->end_ns ?: U64_MAX);
}

/* A release that woke nobody came before this waiter fell asleep. Returns 0 if that is unknown. */
static u64 unseen_release_ns(const struct lockstat_release *release)
{
	u64 now_ns = release->sighting.now_ns;

	return release->woken ? now_ns - min(task_asleep_ns(release->woken), now_ns) : 0;
}

static void release_present(struct lockstat_histories *histories, struct lockstat_history *history,
			    const struct lockstat_release *release, pid_t releaser,
			    struct whereabouts where)
{
	struct lockstat_hold *present = &history->present;
	pid_t holder = present->holder.pid;

	if (present->released_ns) {
		if (!is_further_reader(history, release))
			lockstat_history_close_hold(histories, history, present->released_ns);
	} else if (holder != LOCKSTAT_TASK_UNKNOWN && holder != releaser) {
		/* Anyone may release a semaphore. It is the taker that had the others wait. */
		if (release->sighting.type == LOCKSTAT_TYPE_SEMAPHORE) {
			present->released_ns = release->sighting.now_ns;
			return;
		}
		lockstat_history_close_hold(histories, history, unseen_release_ns(release));
	}
	release_hold(histories, history, present, release, where);
	history->is_shared = release->by_reader;
}

/* The current context has held the lock since it last changed hands. */
void lockstat_history_release(struct lockstat_histories *histories,
			      struct lockstat_history *history,
			      const struct lockstat_release *release)
{
	pid_t releaser = this_context(release->sighting.type).id;
	struct lockstat_hold *previous;
	struct whereabouts where = { LOCKSTAT_NO_STACK,
				     own_user_stack(histories, release->sighting.type) };

	if (histories->stacks)
		where.stack =
			lockstat_stacks_add(histories->stacks, release->frames, release->nr_frames);
	if (!lockstat_history_take_turn(histories, history))
		return;

	previous = history->previous;
	if (is_overtaken(history, release, releaser)) {
		if (previous && !previous->released_ns &&
		    (previous->holder.pid == releaser ||
		     previous->holder.pid == LOCKSTAT_TASK_UNKNOWN))
			release_hold(histories, history, previous, release, where);
	} else if (!is_repeat(history, release, releaser)) {
		release_present(histories, history, release, releaser, where);
	}
	history->releaser = releaser;
	history->woken = release->woken ? release->woken->pid : 0;
	lockstat_queue_end_turn(&history->queue);
}
