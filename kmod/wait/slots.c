// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>

#include "capture/memory.h"
#include "wait/slots.h"

#define MIN_WAITERS 2
#define MAX_WAITERS (1 << 20)

static unsigned int max_waiters = 4096;
module_param(max_waiters, uint, 0444);
MODULE_PARM_DESC(max_waiters, "How many tasks can sleep on locks at once (default: 4096)");

struct lockstat_slots lockstat_slots __read_mostly;

/* The pool goes on this far past its last home, so that no search wraps around. */
static unsigned int reach(void)
{
	return min_t(unsigned int, max_waiters, BITS_PER_LONG);
}

unsigned int lockstat_slots_pool_size(void)
{
	return max_waiters + reach() - 1;
}

size_t lockstat_slots_bytes(void)
{
	return (lockstat_slots_pool_size() + num_possible_cpus() * LOCKSTAT_NR_CONTEXTS) *
	       sizeof(struct lockstat_slot);
}

int lockstat_slots_init(void)
{
	unsigned int cpu, i;

	if (max_waiters < MIN_WAITERS || max_waiters > MAX_WAITERS) {
		pr_err("max_waiters must be from %d to %d\n", MIN_WAITERS, MAX_WAITERS);
		return -ERANGE;
	}
	max_waiters = roundup_pow_of_two(max_waiters);

	lockstat_slots.pool_shift = 64 - ilog2(max_waiters);
	lockstat_slots.pool =
		lockstat_alloc(lockstat_slots_pool_size() * sizeof(struct lockstat_slot));
	lockstat_slots.spinning =
		lockstat_alloc_percpu(LOCKSTAT_NR_CONTEXTS * sizeof(struct lockstat_slot),
				      __alignof__(struct lockstat_slot));
	if (!lockstat_slots.pool || !lockstat_slots.spinning) {
		lockstat_slots_exit();
		return -ENOMEM;
	}

	/* lockstat_waiters_take() wants it even if no capture does. */
	for_each_possible_cpu(cpu)
		for (i = 0; i < LOCKSTAT_NR_CONTEXTS; i++)
			per_cpu_ptr(lockstat_slots.spinning, cpu)[i].key.cpu = cpu;
	return 0;
}

void lockstat_slots_exit(void)
{
	free_percpu(lockstat_slots.spinning);
	lockstat_free(lockstat_slots.pool);
}

struct lockstat_slot *lockstat_slot_find_displaced(struct lockstat_slot *home,
						   struct task_struct *task)
{
	unsigned long displaced;

	for (displaced = READ_ONCE(home->displaced); displaced; displaced &= displaced - 1) {
		struct lockstat_slot *slot = home + __ffs(displaced);

		if (READ_ONCE(slot->task) == task)
			return slot;
	}
	return NULL;
}

struct lockstat_slot *lockstat_slot_take_displaced(struct lockstat_slot *home)
{
	struct lockstat_slot *slot;

	for (slot = home + 1; slot < home + reach(); slot++) {
		if (!READ_ONCE(slot->task) && !cmpxchg(&slot->task, NULL, current)) {
			set_bit(slot - home, &home->displaced);
			return slot;
		}
	}
	return NULL;
}

void lockstat_slots_visit_open(lockstat_slot_visitor *visit, void *arg)
{
	struct lockstat_slot *slot;
	unsigned int cpu, i;

	for (i = 0; i < lockstat_slots_pool_size(); i++) {
		slot = &lockstat_slots.pool[i];
		if (READ_ONCE(slot->lock))
			visit(slot, LOCKSTAT_IN_TASK, arg);
		if (i % SZ_4K == SZ_4K - 1)
			cond_resched();
	}

	for_each_possible_cpu(cpu) {
		for (i = 0; i < LOCKSTAT_NR_CONTEXTS; i++) {
			slot = per_cpu_ptr(lockstat_slots.spinning, cpu) + i;
			if (READ_ONCE(slot->lock))
				visit(slot, i, arg);
		}
	}
}

static void clear_slot(struct lockstat_slot *slot, enum lockstat_context context, void *unused)
{
	if (slot >= lockstat_slots.pool && slot < lockstat_slots.pool + lockstat_slots_pool_size())
		lockstat_slot_free(lockstat_slot_home(slot->task), slot);
	else
		slot->lock = NULL;
}

/* Forgets the waits whose end will not be seen. No handler may be running. */
void lockstat_slots_clear(void)
{
	lockstat_slots_visit_open(clear_slot, NULL);
}
