// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "capture/blocked.h"
#include "capture/waiters.h"
#include "util/proc.h"

#define CONFIRM_DELAY_US 20000

static void read_once(struct capture *capture, struct waiters *waiters)
{
	struct records records;
	int error = device_waiters(&capture->device, 0, &records);
	struct row row;

	if (error)
		die("cannot list the open waits: %s", device_waiters_failure(error));
	*waiters = (struct waiters){};
	for (size_t i = 0; i < records.layout.count; i++) {
		const struct lockstat_waiter *record = records_at(&records, i);
		struct wait_record wait = records_wait(&records, i, &record->wait);

		capture_name_wait(capture, WAITER_KEYS, &wait, &row);
		waiters_add(waiters, &row, record->age_ns);
	}
	records_unmap(&records);
	waiters_link(waiters);
}

/* The module reads one wait after another, so a cycle may be of waits that never overlapped. */
static void read_confirmed(struct capture *capture, struct waiters *waiters, struct waiters *first)
{
	read_once(capture, waiters);
	*first = (struct waiters){};
	if (!waiters_have_deadlock(waiters))
		return;
	*first = *waiters;
	usleep(CONFIRM_DELAY_US);
	read_once(capture, waiters);
}

static void settle(struct waiters *waiters, struct waiters *first)
{
	waiters_link(waiters);
	waiters_confirm_deadlocks(waiters, first);
	waiters_free(first);
}

void waiters_read(struct capture *capture, struct waiters *waiters)
{
	struct waiters first;

	read_confirmed(capture, waiters, &first);
	settle(waiters, &first);
}

static void add_sleeper(struct waiters *waiters, const struct sleeper *sleeper,
			const struct blocked *blocked)
{
	struct row row = {
		.type = blocked->type,
		.symbol = "",
		.caller = blocked->stack.frames[0].symbol,
		.stack = blocked->stack,
		.thread = { sleeper->tid, proc_comm(sleeper->tid) ?: "" },
		.process = { sleeper->pid, proc_comm(sleeper->pid) ?: "" },
		.owner = { LOCKSTAT_TASK_UNKNOWN, UNKNOWN_LABEL },
	};

	waiters_add(waiters, &row, LOCKSTAT_AGE_UNKNOWN);
}

void waiters_read_all(struct capture *capture, struct waiters *waiters)
{
	struct sleepers sleepers;
	struct blocked *blocked;
	struct waiters first;
	size_t undecided = 0;

	/* One that sleeps from before the module's list until after it, and is not on it, is older. */
	sleepers_read(&sleepers);
	blocked = blocked_find(&capture->device, &sleepers);
	read_confirmed(capture, waiters, &first);
	for (size_t i = 0; i < sleepers.count; i++) {
		const struct sleeper *sleeper = &sleepers.all[i];

		if (blocked[i].verdict == NOT_BLOCKED || waiters_find(waiters, sleeper->tid))
			continue;
		if (blocked[i].verdict == MAYBE_BLOCKED)
			undecided += sleeper->uninterruptible;
		else if (sleeper_has_not_run(sleeper))
			add_sleeper(waiters, sleeper, &blocked[i]);
	}
	if (undecided)
		note("%zu more task%s in uninterruptible sleep may have waited since before %s",
		     undecided, plural(undecided),
		     "the capture; it takes /proc/kcore and kernel addresses to tell");
	free(blocked);
	free(sleepers.all);
	settle(waiters, &first);
}
