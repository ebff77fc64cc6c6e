/* SPDX-License-Identifier: GPL-2.0 */
/* What events tell of a lock's changing hands. All of it runs with interrupts off. */
#ifndef LOCKSTAT_HOLD_HANDOVER_H
#define LOCKSTAT_HOLD_HANDOVER_H

#include "hold/history.h"

/* An event on a lock, in the current context. */
struct lockstat_sighting {
	void *lock;
	enum lockstat_type type; /* in which it is waited for */
	u64 now_ns;
};

static inline struct lockstat_sighting lockstat_sighting(void *lock, enum lockstat_type type,
							 u64 now_ns)
{
	void *part = lockstat_awaited_part(lock, type);

	return (struct lockstat_sighting){ part, part == lock ? type : LOCKSTAT_TYPE_RT_MUTEX,
					   now_ns };
}

struct lockstat_release {
	struct lockstat_sighting sighting;
	bool by_reader;
	struct task_struct *woken; /* or NULL */
	const lockstat_frame_t *frames;
	unsigned int nr_frames;
};

struct lockstat_history *lockstat_history_join(struct lockstat_histories *histories,
					       unsigned long name,
					       const struct lockstat_sighting *begin);
void lockstat_history_leave_last(struct lockstat_history *history);
void lockstat_history_observe(struct lockstat_histories *histories,
			      struct lockstat_history *history, struct lockstat_key *scratch);
void lockstat_history_end_wait(struct lockstat_histories *histories,
			       struct lockstat_history *history,
			       const struct lockstat_sighting *end, bool failed,
			       unsigned long *origin);
void lockstat_history_end_unseen_wait(struct lockstat_histories *histories,
				      struct lockstat_history *history,
				      struct lockstat_sighting end, bool failed);
void lockstat_history_restart(struct lockstat_histories *histories,
			      struct lockstat_history *history, u64 now_ns);
void lockstat_history_release(struct lockstat_histories *histories,
			      struct lockstat_history *history,
			      const struct lockstat_release *release);

/* Returns the history of a lock that has waiters, joined; or NULL. */
static inline struct lockstat_history *lockstat_history_visit(struct lockstat_histories *histories,
							      unsigned long name)
{
	struct lockstat_queue *queue = lockstat_queue_visit(&histories->queues, name);

	/* Its first waiter may have yet to open it; see lockstat_history_open(). */
	if (queue && smp_load_acquire(&queue->name) != name) {
		lockstat_queue_leave(queue);
		return NULL;
	}
	return (struct lockstat_history *)queue;
}

#endif
