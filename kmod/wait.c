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

#define SPINNING_TYPES                                                  \
	(BIT(LOCKSTAT_TYPE_SPINLOCK) | BIT(LOCKSTAT_TYPE_RWLOCK_READ) | \
	 BIT(LOCKSTAT_TYPE_RWLOCK_WRITE))

/* No tally has it: the high half of an epoch would have to wrap, and the low half with it. */
#define NO_EPOCH U64_MAX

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

/* For a wait that has moved to another CPU, or outlasted a fold, or made no entry. */
static noinline struct lockstat_entry *get_entry_late(struct lockstat_capture *capture,
						      struct lockstat_tally *tally,
						      const struct lockstat_slot *slot,
						      const struct lockstat_claim *claim)
{
	if (unlikely(capture->pid_ns))
		return get_local_entry(capture, tally, slot, claim);
	return get_entry(capture, tally, &slot->key);
}

static __always_inline void make_claim(struct lockstat_capture *capture, struct lockstat_slot *slot,
				       struct lockstat_claim *claim)
{
	struct lockstat_tally *tally;
	struct lockstat_lane *lane;

	claim->serial = READ_ONCE(capture->serial);
	claim->epoch = NO_EPOCH;
	if (unlikely(capture->pid_ns)) {
		find_local_ids(claim, &slot->key, capture->pid_ns);
		return;
	}
	/* Most waits will prove too short, and should not use up entries. */
	if (unlikely(capture->min_wait_ns))
		return;

	tally = take_tally(capture, &lane);
	if (unlikely(!tally))
		return;
	claim->entry = get_entry(capture, tally, &slot->key);
	claim->epoch = tally->epoch;
	return_tally(lane, tally);
}

/*
 * Whether @capture counts the wait. If so, the key has what it needs. @known is
 * the parts that earlier captures had filled in, so that each is done once.
 */
static __always_inline bool describe_for(struct lockstat_capture *capture,
					 struct lockstat_slot *slot, enum lockstat_context context,
					 u32 *known, u32 *known_depth)
{
	struct lockstat_filter *filter = &capture->filter;
	u32 missing;

	if (filter->selective && !lockstat_filter_match(filter, &slot->key, context))
		return false;

	if (capture->needs & LOCKSTAT_KEY_STACK) {
		if (capture->stack_depth > *known_depth) {
			*known_depth =
				max(capture->stack_depth, READ_ONCE(lockstat_running.stack_depth));
			lockstat_stack_save(slot->origin, slot->key.frames, *known_depth);
		}
		if (unlikely(filter->functions.count) &&
		    !lockstat_filter_match_stack(filter, slot->key.frames, capture->stack_depth))
			return false;
	}

	missing = capture->needs & ~*known;
	if (missing) {
		lockstat_describe(slot, missing, context);
		*known |= missing;
	}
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

static __always_inline void claim_wait(struct lockstat_slot *slot, enum lockstat_type type,
				       enum lockstat_context context)
{
	u32 known = LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, known_depth = 0;
	unsigned long places;

	lockstat_stamp_set(&slot->began);
	slot->key.type = type;
	slot->key.lock = (unsigned long)slot->lock | lockstat_role_of(slot->lock);

	for (places = READ_ONCE(lockstat_running.places); places; places &= places - 1) {
		unsigned long place = __ffs(places);
		struct lockstat_capture *capture = lockstat_running_at(place);

		if (likely(capture) && describe_for(capture, slot, context, &known, &known_depth)) {
			make_claim(capture, slot, &slot->claims[place]);
			WRITE_ONCE(slot->captures, slot->captures | BIT(place));
		}
	}
}

/* Returns the capture that made the claim at @place, if it has been running ever since. */
static __always_inline struct lockstat_capture *claimant(const struct lockstat_slot *slot,
							 unsigned long place)
{
	struct lockstat_capture *capture = lockstat_running_at(place);

	if (likely(capture && READ_ONCE(capture->serial) == slot->claims[place].serial))
		return capture;
	return NULL;
}

static noinline void count_missed_end(const struct lockstat_slot *slot)
{
	unsigned long place;

	for_each_set_bit(place, &slot->captures, LOCKSTAT_MAX_CAPTURES) {
		struct lockstat_capture *capture = claimant(slot, place);

		if (capture)
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_NO_END]);
	}
}

/* Without a slot there is no stack and no length, so only the other filters apply. */
static noinline void count_no_slot(void *lock, enum lockstat_type type)
{
	struct lockstat_key key;
	unsigned long place;

	key.type = type;
	key.lock = (unsigned long)lock | lockstat_role_of(lock);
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
	if (likely(slot))
		open_slot(slot, lock, origin);
	else
		count_no_slot(lock, type);
	return slot;
}

void __lockstat_wait_begin(void *lock, enum lockstat_type type, unsigned long *origin)
{
	enum lockstat_context context = lockstat_context();
	struct lockstat_slot *slot;
	unsigned long flags;

	local_irq_save(flags);
	if (BIT(type) & SPINNING_TYPES || unlikely(context != LOCKSTAT_IN_TASK))
		slot = begin_spinning(lock, origin, context);
	else
		slot = begin_sleeping(lock, type, origin);
	if (likely(slot))
		claim_wait(slot, type, context);
	local_irq_restore(flags);
}

static __always_inline void settle_claim(struct lockstat_capture *capture,
					 const struct lockstat_slot *slot,
					 const struct lockstat_claim *claim, u64 ns)
{
	struct lockstat_entry *entry = claim->entry;
	struct lockstat_tally *tally;
	struct lockstat_lane *lane;

	if (ns < capture->min_wait_ns)
		return;

	tally = take_tally(capture, &lane);
	if (unlikely(!tally)) {
		atomic64_inc(&capture->losses[LOCKSTAT_LOSS_REENTERED]);
		return;
	}
	if (unlikely(claim->epoch != tally->epoch))
		entry = get_entry_late(capture, tally, slot, claim);
	lockstat_tally_add(tally, entry, ns);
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
		struct lockstat_capture *capture = claimant(slot, place);

		if (likely(capture))
			settle_claim(capture, slot, &slot->claims[place], ns);
		places &= places - 1;
	} while (unlikely(places));
}

/* An end that matches no open wait is of a nested one, or of one begun before we attached. */
void lockstat_wait_end(void *lock)
{
	enum lockstat_context context = lockstat_context();
	struct lockstat_slot *slot, *home;
	unsigned long flags;

	local_irq_save(flags);
	slot = lockstat_slot_spinning(context);
	if (slot->lock == lock) {
		count_wait(slot);
		WRITE_ONCE(slot->lock, NULL);
	} else if (context == LOCKSTAT_IN_TASK) {
		home = lockstat_slot_home(current);
		slot = lockstat_slot_find(home, current);
		if (likely(slot && slot->lock == lock)) {
			count_wait(slot);
			lockstat_slot_free(home, slot);
		}
	}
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
