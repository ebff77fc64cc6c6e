// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>

#include "base/memory.h"
#include "wait/slots.h"

#define MIN_WAITERS 2
#define MAX_WAITERS (1 << 20)
#define MIN_ADDED_SLOTS 256

static unsigned int max_waiters = 1024;
module_param(max_waiters, uint, 0444);
MODULE_PARM_DESC(max_waiters, "Slots for sleeping waits to start with; they grow (default: 1024)");

struct lockstat_slots lockstat_slots __read_mostly;

static unsigned int pool_size(const struct lockstat_pool *pool)
{
	return BIT(64 - pool->shift);
}

static const struct lockstat_pool *pools_end(void)
{
	return lockstat_slots.pools +
	       smp_load_acquire(&lockstat_slots.nr_pools); /* see add_pool() */
}

unsigned int lockstat_nr_slots(void)
{
	return READ_ONCE(lockstat_slots.count);
}

size_t lockstat_slots_bytes(void)
{
	return ((size_t)lockstat_nr_slots() + num_possible_cpus() * LOCKSTAT_NR_CONTEXTS) *
	       sizeof(struct lockstat_slot);
}

/* @size is a power of two. */
static int add_pool(unsigned int size)
{
	struct lockstat_pool *pool = &lockstat_slots.pools[lockstat_slots.nr_pools];

	if (lockstat_slots.nr_pools == LOCKSTAT_MAX_POOLS)
		return -ENOMEM;
	pool->slots = lockstat_alloc(size * sizeof(struct lockstat_slot));
	if (!pool->slots)
		return -ENOMEM;

	pool->shift = 64 - ilog2(size);
	/* Whoever sees the new number sees the pool. */
	smp_store_release(&lockstat_slots.nr_pools, lockstat_slots.nr_pools + 1);
	WRITE_ONCE(lockstat_slots.count, lockstat_slots.count + size);
	return 0;
}

/* Adds slots until there are @wanted. Callers take turns. */
int lockstat_slots_grow(unsigned int wanted)
{
	unsigned int count;
	int ret = 0;

	/* Each pool adds at least a quarter, so that there are never many to search. */
	while (!ret && (count = lockstat_slots.count) < wanted)
		ret = add_pool(rounddown_pow_of_two(max3(wanted - count, count / 2,
							 (unsigned int)MIN_ADDED_SLOTS)));
	return ret;
}

int lockstat_slots_init(void)
{
	unsigned int cpu, i;

	if (max_waiters < MIN_WAITERS || max_waiters > MAX_WAITERS) {
		pr_err("max_waiters must be from %d to %d\n", MIN_WAITERS, MAX_WAITERS);
		return -ERANGE;
	}
	max_waiters = roundup_pow_of_two(max_waiters);

	lockstat_slots.spinning =
		lockstat_alloc_percpu(LOCKSTAT_NR_CONTEXTS * sizeof(struct lockstat_slot),
				      __alignof__(struct lockstat_slot));
	if (!lockstat_slots.spinning || add_pool(max_waiters)) {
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
	while (lockstat_slots.nr_pools)
		lockstat_free(lockstat_slots.pools[--lockstat_slots.nr_pools].slots);
}

/* The steps grow, so that tasks with neighbouring homes do not all try the same slots. */
static struct lockstat_slot *probe_slot(const struct lockstat_pool *pool,
					const struct lockstat_slot *home, unsigned int probe)
{
	return &pool->slots[(home - pool->slots + probe * (probe + 1) / 2) & (pool_size(pool) - 1)];
}

struct lockstat_slot *lockstat_slot_find_away(struct task_struct *task)
{
	const struct lockstat_pool *pool = pools_end();

	while (pool-- != lockstat_slots.pools) {
		struct lockstat_slot *home = lockstat_pool_home(pool, task);
		unsigned long probes;

		for (probes = READ_ONCE(home->probes); probes; probes &= probes - 1) {
			struct lockstat_slot *slot = probe_slot(pool, home, __ffs(probes));

			if (READ_ONCE(slot->task) == task)
				return slot;
		}
	}
	return NULL;
}

/*
 * At most three slots in four are in use even if every task waits. So some pool
 * is no fuller than that, and the chance that all its probes fail is 10^-8.
 */
struct lockstat_slot *lockstat_slot_take_away(struct lockstat_slot *first_home)
{
	const struct lockstat_pool *pool = pools_end();
	unsigned int probe;

	while (pool-- != lockstat_slots.pools) {
		struct lockstat_slot *home = lockstat_pool_home(pool, current);

		for (probe = 0; probe < BITS_PER_LONG; probe++) {
			struct lockstat_slot *slot = probe_slot(pool, home, probe);

			/* That may be free by now, but a task in it does not count as away. */
			if (slot == first_home || READ_ONCE(slot->task) ||
			    cmpxchg(&slot->task, NULL, current))
				continue;
			slot->marked_in = home;
			slot->probe = probe;
			set_bit(probe, &home->probes);
			atomic_inc(&first_home->away);
			return slot;
		}
	}
	WRITE_ONCE(lockstat_slots.last_refusal_ns, ktime_get_mono_fast_ns());
	return NULL;
}

void lockstat_slot_come_back(struct lockstat_slot *first_home, struct lockstat_slot *slot)
{
	clear_bit(slot->probe, &slot->marked_in->probes);
	atomic_dec(&first_home->away);
}

static void visit_sleeping(lockstat_slot_visitor *visit, void *arg)
{
	const struct lockstat_pool *pool, *end = pools_end();
	unsigned int i;

	for (pool = lockstat_slots.pools; pool < end; pool++) {
		for (i = 0; i < pool_size(pool); i++) {
			if (READ_ONCE(pool->slots[i].lock))
				visit(&pool->slots[i], LOCKSTAT_IN_TASK, arg);
			if (i % SZ_4K == SZ_4K - 1)
				cond_resched();
		}
	}
}

static void visit_spinning(lockstat_slot_visitor *visit, void *arg)
{
	unsigned int cpu, i;

	for_each_possible_cpu(cpu) {
		for (i = 0; i < LOCKSTAT_NR_CONTEXTS; i++) {
			struct lockstat_slot *slot = per_cpu_ptr(lockstat_slots.spinning, cpu) + i;

			if (READ_ONCE(slot->lock))
				visit(slot, i, arg);
		}
	}
}

void lockstat_slots_visit_open(lockstat_slot_visitor *visit, void *arg)
{
	visit_sleeping(visit, arg);
	visit_spinning(visit, arg);
}

static void clear_sleeping(struct lockstat_slot *slot, enum lockstat_context context, void *unused)
{
	if (slot->stake.ledger)
		lockstat_ledger_leave(&slot->stake, 0);
	slot->joined = 0;
	lockstat_slot_free(lockstat_slot_home(slot->task), slot);
}

static void clear_spinning(struct lockstat_slot *slot, enum lockstat_context context, void *unused)
{
	slot->joined = 0;
	slot->lock = NULL;
}

/* Forgets the waits whose end will not be seen. No handler may be running. */
void lockstat_slots_clear(void)
{
	visit_sleeping(clear_sleeping, NULL);
	visit_spinning(clear_spinning, NULL);
}
