// SPDX-License-Identifier: GPL-2.0
/*
 * The hot path: from the begin of a wait to its entry in each capture's tally.
 *
 * The begin does the work, since the task is about to wait anyway: filters,
 * stack, and making room in the tallies. The end runs with the lock held,
 * and so delays every other waiter; it reads the clock and adds to this CPU's tallies.
 *
 * Both run with interrupts off. That keeps them on one CPU and makes them RCU
 * readers, and leaves only an NMI, which has a slot and tallies of its own, to
 * land in the middle.
 */
#include "key/describe.h"
#include "key/types.h"
#include "wait/count.h"
#include "wait/objects.h"
#include "wait/owners.h"
#include "wait/sampled.h"
#include "wait/standing.h"
#include "wait/wait.h"

/* Two begins in one function can differ in depth by arguments that are yet to be popped. */
#define STACK_SLACK 64

static __always_inline void open_slot(struct lockstat_slot *slot, void *lock, unsigned long *origin)
{
	slot->origin = origin;
	WRITE_ONCE(slot->captures, 0);
	WRITE_ONCE(slot->described, 0);
	WRITE_ONCE(slot->stack_depth, 0);
	smp_wmb(); /* whoever reads any of this wait finds that the last one has gone */
	/* From here on, a lock that this handler waits for counts as nested. */
	WRITE_ONCE(slot->lock, lock);
	barrier();
}

static noinline void prepare_for_choosy(struct lockstat_slot *slot, enum lockstat_context context)
{
	unsigned long indexes;

	/* Even a wait that no capture wants hands the lock over. */
	if (READ_ONCE(lockstat_running.with_histories))
		WRITE_ONCE(slot->captures, slot->captures | LOCKSTAT_SLOT_INVOLVED);

	for (indexes = READ_ONCE(lockstat_running.choosy); indexes; indexes &= indexes - 1) {
		unsigned long index = __ffs(indexes);
		struct lockstat_capture *capture = lockstat_running_at(index);

		if (capture && lockstat_count_prepare_if_wanted(slot, index, capture, context))
			WRITE_ONCE(slot->captures, slot->captures | BIT(index));
	}
}

static __always_inline void prepare_for_demanding(struct lockstat_slot *slot,
						  enum lockstat_context context)
{
	unsigned long with_objects;

	if (READ_ONCE(lockstat_running.choosy))
		prepare_for_choosy(slot, context);
	with_objects = slot->captures & READ_ONCE(lockstat_running.with_objects);
	if (with_objects)
		lockstat_fill_object(slot, with_objects);
}

/* Those are also the sleeping locks whose waiters spin for as long as the owner runs. */
static __always_inline void prepare_for_owned_lock(struct lockstat_slot *slot, void *lock,
						   enum lockstat_type type)
{
	slot->spin.total_ns = 0;
	lockstat_spin_start(&slot->spin, type, 0);
	WRITE_ONCE(slot->captures, slot->captures | LOCKSTAT_SLOT_INVOLVED);
	if (slot->captures & READ_ONCE(lockstat_running.with_ledgers))
		lockstat_standing_begin(slot, lock, type);
}

static __always_inline void prepare_counts(struct lockstat_slot *slot, void *lock,
					   enum lockstat_type type, enum lockstat_context context)
{
	u32 needs;

	slot->key.type = type;
	lockstat_describe_lock(&slot->key, lock);
	WRITE_ONCE(slot->epoch, lockstat_running_epoch());
	needs = READ_ONCE(lockstat_running.plain_needs);
	/* Tells lockstat_waiters_take() that the stamp, the type and the lock are this wait's. */
	smp_store_release(&slot->described, needs | LOCKSTAT_KEY_LOCK);

	if (needs) {
		if (needs & LOCKSTAT_KEY_STACK)
			lockstat_fill_stack(slot, READ_ONCE(lockstat_running.stack_depth));
		lockstat_describe(&slot->key, needs, context);
	}
	WRITE_ONCE(slot->captures, READ_ONCE(lockstat_running.plain));

	if (context == LOCKSTAT_IN_TASK && lockstat_type_is(type, LOCKSTAT_RECORDS_OWNER))
		prepare_for_owned_lock(slot, lock, type);
	if (unlikely(READ_ONCE(lockstat_running.demanding)))
		prepare_for_demanding(slot, context);
	if (unlikely(__this_cpu_read(lockstat_crowded)))
		lockstat_count_make_room();
}

static noinline void count_missed_end(struct lockstat_slot *slot)
{
	unsigned long index;

	for_each_set_bit(index, &slot->captures, LOCKSTAT_MAX_CAPTURES) {
		struct lockstat_capture *capture = lockstat_running_at(index);

		if (capture && lockstat_began_in_run(slot, capture))
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_NO_END]);
	}
	if (slot->stake.ledger)
		lockstat_ledger_leave(&slot->stake, 0);
	lockstat_owners_leave(slot);
}

/* Without a slot there is no stack and no length, so only the other filters apply. */
static noinline void count_no_slot(void *lock, enum lockstat_type type)
{
	struct lockstat_key key;
	unsigned long index,
		indexes = READ_ONCE(lockstat_running.plain) | READ_ONCE(lockstat_running.choosy);

	key.type = type;
	lockstat_describe_lock(&key, lock);
	for_each_set_bit(index, &indexes, LOCKSTAT_MAX_CAPTURES) {
		struct lockstat_capture *capture = lockstat_running_at(index);

		if (capture &&
		    lockstat_filter_match(&capture->filter, &key, current, smp_processor_id()))
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_NO_SLOT]);
	}
}

/*
 * Whether a wait that begins at @origin is part of the one open in @slot. It is
 * not if the task has since returned from the function in which that one began:
 * then its end was missed, and the slot must not swallow every later wait.
 */
static bool is_nested(const struct lockstat_slot *slot, const unsigned long *origin)
{
	long above = (void *)origin - (void *)slot->origin;

	return slot->task == current && (above <= STACK_SLACK || above >= THREAD_SIZE);
}

static noinline bool still_waiting(struct lockstat_slot *home, struct lockstat_slot *slot,
				   const unsigned long *origin)
{
	if (is_nested(slot, origin))
		return true;
	count_missed_end(slot);
	lockstat_slot_free(home, slot);
	return false;
}

static __always_inline bool in_sleeping_wait(struct lockstat_slot *home,
					     const unsigned long *origin)
{
	struct lockstat_slot *slot = lockstat_slot_find(home, current);

	return unlikely(slot) && still_waiting(home, slot, origin);
}

/* Returns whether the wait counts on its own. @slot is this CPU's for @context. */
static __always_inline bool begin_spinning(struct lockstat_slot *slot, void *lock,
					   unsigned long *origin, enum lockstat_context context)
{
	if (unlikely(slot->lock)) {
		if (is_nested(slot, origin))
			return false;
		count_missed_end(slot);
	}

	/*
	 * Opened even when it is nested in a sleeping wait. The spinlock inside a
	 * semaphore has the semaphore's address, and its end must not end both.
	 */
	slot->task = current;
	open_slot(slot, lock, origin);
	if (context == LOCKSTAT_IN_TASK && in_sleeping_wait(lockstat_slot_home(current), origin))
		return false;

	lockstat_stamp_set(&slot->began, true);
	return true;
}

/* Returns the slot, now open, of a wait that counts on its own; or NULL. */
static __always_inline struct lockstat_slot *begin_sleeping(void *lock, enum lockstat_type type,
							    unsigned long *origin)
{
	struct lockstat_slot *home = lockstat_slot_home(current);
	struct lockstat_slot *slot;

	if (in_sleeping_wait(home, origin))
		return NULL;

	slot = lockstat_slot_take(home);
	if (unlikely(!slot)) {
		count_no_slot(lock, type);
		return NULL;
	}

	open_slot(slot, lock, origin);
	lockstat_stamp_set(&slot->began, false);
	return slot;
}

/* Out of line, so that the code for tasks is compiled knowing its context. */
static noinline void begin_in_interrupt(void *lock, enum lockstat_type type, unsigned long *origin)
{
	/* No interrupt can land on the edge of another, so its slot is free. */
	enum lockstat_context context = lockstat_context() ?: LOCKSTAT_IN_HARDIRQ;
	struct lockstat_slot *slot = lockstat_slot_spinning(context);

	if (begin_spinning(slot, lock, origin, context))
		prepare_counts(slot, lock, type, context);
}

static __always_inline void begin_in_task(void *lock, enum lockstat_type type,
					  unsigned long *origin, unsigned long flags)
{
	struct lockstat_slot *slot;

	if (lockstat_type_is(type, LOCKSTAT_SPINS)) {
		if (irqs_disabled_flags(flags) && lockstat_may_be_at_edge() &&
		    lockstat_stack_is_interrupts()) {
			begin_in_interrupt(lock, type, origin);
			return;
		}
		slot = lockstat_slot_spinning(LOCKSTAT_IN_TASK);
		if (unlikely(!begin_spinning(slot, lock, origin, LOCKSTAT_IN_TASK)))
			return;
	} else {
		slot = begin_sleeping(lock, type, origin);
		if (unlikely(!slot))
			return;
	}
	prepare_counts(slot, lock, type, LOCKSTAT_IN_TASK);
}

noinline void lockstat_wait_begin(void *lock, enum lockstat_type type)
{
	unsigned long flags;

	local_irq_save(flags);
	if (likely(lockstat_context() == LOCKSTAT_IN_TASK))
		begin_in_task(lock, type, __builtin_frame_address(0), flags);
	else
		begin_in_interrupt(lock, type, __builtin_frame_address(0));
	local_irq_restore(flags);
}

/* No other context touches a task's spinning, so interrupts may be on. */
static __always_inline struct lockstat_slot *slot_of_own_wait(void *lock)
{
	struct lockstat_slot *slot = lockstat_slot_find_own(lockstat_slot_home(current));

	return likely(slot && slot->lock == lock) ? slot : NULL;
}

void lockstat_wait_sleeps(void *lock)
{
	struct lockstat_slot *slot = slot_of_own_wait(lock);

	if (likely(slot && slot->spin.is_on))
		lockstat_spin_stop(&slot->spin, LOCKSTAT_TYPE_MUTEX,
				   lockstat_stamp_age_ns(&slot->began));
}

void lockstat_wait_spins(void *lock)
{
	struct lockstat_slot *slot = slot_of_own_wait(lock);

	if (slot && !slot->spin.is_on)
		lockstat_spin_start(&slot->spin, LOCKSTAT_TYPE_MUTEX,
				    lockstat_stamp_age_ns(&slot->began));
}

static __always_inline void count_in(const struct lockstat_slot *slot, unsigned long indexes,
				     u64 ns, u64 spin_ns)
{
	do {
		unsigned long index = __ffs(indexes);
		struct lockstat_capture *capture = lockstat_running_at(index);

		if (likely(capture) &&
		    unlikely(!lockstat_count_quickly(slot, capture, ns, spin_ns))) {
			if (capture->flags & LOCKSTAT_CONFIG_SAMPLED)
				lockstat_sampled_count(slot, capture, ns, spin_ns);
			else
				lockstat_count_finish(slot, index, capture, ns, spin_ns);
		}
		indexes &= indexes - 1;
	} while (unlikely(indexes));
}

static noinline void count_in_private(struct lockstat_slot *slot, unsigned long indexes, u64 ns,
				      u64 spin_ns, int result)
{
	if (READ_ONCE(lockstat_running.with_histories))
		lockstat_owners_note_end(slot, slot->lock, result, ns, __builtin_frame_address(0));
	if (indexes)
		count_in(slot, indexes, ns, spin_ns);
	if (slot->joined)
		lockstat_owners_leave(slot);
}

static noinline void count_involved(struct lockstat_slot *slot, int result)
{
	unsigned long indexes = slot->captures & ~LOCKSTAT_SLOT_INVOLVED;
	u64 ns = lockstat_own_stamp_age_ns(&slot->began), spin_ns = 0;
	enum lockstat_type type = slot->key.type;

	if (likely(lockstat_type_is(type, LOCKSTAT_RECORDS_OWNER))) {
		spin_ns = lockstat_spin_total(&slot->spin, type, ns);
		if (likely(indexes & BIT(LOCKSTAT_STANDING_INDEX)))
			lockstat_standing_end(slot, ns, spin_ns);
		else if (slot->stake.ledger ||
			 READ_ONCE(slot->captures) & READ_ONCE(lockstat_running.with_ledgers))
			lockstat_standing_end_uncounted(slot, ns);
		indexes &= ~BIT(LOCKSTAT_STANDING_INDEX);
	}
	if (indexes || slot->joined || READ_ONCE(lockstat_running.with_histories))
		count_in_private(slot, indexes, ns, spin_ns, result);
}

static __always_inline void count_wait(struct lockstat_slot *slot, int result)
{
	long indexes = slot->captures;

	if (likely(indexes > 0))
		count_in(slot, indexes, lockstat_own_stamp_age_ns(&slot->began), 0);
	else if (indexes)
		count_involved(slot, result);
}

static noinline void end_away_from(struct lockstat_slot *home, void *lock, int result)
{
	struct lockstat_slot *slot = lockstat_slot_spinning(LOCKSTAT_IN_HARDIRQ);
	bool is_at_edge = slot->lock == lock;

	if (!is_at_edge)
		slot = lockstat_slot_find(home, current);
	if (slot && slot->lock == lock) {
		count_wait(slot, result);
		if (is_at_edge)
			WRITE_ONCE(slot->lock, NULL);
		else
			lockstat_slot_free(home, slot);
	} else if (READ_ONCE(lockstat_running.with_histories)) {
		/* It is of a nested wait, or of one begun before we attached. */
		lockstat_owners_note_end(NULL, lock, result, 0, NULL);
	}
}

void lockstat_wait_end(void *lock, int result)
{
	enum lockstat_context context;
	struct lockstat_slot *slot;
	unsigned long flags;

	local_irq_save(flags);
	context = lockstat_context();
	slot = lockstat_slot_spinning(context);
	if (slot->lock == lock) {
		count_wait(slot, result);
		WRITE_ONCE(slot->lock, NULL);
	} else if (likely(context == LOCKSTAT_IN_TASK)) {
		slot = lockstat_slot_home(current);
		if (likely(READ_ONCE(slot->task) == current && slot->lock == lock)) {
			count_wait(slot, result);
			lockstat_slot_free(slot, slot);
		} else {
			end_away_from(slot, lock, result);
		}
	}
	local_irq_restore(flags);
}

/* For a dead task, whose address the next task may get. */
void lockstat_wait_forget(struct task_struct *task)
{
	struct lockstat_slot *home = lockstat_slot_home(task);
	struct lockstat_slot *slot = lockstat_slot_find(home, task);
	unsigned long flags;

	if (likely(!slot))
		return;

	local_irq_save(flags);
	count_missed_end(slot);
	local_irq_restore(flags);
	lockstat_slot_free(home, slot);
}
