// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>

#include "wait/count.h"
#include "wait/standing.h"

/* Each lock has several counters, since other locks may share any one of them. */
static u16 *takes_of(void *lock, unsigned int nth)
{
	u32 hash = jhash_2words((unsigned long)lock, (unsigned long)lock >> 32, nth);

	return &lockstat_ledgers.takes[hash % ARRAY_SIZE(lockstat_ledgers.takes)];
}

/* When very many locks have waiters, most have one. Its holder is there from begin to end. */
static noinline void begin_without_ledger(struct lockstat_slot *slot)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(slot->stake.takes); i++)
		slot->stake.takes[i] = READ_ONCE(*takes_of(slot->lock, i));
	smp_rmb(); /* a hand-over after our look at the holder shows in those counts */
	lockstat_describe_holder(&slot->key.owner, lockstat_held_by(slot->lock, slot->key.type));
}

/* Returns the length of its owner's hold. */
static noinline u64 end_without_ledger(struct lockstat_slot *slot, u64 ns)
{
	bool has_taken = lockstat_held_by(slot->lock, slot->key.type) == (unsigned long)current;
	bool has_changed_hands = true;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(slot->stake.takes); i++)
		has_changed_hands &= READ_ONCE(*takes_of(slot->lock, i)) != slot->stake.takes[i];
	for (i = 0; has_taken && i < ARRAY_SIZE(slot->stake.takes); i++)
		WRITE_ONCE(*takes_of(slot->lock, i), READ_ONCE(*takes_of(slot->lock, i)) + 1);

	if (has_changed_hands)
		lockstat_describe_nobody(&slot->key.owner, LOCKSTAT_TASK_UNKNOWN);
	return slot->key.owner.id == LOCKSTAT_TASK_UNKNOWN ? 0 : ns;
}

void lockstat_standing_begin(struct lockstat_slot *slot, void *lock, enum lockstat_type type)
{
	bool has_joined;

	if (type == LOCKSTAT_TYPE_MUTEX)
		has_joined =
			lockstat_ledger_join(&slot->stake, lock, LOCKSTAT_TYPE_MUTEX, &slot->began);
	else
		has_joined = lockstat_ledger_join(&slot->stake, lock, type, &slot->began);
	if (unlikely(!has_joined))
		begin_without_ledger(slot);
}

/* @tally is NULL for a wait that is not counted, whose part of the debts is written off. */
static __always_inline void charge(struct lockstat_tally *tally, enum lockstat_type type,
				   const struct lockstat_task *holder, u64 ns, u64 hold_ns)
{
	if (tally)
		lockstat_tally_blame_task(tally, type, holder,
					  (struct lockstat_blame){ ns, hold_ns });
}

static __always_inline void pay_debts(struct lockstat_ledger *ledger, struct lockstat_tally *tally,
				      enum lockstat_type type, u64 ns, u64 now_ns)
{
	s64 left_ns = tally ? ns - ledger->advanced_ns : ns;
	struct lockstat_debt *debt;

	while (lockstat_nr_debts(ledger)) {
		debt = lockstat_debt_at(ledger, ledger->first_debt);
		if ((s64)debt->blame.blame_ns > left_ns &&
		    lockstat_nr_debts(ledger) <= LOCKSTAT_KEPT_DEBTS) {
			if (left_ns > 0) {
				debt->blame.blame_ns -= left_ns;
				charge(tally, type, &debt->holder, left_ns,
				       debt->blame.hold_max_ns);
				left_ns = 0;
			}
			break;
		}
		ledger->first_debt++;
		left_ns -= debt->blame.blame_ns;
		charge(tally, type, &debt->holder, debt->blame.blame_ns, debt->blame.hold_max_ns);
	}

	/* The meter's rounding of the open waits has made the debts too small. */
	if (unlikely(left_ns > 0)) {
		charge(tally, type, &ledger->rivals.holder->task, left_ns,
		       lockstat_ledger_hold_ns(ledger, now_ns));
		ledger->unbooked_ns -= left_ns;
		left_ns = 0;
	}
	if (tally)
		ledger->advanced_ns = -left_ns;
}

/* Gives the wait its owner, and charges as much blame as it was long. Needs the turn. */
static __always_inline void settle(struct lockstat_slot *slot, struct lockstat_ledger *ledger,
				   struct lockstat_tally *tally, enum lockstat_type type, u64 ns)
{
	struct lockstat_rival *own = lockstat_rivals_find(&ledger->rivals, current->pid);
	u64 now_ns = slot->stake.began_ns + ns;
	const struct lockstat_task *owner;
	unsigned long held_by;

	lockstat_ledger_round(ledger, slot->stake.began_ns, now_ns);
	lockstat_ledger_book(ledger, now_ns);
	owner = lockstat_rivals_choose(&ledger->rivals, &slot->stake.marks, own, ns);
	if (likely(owner))
		slot->key.owner = *owner;
	pay_debts(ledger, tally, type, ns, now_ns);

	held_by = lockstat_held_by(slot->lock, type);
	if (likely(held_by == (unsigned long)current)) {
		lockstat_ledger_hand_over(ledger, held_by, own, now_ns);
		lockstat_describe_task(&ledger->rivals.holder->task, current->pid, current);
	} else if (held_by && held_by != ledger->held_by) {
		lockstat_ledger_pass_to(ledger, held_by, now_ns);
	}
}

/* Returns the blame that is left for the wait's own row. */
static __always_inline struct lockstat_blame close_stake(struct lockstat_slot *slot,
							 struct lockstat_tally *tally,
							 enum lockstat_type type, u64 ns)
{
	struct lockstat_ledger *ledger = slot->stake.ledger;

	if (unlikely(!ledger))
		return (struct lockstat_blame){ ns, end_without_ledger(slot, ns) };
	if (unlikely(!lockstat_queue_take_turn(&ledger->queue))) {
		lockstat_ledger_leave(&slot->stake, 0);
		return (struct lockstat_blame){ ns };
	}
	settle(slot, ledger, tally, type, ns);
	lockstat_queue_end_turn(&ledger->queue);
	lockstat_ledger_leave(&slot->stake, ns);
	return (struct lockstat_blame){};
}

/* Only finds the owner: the standing capture is stopped, or has been reset since the begin. */
noinline void lockstat_standing_end_uncounted(struct lockstat_slot *slot, u64 ns)
{
	close_stake(slot, NULL, slot->key.type, ns);
}

static __always_inline void end_counted(struct lockstat_slot *slot,
					struct lockstat_tallies *tallies, enum lockstat_type type,
					u64 ns, u64 spin_ns)
{
	struct lockstat_tally *by_owner = tallies->shaped[LOCKSTAT_BY_OWNER];
	struct lockstat_cost cost = { ns, spin_ns };

	/* Always so. Testing it here spares a test at each charge. */
	if (by_owner)
		cost.blame = close_stake(slot, by_owner, type, ns);
	lockstat_tallies_count_standing(tallies, &slot->key, cost, lockstat_bucket(ns));
}

/* The capture wanted the wait. */
void lockstat_standing_end(struct lockstat_slot *slot, u64 ns, u64 spin_ns)
{
	struct lockstat_capture *capture = lockstat_running_at(LOCKSTAT_STANDING_INDEX);
	struct lockstat_tallies **shelf, *tallies = NULL;

	if (likely(capture))
		tallies = lockstat_take_tallies(capture->cpus, &shelf);
	if (unlikely(!tallies)) {
		if (capture && lockstat_began_in_run(slot, capture))
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_REENTERED]);
		lockstat_standing_end_uncounted(slot, ns);
		return;
	}

	if (unlikely(!lockstat_began_in_run(slot, capture)))
		lockstat_standing_end_uncounted(slot, ns);
	else if (slot->key.type == LOCKSTAT_TYPE_MUTEX)
		end_counted(slot, tallies, LOCKSTAT_TYPE_MUTEX, ns, spin_ns);
	else
		end_counted(slot, tallies, slot->key.type, ns, spin_ns);
	lockstat_shelve(shelf, tallies);
}
