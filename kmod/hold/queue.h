/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A record for each lock that has waiters, which those waiters share.
 *
 * A waiter joins the record at its begin and leaves it at its end. A record that
 * nobody has joined may be claimed for another lock. To change one, a handler takes
 * its turn, which it tries for only briefly: it must be able to do without.
 */
#ifndef LOCKSTAT_HOLD_QUEUE_H
#define LOCKSTAT_HOLD_QUEUE_H

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/hash.h>

#include "arch/clock.h"
#include "key/types.h"

/* A turn takes some hundred instructions, so this outlasts several. */
#define LOCKSTAT_TURN_TRIES 128

/* The head of a record. */
struct lockstat_queue {
	atomic_t waiters; /* below 0 for the moment in which it is claimed */
	unsigned long turns; /* odd during one, so that it also serves as a sequence count */
	unsigned long name; /* of the lock that the rest of the record is about */
};

/* A lock's record is among the @ways that its name hashes to. */
struct lockstat_queues {
	unsigned long *names; /* apart from the records, since they seldom change */
	void *records;
	size_t stride;
	unsigned int ways;
	unsigned int shift; /* of a hash, to give a set of ways */
};

#define LOCKSTAT_QUEUES(all_names, all_records, nr_ways)                                  \
	((struct lockstat_queues){ all_names, all_records, sizeof(*all_records), nr_ways, \
				   64 - ilog2(ARRAY_SIZE(all_records) / (nr_ways)) })

struct lockstat_queue *lockstat_queue_claim(const struct lockstat_queues *queues,
					    unsigned long name, bool *is_first);
struct lockstat_queue *lockstat_queue_visit(const struct lockstat_queues *queues,
					    unsigned long name);
bool lockstat_queue_await_turn(struct lockstat_queue *queue);

/*
 * Times on two clocks cannot be compared, and the spinlock inside a semaphore has the
 * semaphore's address. So each of those has a record of its own.
 */
static __always_inline unsigned long lockstat_queue_name(void *lock, bool spins, bool in_cycles)
{
	return (unsigned long)lock | spins << 1 | in_cycles;
}

static __always_inline unsigned long lockstat_queue_of_wait(void *lock, enum lockstat_type type,
							    const struct lockstat_stamp *began)
{
	return lockstat_queue_name(lockstat_awaited_part(lock, type),
				   lockstat_type_is(type, LOCKSTAT_SPINS), began->in_cycles);
}

static __always_inline size_t lockstat_first_way(const struct lockstat_queues *queues,
						 unsigned long name)
{
	return (name * GOLDEN_RATIO_64 >> queues->shift) * queues->ways;
}

static __always_inline struct lockstat_queue *
lockstat_queue_at(const struct lockstat_queues *queues, size_t way)
{
	return queues->records + way * queues->stride;
}

static __always_inline void lockstat_queue_leave(struct lockstat_queue *queue)
{
	smp_mb__before_atomic(); /* our use of it comes before the next claim */
	atomic_dec(&queue->waiters);
}

/* Returns the record at @way, joined, unless it has just gone to another lock. */
static __always_inline struct lockstat_queue *
lockstat_queue_join_at(const struct lockstat_queues *queues, size_t way, unsigned long name,
		       bool *is_first)
{
	struct lockstat_queue *queue = lockstat_queue_at(queues, way);
	int earlier = atomic_fetch_inc(&queue->waiters);

	*is_first = !earlier;
	if (likely(earlier >= 0 && READ_ONCE(queues->names[way]) == name))
		return queue;
	lockstat_queue_leave(queue);
	return NULL;
}

/* Returns NULL if the lock has no record; lockstat_queue_claim() may then give it one. */
static __always_inline struct lockstat_queue *
lockstat_queue_join(const struct lockstat_queues *queues, unsigned long name, bool *is_first)
{
	size_t way = lockstat_first_way(queues, name), end = way + queues->ways;

	do {
		if (READ_ONCE(queues->names[way]) == name)
			return lockstat_queue_join_at(queues, way, name, is_first);
	} while (++way < end);
	return NULL;
}

static __always_inline bool lockstat_queue_try_turn(struct lockstat_queue *queue)
{
	return !test_and_set_bit(0, &queue->turns);
}

static __always_inline bool lockstat_queue_take_turn(struct lockstat_queue *queue)
{
	return likely(lockstat_queue_try_turn(queue)) || lockstat_queue_await_turn(queue);
}

static __always_inline void lockstat_queue_end_turn(struct lockstat_queue *queue)
{
	/* Our changes come before the next turn, and before a reader's look at the count. */
	smp_store_release(&queue->turns, queue->turns + 1);
}

#endif
