// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture/blocked.h"
#include "capture/older.h"
#include "model/hang_filter.h"
#include "util/proc.h"
#include "util/transient.h"

struct older_wait {
	struct sleeper sleeper;
	enum blocked_verdict verdict;
	struct row row; /* if BLOCKED; its texts are interned for good */
	bool has_run; /* since its stack was read */
};

/* A task that sleeps from before the module's list until after it, and is not on it, is older. */
static void read_unknown_sleepers(const struct capture *capture, struct sleeper_choice choice,
				  struct sleepers *sleepers)
{
	struct id_list before = {}, after = {};
	/* Whatever the filters: a wait that they hide is no older for that. */
	bool listed = !device_waiting_threads(&capture->device, 0, &before);
	size_t kept = 0;

	*sleepers = (struct sleepers){};
	choice.not_threads = &before;
	choice.hurried = true;
	if (listed)
		sleepers_read(sleepers, &choice);
	if (sleepers->count)
		listed = !device_waiting_threads(&capture->device, 0, &after);
	if (!listed)
		sleepers->failure = "the module had no memory to list the waits that it knows";
	for (size_t i = 0; listed && i < sleepers->count; i++) {
		if (!sorted_ids_have(&after, sleepers->all[i].tid))
			sleepers->all[kept++] = sleepers->all[i];
	}
	sleepers->count = kept;
	free(before.ids);
	free(after.ids);
}

/* Those that -G and --tid leave, sorted. Returns whether none is missing. */
static bool list_threads_in_scope(const struct capture *capture, struct id_list *threads)
{
	const struct id_list *given = &capture->request->scope.threads;
	struct id_list members = {};
	bool is_whole = cgroups_list_threads(&capture->cgroups, &members);

	ids_sort(&members);
	if (!given->count) {
		*threads = members;
		return is_whole;
	}
	for (size_t i = 0; i < given->count; i++) {
		if (!capture->cgroups.count || sorted_ids_have(&members, given->ids[i]))
			APPEND(threads->ids, threads->count, given->ids[i]);
	}
	ids_sort(threads);
	free(members.ids);
	return is_whole;
}

static void read_scope(const struct capture *capture, struct sleeper_choice choice,
		       struct sleepers *sleepers)
{
	const struct scope *scope = &capture->request->scope;
	struct id_list processes = {}, threads = {};
	bool has_all_threads = list_threads_in_scope(capture, &threads);

	choice.processes = scope->processes.count ? &processes : NULL;
	choice.comms = scope->comms.count ? &scope->comms : NULL;
	choice.cpus = scope->cpus.count ? &scope->cpus : NULL;
	for (size_t i = 0; i < scope->processes.count; i++)
		APPEND(processes.ids, processes.count, scope->processes.ids[i]);
	if (scope->children)
		proc_list_descendants(&processes);
	if (scope->threads.count || capture->cgroups.count)
		choice.threads = &threads;
	read_unknown_sleepers(capture, choice, sleepers);
	if (!has_all_threads)
		sleepers->failure = "the threads of -G could not be listed in time";
	free(processes.ids);
	free(threads.ids);
}

void older_read_uninterruptible(const struct capture *capture, struct sleepers *sleepers)
{
	read_scope(capture, (struct sleeper_choice){ .only_uninterruptible = true }, sleepers);
}

void older_search(struct older_waits *older, const struct capture *capture)
{
	u64 watched_ns = capture->device.info.watched_ns;
	struct sleepers sleepers;

	*older = (struct older_waits){ .searched_ns = monotonic_ns(), .watched_ns = watched_ns };
	read_scope(capture, (struct sleeper_choice){ .min_lifetime_ns = watched_ns }, &sleepers);
	for (size_t i = 0; i < sleepers.count; i++)
		APPEND(older->all, older->count, (struct older_wait){ .sleeper = sleepers.all[i] });
	older->stack_error = sleepers.stack_error;
	older->failure = sleepers.failure;
	older->found_ns = monotonic_ns();
	sleepers_free(&sleepers);
}

/* A waiter may be woken and lose the lock again. Were it a new wait, the module would know it. */
static void find_asleep_again(struct older_waits *older, const struct capture *capture)
{
	struct id_list processes = {}, threads = {};
	struct sleepers again = {};

	for (struct older_wait *wait = older->all; wait < older->all + older->count; wait++) {
		if (!wait->has_run || wait->verdict != BLOCKED)
			continue;
		if (!processes.count ||
		    processes.ids[processes.count - 1] != (u32)wait->sleeper.pid)
			APPEND(processes.ids, processes.count, wait->sleeper.pid);
		APPEND(threads.ids, threads.count, wait->sleeper.tid);
	}
	ids_sort(&threads);
	if (threads.count)
		read_unknown_sleepers(capture,
				      (struct sleeper_choice){ &processes, .threads = &threads },
				      &again);
	for (const struct sleeper *now = again.all; now < again.all + again.count; now++) {
		for (struct older_wait *wait = older->all; wait < older->all + older->count;
		     wait++) {
			if (wait->sleeper.tid != now->tid ||
			    wait->sleeper.stack.frames != now->stack.frames)
				continue;
			wait->sleeper = *now;
			wait->has_run = false;
		}
	}
	sleepers_free(&again);
	free(processes.ids);
	free(threads.ids);
}

static void drop_if(struct older_waits *older, bool (*unwanted)(const struct older_wait *wait))
{
	size_t kept = 0;

	for (size_t i = 0; i < older->count; i++) {
		if (!unwanted(&older->all[i]))
			older->all[kept++] = older->all[i];
	}
	older->count = kept;
}

static bool has_run(const struct older_wait *wait)
{
	return wait->has_run;
}

void older_check(struct older_waits *older, const struct capture *capture)
{
	older->checked_ns = monotonic_ns();
	for (size_t i = 0; i < older->count; i++)
		older->all[i].has_run = !sleeper_has_not_run(&older->all[i].sleeper);
	find_asleep_again(older, capture);
	drop_if(older, has_run);
}

static bool is_of_no_concern(const struct older_wait *wait)
{
	return wait->verdict == NOT_BLOCKED ||
	       (wait->verdict == MAYBE_BLOCKED && !wait->sleeper.uninterruptible);
}

/* Any search runs into short sleeps, and judging them may take all of kallsyms. */
static void outwait_short_sleeps(struct older_waits *older, const struct capture *capture)
{
	u64 end_ns = older->found_ns + HANG_MIN_AGE_NS, now;

	if (older->checked_ns >= end_ns)
		return;
	while ((now = monotonic_ns()) < end_ns)
		usleep((end_ns - now) / NSEC_PER_USEC + 1);
	older_check(older, capture);
}

static void judge(struct older_waits *older, const struct capture *capture)
{
	const struct capture_request *request = capture->request;
	struct sleepers sleepers = {};
	struct blocked *blocked;

	outwait_short_sleeps(older, capture);
	for (size_t i = 0; i < older->count; i++)
		APPEND(sleepers.all, sleepers.count, older->all[i].sleeper);
	blocked = blocked_find(&capture->device, &sleepers);
	for (size_t i = 0; i < older->count; i++) {
		struct older_wait *wait = &older->all[i];

		wait->verdict = wait->sleeper.stack.depth ? blocked[i].verdict : MAYBE_BLOCKED;
		if (wait->verdict != BLOCKED)
			continue;
		wait->row = blocked_row(&blocked[i], &wait->sleeper);
		row_limit_stacks(&wait->row, request_max_stack(request));
		if (!filter_may_match(&request->filter, &wait->row, WAITER_KEYS))
			wait->verdict = NOT_BLOCKED;
	}
	drop_if(older, is_of_no_concern);
	older->judged = true;
	free(blocked);
	sleepers_free(&sleepers);
}

/* A wait that raises no event is not on the module's list, however young it is. */
static bool is_always_seen(const struct lockstat_info *info, unsigned int type)
{
	return info->coverage[type] == LOCKSTAT_COVERED &&
	       !(type == LOCKSTAT_TYPE_PERCPU_RWSEM_WRITE && coverage_gap(info, type));
}

void older_list(struct older_waits *older, const struct capture *capture, struct waiters *waiters)
{
	if (older->count && !older->judged)
		judge(older, capture);
	for (struct older_wait *wait = older->all; wait < older->all + older->count; wait++) {
		u64 began_ns = older->found_ns;

		if (wait->verdict != BLOCKED)
			continue;
		if (older->watched_ns && is_always_seen(&capture->device.info, wait->row.type))
			began_ns = older->searched_ns - older->watched_ns;
		waiters_add(waiters, &wait->row, older->checked_ns - began_ns);
	}
}

const char *older_doubt(const struct older_waits *older)
{
	const struct older_wait *first = NULL;
	const char *obstacle = "it takes /proc/kcore and kernel addresses to tell";
	size_t undecided = 0;

	if (older->failure)
		return transient_format(
			"cannot look for waits older than the module's counting: %s",
			older->failure);
	for (size_t i = 0; i < older->count; i++) {
		if (older->all[i].verdict == MAYBE_BLOCKED && !undecided++)
			first = &older->all[i];
	}
	if (!first)
		return NULL;
	if (older->stack_error)
		obstacle = transient_format("cannot read /proc/PID/stack to tell: %s",
					    strerror(older->stack_error));
	else if (!first->sleeper.stack.depth)
		obstacle = "a stack cannot be read during exec";
	return transient_format(
		"%zu task%s in uninterruptible sleep, such as thread %d%s%s, may be stuck on a lock %s; %s",
		undecided, plural(undecided), first->sleeper.tid,
		first->sleeper.stack.depth ? " in " : "",
		first->sleeper.stack.depth ? first->sleeper.stack.frames[0].symbol : "",
		"since before the module was counting", obstacle);
}

void older_free(struct older_waits *older)
{
	free(older->all);
}
