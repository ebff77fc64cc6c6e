// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "model/hang_filter.h"
#include "model/waiters.h"

const struct task *waiter_task_ahead(const struct waiter *waiter)
{
	switch (waiter->ahead) {
	case AHEAD_OWNER:
		return &waiter->row.owner;
	case AHEAD_QUEUED_WRITER:
		return &waiter->blocker->row.thread;
	case AHEAD_GUESSED_READER:
		return &waiter->guess.task;
	default:
		return NULL;
	}
}

void waiters_add(struct waiters *waiters, const struct row *row, u64 age_ns)
{
	APPEND(waiters->all, waiters->count, (struct waiter){ .row = *row, .age_ns = age_ns });
}

void waiters_add_read_held(struct waiters *waiters, const struct row *row, u64 age_ns)
{
	struct waiter waiter = {
		.row = *row,
		.age_ns = age_ns,
		.read_held = true,
		.has_guess = row->owner.id != LOCKSTAT_TASK_UNKNOWN,
		.guess = { row->owner, row->owner_stack, row->owner_state, row->owner_throttler,
			   row->owner_user_stack },
	};

	waiter.row.owner = (struct task){ LOCKSTAT_TASK_UNKNOWN, UNKNOWN_LABEL };
	waiter.row.owner_cgroup = UNKNOWN_LABEL;
	waiter.row.owner_throttler = NULL;
	waiter.row.owner_stack.depth = 0;
	waiter.row.owner_user_stack.depth = 0;
	waiter.row.owner_state = LOCKSTAT_OWNER_STATE_UNKNOWN;
	waiter.row.owner_origin = LOCKSTAT_ORIGIN_NONE;
	APPEND(waiters->all, waiters->count, waiter);
}

void waiters_limit_stacks(struct waiters *waiters, size_t depth)
{
	for (size_t i = 0; i < waiters->count; i++) {
		struct waiter *waiter = &waiters->all[i];

		row_limit_stacks(&waiter->row, depth);
		waiter->guess.stack.depth = min_u64(waiter->guess.stack.depth, depth);
		waiter->guess.user_stack.depth = min_u64(waiter->guess.user_stack.depth, depth);
	}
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

static int by_lock(const void *left, const void *right)
{
	const struct waiter *a = left, *b = right;

	return compare_u64(a->row.address, b->row.address);
}

static struct waiter *wait_of(void *const *threads, const struct task *task)
{
	return tree_find(threads, &(struct waiter){ .row.thread = *task }, by_thread);
}

static void link_to_owner(struct waiter *waiter, void *const *threads)
{
	waiter->ahead = waiter->row.owner.id == LOCKSTAT_TASK_UNKNOWN ? AHEAD_UNKNOWN : AHEAD_OWNER;
	waiter->blocker = wait_of(threads, &waiter->row.owner);
}

/* A reader that has left and come back looks just like one that asks for a lock that it holds. */
static void link_to_guess(struct waiter *waiter, void *const *threads)
{
	struct waiter *own_wait = waiter->has_guess ? wait_of(threads, &waiter->guess.task) : NULL;

	if (own_wait && !by_lock(own_wait, waiter))
		waiter->has_guess = false;
	waiter->ahead = waiter->has_guess ? AHEAD_GUESSED_READER : AHEAD_UNKNOWN;
	waiter->blocker = waiter->has_guess ? own_wait : NULL;
}

/*
 * A wait is stamped a while after it joins the queue, so a reader may be older than the writer that
 * it is behind. But an older one may also hold the lock already, and have yet to run.
 */
static void link_to_writer(struct waiter *reader, void *const *first_writers)
{
	struct waiter *writer = tree_find(first_writers, reader, by_lock);

	if (!writer || (writer->age_ns < reader->age_ns && !reader->seen_asleep))
		return;
	reader->ahead = AHEAD_QUEUED_WRITER;
	reader->blocker = writer;
	/* The two were read at different moments, and must not tell of different readers. */
	reader->has_guess = writer->has_guess;
	reader->guess = writer->guess;
}

/* The stack taken as a wait began is whole, even where a return probe is on it. */
static void take_stack_of_blocker(struct waiter *waiter)
{
	if (!waiter->blocker || !waiter_has_age(waiter->blocker))
		return;
	if (waiter->row.owner_origin == LOCKSTAT_ORIGIN_SLEEP)
		waiter->row.owner_stack = waiter->blocker->row.stack;
	else if (waiter->ahead == AHEAD_GUESSED_READER && waiter->guess.stack.depth)
		waiter->guess.stack = waiter->blocker->row.stack;
}

static void find_blockers(struct waiters *waiters)
{
	struct waiter *end = waiters->all + waiters->count, *waiter;
	void *threads = NULL, *first_writers = NULL;

	for (waiter = waiters->all; waiter < end; waiter++) {
		waiter->blocks_others = false;
		/* The other ids each stand for many tasks. */
		if (waiter->row.thread.id > 0)
			must(tsearch(waiter, &threads, by_thread));
		if (waiter->read_held && waiter->row.type == LOCKSTAT_TYPE_RWSEM_WRITE)
			must(tsearch(waiter, &first_writers, by_lock));
	}
	for (waiter = waiters->all; waiter < end; waiter++) {
		if (waiter->read_held)
			link_to_guess(waiter, &threads);
		else
			link_to_owner(waiter, &threads);
		take_stack_of_blocker(waiter);
	}
	for (waiter = waiters->all; waiter < end; waiter++) {
		if (waiter_is_reader_among_readers(waiter))
			link_to_writer(waiter, &first_writers);
		if (waiter->blocker)
			waiter->blocker->blocks_others = true;
	}
	tree_forget(threads);
	tree_forget(first_writers);
}

/* A queued writer cannot go on before the readers do, whether it sleeps or spins. */
static bool task_ahead_sleeps(const struct waiter *waiter)
{
	return waiter->ahead == AHEAD_QUEUED_WRITER ||
	       (waiter->read_held ? waiter->guess.state : waiter->row.owner_state) ==
		       LOCKSTAT_OWNER_ASLEEP;
}

/* A lock is handed to a waiter before it runs again, and so for a moment it waits for itself. */
static enum deadlock find_deadlock(const struct waiter *start, size_t limit)
{
	const struct waiter *waiter = start;
	bool guessed = false;

	while (limit-- && waiter && task_ahead_sleeps(waiter)) {
		guessed |= waiter->ahead == AHEAD_GUESSED_READER;
		waiter = waiter->blocker;
		if (waiter == start)
			return guessed ? DEADLOCK_POSSIBLE : DEADLOCK_CERTAIN;
	}
	return DEADLOCK_NONE;
}

void waiters_link(struct waiters *waiters)
{
	if (!waiters->count)
		return;
	qsort(waiters->all, waiters->count, sizeof(*waiters->all), oldest_first);
	find_blockers(waiters);
	for (size_t i = 0; i < waiters->count; i++) {
		struct waiter *waiter = &waiters->all[i];

		waiter->deadlocked = waiter->blocks_others ? find_deadlock(waiter, waiters->count) :
							     DEADLOCK_NONE;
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
	       !row_compare(&before->row, &waiter->row, KEY_LOCK | KEY_OWNER) &&
	       waiter_task_ahead(before)->id == waiter_task_ahead(waiter)->id;
}

void waiters_confirm_deadlocks(struct waiters *waiters, const struct waiters *earlier)
{
	for (size_t i = 0; i < waiters->count; i++) {
		struct waiter *waiter = &waiters->all[i];

		if (!waiter->deadlocked || was_deadlocked(waiter, earlier))
			continue;
		for (; waiter->deadlocked; waiter = waiter->blocker)
			waiter->deadlocked = DEADLOCK_NONE;
	}
}
