// SPDX-License-Identifier: GPL-2.0
#include "base/memory.h"
#include "capture/sharing.h"
#include "capture/stream.h"
#include "hold/handover.h"
#include "key/describe.h"

enum {
	PLACE_FREE,
	PLACE_TAKEN,
	PLACE_READY
};

/* @stack_depth is 0 if no owner's stack is wanted. The caller fills in what is the capture's. */
struct lockstat_sharing *lockstat_sharing_alloc(struct pid_namespace *pid_ns, u32 stack_depth)
{
	struct lockstat_sharing *sharing = lockstat_alloc(sizeof(*sharing));
	unsigned int i;

	if (!sharing)
		return NULL;
	sharing->histories.pid_ns = pid_ns;

	for (i = 0; i < ARRAY_SIZE(sharing->shares); i++) {
		sharing->shares[i] = lockstat_alloc_percpu(sizeof(struct lockstat_shares),
							   __alignof__(struct lockstat_shares));
		if (!sharing->shares[i])
			goto err_free;
	}
	if (stack_depth) {
		sharing->histories.stacks = lockstat_alloc(sizeof(struct lockstat_stacks));
		if (!sharing->histories.stacks)
			goto err_free;
		sharing->histories.stacks->depth = stack_depth;
	}
	return sharing;

err_free:
	lockstat_sharing_free(sharing);
	return NULL;
}

void lockstat_sharing_free(struct lockstat_sharing *sharing)
{
	unsigned int i;

	lockstat_free(sharing->histories.stacks);
	for (i = 0; i < ARRAY_SIZE(sharing->shares); i++)
		free_percpu(sharing->shares[i]);
	lockstat_free(sharing);
}

size_t lockstat_sharing_bytes(const struct lockstat_sharing *sharing)
{
	return sizeof(*sharing) + (sharing->histories.stacks ? sizeof(struct lockstat_stacks) : 0) +
	       num_possible_cpus() * ARRAY_SIZE(sharing->shares) * sizeof(struct lockstat_shares);
}

static void set_owner(struct lockstat_key *key, const struct lockstat_histories *histories,
		      const struct lockstat_holder *holder)
{
	key->owner = holder->task;
	if (histories->wants_namesakes)
		lockstat_describe_namesakes(&key->owner_comm, &holder->task);
	key->owner_cgroup = holder->cgroup;
	key->owner_throttler = holder->throttler;
	key->owner_user_stack = holder->user_stack;
	key->owner_state = holder->state;
	key->owner_origin = holder->origin;
	if (histories->stacks)
		lockstat_stacks_get(histories->stacks, holder->stack, key);
}

static void share_out(struct lockstat_sharing *sharing, struct lockstat_tallies *tallies,
		      const struct lockstat_history *history, struct lockstat_ended_wait *wait)
{
	struct lockstat_shares *shares = this_cpu_ptr(sharing->shares[!!in_nmi()]);
	const struct lockstat_portion *owner = lockstat_shares_find(shares, history, &wait->span);
	const struct lockstat_cost cost = { wait->span.ns, wait->spin_ns, owner->blame };
	const struct lockstat_portion *portion;
	struct lockstat_key *key = &wait->key;
	struct lockstat_event *event;

	for (portion = shares->portions; portion < shares->portions + shares->count; portion++) {
		if (!tallies || portion == owner || !portion->blame.blame_ns)
			continue;
		set_owner(key, &sharing->histories, &portion->holder);
		lockstat_tallies_blame(tallies, key, &portion->blame);
	}

	set_owner(key, &sharing->histories, &owner->holder);
	if (tallies)
		lockstat_tallies_count(tallies, key, &cost);

	event = sharing->stream ? lockstat_stream_prepare(sharing->stream, key, &cost) : NULL;
	if (event) {
		event->nr_shares = lockstat_shares_list(shares, event->shares);
		lockstat_stream_commit(sharing->stream, event);
	}
}

static bool take_place(struct lockstat_backlog *backlog, unsigned int index, unsigned int state)
{
	return READ_ONCE(backlog->states[index]) == state &&
	       cmpxchg(&backlog->states[index], state, PLACE_TAKEN) == state;
}

static void return_place(struct lockstat_backlog *backlog, unsigned int index, unsigned int state)
{
	/* Our use of it comes before the cmpxchg() of the next. */
	smp_store_release(&backlog->states[index], state);
}

static bool put_off(struct lockstat_backlog *backlog, const struct lockstat_ended_wait *wait)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_BACKLOG_WAITS; i++) {
		if (take_place(backlog, i, PLACE_FREE)) {
			backlog->waits[i] = *wait;
			return_place(backlog, i, PLACE_READY);
			return true;
		}
	}
	return false;
}

static void work_off(struct lockstat_sharing *sharing, struct lockstat_tallies *tallies,
		     struct lockstat_backlog *backlog)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_BACKLOG_WAITS; i++) {
		struct lockstat_ended_wait *wait = &backlog->waits[i];
		struct lockstat_history *history;

		if (!take_place(backlog, i, PLACE_READY))
			continue;
		history = lockstat_history_visit(&sharing->histories, wait->span.queue);
		if (wait->epoch >= READ_ONCE(*sharing->first_epoch))
			share_out(sharing, tallies, history, wait);
		if (history)
			lockstat_queue_leave(&history->queue);
		return_place(backlog, i, PLACE_FREE);
	}
}

/* Returns NULL unless the lock has a long queue, or has had one. A stream cannot wait. */
static struct lockstat_backlog *backlog_of(struct lockstat_sharing *sharing,
					   const struct lockstat_history *history)
{
	struct lockstat_ring *ring = history ? READ_ONCE(history->ring) : NULL;

	return ring && !sharing->stream ? &sharing->backlogs[ring - sharing->histories.rings] :
					  NULL;
}

/* @history is the one that @wait has joined, or NULL. */
void lockstat_sharing_count(struct lockstat_sharing *sharing, struct lockstat_tallies *tallies,
			    struct lockstat_history *history, struct lockstat_ended_wait *wait)
{
	struct lockstat_backlog *backlog = tallies ? backlog_of(sharing, history) : NULL;

	if (backlog) {
		if (put_off(backlog, wait))
			return;
		/* The queue is draining, and what is put off for too long loses its holders. */
		work_off(sharing, tallies, backlog);
	}
	share_out(sharing, tallies, history, wait);
}

static void work_off_here(struct lockstat_sharing *sharing, struct lockstat_backlog *backlog)
{
	struct lockstat_tallies **shelf, *tallies = lockstat_take_tallies(sharing->cpus, &shelf);

	if (tallies) {
		work_off(sharing, tallies, backlog);
		lockstat_shelve(shelf, tallies);
	}
}

/* The caller has joined @history, and has no tallies in hand. */
void lockstat_sharing_help(struct lockstat_sharing *sharing, struct lockstat_history *history)
{
	struct lockstat_backlog *backlog = backlog_of(sharing, history);

	if (backlog)
		work_off_here(sharing, backlog);
}

/* For all who have joined or visited @history. The last must not leave a wait without it. */
void lockstat_sharing_leave(struct lockstat_sharing *sharing, struct lockstat_history *history)
{
	if (atomic_add_unless(&history->queue.waiters, -1, 1))
		return;
	smp_rmb(); /* failing orders nothing, and we must see the ring of those who have left */
	lockstat_sharing_help(sharing, history);
	lockstat_history_leave_last(history);
}

/* Counts every wait that was put off. For the tables' reader, with interrupts on. */
void lockstat_sharing_flush(struct lockstat_sharing *sharing)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_NR_RINGS; i++) {
		local_irq_disable();
		work_off_here(sharing, &sharing->backlogs[i]);
		local_irq_enable();
	}
}
