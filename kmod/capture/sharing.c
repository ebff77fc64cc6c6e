// SPDX-License-Identifier: GPL-2.0
#include "capture/memory.h"
#include "capture/sharing.h"
#include "capture/stream.h"
#include "hold/handover.h"

enum {
	PLACE_FREE,
	PLACE_TAKEN,
	PLACE_READY
};

/* What it has allocated is freed with the capture, even if it fails. */
int lockstat_sharing_alloc(struct lockstat_capture *capture)
{
	struct lockstat_sharing *sharing = lockstat_alloc(sizeof(*sharing));
	struct lockstat_histories *histories;
	unsigned int i;

	if (!sharing)
		return -ENOMEM;
	capture->sharing = sharing;
	histories = &sharing->histories;
	histories->pid_ns = capture->pid_ns;

	for (i = 0; i < ARRAY_SIZE(sharing->shares); i++) {
		sharing->shares[i] = lockstat_alloc_percpu(sizeof(struct lockstat_shares),
							   __alignof__(struct lockstat_shares));
		if (!sharing->shares[i])
			return -ENOMEM;
	}
	if (capture->needs & LOCKSTAT_KEY_OWNER_STACK) {
		histories->stacks = lockstat_alloc(sizeof(*histories->stacks));
		if (!histories->stacks)
			return -ENOMEM;
		histories->stacks->depth = capture->stack_depth;
	}
	return 0;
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

static void set_owner(struct lockstat_key *key, const struct lockstat_stacks *stacks,
		      const struct lockstat_holder *holder)
{
	key->owner = holder->task;
	key->owner_state = holder->state;
	key->owner_origin = holder->origin;
	if (stacks)
		lockstat_stacks_get(stacks, holder->stack, key);
}

static void share_out(struct lockstat_capture *capture, struct lockstat_tallies *tallies,
		      const struct lockstat_history *history, struct lockstat_ended_wait *wait)
{
	struct lockstat_shares *shares = this_cpu_ptr(capture->sharing->shares[!!in_nmi()]);
	const struct lockstat_portion *owner = lockstat_shares_find(shares, history, &wait->span);
	const struct lockstat_cost cost = { wait->span.ns, wait->spin_ns, owner->blame };
	const struct lockstat_stacks *stacks = capture->sharing->histories.stacks;
	const struct lockstat_portion *portion;
	struct lockstat_key *key = &wait->key;
	struct lockstat_event *event;

	for (portion = shares->portions; portion < shares->portions + shares->count; portion++) {
		if (!tallies || portion == owner || !portion->blame.blame_ns)
			continue;
		set_owner(key, stacks, &portion->holder);
		lockstat_tallies_blame(tallies, key, &portion->blame);
	}

	set_owner(key, stacks, &owner->holder);
	if (tallies)
		lockstat_tallies_count(tallies, key, &cost);

	event = capture->stream ? lockstat_stream_prepare(capture->stream, key, &cost) : NULL;
	if (event) {
		event->nr_shares = lockstat_shares_list(shares, event->shares);
		lockstat_stream_commit(capture->stream, event);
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

static void work_off(struct lockstat_capture *capture, struct lockstat_tallies *tallies,
		     struct lockstat_backlog *backlog)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_BACKLOG_WAITS; i++) {
		struct lockstat_ended_wait *wait = &backlog->waits[i];
		struct lockstat_history *history;

		if (!take_place(backlog, i, PLACE_READY))
			continue;
		history = lockstat_history_visit(&capture->sharing->histories, wait->span.queue);
		if (wait->epoch >= READ_ONCE(capture->first_epoch))
			share_out(capture, tallies, history, wait);
		if (history)
			lockstat_history_leave(history);
		return_place(backlog, i, PLACE_FREE);
	}
}

/* Returns NULL unless the lock has a long queue, or has had one. A stream cannot wait. */
static struct lockstat_backlog *backlog_of(struct lockstat_capture *capture,
					   const struct lockstat_history *history)
{
	struct lockstat_ring *ring = history ? READ_ONCE(history->ring) : NULL;
	struct lockstat_sharing *sharing = capture->sharing;

	return ring && !capture->stream ? &sharing->backlogs[ring - sharing->histories.rings] :
					  NULL;
}

/* @history is the one that @wait has joined, or NULL. */
void lockstat_sharing_count(struct lockstat_capture *capture, struct lockstat_tallies *tallies,
			    struct lockstat_history *history, struct lockstat_ended_wait *wait)
{
	struct lockstat_backlog *backlog = tallies ? backlog_of(capture, history) : NULL;

	if (backlog) {
		if (atomic_read(&history->queue.waiters) > 1 && put_off(backlog, wait))
			return;
		/* The queue is draining, and what is put off for too long loses its holders. */
		work_off(capture, tallies, backlog);
	}
	share_out(capture, tallies, history, wait);
}

static void work_off_here(struct lockstat_capture *capture, struct lockstat_backlog *backlog)
{
	struct lockstat_tallies **shelf, *tallies = lockstat_take_tallies(capture, &shelf);

	if (tallies) {
		work_off(capture, tallies, backlog);
		lockstat_shelve(shelf, tallies);
	}
}

/* For a wait that has just joined @history, and has no tallies in hand. */
void lockstat_sharing_help(struct lockstat_capture *capture, struct lockstat_history *history)
{
	struct lockstat_backlog *backlog = backlog_of(capture, history);

	if (backlog)
		work_off_here(capture, backlog);
}

/* Counts every wait that was put off. For the tables' reader, with interrupts on. */
void lockstat_sharing_flush(struct lockstat_capture *capture)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_NR_RINGS; i++) {
		local_irq_disable();
		work_off_here(capture, &capture->sharing->backlogs[i]);
		local_irq_enable();
	}
}
