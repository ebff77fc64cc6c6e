// SPDX-License-Identifier: GPL-2.0
#include <linux/processor.h>
#include <linux/string.h>

#include "hold/shares.h"
#include "key/context.h"

struct span {
	u64 began_ns;
	u64 ended_ns;
	s32 waiter;
	u64 left_ns; /* that has no holder so far */
	u64 own_ns; /* that fell into the waiter's own holds */
};

static void start_over(struct lockstat_shares *shares, struct span *span)
{
	shares->portions[0] = (struct lockstat_portion){
		.holder.task.id = LOCKSTAT_TASK_UNKNOWN,
		.holder.pid = LOCKSTAT_TASK_UNKNOWN,
	};
	shares->count = 1;
	memset(shares->chains, 0, sizeof(shares->chains));
	span->left_ns = span->ended_ns - span->began_ns;
	span->own_ns = 0;
}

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

/* @hold may be changing, and then all of this is done again. */
static void add_hold(struct lockstat_shares *shares, struct span *span,
		     const struct lockstat_hold *hold, u64 end_ns)
{
	s64 overlap_ns = min(end_ns, span->ended_ns) - max(hold->start_ns, span->began_ns);
	struct lockstat_blame blame;

	if (overlap_ns <= 0 || hold->holder.pid == LOCKSTAT_TASK_UNKNOWN)
		return;

	blame.blame_ns = min_t(u64, overlap_ns, span->left_ns);
	blame.hold_max_ns = max_t(s64, (hold->released_ns ?: end_ns) - hold->start_ns, 0);
	span->left_ns -= blame.blame_ns;
	/* All interrupts have one id, and so have all idle tasks. */
	if (hold->holder.pid == span->waiter && span->waiter > 0)
		span->own_ns += blame.blame_ns;
	else
		add_to_portion(shares, portion_of(shares, &hold->holder), &blame);
}

static void add_holds(struct lockstat_shares *shares, struct span *span,
		      const struct lockstat_history *history)
{
	const struct lockstat_ring *ring = READ_ONCE(history->ring);
	unsigned long count = ring ? READ_ONCE(ring->count) : 0;
	unsigned int i;

	add_hold(shares, span, &history->present, span->ended_ns);
	for (i = 1; i <= min_t(unsigned long, count, LOCKSTAT_RING_HOLDS); i++) {
		const struct lockstat_hold *hold = &ring->holds[(count - i) % LOCKSTAT_RING_HOLDS];

		if (hold->end_ns <= span->began_ns)
			break;
		add_hold(shares, span, hold, hold->end_ns);
	}
	for (i = READ_ONCE(history->nr_kept); i; i--)
		add_hold(shares, span, &history->kept[i - 1], history->kept[i - 1].end_ns);
}

/* Readers end in crowds, so this takes no turn. It fails if the history keeps changing. */
static bool read_history(struct lockstat_shares *shares, struct span *span,
			 const struct lockstat_history *history, unsigned long name)
{
	unsigned int tries = 0, readings = 0;

	while (tries++ < LOCKSTAT_TURN_TRIES && readings < 3) {
		/* See lockstat_queue_end_turn(). */
		unsigned long turns = smp_load_acquire(&history->queue.turns);

		if (turns & 1) {
			cpu_relax();
			continue;
		}
		if (READ_ONCE(history->queue.name) != name)
			return false;

		readings++;
		start_over(shares, span);
		add_holds(shares, span, history);
		smp_rmb(); /* all of that was read before we look whether it has changed */
		if (READ_ONCE(history->queue.turns) == turns)
			return true;
	}
	return false;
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
 * lockstat_shares_find() - share out a wait of the current context
 * @shares: gets portions that add up to @ns
 * @history: that the wait has joined; or NULL
 * @name: of its lock
 * @began_ns: its begin
 * @ns: its length
 *
 * Return: the portion whose row is to have the wait itself.
 */
const struct lockstat_portion *lockstat_shares_find(struct lockstat_shares *shares,
						    const struct lockstat_history *history,
						    unsigned long name, u64 began_ns, u64 ns)
{
	struct span span = {
		.began_ns = began_ns,
		.ended_ns = began_ns + ns,
		.waiter = lockstat_context() == LOCKSTAT_IN_TASK ? current->pid : 0,
	};
	struct lockstat_portion *owner;

	if (!history || !read_history(shares, &span, history, name))
		start_over(shares, &span);
	add_to_portion(shares, shares->portions, &(struct lockstat_blame){ span.left_ns });

	/* The lock was on its way from the waiter, or to it. No task waits for itself. */
	owner = &shares->portions[most_blamed(shares)->largest];
	add_to_portion(shares, owner, &(struct lockstat_blame){ span.own_ns });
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
