// SPDX-License-Identifier: GPL-2.0
/*
 * The hot path: from the begin of a wait to its place in each capture's tally.
 *
 * The begin does the work, since the task is about to wait anyway: filters,
 * stack, owner, and finding the tally entry. The end runs with the lock held,
 * and so delays every other waiter; it reads the clock and adds.
 *
 * Both run with interrupts off. That keeps them on one CPU and makes them RCU
 * readers, and leaves only an NMI, which has a slot and a lane of its own, to
 * land in the middle.
 */
#include <linux/pid_namespace.h>

#include "describe.h"
#include "wait.h"

/* No tally has it: the high half of an epoch would have to wrap, and the low half with it. */
#define NO_EPOCH U64_MAX

static __always_inline bool type_spins(enum lockstat_type type)
{
	return type == LOCKSTAT_TYPE_SPINLOCK || type == LOCKSTAT_TYPE_RWLOCK_READ ||
	       type == LOCKSTAT_TYPE_RWLOCK_WRITE;
}

/* Returns the tally for the caller's use alone, or NULL if every lane is taken. */
static __always_inline struct lockstat_tally *take_tally(struct lockstat_capture *capture,
							 struct lockstat_lane **lane)
{
	struct lockstat_tally *tally;

	*lane = this_cpu_ptr(capture->cpus)->lanes;
	tally = xchg(&(*lane)->live, NULL);
	if (unlikely(!tally))
		tally = xchg(&(++*lane)->live, NULL);
	return tally;
}

static __always_inline void return_tally(struct lockstat_lane *lane, struct lockstat_tally *tally)
{
	/* Our additions come before the cmpxchg() with which the fold takes the tally. */
	smp_store_release(&lane->live, tally);
}

static noinline struct lockstat_entry *new_entry(struct lockstat_capture *capture,
						 struct lockstat_tally *tally,
						 const struct lockstat_key *key, u32 hash)
{
	bool kicked = lockstat_tally_wants_fold(tally);
	struct lockstat_entry *entry = lockstat_tally_insert(tally, &capture->layout, key, hash);

	if (!kicked && lockstat_tally_wants_fold(tally))
		irq_work_queue(&this_cpu_ptr(capture->cpus)->kick);
	return entry;
}

static __always_inline struct lockstat_entry *get_entry(struct lockstat_capture *capture,
							struct lockstat_tally *tally,
							const struct lockstat_key *key)
{
	u32 hash = lockstat_key_hash(&capture->layout, key);
	struct lockstat_entry *entry = lockstat_tally_find(tally, &capture->layout, key, hash);

	return likely(entry) ? entry : new_entry(capture, tally, key, hash);
}

/* At the begin, since the owner may be gone by the end. */
static noinline void find_local_ids(struct lockstat_claim *claim, const struct lockstat_key *key,
				    struct pid_namespace *ns)
{
	const struct lockstat_task *tasks[] = { &key->thread, &key->process, &key->owner };
	unsigned int i;

	rcu_read_lock();
	for (i = 0; i < ARRAY_SIZE(tasks); i++) {
		s32 id = tasks[i]->id;

		if (id > 0)
			id = pid_nr_ns(find_pid_ns(id, &init_pid_ns), ns) ?: LOCKSTAT_TASK_FOREIGN;
		claim->local_ids[i] = id;
	}
	rcu_read_unlock();
}

static noinline struct lockstat_entry *get_local_entry(struct lockstat_capture *capture,
						       struct lockstat_tally *tally,
						       const struct lockstat_slot *slot,
						       const struct lockstat_claim *claim)
{
	struct lockstat_key key = slot->key;
	struct lockstat_task *tasks[] = { &key.thread, &key.process, &key.owner };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(tasks); i++) {
		if (claim->local_ids[i] == LOCKSTAT_TASK_FOREIGN)
			lockstat_describe_nobody(tasks[i], LOCKSTAT_TASK_FOREIGN);
		tasks[i]->id = claim->local_ids[i];
	}
	return get_entry(capture, tally, &key);
}

/* Saves the end from having to look for the wait's entry, if it comes soon and on this CPU. */
static __always_inline void reserve_entry(struct lockstat_capture *capture,
					  struct lockstat_slot *slot, struct lockstat_claim *claim)
{
	struct lockstat_lane *lane;
	struct lockstat_tally *tally = take_tally(capture, &lane);

	if (unlikely(!tally)) {
		claim->epoch = NO_EPOCH;
		return;
	}
	claim->entry = get_entry(capture, tally, &slot->key);
	claim->epoch = tally->epoch;
	return_tally(lane, tally);
}

static noinline bool claim_if_wanted(struct lockstat_capture *capture, struct lockstat_slot *slot,
				     struct lockstat_claim *claim, enum lockstat_context context)
{
	const struct lockstat_filter *filter = &capture->filter;

	if (!lockstat_filter_match(filter, &slot->key, context))
		return false;

	lockstat_describe(slot, capture, context);
	if (filter->functions.count &&
	    !lockstat_filter_match_stack(filter, slot->key.frames, capture->stack_depth))
		return false;

	claim->epoch = NO_EPOCH;
	if (capture->pid_ns)
		find_local_ids(claim, &slot->key, capture->pid_ns);
	else if (
		!capture->min_wait_ns) /* or most entries would be for waits that prove too short */
		reserve_entry(capture, slot, claim);
	return true;
}

static __always_inline void open_slot(struct lockstat_slot *slot, void *lock, unsigned long *origin)
{
	slot->origin = origin;
	WRITE_ONCE(slot->captures, 0);
	/* From here on, a lock that this handler waits for counts as nested. */
	WRITE_ONCE(slot->lock, lock);
	barrier();
}

static __always_inline void claim_wait(struct lockstat_slot *slot, void *lock,
				       enum lockstat_type type, enum lockstat_context context)
{
	unsigned long places;

	slot->key.type = type;
	slot->key.lock = lockstat_describe_lock(lock);
	slot->described = LOCKSTAT_KEY_LOCK;
	slot->stack_depth = 0;

	for (places = READ_ONCE(lockstat_running.places); places; places &= places - 1) {
		unsigned long place = __ffs(places);
		struct lockstat_capture *capture = lockstat_running_at(place);
		struct lockstat_claim *claim = &slot->claims[place];

		if (unlikely(!capture))
			continue;

		claim->serial = READ_ONCE(capture->serial);
		if (likely(capture->plain)) {
			lockstat_describe(slot, capture, context);
			reserve_entry(capture, slot, claim);
		} else if (!claim_if_wanted(capture, slot, claim, context)) {
			continue;
		}
		__set_bit(place, &slot->captures);
	}
}

static noinline void count_missed_end(const struct lockstat_slot *slot)
{
	unsigned long place;

	for_each_set_bit(place, &slot->captures, LOCKSTAT_MAX_CAPTURES) {
		struct lockstat_capture *capture = lockstat_running_at(place);

		if (capture && READ_ONCE(capture->serial) == slot->claims[place].serial)
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_NO_END]);
	}
}

/* Without a slot there is no stack and no length, so only the other filters apply. */
static noinline void count_no_slot(void *lock, enum lockstat_type type)
{
	struct lockstat_key key;
	unsigned long place;

	key.type = type;
	key.lock = lockstat_describe_lock(lock);
	for (place = 0; place < LOCKSTAT_MAX_CAPTURES; place++) {
		struct lockstat_capture *capture = lockstat_running_at(place);

		if (capture && lockstat_filter_match(&capture->filter, &key, LOCKSTAT_IN_TASK))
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

	return slot->task == current && (above <= 0 || above >= THREAD_SIZE);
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

/* These two return the slot, now open, of a wait that counts on its own; or NULL. */
static __always_inline struct lockstat_slot *begin_spinning(void *lock, unsigned long *origin,
							    enum lockstat_context context)
{
	struct lockstat_slot *slot = lockstat_slot_spinning(context);

	if (unlikely(slot->lock)) {
		if (is_nested(slot, origin))
			return NULL;
		count_missed_end(slot);
	}

	/*
	 * Opened even when it is nested in a sleeping wait. The spinlock inside a
	 * semaphore has the semaphore's address, and its end must not end both.
	 */
	slot->task = current;
	open_slot(slot, lock, origin);
	if (context == LOCKSTAT_IN_TASK && in_sleeping_wait(lockstat_slot_home(current), origin))
		return NULL;

	lockstat_stamp_set(&slot->began, true);
	return slot;
}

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
	enum lockstat_context context = lockstat_context();
	struct lockstat_slot *slot = begin_spinning(lock, origin, context);

	if (slot)
		claim_wait(slot, lock, type, context);
}

static __always_inline void begin_in_task(void *lock, enum lockstat_type type,
					  unsigned long *origin)
{
	struct lockstat_slot *slot;

	if (type_spins(type))
		slot = begin_spinning(lock, origin, LOCKSTAT_IN_TASK);
	else
		slot = begin_sleeping(lock, type, origin);
	if (likely(slot))
		claim_wait(slot, lock, type, LOCKSTAT_IN_TASK);
}

noinline void lockstat_wait_begin(void *lock, enum lockstat_type type)
{
	unsigned long flags;

	local_irq_save(flags);
	if (likely(lockstat_context() == LOCKSTAT_IN_TASK))
		begin_in_task(lock, type, __builtin_frame_address(0));
	else
		begin_in_interrupt(lock, type, __builtin_frame_address(0));
	local_irq_restore(flags);
}

/* For a wait that has moved to another CPU, or outlasted a fold, or reserved no entry. */
static noinline void settle_late(struct lockstat_capture *capture, struct lockstat_tally *tally,
				 const struct lockstat_slot *slot,
				 const struct lockstat_claim *claim, u64 ns)
{
	struct lockstat_entry *entry;

	if (READ_ONCE(capture->serial) != claim->serial || ns < capture->min_wait_ns)
		return;
	if (unlikely(!tally)) {
		atomic64_inc(&capture->losses[LOCKSTAT_LOSS_REENTERED]);
		return;
	}

	if (unlikely(capture->pid_ns))
		entry = get_local_entry(capture, tally, slot, claim);
	else
		entry = get_entry(capture, tally, &slot->key);
	lockstat_tally_add(tally, entry, ns);
}

static __always_inline void settle_claim(struct lockstat_capture *capture,
					 const struct lockstat_slot *slot,
					 const struct lockstat_claim *claim, u64 ns)
{
	struct lockstat_lane *lane;
	struct lockstat_tally *tally = take_tally(capture, &lane);

	/* A new serial comes with a fold, so the same epoch vouches for the serial too. */
	if (likely(tally && claim->epoch == tally->epoch))
		lockstat_tally_add(tally, claim->entry, ns);
	else
		settle_late(capture, tally, slot, claim, ns);
	if (likely(tally))
		return_tally(lane, tally);
}

static __always_inline void count_wait(const struct lockstat_slot *slot)
{
	unsigned long places = slot->captures;
	u64 ns;

	if (!places)
		return;

	ns = lockstat_stamp_age_ns(&slot->began);
	do {
		unsigned long place = __ffs(places);
		struct lockstat_capture *capture = lockstat_running_at(place);

		if (likely(capture))
			settle_claim(capture, slot, &slot->claims[place], ns);
		places &= places - 1;
	} while (unlikely(places));
}

static __always_inline bool end_spinning(void *lock, enum lockstat_context context)
{
	struct lockstat_slot *slot = lockstat_slot_spinning(context);

	if (slot->lock != lock)
		return false;
	count_wait(slot);
	WRITE_ONCE(slot->lock, NULL);
	return true;
}

static __always_inline void end_sleeping(void *lock)
{
	struct lockstat_slot *home = lockstat_slot_home(current);
	struct lockstat_slot *slot = lockstat_slot_find(home, current);

	if (likely(slot && slot->lock == lock)) {
		count_wait(slot);
		lockstat_slot_free(home, slot);
	}
}

static noinline void end_in_interrupt(void *lock)
{
	end_spinning(lock, lockstat_context());
}

/* An end that matches no open wait is of a nested one, or of one begun before we attached. */
void lockstat_wait_end(void *lock)
{
	unsigned long flags;

	local_irq_save(flags);
	if (unlikely(lockstat_context() != LOCKSTAT_IN_TASK))
		end_in_interrupt(lock);
	else if (!end_spinning(lock, LOCKSTAT_IN_TASK))
		end_sleeping(lock);
	local_irq_restore(flags);
}

/* For a dead task, whose address the next task may get. */
void lockstat_wait_forget(struct task_struct *task)
{
	struct lockstat_slot *home = lockstat_slot_home(task);
	struct lockstat_slot *slot = lockstat_slot_find(home, task);

	if (likely(!slot))
		return;

	rcu_read_lock_sched();
	count_missed_end(slot);
	rcu_read_unlock_sched();
	lockstat_slot_free(home, slot);
}
