// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "model/stalls.h"

/* So that the weights of many stalls add up without wrapping. */
#define MAX_WEIGHT_NS (1ULL << 54)

struct queue {
	const struct waiter *oldest;
	u64 tasks;
};

u64 stall_weight_ns(const struct stall *stall)
{
	return min_u64(stall->chain->age_ns, MAX_WEIGHT_NS / stall->tasks) * stall->tasks;
}

const struct waiter *stall_link(const struct stall *stall, struct waiters *waiters)
{
	*waiters = (struct waiters){};
	for (size_t i = 0; i < stall->length; i++) {
		APPEND(waiters->all, waiters->count, stall->chain[i]);
		/* A writer is in a reader's chain only if the reader was seen to be behind it. */
		waiters->all[i].seen_asleep = true;
	}
	waiters_link(waiters);
	return waiters_find(waiters, stall->chain->row.thread.id);
}

static int compare_queues(const struct waiter *a, const struct waiter *b)
{
	return compare_u64(a->row.address, b->row.address) ?: a->row.type - b->row.type;
}

static bool is_same_stall(const struct stall *a, const struct stall *b)
{
	return !compare_queues(a->chain, b->chain) &&
	       a->chain->row.owner.id == b->chain->row.owner.id &&
	       stall_began_ns(a) <= b->seen_ns && stall_began_ns(b) <= a->seen_ns;
}

static int heaviest_first(const void *a, const void *b)
{
	return compare_u64(stall_weight_ns(b), stall_weight_ns(a));
}

void stalls_add(struct stalls *stalls, const struct stall *stall, size_t most)
{
	struct stall *same = NULL;

	for (size_t i = 0; i < stalls->count; i++) {
		if (is_same_stall(&stalls->all[i], stall))
			same = &stalls->all[i];
	}
	if (same) {
		u64 tasks = max_u64(same->tasks, stall->tasks);

		if (stall->chain->age_ns >= same->chain->age_ns)
			*same = *stall;
		same->tasks = tasks;
	} else if (stalls->count < most) {
		APPEND(stalls->all, stalls->count, *stall);
	} else if (heaviest_first(stall, &stalls->all[stalls->count - 1]) < 0) {
		stalls->all[stalls->count - 1] = *stall;
	} else {
		return;
	}
	qsort(stalls->all, stalls->count, sizeof(*stalls->all), heaviest_first);
}

static bool has_thread(const struct stall *stall, const struct waiter *waiter)
{
	for (size_t i = 0; i < stall->length; i++) {
		if (stall->chain[i].row.thread.id == waiter->row.thread.id)
			return true;
	}
	return false;
}

static void note_queue(struct stalls *stalls, const struct queue *queue, u64 seen_ns, size_t most)
{
	struct stall stall = { seen_ns, .tasks = queue->tasks };

	for (const struct waiter *waiter = queue->oldest;
	     waiter && stall.length < MAX_STALL_CHAIN && !has_thread(&stall, waiter);
	     waiter = waiter->blocker) {
		/* Waits are read one after another, so a cycle with a young one proves nothing. */
		if (stall.length && waiter->deadlocked && waiter->age_ns < HANG_MIN_AGE_NS)
			break;
		stall.chain[stall.length] = *waiter;
		stall.chain[stall.length++].blocker = NULL;
	}
	stalls_add(stalls, &stall, most);
}

static int by_queue(const void *a, const void *b)
{
	return compare_queues(((const struct queue *)a)->oldest, ((const struct queue *)b)->oldest);
}

u64 stalls_note(struct stalls *stalls, const struct waiters *waiters, u64 min_age_ns, u64 seen_ns,
		size_t most)
{
	void *queues = NULL;
	size_t count = 0;

	for (; count < waiters->count && waiters->all[count].age_ns >= min_age_ns; count++) {
		const struct queue first = { .oldest = &waiters->all[count] };

		((struct queue *)tree_get(&queues, &first, sizeof(first), by_queue))->tasks++;
	}
	for (size_t i = 0; i < count; i++) {
		const struct queue own = { .oldest = &waiters->all[i] };
		const struct queue *queue = tree_find(&queues, &own, by_queue);

		if (queue->oldest == own.oldest)
			note_queue(stalls, queue, seen_ns, most);
	}
	tdestroy(queues, free);
	return count;
}

static void waiter_keep(const struct waiter *waiter)
{
	row_keep(&waiter->row);
	row_keep(&(struct row){ .owner = waiter->guess.task,
				.owner_stack = waiter->guess.stack,
				.owner_throttler = waiter->guess.throttler });
}

void stalls_keep(const struct stalls *stalls)
{
	for (size_t i = 0; i < stalls->count; i++) {
		for (size_t link = 0; link < stalls->all[i].length; link++)
			waiter_keep(&stalls->all[i].chain[link]);
	}
}

void stalls_free(struct stalls *stalls)
{
	free(stalls->all);
	*stalls = (struct stalls){};
}
