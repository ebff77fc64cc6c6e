// SPDX-License-Identifier: GPL-2.0
#include "wait/count.h"
#include "wait/standing.h"

static u16 *takes_of(void *lock)
{
	return &lockstat_ledgers.takes[hash_ptr(lock, LOCKSTAT_TAKES_BITS)];
}

/* When very many locks have waiters, most have one. Its holder is there from begin to end. */
static noinline void begin_without_ledger(struct lockstat_slot *slot)
{
	slot->stake.takes = READ_ONCE(*takes_of(slot->lock));
	lockstat_describe_holder(&slot->key.owner, lockstat_held_by(slot->lock, slot->key.type));
}

/* Returns the length of its owner's hold. */
static noinline u64 end_without_ledger(struct lockstat_slot *slot, u64 ns)
{
	u16 *takes = takes_of(slot->lock);

	if (READ_ONCE(*takes) != slot->stake.takes)
		lockstat_describe_nobody(&slot->key.owner, LOCKSTAT_TASK_UNKNOWN);
	if (lockstat_held_by(slot->lock, slot->key.type) == (unsigned long)current)
		WRITE_ONCE(*takes, READ_ONCE(*takes) + 1);
	return slot->key.owner.id == LOCKSTAT_TASK_UNKNOWN ? 0 : ns;
}

void lockstat_standing_begin(struct lockstat_slot *slot, void *lock, enum lockstat_type type)
{
	if (unlikely(!lockstat_ledger_join(&slot->stake, lock, type, &slot->began)))
		begin_without_ledger(slot);
}

/* @tally is NULL for a wait that is not counted, whose part of the debts is written off. */
static __always_inline void charge(struct lockstat_tally *tally, enum lockstat_type type,
				   const struct lockstat_task *holder, u64 ns, u64 hold_ns)
{
	if (likely(tally))
		lockstat_tally_blame_task(tally, type, holder,
					  (struct lockstat_blame){ ns, hold_ns });
}

static __always_inline void pay_debts(struct lockstat_ledger *ledger, struct lockstat_tally *tally,
				      enum lockstat_type type, u64 ns, u64 now_ns)
{
	u64 advanced_ns = likely(tally) ? min(ledger->advanced_ns, ns) : 0;

	ledger->advanced_ns -= advanced_ns;
	ns -= advanced_ns;

	while (lockstat_nr_debts(ledger) > (ns ? 0 : LOCKSTAT_KEPT_DEBTS)) {
		struct lockstat_debt *debt = lockstat_debt_at(ledger, ledger->first_debt);
		bool must_go = lockstat_nr_debts(ledger) > LOCKSTAT_KEPT_DEBTS;
		u64 charged_ns = must_go ? debt->blame.blame_ns : min(debt->blame.blame_ns, ns);
		u64 own_ns = min(charged_ns, ns);

		charge(tally, type, &debt->holder, charged_ns, debt->blame.hold_max_ns);
		ns -= own_ns;
		if (likely(tally))
			ledger->advanced_ns += charged_ns - own_ns;
		debt->blame.blame_ns -= charged_ns;
		ledger->first_debt += !debt->blame.blame_ns;
	}

	/* The meter's rounding of the open waits has made the debts too small. */
	if (unlikely(ns)) {
		charge(tally, type, &ledger->rivals[ledger->holder].task, ns,
		       lockstat_ledger_hold_ns(ledger, now_ns));
		ledger->unbooked_ns -= ns;
	}
}

/* Gives the wait its owner, and charges as much blame as it was long. */
static __always_inline void settle(struct lockstat_slot *slot, struct lockstat_tally *tally, u64 ns)
{
	struct lockstat_ledger *ledger = slot->stake.ledger;
	unsigned long held_by = lockstat_held_by(slot->lock, slot->key.type);
	u64 now_ns = slot->stake.began_ns + ns;
	const struct lockstat_task *owner;
	struct lockstat_task holder = {};

	lockstat_ledger_round(ledger, slot->stake.began_ns, now_ns);
	lockstat_ledger_book(ledger, now_ns);
	owner = lockstat_ledger_owner(ledger, &slot->stake);
	if (likely(owner))
		slot->key.owner = *owner;
	pay_debts(ledger, tally, slot->key.type, ns, now_ns);

	if (likely(held_by == (unsigned long)current) || (held_by && held_by != ledger->held_by)) {
		lockstat_describe_holder(&holder, held_by);
		lockstat_ledger_hand_over(ledger, held_by, &holder, now_ns);
	}
}

/* The capture wanted the wait, but may have been stopped or reset since. */
void lockstat_standing_end(struct lockstat_slot *slot, u64 ns, u64 spin_ns)
{
	struct lockstat_capture *capture = lockstat_running_at(LOCKSTAT_STANDING_INDEX);
	struct lockstat_ledger *ledger = slot->stake.ledger;
	struct lockstat_tallies **shelf, *tallies = NULL;
	struct lockstat_cost cost = { ns, spin_ns };
	struct lockstat_tally *by_owner = NULL;

	if (likely(capture))
		tallies = lockstat_take_tallies(capture->cpus, &shelf);
	if (likely(tallies && lockstat_began_in_run(slot, capture)))
		by_owner = tallies->shaped[LOCKSTAT_BY_OWNER];

	if (unlikely(!ledger)) {
		cost.blame = (struct lockstat_blame){ ns, end_without_ledger(slot, ns) };
	} else if (likely(lockstat_queue_take_turn(&ledger->queue))) {
		settle(slot, by_owner, ns);
		lockstat_queue_end_turn(&ledger->queue);
		lockstat_ledger_leave(&slot->stake, ns);
	} else {
		cost.blame.blame_ns = ns;
		lockstat_ledger_leave(&slot->stake, 0);
	}

	if (likely(by_owner))
		lockstat_tallies_count_standing(tallies, &slot->key, cost, lockstat_bucket(ns));
	if (likely(tallies))
		lockstat_shelve(shelf, tallies);
	else if (capture)
		atomic64_inc(&capture->losses[LOCKSTAT_LOSS_REENTERED]);
}
