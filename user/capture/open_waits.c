// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "capture/open_waits.h"
#include "util/run.h"
#include "util/transient.h"

/* A wait that began earlier and has ended is worth a remark from this age, if not stuck sooner. */
#define ENDED_MIN_AGE_NS (100 * NSEC_PER_MSEC)
/* Following takes at most this part of the reader's time, however many tasks wait. */
#define FOLLOW_DUTY 20

/* The module's list at one moment. */
struct look {
	struct records records;
	int error;
	u64 began_ns; /* the ages were taken between this and the next */
	u64 time_ns;
	bool has_scanned_cgroups;
};

/* One of its waits, or an older one. */
struct sighting {
	int tid;
	u64 lock;
	u64 age_ns;
	size_t index; /* in the records or, without a lock, among the older waits */
};

static bool is_private(const struct capture *capture)
{
	return capture->id == LOCKSTAT_CAPTURE_PRIVATE;
}

static u32 keys_of_waits(const struct capture *capture)
{
	const struct capture_request *request = capture->request;
	u32 keys = HANG_KEYS | request->keys;

	for (size_t i = 0; i < ARRAY_SIZE(request->more_keys); i++)
		keys |= request->more_keys[i];
	return (keys | filter_missing_keys(&capture->late_filter, keys)) &
	       ~(KEY_OWNER_STACK | KEY_OWNER_USER_STACK);
}

static struct look take_look(struct open_waits *open)
{
	u32 flags = is_private(open->capture) ? LOCKSTAT_WAITERS_FILTERED : 0;
	u64 began_ns = monotonic_ns();
	struct look look = {};

	older_check(&open->older, open->capture);
	look.began_ns = monotonic_ns();
	look.error = device_waiters(&open->capture->device, flags, &look.records);
	look.time_ns = monotonic_ns();
	open->cost_ns = look.time_ns - began_ns;
	return look;
}

/* Returns whether it passes the late filter. */
static bool name_record(struct open_waits *open, struct look *look, size_t index, struct row *row)
{
	const struct lockstat_waiter *record = records_at(&look->records, index);
	struct wait_record wait = records_wait(&look->records, index, &record->wait);
	u32 keys = keys_of_waits(open->capture);

	if (keys & KEY_CGROUP && !look->has_scanned_cgroups && record->wait.cgroup &&
	    *cgroup_path(record->wait.cgroup) != '/') {
		cgroups_scan();
		look->has_scanned_cgroups = true;
	}
	capture_name_wait(open->capture, keys, &wait, row);
	return filter_matches(&open->capture->late_filter, row);
}

/* Naming may load the kernel's types, so it is done only if the filter needs it. */
static bool young_wait_matches(struct open_waits *open, struct look *look, size_t index)
{
	const struct lockstat_waiter *record = records_at(&look->records, index);
	const struct filter *filter = &open->capture->late_filter;
	struct row row = { .type = record->wait.type };

	if (filter->nr_locks || filter->functions.count)
		return name_record(open, look, index, &row);
	return filter_matches(filter, &row);
}

static int compare_waits(int a_tid, u64 a_lock, int b_tid, u64 b_lock)
{
	return (a_tid > b_tid) - (a_tid < b_tid) ?: compare_u64(a_lock, b_lock);
}

/* Tasks outside the pid namespace share an id, so their ages must tell them apart. */
static int by_thread_oldest_first(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return compare_waits(a->tid, a->lock, b->tid, b->lock) ?: compare_u64(b->age_ns, a->age_ns);
}

/* Returns an allocated array of the waits that are old enough, and counts the rest. */
static struct sighting *sight_waits(struct open_waits *open, struct look *look,
				    const struct waiters *older, size_t *count)
{
	struct sighting *all = NULL;

	*count = 0;
	for (size_t i = 0; i < look->records.layout.count; i++) {
		const struct lockstat_waiter *record = records_at(&look->records, i);

		if (record->age_ns >= HANG_MIN_AGE_NS) {
			APPEND(all, *count,
			       (struct sighting){ record->wait.thread.id, record->wait.lock,
						  record->age_ns, i });
		} else if (young_wait_matches(open, look, i)) {
			open->nr_young++;
			open->early_wait_is_open |= record->age_ns > look->time_ns - open->start_ns;
		}
	}
	for (size_t i = 0; i < older->count; i++)
		APPEND(all, *count,
		       (struct sighting){ older->all[i].row.thread.id, 0, older->all[i].age_ns,
					  i });
	if (*count)
		qsort(all, *count, sizeof(*all), by_thread_oldest_first);
	return all;
}

/* Below 0 if @wait has ended, 0 if @seen is it, and above 0 if @seen is new. */
static int match(const struct open_wait *wait, const struct sighting *seen, u64 elapsed_ns)
{
	int order = compare_waits(wait->thread, wait->row.address, seen->tid, seen->lock);

	/* The thread may have had the lock meanwhile. The module has a clock of its own. */
	return order ?: -(seen->lock && seen->age_ns < wait->age_ns + elapsed_ns / 2);
}

/* Returns false if it does not pass the late filter. */
static bool describe(struct open_waits *open, struct look *look, const struct waiters *older,
		     const struct sighting *seen, struct open_wait *wait)
{
	*wait = (struct open_wait){
		.thread = seen->tid,
		.began_earlier = !seen->lock || seen->age_ns > look->time_ns - open->start_ns,
	};
	if (!seen->lock) {
		wait->row = older->all[seen->index].row;
		return true;
	}
	return name_record(open, look, seen->index, &wait->row);
}

/* A reader that may have left is no better than no name, where it cannot be labelled as a guess. */
static void set_present_holder(struct capture *capture, const struct look *look, size_t index,
			       struct row *row)
{
	static const struct lockstat_task unknown = { .id = LOCKSTAT_TASK_UNKNOWN };
	const struct lockstat_waiter *record = records_at(&look->records, index);
	struct wait_record wait = records_wait(&look->records, index, &record->wait);
	bool is_guess = wait.basis == LOCKSTAT_BASIS_READERS;

	row->owner = capture_name_task(is_guess ? &unknown : &record->wait.owner);
	if (row->owner_cgroup)
		row->owner_cgroup = is_guess ? UNKNOWN_LABEL : capture_owner_cgroup(capture, &wait);
}

/* Both lists are in one order, so a pass over them tells which waits go on, end and begin. */
static void merge(struct open_waits *open, struct look *look, const struct waiters *older)
{
	size_t nr_before = open->count, nr_seen, i = 0, j = 0;
	struct sighting *seen = sight_waits(open, look, older, &nr_seen);
	struct open_wait *before = open->all, wait;

	open->all = NULL;
	open->count = 0;
	while (i < nr_before || j < nr_seen) {
		int order = (i == nr_before) - (j == nr_seen) ?:
				    match(&before[i], &seen[j], look->began_ns - open->seen_ns);

		if (order < 0) {
			APPEND(open->ended, open->nr_ended, before[i++]);
			continue;
		}
		if (!order)
			wait = before[i++];
		if (!order || describe(open, look, older, &seen[j], &wait)) {
			if (seen[j].lock)
				set_present_holder(open->capture, look, seen[j].index, &wait.row);
			wait.age_ns = seen[j].age_ns;
			wait.waited_ns = min_u64(wait.age_ns, look->time_ns - open->start_ns);
			open->early_wait_is_open |= wait.began_earlier;
			APPEND(open->all, open->count, wait);
		}
		j++;
	}
	free(before);
	free(seen);
}

static void take_in(struct open_waits *open, struct look *look)
{
	struct waiters older = {};

	open->error = look->error;
	if (look->error)
		return;
	older_list(&open->older, open->capture, &older);
	open->nr_young = 0;
	open->early_wait_is_open = false;
	merge(open, look, &older);
	open->seen_ns = look->time_ns;
	records_unmap(&look->records);
	waiters_free(&older);
}

void open_waits_update(struct open_waits *open)
{
	struct look look;

	if (open->is_final)
		return;
	look = take_look(open);
	take_in(open, &look);
}

void open_waits_begin(struct open_waits *open, struct capture *capture)
{
	u64 now = monotonic_ns();
	struct lockstat_status status;

	device_status(&capture->device, capture->id, &status);
	*open = (struct open_waits){ capture, .start_ns = now - min_u64(status.duration_ns, now) };
	if (scope_is_command(&capture->request->scope))
		return;

	/* This comes first, since the search takes long enough for a wait to end unseen. */
	if (is_private(capture))
		open_waits_update(open);
	device_refresh_info(&capture->device);
	older_search(&open->older, capture);
	open->early_wait_is_open |= open->older.count;
}

u64 open_waits_follow(struct open_waits *open)
{
	/* The module lists no wait before it has lasted this long. */
	u64 listed_ns = open->start_ns + open->capture->request->filter.min_wait_ns;
	u64 now = monotonic_ns();

	if (open->early_wait_is_open || (open->seen_ns < listed_ns && now >= listed_ns))
		open_waits_update(open);
	now = monotonic_ns();
	if (!open->early_wait_is_open)
		return now < listed_ns ? listed_ns : RUN_NO_TICK;
	return now + max_u64(max_u64((now - open->start_ns) / 8, HANG_MIN_AGE_NS),
			     FOLLOW_DUTY * open->cost_ns);
}

/* Names take time to find, and that must not lengthen the capture. */
void open_waits_stop(struct open_waits *open)
{
	struct look look = take_look(open);

	device_control(&open->capture->device, LOCKSTAT_IOC_STOP, open->capture->id);
	children_stop(&open->capture->children);
	open->capture->names.user.stacks.patience_ns = FINAL_PATIENCE_NS;
	take_in(open, &look);
	open->is_final = true;
}

static void add_hang(const struct open_waits *open, struct hang_list *list,
		     const struct open_wait *wait)
{
	struct hang hang = { wait->row, 1, wait->age_ns, wait->waited_ns };

	names_set_member(&open->capture->names, &hang.row);
	row_limit_stacks(&hang.row, request_max_stack(open->capture->request));
	hang_list_add(list, &hang);
}

void open_waits_report(struct open_waits *open, struct result *result)
{
	/* The last interval may be far shorter than the others. */
	u64 stuck_ns =
		stuck_age_ns(open->capture->request->scope.interval_ns ?: result->duration_ns);
	struct hang_list *lists = result->hangs.lists;

	for (size_t i = 0; !open->error && i < open->count; i++) {
		const struct open_wait *wait = &open->all[i];
		bool is_stuck = wait->age_ns >= stuck_ns || !wait->row.address;

		add_hang(open, &lists[is_stuck ? HANG_STUCK : HANG_WAITING], wait);
	}
	for (size_t i = 0; i < open->nr_ended; i++) {
		const struct open_wait *wait = &open->ended[i];

		if (wait->began_earlier && wait->age_ns >= min_u64(stuck_ns, ENDED_MIN_AGE_NS))
			add_hang(open, &lists[HANG_ENDED], wait);
	}
	open->nr_ended = 0;
	for (int state = 0; state < NR_HANG_STATES; state++) {
		lists[state].keys = keys_of_waits(open->capture);
		hang_list_regroup(&lists[state], lists[state].keys);
	}

	capture_check_objects(open->capture, result);
	result->hangs.listed = !open->error;
	if (open->error) {
		result->hangs.doubt = transient_format("cannot tell whether tasks are stuck: %s",
						       device_waiters_failure(open->error));
		return;
	}
	result->hangs.doubt = older_doubt(&open->older);
	/* Those that were open when the standing capture stopped are in no row either. */
	result->open_waits =
		max_u64(open->count + open->nr_young, result->stopped ? result->open_waits : 0);
}

void open_waits_add(struct open_waits *open, struct result *result)
{
	open_waits_update(open);
	open_waits_report(open, result);
}

void open_wait_keep(const struct open_wait *wait)
{
	row_keep(&wait->row);
	transient_keep_bytes(wait->shown_shares);
	for (size_t i = 0; i < wait->nr_shown_shares; i++) {
		transient_keep(wait->shown_shares[i].holder.comm);
		transient_keep(wait->shown_shares[i].cgroup);
	}
}

void open_waits_keep(const void *open_waits)
{
	const struct open_waits *open = open_waits;

	for (size_t i = 0; i < open->count; i++)
		open_wait_keep(&open->all[i]);
	for (size_t i = 0; i < open->nr_ended; i++)
		open_wait_keep(&open->ended[i]);
}

void open_waits_free(struct open_waits *open)
{
	free(open->all);
	free(open->ended);
	older_free(&open->older);
}
