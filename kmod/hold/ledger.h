/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Blame for the standing capture, at a cost that does not grow with the queue.
 *
 * It need not know which waiter suffered from which holder. So at each hand-over the
 * holder runs up one debt: the length of its hold, times the number of tasks that
 * waited. Each wait that ends then has its length charged to the oldest debts. The
 * blame thus adds up to the time waited, and is exact once the queue has drained.
 * A long queue has more debts than fit, and the oldest are charged in advance.
 *
 * All hand-overs are read from the lock's owner field, so this is only for such locks.
 */
#ifndef LOCKSTAT_HOLD_LEDGER_H
#define LOCKSTAT_HOLD_LEDGER_H

#include "hold/queue.h"
#include "hold/rivals.h"
#include "key/describe.h"

#define LOCKSTAT_NR_LEDGERS 256
#define LOCKSTAT_LEDGER_WAYS 8
#define LOCKSTAT_NR_DEBTS 8
/* A begin has no tally to charge, so an end leaves room for the hand-overs that begins see. */
#define LOCKSTAT_KEPT_DEBTS 6

struct lockstat_debt {
	struct lockstat_task holder;
	struct lockstat_blame blame; /* that has yet to be charged */
};

struct lockstat_ledger {
	struct lockstat_queue queue;
	atomic64_t meter; /* see lockstat_meter_read() */
	u64 booked_ns; /* up to when debts have been run up */
	u64 booked_reading; /* of @meter, then */
	s64 unbooked_ns; /* too little for a debt, or too much that the last one had */
	u64 taken_ns; /* when the present hold began */
	u64 advanced_ns; /* charged for waits that are still open */
	unsigned long held_by; /* as lockstat_held_by() last gave it */
	unsigned int first_debt, end_debt; /* @debts is a ring */
	struct lockstat_rivals rivals;
	struct lockstat_debt debts[LOCKSTAT_NR_DEBTS];
} ____cacheline_aligned;

struct lockstat_ledgers {
	unsigned long names[LOCKSTAT_NR_LEDGERS];
	struct lockstat_ledger all[LOCKSTAT_NR_LEDGERS];
	/* Of locks that found no ledger, by a hash: how often a waiter has taken one. */
	u16 takes[8192];
};

extern struct lockstat_ledgers lockstat_ledgers;

/* What a wait keeps of its lock's ledger. */
struct lockstat_stake {
	struct lockstat_ledger *ledger; /* NULL unless it has joined one */
	u64 began_ns;
	union {
		struct lockstat_marks marks; /* at its begin */
		u16 takes[3]; /* likewise, if it found no ledger */
	};
};

void lockstat_ledgers_init(void);
struct lockstat_ledger *lockstat_ledger_claim(unsigned long name);
void lockstat_ledger_pass_to(struct lockstat_ledger *ledger, unsigned long held_by, u64 now_ns);
void lockstat_ledger_catch_up(struct lockstat_ledger *ledger, void *lock, enum lockstat_type type,
			      u64 now_ns);

/*
 * All the time waited so far is the number of waiters times the present time, less the
 * time of each begin, plus that of each end. A meter has that number in its low bits, and
 * that sum above them. So a begin changes it in one step, with no turn, and a reading is
 * right in whatever order they come. One hold may cause 200 days of waiting.
 */
#define LOCKSTAT_METER_WAITER_BITS 18
#define LOCKSTAT_METER_WAITERS (BIT_ULL(LOCKSTAT_METER_WAITER_BITS) - 1)
#define LOCKSTAT_METER_UNIT_BITS 9

static __always_inline u64 lockstat_meter_time(u64 ns)
{
	return ns >> LOCKSTAT_METER_UNIT_BITS << LOCKSTAT_METER_WAITER_BITS;
}

static __always_inline u64 lockstat_meter_read(const struct lockstat_ledger *ledger, u64 now_ns)
{
	u64 meter = atomic64_read(&ledger->meter), waiters = meter & LOCKSTAT_METER_WAITERS;

	return meter - waiters + waiters * lockstat_meter_time(now_ns);
}

/* Of the difference between two readings. */
static __always_inline s64 lockstat_meter_ns(s64 difference)
{
	return difference >> (LOCKSTAT_METER_WAITER_BITS - LOCKSTAT_METER_UNIT_BITS);
}

static __always_inline struct lockstat_debt *lockstat_debt_at(struct lockstat_ledger *ledger,
							      unsigned int position)
{
	return &ledger->debts[position % LOCKSTAT_NR_DEBTS];
}

static __always_inline unsigned int lockstat_nr_debts(const struct lockstat_ledger *ledger)
{
	return ledger->end_debt - ledger->first_debt;
}

/* Time that has no known holder is no hold. */
static __always_inline u64 lockstat_ledger_hold_ns(const struct lockstat_ledger *ledger, u64 now_ns)
{
	if (ledger->rivals.holder->task.id == LOCKSTAT_TASK_UNKNOWN)
		return 0;
	return max_t(s64, now_ns - ledger->taken_ns, 0);
}

/* For the first waiter, which has the turn. What happened while nobody waited is not known. */
static __always_inline void lockstat_ledger_open(struct lockstat_ledger *ledger, unsigned long name,
						 unsigned long held_by, u64 now_ns)
{
	ledger->queue.name = name;
	ledger->booked_ns = now_ns;
	ledger->booked_reading = lockstat_meter_read(ledger, now_ns);
	ledger->unbooked_ns = 0;
	ledger->taken_ns = now_ns;
	ledger->advanced_ns = 0;
	ledger->held_by = held_by;
	ledger->first_debt = 0;
	ledger->end_debt = 0;
	lockstat_describe_holder(lockstat_rivals_start(&ledger->rivals), held_by);
}

/* Returns false, and leaves @stake without a ledger, if none is free. */
static __always_inline bool lockstat_ledger_join(struct lockstat_stake *stake, void *lock,
						 enum lockstat_type type,
						 const struct lockstat_stamp *began)
{
	const struct lockstat_queues queues =
		LOCKSTAT_QUEUES(lockstat_ledgers.names, lockstat_ledgers.all, LOCKSTAT_LEDGER_WAYS);
	unsigned long name = lockstat_queue_of_wait(lock, type, began), held_by;
	u64 now_ns = lockstat_stamp_ns(began);
	struct lockstat_ledger *ledger;
	s64 late_ns = 0;
	bool is_first;

	ledger = (void *)lockstat_queue_join(&queues, name, &is_first);
	if (unlikely(!ledger)) {
		ledger = lockstat_ledger_claim(name);
		if (!ledger)
			return false;
		is_first = atomic_read(&ledger->queue.waiters) == 1;
	}
	stake->ledger = ledger;
	stake->began_ns = now_ns;
	atomic64_add(1 - lockstat_meter_time(now_ns), &ledger->meter);

	held_by = lockstat_held_by(lock, type);
	if (is_first || unlikely(READ_ONCE(ledger->queue.name) != name)) {
		if (likely(lockstat_queue_take_turn(&ledger->queue))) {
			lockstat_ledger_open(ledger, name, held_by, now_ns);
			lockstat_queue_end_turn(&ledger->queue);
		}
	} else {
		if (held_by && unlikely(held_by != READ_ONCE(ledger->held_by)))
			lockstat_ledger_catch_up(ledger, lock, type, now_ns);
		late_ns = max_t(s64, now_ns - READ_ONCE(ledger->booked_ns), 0);
	}

	lockstat_rivals_mark(&ledger->rivals, late_ns, &stake->marks);
	return true;
}

/* @paid_ns is the wait's length, or 0 if it has paid nothing, and so takes back what it caused. */
static __always_inline void lockstat_ledger_leave(struct lockstat_stake *stake, u64 paid_ns)
{
	atomic64_add(lockstat_meter_time(stake->began_ns + paid_ns) - 1, &stake->ledger->meter);
	lockstat_queue_leave(&stake->ledger->queue);
	stake->ledger = NULL;
}

/* The rest is for whoever has the turn. This makes up for the meter's rounding of a wait. */
static __always_inline void lockstat_ledger_round(struct lockstat_ledger *ledger, u64 began_ns,
						  u64 ended_ns)
{
	ledger->unbooked_ns += ended_ns % BIT(LOCKSTAT_METER_UNIT_BITS);
	ledger->unbooked_ns -= began_ns % BIT(LOCKSTAT_METER_UNIT_BITS);
}

/* Runs up the holder's debt, for which there must be room. */
static __always_inline void lockstat_ledger_book(struct lockstat_ledger *ledger, u64 now_ns)
{
	s64 ns = now_ns - ledger->booked_ns;
	struct lockstat_debt *debt;
	u64 reading;

	if (unlikely(ns <= 0))
		return;
	WRITE_ONCE(ledger->booked_ns, now_ns);
	lockstat_rivals_add(&ledger->rivals, ns);

	reading = lockstat_meter_read(ledger, now_ns);
	ledger->unbooked_ns += lockstat_meter_ns(reading - ledger->booked_reading);
	ledger->booked_reading = reading;
	if (unlikely(ledger->unbooked_ns <= 0))
		return;
	debt = lockstat_debt_at(ledger, ledger->end_debt++);
	debt->holder = ledger->rivals.holder->task;
	debt->blame.blame_ns = ledger->unbooked_ns;
	debt->blame.hold_max_ns = lockstat_ledger_hold_ns(ledger, now_ns);
	ledger->unbooked_ns = 0;
}

/* The earlier holder's debt has been booked. @place is from lockstat_rivals_find(). */
static __always_inline void lockstat_ledger_hand_over(struct lockstat_ledger *ledger,
						      unsigned long held_by,
						      struct lockstat_rival *place, u64 now_ns)
{
	lockstat_rivals_pass_to(&ledger->rivals, place);
	WRITE_ONCE(ledger->held_by, held_by);
	ledger->taken_ns = now_ns;
}

#endif
