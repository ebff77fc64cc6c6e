// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture/blocked.h"
#include "capture/guesses.h"
#include "capture/programs.h"
#include "capture/waiters.h"
#include "util/proc.h"

#define CONFIRM_DELAY_US 20000

void waiters_add_record(struct waiters *waiters, struct capture *capture, u32 keys,
			const struct records *records, size_t index)
{
	const struct lockstat_waiter *record = records_at(records, index);
	struct wait_record wait = records_wait(records, index, &record->wait);
	struct row row;

	/* A guess is named as an owner is, and then taken out of the row. */
	capture_name_wait(capture, WAITER_KEYS | keys, &wait, &row);
	/* It is idle, or may be. */
	if (type_is_user(row.type) && !(capture->request->user_types & BIT(row.type)))
		return;
	if (wait.basis == LOCKSTAT_BASIS_READERS)
		waiters_add_read_held(waiters, &row, record->age_ns);
	else
		waiters_add(waiters, &row, record->age_ns);
}

/* Only where the ages leave a reader's place open, and its wait is likely to be still the same. */
static void look_at_readers(struct waiters *waiters)
{
	for (size_t i = 0; i < waiters->count; i++) {
		struct waiter *waiter = &waiters->all[i];

		if (waiter_is_reader_among_readers(waiter) &&
		    waiter->ahead != AHEAD_QUEUED_WRITER && waiter->age_ns >= HANG_MIN_AGE_NS &&
		    waiter->row.thread.id > 0 && proc_is_ours())
			waiter->seen_asleep = proc_status(waiter->row.thread.id).state == 'D';
	}
}

/* Returns the errno of a listing that failed, or 0. */
static int read_once(struct capture *capture, bool with_guesses, struct waiters *waiters)
{
	struct records records;
	int error = device_waiters(&capture->device, 0, &records);

	*waiters = (struct waiters){ .more_keys = capture->request->keys & USER_STACK_KEYS };
	for (size_t i = 0; i < records.layout.count; i++)
		waiters_add_record(waiters, capture, waiters->more_keys, &records, i);
	for (size_t i = 0; i < waiters->count; i++)
		waiters->all[i].has_guess &= with_guesses;
	records_unmap(&records);
	waiters_link(waiters);
	look_at_readers(waiters);
	waiters_link(waiters);
	return error;
}

/* The module reads one wait after another, so a cycle may be of waits that never overlapped. */
static int read_confirmed(struct capture *capture, bool with_guesses, struct waiters *waiters,
			  struct waiters *first)
{
	int error = read_once(capture, with_guesses, waiters);

	*first = (struct waiters){};
	if (!waiters_have_deadlock(waiters))
		return error;
	*first = *waiters;
	usleep(CONFIRM_DELAY_US);
	return read_once(capture, with_guesses, waiters);
}

static void settle(struct waiters *waiters, struct waiters *first)
{
	waiters_link(waiters);
	waiters_confirm_deadlocks(waiters, first);
	waiters_free(first);
}

int waiters_read(const struct open_waits *open, struct waiters *waiters)
{
	struct waiters first;
	int error = read_confirmed(open->capture, false, waiters, &first);

	for (size_t i = 0; i < open->count; i++) {
		if (!open->all[i].row.address)
			waiters_add(waiters, &open->all[i].row, LOCKSTAT_AGE_UNKNOWN);
	}
	settle(waiters, &first);
	return error;
}

static void note_unread(const struct sleepers *sleepers)
{
	if (sleepers->failure)
		note("cannot look for waits older than the capture: %s", sleepers->failure);
	if (sleepers->stack_error)
		note("waits older than the capture are missing: cannot read /proc/PID/stack: %s",
		     strerror(sleepers->stack_error));
	for (size_t i = 0; i < sleepers->in_exec.count; i++)
		note("process %u (%s) is stuck in exec, so its stacks in /proc cannot be read",
		     sleepers->in_exec.ids[i], proc_comm(sleepers->in_exec.ids[i]) ?: "");
}

/* A search among thousands of waiters, for each of as many sleepers, would take seconds. */
static struct id_list sorted_threads(const struct waiters *waiters)
{
	struct id_list threads = {};

	for (size_t i = 0; i < waiters->count; i++)
		APPEND(threads.ids, threads.count, waiters->all[i].row.thread.id);
	ids_sort(&threads);
	return threads;
}

void waiters_read_all(struct capture *capture, struct waiters *waiters)
{
	struct sleepers sleepers;
	struct blocked *blocked;
	struct waiters first;
	struct id_list known;
	size_t undecided = 0;
	int error;

	/* One that sleeps from before the module's list until after it, and is not on it, is older. */
	sleepers_read(&sleepers, &(struct sleeper_choice){});
	note_unread(&sleepers);
	blocked = blocked_find(&capture->device, &sleepers);
	if (programs_are_wanted(capture->request))
		capture_look_into_programs(capture);
	else
		capture_keep_objects(capture, 0);
	error = read_confirmed(capture, true, waiters, &first);
	if (error)
		die("cannot list the open waits: %s", device_waiters_failure(error));
	guesses_drop_wrong(waiters);
	known = sorted_threads(waiters);
	for (size_t i = 0; i < sleepers.count; i++) {
		const struct sleeper *sleeper = &sleepers.all[i];

		if (blocked[i].verdict == NOT_BLOCKED || sorted_ids_have(&known, sleeper->tid))
			continue;
		if (blocked[i].verdict == MAYBE_BLOCKED) {
			undecided += sleeper->uninterruptible;
		} else if (sleeper_has_not_run(sleeper)) {
			struct row row = blocked_row(&blocked[i], sleeper);

			waiters_add(waiters, &row, LOCKSTAT_AGE_UNKNOWN);
		}
	}
	if (undecided)
		note("%zu more task%s in uninterruptible sleep may have waited since before %s",
		     undecided, plural(undecided),
		     "the capture; it takes /proc/kcore and kernel addresses to tell");
	free(blocked);
	free(known.ids);
	sleepers_free(&sleepers);
	settle(waiters, &first);
}
