/* SPDX-License-Identifier: GPL-2.0 */
/* Where a wait is kept between its begin and its end. */
#ifndef LOCKSTAT_WAIT_SLOTS_H
#define LOCKSTAT_WAIT_SLOTS_H

#include <linux/hash.h>
#include <linux/percpu.h>
#include <linux/sched.h>

#include "arch/clock.h"
#include "hold/ledger.h"
#include "key/context.h"
#include "key/key.h"
#include "wait/spin.h"

/* Ids in a capture's pid namespace, and in its hierarchy if that is of cgroup v1. */
struct lockstat_local_ids {
	s32 thread, process;
	u64 cgroup;
};

/*
 * An open wait. Only the waiter writes it, with interrupts off. Others may read
 * it, and must expect it to change under them.
 *
 * A task that spins cannot leave its CPU, so it uses that CPU's slot for its
 * context. A task that may sleep has a home in each pool, which its address hashes
 * to. It takes its home in the first pool if it can. Otherwise it is away: it probes
 * from its home in each pool, and marks there which probe succeeded.
 */
struct lockstat_slot {
	/* As a home, which any task may write. */
	atomic_t away; /* how many tasks whose first home this is are away */
	unsigned long probes; /* bit N: the Nth probe from here finds a task that began here */

	struct task_struct *task; /* in a pool, NULL if the slot is free */
	void *lock; /* NULL if no wait is open */
	unsigned long *origin; /* how deep in the stack the wait began */
	unsigned long captures; /* bit N: the running capture N wants it */
/* Among those, so that one test covers both: its end has to do with holders or spinning. */
#define LOCKSTAT_SLOT_INVOLVED BIT(BITS_PER_LONG - 1)
	unsigned long epoch;
	struct lockstat_stamp began;
	u32 described; /* the parts of @key that are filled in */
	u32 stack_depth; /* how many of its frames are */
	struct lockstat_key key;
	struct lockstat_local_ids local_ids[LOCKSTAT_MAX_CAPTURES];
	u32 user_stacks[LOCKSTAT_MAX_CAPTURES];
	struct lockstat_spin spin; /* if its lock records an owner */
	struct lockstat_stake stake;
	u16 histories[LOCKSTAT_MAX_CAPTURES];
	u8 joined; /* bit N: it has joined that history of the running capture N */
	/* These and @key's stack outlast the wait: its task tends to come the same way again. */
	u16 stack_guess;
	bool stack_is_steady; /* the last two waits had the same */

	/* While its task is away. */
	u16 probe;
	struct lockstat_slot *marked_in;
} ____cacheline_aligned;

/* Slots never move, so more of them means another pool. */
struct lockstat_pool {
	struct lockstat_slot *slots;
	unsigned int shift; /* of a hash, to give an index */
};

/* Enough for the most tasks that a kernel can have. */
#define LOCKSTAT_MAX_POOLS 40

struct lockstat_slots {
	struct lockstat_slot __percpu *spinning; /* one for each context */
	unsigned int count; /* in all pools */
	unsigned int nr_pools;
	struct lockstat_pool pools[LOCKSTAT_MAX_POOLS];
	u64 last_refusal_ns; /* when a wait last found no slot */
};

extern struct lockstat_slots lockstat_slots;

typedef void lockstat_slot_visitor(struct lockstat_slot *slot, enum lockstat_context context,
				   void *arg);

int lockstat_slots_init(void);
void lockstat_slots_exit(void);
int lockstat_slots_grow(unsigned int wanted);
unsigned int lockstat_nr_slots(void);
size_t lockstat_slots_bytes(void);
void lockstat_slots_visit_open(lockstat_slot_visitor *visit, void *arg);
void lockstat_slots_clear(void);
struct lockstat_slot *lockstat_slot_find_away(struct task_struct *task);
struct lockstat_slot *lockstat_slot_take_away(struct lockstat_slot *first_home);
void lockstat_slot_come_back(struct lockstat_slot *first_home, struct lockstat_slot *slot);

static __always_inline struct lockstat_slot *lockstat_slot_spinning(enum lockstat_context context)
{
	return this_cpu_ptr(lockstat_slots.spinning) + context;
}

static __always_inline struct lockstat_slot *lockstat_pool_home(const struct lockstat_pool *pool,
								struct task_struct *task)
{
	size_t size = sizeof(*pool->slots);

	OPTIMIZER_HIDE_VAR(size); /* one multiplication is shorter than the shifts for a constant */
	return (void *)pool->slots + ((unsigned long)task * GOLDEN_RATIO_64 >> pool->shift) * size;
}

static __always_inline struct lockstat_slot *lockstat_slot_home(struct task_struct *task)
{
	return lockstat_pool_home(lockstat_slots.pools, task);
}

static __always_inline struct lockstat_slot *lockstat_slot_find(struct lockstat_slot *home,
								struct task_struct *task)
{
	if (READ_ONCE(home->task) == task)
		return home;
	if (likely(!atomic_read(&home->away)))
		return NULL;
	return lockstat_slot_find_away(task);
}

/* The same for a task that most likely has one. */
static __always_inline struct lockstat_slot *lockstat_slot_find_own(struct lockstat_slot *home)
{
	return likely(READ_ONCE(home->task) == current) ? home : lockstat_slot_find(home, current);
}

/* Returns NULL if no pool has room for the current task. */
static __always_inline struct lockstat_slot *lockstat_slot_take(struct lockstat_slot *home)
{
	if (likely(!cmpxchg(&home->task, NULL, current)))
		return home;
	return lockstat_slot_take_away(home);
}

static __always_inline void lockstat_slot_free(struct lockstat_slot *home,
					       struct lockstat_slot *slot)
{
	WRITE_ONCE(slot->lock, NULL);
	/* Before the slot is free, or this could unmark its next task. */
	if (unlikely(slot != home))
		lockstat_slot_come_back(home, slot);
	/* Our last use of the slot comes before the cmpxchg() of its next task. */
	smp_store_release(&slot->task, NULL);
}

#endif
