/* SPDX-License-Identifier: GPL-2.0 */
/* Where a wait is kept between its begin and its end. */
#ifndef LOCKSTAT_WAIT_SLOTS_H
#define LOCKSTAT_WAIT_SLOTS_H

#include <linux/hash.h>
#include <linux/percpu.h>
#include <linux/sched.h>

#include "arch/clock.h"
#include "key/context.h"
#include "key/key.h"

/* What one capture worked out at the begin of a wait, for its end. */
struct lockstat_pending_count {
	u64 tally_version; /* of the tally that holds @entry */
	struct lockstat_entry *entry;
	u32 run_id; /* the capture's, at the begin */
	s32 local_thread, local_process, local_owner; /* ids in its pid namespace */
};

/*
 * An open wait. Only the waiter writes it, with interrupts off. Others may read
 * it, and must expect it to change under them.
 *
 * A task that spins cannot leave its CPU, so it uses that CPU's slot for its
 * context. A task that may sleep takes a slot of the pool: the one that its
 * address hashes to, its home, or else one soon after, which it marks in the
 * home's @displaced so that no lookup has to search.
 */
struct lockstat_slot {
	struct task_struct *task; /* in the pool, NULL if the slot is free */
	unsigned long displaced; /* bit N: the Nth slot from here has a task whose home this is */
	void *lock; /* NULL if no wait is open */
	unsigned long *origin; /* how deep in the stack the wait began */
	unsigned long captures; /* bit N: @pending[N] is set */
	struct lockstat_stamp began;
	u32 described; /* the parts of @key that are filled in */
	u32 stack_depth; /* how many of its frames are */
	struct lockstat_key key;
	struct lockstat_pending_count pending[LOCKSTAT_MAX_CAPTURES];
} ____cacheline_aligned;

struct lockstat_slots {
	struct lockstat_slot __percpu *spinning; /* one for each context */
	struct lockstat_slot *pool;
	unsigned int pool_shift;
};

extern struct lockstat_slots lockstat_slots;

typedef void lockstat_slot_visitor(struct lockstat_slot *slot, enum lockstat_context context,
				   void *arg);

int lockstat_slots_init(void);
void lockstat_slots_exit(void);
unsigned int lockstat_slots_pool_size(void);
size_t lockstat_slots_bytes(void);
void lockstat_slots_visit_open(lockstat_slot_visitor *visit, void *arg);
void lockstat_slots_clear(void);
struct lockstat_slot *lockstat_slot_find_displaced(struct lockstat_slot *home,
						   struct task_struct *task);
struct lockstat_slot *lockstat_slot_take_displaced(struct lockstat_slot *home);

static __always_inline struct lockstat_slot *lockstat_slot_spinning(enum lockstat_context context)
{
	return this_cpu_ptr(lockstat_slots.spinning) + context;
}

static __always_inline struct lockstat_slot *lockstat_slot_home(struct task_struct *task)
{
	return &lockstat_slots
			.pool[(unsigned long)task * GOLDEN_RATIO_64 >> lockstat_slots.pool_shift];
}

static __always_inline struct lockstat_slot *lockstat_slot_find(struct lockstat_slot *home,
								struct task_struct *task)
{
	if (READ_ONCE(home->task) == task)
		return home;
	if (likely(!READ_ONCE(home->displaced)))
		return NULL;
	return lockstat_slot_find_displaced(home, task);
}

/* Returns NULL if the pool has no room for the current task. */
static __always_inline struct lockstat_slot *lockstat_slot_take(struct lockstat_slot *home)
{
	if (likely(!cmpxchg(&home->task, NULL, current)))
		return home;
	return lockstat_slot_take_displaced(home);
}

static __always_inline void lockstat_slot_free(struct lockstat_slot *home,
					       struct lockstat_slot *slot)
{
	WRITE_ONCE(slot->lock, NULL);
	/* Before the slot is free, or this could unmark its next task. */
	if (unlikely(slot != home))
		clear_bit(slot - home, &home->displaced);
	/* Our last use of the slot comes before the cmpxchg() of its next task. */
	smp_store_release(&slot->task, NULL);
}

#endif
