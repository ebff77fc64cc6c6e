// SPDX-License-Identifier: GPL-2.0
/* Keeping a lock's earlier holds in bounded memory. */
#include <linux/math64.h>
#include <linux/string.h>

#include "hold/history.h"

/* No handler may be using them. */
void lockstat_histories_clear(struct lockstat_histories *histories, unsigned long first_epoch)
{
	histories->queues =
		LOCKSTAT_QUEUES(histories->names, histories->all, LOCKSTAT_HISTORY_WAYS);
	histories->first_epoch = first_epoch;
	memset(histories->names, 0, sizeof(histories->names));
	memset(histories->all, 0, sizeof(histories->all));
	memset(histories->rings, 0, sizeof(histories->rings));
}

static struct lockstat_ring *take_ring(struct lockstat_histories *histories,
				       const struct lockstat_history *history)
{
	size_t first = history - histories->all, i;

	/* Each lock begins elsewhere, so that hot ones do not all try the same ring. */
	first += first / LOCKSTAT_HISTORY_WAYS;
	for (i = 0; i < LOCKSTAT_NR_RINGS; i++) {
		struct lockstat_ring *ring = &histories->rings[(first + i) % LOCKSTAT_NR_RINGS];

		if (!READ_ONCE(ring->taken) && !xchg(&ring->taken, 1)) {
			WRITE_ONCE(ring->count, 0);
			return ring;
		}
	}
	return NULL;
}

/* The larger it is, the less the hold can matter to a wait that is still open. */
static u64 age_in_lengths(const struct lockstat_hold *hold, u64 now_ns)
{
	return div64_u64(now_ns - hold->start_ns, hold->end_ns - hold->start_ns);
}

/* So that in a pile-up, the hold that caused it outlasts the quick ones that clear it. */
static struct lockstat_hold *keep_if_long(struct lockstat_history *history,
					  const struct lockstat_hold *hold, u64 now_ns)
{
	u64 highest = age_in_lengths(hold, now_ns);
	struct lockstat_hold *kept, *least = NULL;

	for (kept = history->kept; kept < history->kept + LOCKSTAT_KEPT_HOLDS; kept++) {
		u64 age = age_in_lengths(kept, now_ns);

		if (age >= highest) {
			highest = age;
			least = kept;
		}
	}
	if (least)
		*least = *hold;
	return least;
}

static struct lockstat_hold *add_hold(struct lockstat_histories *histories,
				      struct lockstat_history *history,
				      const struct lockstat_hold *hold)
{
	struct lockstat_hold *place;
	struct lockstat_ring *ring;

	if (history->nr_kept < LOCKSTAT_KEPT_HOLDS) {
		place = &history->kept[history->nr_kept];
		WRITE_ONCE(history->nr_kept, history->nr_kept + 1);
	} else {
		ring = history->ring ?: take_ring(histories, history);
		if (!ring)
			return keep_if_long(history, hold, hold->end_ns);
		WRITE_ONCE(history->ring, ring);
		place = &ring->holds[ring->count % LOCKSTAT_RING_HOLDS];
		if (ring->count >= LOCKSTAT_RING_HOLDS)
			keep_if_long(history, place, hold->end_ns);
		WRITE_ONCE(ring->count, ring->count + 1);
		smp_wmb(); /* whoever reads any of the new hold finds that the old one has gone */
	}
	*place = *hold;
	return place;
}

/* The next hold begins there and then, and has no known holder yet. */
void lockstat_history_close_hold(struct lockstat_histories *histories,
				 struct lockstat_history *history, u64 end_ns)
{
	struct lockstat_hold *present = &history->present;

	/* Handlers read the clock before they have the turn. */
	present->end_ns = max(end_ns, present->start_ns);
	history->previous = NULL;
	if (present->end_ns > present->start_ns)
		history->previous = add_hold(histories, history, present);

	*present = (struct lockstat_hold){
		.holder = LOCKSTAT_NO_HOLDER,
		.start_ns = present->end_ns,
	};
	history->is_shared = false;
}

/* Drops all but the present hold. */
void lockstat_history_forget(struct lockstat_history *history)
{
	struct lockstat_ring *ring = history->ring;

	WRITE_ONCE(history->nr_kept, 0);
	WRITE_ONCE(history->ring, NULL);
	history->previous = NULL;
	if (ring)
		smp_store_release(&ring->taken, 0); /* after our last use of it */
}
