// SPDX-License-Identifier: GPL-2.0
#include <linux/processor.h>
#include <linux/string.h>

#include "hold/shares.h"

/* The part of a history that a turn may change. */
struct latest {
	struct lockstat_hold holds[LOCKSTAT_KEPT_HOLDS + 2];
	unsigned int count;
	const struct lockstat_ring *ring;
	unsigned long in_ring; /* earlier holds that were ever added there */
};

static struct lockstat_portion *portion_of(struct lockstat_shares *shares,
					   const struct lockstat_holder *holder)
{
	u16 *chain = &shares->chains[(u32)holder->pid % LOCKSTAT_PORTION_CHAINS];
	u16 index, kin = shares->count;
	struct lockstat_portion *portion;

	for (index = *chain; index; index = portion->next) {
		portion = &shares->portions[index];
		if (portion->holder.pid != holder->pid)
			continue;
		if (!memcmp(&portion->holder, holder, sizeof(*holder)))
			return portion;
		kin = portion->kin;
	}

	index = shares->count++;
	portion = &shares->portions[index];
	*portion = (struct lockstat_portion){
		.holder = *holder,
		.next = *chain,
		.kin = kin,
		.largest = index,
	};
	*chain = index;
	return portion;
}

static void add_to_portion(struct lockstat_shares *shares, struct lockstat_portion *portion,
			   const struct lockstat_blame *blame)
{
	struct lockstat_portion *kin = &shares->portions[portion->kin];

	lockstat_blame_add(&portion->blame, blame);
	lockstat_blame_add(&kin->of_task, blame);
	if (portion->blame.blame_ns > shares->portions[kin->largest].blame.blame_ns)
		kin->largest = portion - shares->portions;
}

static void add_hold(struct lockstat_shares *shares, const struct lockstat_span *span,
		     const struct lockstat_hold *hold)
{
	s64 overlap_ns =
		min(hold->end_ns, span->began_ns + span->ns) - max(hold->start_ns, span->began_ns);
	struct lockstat_blame blame;

	if (overlap_ns <= 0 || hold->holder.pid == LOCKSTAT_TASK_UNKNOWN)
		return;

	blame.blame_ns = min_t(u64, overlap_ns, shares->left_ns);
	blame.hold_max_ns = max_t(s64, (hold->released_ns ?: hold->end_ns) - hold->start_ns, 0);
	shares->left_ns -= blame.blame_ns;
	/* All idle tasks have one id. */
	if (hold->holder.pid == span->waiter && span->waiter)
		shares->own_ns += blame.blame_ns;
	else
		add_to_portion(shares, portion_of(shares, &hold->holder), &blame);
}

static void copy_latest(struct latest *latest, const struct lockstat_history *history,
			const struct lockstat_span *span)
{
	const struct lockstat_hold *kept = history->kept + READ_ONCE(history->nr_kept);

	latest->holds[0] = history->present;
	latest->holds[0].end_ns = span->began_ns + span->ns;
	latest->count = 1;
	while (kept-- > history->kept)
		if (kept->end_ns > span->began_ns)
			latest->holds[latest->count++] = *kept;

	latest->ring = READ_ONCE(history->ring);
	latest->in_ring = latest->ring ? READ_ONCE(latest->ring->count) : 0;
	/* A late release may yet name its holder. */
	if (latest->in_ring)
		latest->holds[latest->count++] =
			latest->ring->holds[--latest->in_ring % LOCKSTAT_RING_HOLDS];
}

/* Readers end in crowds, so this takes no turn. It fails if the history keeps changing. */
static bool read_latest(struct latest *latest, const struct lockstat_history *history,
			const struct lockstat_span *span)
{
	unsigned int tries;

	for (tries = 0; tries < LOCKSTAT_TURN_TRIES; tries++, lockstat_pause()) {
		/* See lockstat_queue_end_turn(). */
		unsigned long turns = smp_load_acquire(&history->queue.turns);

		if (turns & 1)
			continue;
		if (READ_ONCE(history->queue.name) != span->queue)
			return false;
		copy_latest(latest, history, span);
		smp_rmb(); /* all of that was read before we look whether it has changed */
		if (READ_ONCE(history->queue.turns) == turns)
			return true;
	}
	return false;
}

/* The caller has joined the history, which thus keeps its ring. */
static void add_holds(struct lockstat_shares *shares, const struct lockstat_span *span,
		      const struct lockstat_history *history)
{
	struct lockstat_hold hold;
	struct latest latest;

	if (!read_latest(&latest, history, span))
		return;
	while (latest.count)
		add_hold(shares, span, &latest.holds[--latest.count]);

	while (latest.in_ring--) {
		hold = latest.ring->holds[latest.in_ring % LOCKSTAT_RING_HOLDS];
		smp_rmb(); /* pairs with the barrier of whoever adds to the ring */
		if (READ_ONCE(latest.ring->count) - latest.in_ring > LOCKSTAT_RING_HOLDS ||
		    hold.end_ns <= span->began_ns)
			break;
		add_hold(shares, span, &hold);
	}
}

/* Returns the first portion of the task with most blame. */
static struct lockstat_portion *most_blamed(struct lockstat_shares *shares)
{
	struct lockstat_portion *portion, *most = shares->portions;

	for (portion = most + 1; portion < shares->portions + shares->count; portion++)
		if (portion->of_task.blame_ns > most->of_task.blame_ns)
			most = portion;
	return most;
}

/**
 * lockstat_shares_find() - share out a wait
 * @shares: gets portions that add up to its length
 * @history: of its lock, which the caller has joined; or NULL
 * @span: the wait
 *
 * Return: the portion whose row is to have the wait itself.
 */
const struct lockstat_portion *lockstat_shares_find(struct lockstat_shares *shares,
						    const struct lockstat_history *history,
						    const struct lockstat_span *span)
{
	struct lockstat_portion *owner;

	shares->portions[0] = (struct lockstat_portion){
		.holder = LOCKSTAT_NO_HOLDER,
	};
	shares->count = 1;
	shares->left_ns = span->ns;
	shares->own_ns = 0;
	memset(shares->chains, 0, sizeof(shares->chains));
	if (history)
		add_holds(shares, span, history);
	add_to_portion(shares, shares->portions, &(struct lockstat_blame){ shares->left_ns });

	/* The lock was on its way from the waiter, or to it. No task waits for itself. */
	owner = &shares->portions[most_blamed(shares)->largest];
	add_to_portion(shares, owner, &(struct lockstat_blame){ shares->own_ns });
	return owner;
}

/* Lists the most blamed tasks, and returns how many. It can be done only once. */
unsigned int lockstat_shares_list(struct lockstat_shares *shares, struct lockstat_share *list)
{
	unsigned int count;

	for (count = 0; count < LOCKSTAT_MAX_SHARES; count++) {
		struct lockstat_portion *kin = most_blamed(shares);

		if (!kin->of_task.blame_ns)
			break;
		list[count].holder = shares->portions[kin->largest].holder.task;
		list[count].blame = kin->of_task;
		kin->of_task.blame_ns = 0;
	}
	return count;
}
