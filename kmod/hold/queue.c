// SPDX-License-Identifier: GPL-2.0
#include <linux/processor.h>

#include "hold/queue.h"

/* So far below 0 that all who try to join meanwhile leave it there. */
#define CLAIMED (INT_MIN / 2)

static struct lockstat_queue *claim_idle(const struct lockstat_queues *queues, unsigned long name)
{
	size_t first = lockstat_first_way(queues, name), way, other;

	for (way = first; way < first + queues->ways; way++) {
		struct lockstat_queue *queue = lockstat_queue_at(queues, way);

		if (atomic_read(&queue->waiters) || atomic_cmpxchg(&queue->waiters, 0, CLAIMED))
			continue;
		WRITE_ONCE(queues->names[way], name);
		atomic_fetch_add(1 - CLAIMED, &queue->waiters);

		/* Two waiters may have claimed at once. Later ones find the lower way. */
		for (other = first; other < way; other++) {
			if (READ_ONCE(queues->names[other]) == name) {
				lockstat_queue_leave(queue);
				return NULL;
			}
		}
		return queue;
	}
	return NULL;
}

/* Returns a record for a lock that had none, joined; or NULL if other locks have all its ways. */
struct lockstat_queue *lockstat_queue_claim(const struct lockstat_queues *queues,
					    unsigned long name, bool *is_first)
{
	struct lockstat_queue *queue = claim_idle(queues, name);

	*is_first = true;
	return queue ?: lockstat_queue_join(queues, name, is_first);
}

/* Joins the lock's record only if it has waiters. */
struct lockstat_queue *lockstat_queue_visit(const struct lockstat_queues *queues,
					    unsigned long name)
{
	size_t first = lockstat_first_way(queues, name), way;
	bool is_first;

	for (way = first; way < first + queues->ways; way++) {
		if (READ_ONCE(queues->names[way]) != name)
			continue;
		if (atomic_read(&lockstat_queue_at(queues, way)->waiters) <= 0)
			break;
		return lockstat_queue_join_at(queues, way, name, &is_first);
	}
	return NULL;
}

/* Whoever has the turn may be a CPU that its host has stopped, or lie under our NMI. */
bool lockstat_queue_await_turn(struct lockstat_queue *queue)
{
	unsigned int tries;

	for (tries = 0; tries < LOCKSTAT_TURN_TRIES; tries++) {
		lockstat_pause();
		if (!(READ_ONCE(queue->turns) & 1) && lockstat_queue_try_turn(queue))
			return true;
	}
	return false;
}
