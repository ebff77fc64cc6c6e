// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "model/hang_filter.h"
#include "model/waiters.h"

void waiters_add(struct waiters *waiters, const struct row *row, u64 age_ns)
{
	APPEND(waiters->all, waiters->count, (struct waiter){ .row = *row, .age_ns = age_ns });
}

void waiters_free(struct waiters *waiters)
{
	free(waiters->all);
	*waiters = (struct waiters){};
}

static int by_thread(const void *left, const void *right)
{
	const struct waiter *a = left, *b = right;

	return (a->row.thread.id > b->row.thread.id) - (a->row.thread.id < b->row.thread.id);
}

/* An unknown age is the largest: such a wait is older than the capture. */
static int oldest_first(const void *left, const void *right)
{
	const struct waiter *a = left, *b = right;

	return compare_u64(b->age_ns, a->age_ns) ?: by_thread(a, b);
}

static void find_blockers(struct waiters *waiters)
{
	struct waiter *end = waiters->all + waiters->count, *waiter, **found, owner;
	void *threads = NULL;

	for (waiter = waiters->all; waiter < end; waiter++) {
		waiter->blocks_others = false;
		/* The other ids each stand for many tasks. */
		if (waiter->row.thread.id > 0)
			must(tsearch(waiter, &threads, by_thread));
	}
	for (waiter = waiters->all; waiter < end; waiter++) {
		owner.row.thread = waiter->row.owner;
		found = tfind(&owner, &threads, by_thread);
		waiter->blocker = found ? *found : NULL;
		if (found)
			waiter->blocker->blocks_others = true;
	}
	tree_forget(threads);
}

/* A lock is handed to a waiter before it runs again, and so for a moment it waits for itself. */
static bool is_in_sleeping_cycle(const struct waiter *start, size_t limit)
{
	const struct waiter *waiter = start;

	while (limit-- && waiter && waiter->row.owner_state == LOCKSTAT_OWNER_ASLEEP) {
		waiter = waiter->blocker;
		if (waiter == start)
			return true;
	}
	return false;
}

void waiters_link(struct waiters *waiters)
{
	if (!waiters->count)
		return;
	qsort(waiters->all, waiters->count, sizeof(*waiters->all), oldest_first);
	find_blockers(waiters);
	for (size_t i = 0; i < waiters->count; i++) {
		struct waiter *waiter = &waiters->all[i];

		waiter->deadlocked =
			waiter->blocks_others && is_in_sleeping_cycle(waiter, waiters->count);
		/* The stack taken as a wait began is whole, even where a return probe is on it. */
		if (waiter->blocker && waiter_has_age(waiter->blocker) &&
		    waiter->row.owner_origin == LOCKSTAT_ORIGIN_SLEEP)
			waiter->row.owner_stack = waiter->blocker->row.stack;
	}
}

const struct waiter *waiters_find(const struct waiters *waiters, int tid)
{
	for (size_t i = 0; i < waiters->count; i++) {
		if (waiters->all[i].row.thread.id == tid)
			return &waiters->all[i];
	}
	return NULL;
}

/* A chain that runs into a cycle has its root where it meets that. */
static const struct waiter *root_of(const struct waiter *waiter, size_t limit)
{
	while (limit-- && waiter->blocker && !waiter->deadlocked)
		waiter = waiter->blocker;
	return waiter;
}

static size_t choose(const struct waiter **chosen, size_t count, const struct waiter *waiter)
{
	size_t at = 0;

	while (at < count && chosen[at] < waiter)
		at++;
	if (at < count && chosen[at] == waiter)
		return count;
	memmove(&chosen[at + 1], &chosen[at], (count - at) * sizeof(*chosen));
	chosen[at] = waiter;
	return count + 1;
}

size_t waiters_choose(const struct waiters *waiters, const struct filter *filter,
		      const struct waiter **chosen, size_t most)
{
	size_t count = 0;

	for (size_t i = 0; i < waiters->count && count < most; i++) {
		const struct waiter *waiter = &waiters->all[i];

		if (!filter_may_match(filter, &waiter->row, WAITER_KEYS))
			continue;
		count = choose(chosen, count, root_of(waiter, waiters->count));
		if (count < most)
			count = choose(chosen, count, waiter);
	}
	return count;
}

bool waiters_have_deadlock(const struct waiters *waiters)
{
	for (size_t i = 0; i < waiters->count; i++) {
		if (waiters->all[i].deadlocked)
			return true;
	}
	return false;
}

static bool was_deadlocked(const struct waiter *waiter, const struct waiters *earlier)
{
	const struct waiter *before = waiters_find(earlier, waiter->row.thread.id);

	return before && before->deadlocked && before->age_ns <= waiter->age_ns &&
	       !row_compare(&before->row, &waiter->row, KEY_LOCK | KEY_OWNER);
}

void waiters_confirm_deadlocks(struct waiters *waiters, const struct waiters *earlier)
{
	for (size_t i = 0; i < waiters->count; i++) {
		struct waiter *waiter = &waiters->all[i];

		if (!waiter->deadlocked || was_deadlocked(waiter, earlier))
			continue;
		for (; waiter->deadlocked; waiter = waiter->blocker)
			waiter->deadlocked = false;
	}
}
