// SPDX-License-Identifier: GPL-2.0
/* What a wait seldom needs of a ledger. */
#include "hold/ledger.h"

struct lockstat_ledgers lockstat_ledgers;

void lockstat_ledgers_init(void)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_NR_LEDGERS; i++)
		lockstat_rivals_init(&lockstat_ledgers.all[i].rivals);
}

struct lockstat_ledger *lockstat_ledger_claim(unsigned long name)
{
	const struct lockstat_queues queues =
		LOCKSTAT_QUEUES(lockstat_ledgers.names, lockstat_ledgers.all, LOCKSTAT_LEDGER_WAYS);
	bool is_first;

	return (void *)lockstat_queue_claim(&queues, name, &is_first);
}

/* Makes room for a debt. The two newest become one, which is nobody's unless both were one task's. */
static void merge_debts(struct lockstat_ledger *ledger)
{
	struct lockstat_debt *from = lockstat_debt_at(ledger, --ledger->end_debt);
	struct lockstat_debt *to = lockstat_debt_at(ledger, ledger->end_debt - 1);

	to->blame.blame_ns += from->blame.blame_ns;
	to->blame.hold_max_ns = max(to->blame.hold_max_ns, from->blame.hold_max_ns);
	if (to->holder.id != from->holder.id) {
		lockstat_describe_nobody(&to->holder, LOCKSTAT_TASK_UNKNOWN);
		to->blame.hold_max_ns = 0;
	}
}

/* Like lockstat_ledger_hand_over(), for any holder. */
void lockstat_ledger_pass_to(struct lockstat_ledger *ledger, unsigned long held_by, u64 now_ns)
{
	struct lockstat_rivals *rivals = &ledger->rivals;
	struct lockstat_rival *place;
	struct lockstat_task holder;

	lockstat_describe_holder(&holder, held_by);
	place = lockstat_rivals_find(rivals, holder.id);
	/* No end may have chosen another since the last newcomer. */
	if (!place && rivals->spare == rivals->holder)
		rivals->spare = &rivals->all[(rivals->spare->number + 1) % LOCKSTAT_NR_RIVALS];
	lockstat_ledger_hand_over(ledger, held_by, place, now_ns);
	rivals->holder->task = holder;
}

/* For a begin which finds that the lock has changed hands, though no wait has ended yet. */
void lockstat_ledger_catch_up(struct lockstat_ledger *ledger, void *lock, enum lockstat_type type,
			      u64 now_ns)
{
	unsigned long held_by;

	if (!lockstat_queue_take_turn(&ledger->queue))
		return;

	/* Again, or we could undo a hand-over that came after our first look. */
	held_by = lockstat_held_by(lock, type);
	if (held_by && held_by != ledger->held_by) {
		lockstat_ledger_book(ledger, now_ns);
		if (lockstat_nr_debts(ledger) == LOCKSTAT_NR_DEBTS)
			merge_debts(ledger);
		lockstat_ledger_pass_to(ledger, held_by, now_ns);
	}
	lockstat_queue_end_turn(&ledger->queue);
}
