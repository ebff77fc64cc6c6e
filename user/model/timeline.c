// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/stable.h"
#include "model/timeline.h"

/* An interval is quiet with less waiting than this part of its length. */
#define QUIET_FRACTION 100
/* Less is the time that a recorder takes to start, or to write a line. */
#define LEAST_EDGE_NS NSEC_PER_SEC

const char *const stretch_state_names[NR_STRETCH_STATES] = {
	[STRETCH_QUIET] = "quiet",
	[STRETCH_WAITING] = "waiting",
	[STRETCH_STUCK] = "stuck",
	[STRETCH_GAP] = "gap",
};

double stretch_load(const struct stretch *stretch)
{
	return (double)stretch->waited_ns / (stretch->end_ns - stretch->begin_ns ?: 1);
}

/* @count tasks can have waited for no longer than the interval each. */
static void add_weighed(struct result *weighed, struct row row, u64 ns, u64 count)
{
	if (ns / (count ?: 1) > weighed->duration_ns)
		ns = count * weighed->duration_ns;
	if (row_is_writers(&row))
		ns = 1;
	row.stats = (struct stats){ .count = 1, .total_ns = ns };
	if (!row.other && ns)
		result_add(weighed, &row);
}

static bool has_lock_of(const struct result *weighed, const struct row *row)
{
	for (size_t i = 0; i < weighed->nr_rows; i++) {
		if (weighed->rows[i].address == row->address && !row_is_writers(&weighed->rows[i]))
			return true;
	}
	return false;
}

/* The rows and the open waits as one list, with their time within the interval. */
static struct result weigh(const struct interval *interval)
{
	const struct result *result = &interval->result;
	struct result weighed = { .keys = result->keys, .duration_ns = result->duration_ns };

	for (size_t i = 0; i < result->nr_rows; i++) {
		const struct stats *stats = &result->rows[i].stats;

		add_weighed(&weighed, result->rows[i], stats->total_ns, stats->count);
	}
	for (int state = 0; state < NR_HANG_STATES; state++) {
		const struct hang_list *list = &result->hangs.lists[state];

		for (size_t i = 0; i < list->count; i++)
			add_weighed(&weighed, list->all[i].row, list->all[i].waited_ns,
				    list->all[i].tasks);
	}
	/* A line that had no room for rows still has these. */
	for (size_t i = 0; i < interval->stalls.count; i++) {
		const struct stall *stall = &interval->stalls.all[i];

		if (!has_lock_of(&weighed, &stall->chain->row))
			add_weighed(&weighed, stall->chain->row, stall_weight_ns(stall),
				    stall->tasks);
	}
	return weighed;
}

static const char *lock_of(const struct row *row)
{
	if (row->symbol && *row->symbol)
		return row->symbol;
	if (row->type == TYPE_MIXED)
		return NULL;
	if (!row->caller || !strcmp(row->caller, OTHER_LABEL))
		return intern_format("some %s", type_kind_name(row->type));
	return intern_format("%s in %s", type_kind_name(row->type), stable_function(row->caller));
}

static const char *object_of(const struct row *row)
{
	return row_has_object(row) && strcmp(row->object, OTHER_LABEL) != 0 ? row->object : NULL;
}

static const char *holder_of(const struct row *row)
{
	const char *comm = row->owner.id == LOCKSTAT_TASK_UNKNOWN ? NULL : row->owner.comm;

	return comm && strcmp(comm, OTHER_LABEL) != 0 ? comm : NULL;
}

typedef const char *(*row_text)(const struct row *row);

static int by_text(const void *a, const void *b, void *text_of)
{
	row_text text = *(row_text *)text_of;

	return strcmp(text(a) ?: "", text(b) ?: "");
}

/* The rows that have one text, and the most waiting. It reorders those of @result. */
static struct result heaviest(const struct result *result, row_text text_of, u64 *most_ns)
{
	struct row *rows = result->rows;
	struct result best = {};

	*most_ns = 0;
	qsort_r(rows, result->nr_rows, sizeof(*rows), by_text, &text_of);
	for (size_t first = 0, end = 0; first < result->nr_rows; first = end) {
		u64 ns = rows[end].stats.total_ns;

		while (++end < result->nr_rows && !by_text(&rows[first], &rows[end], &text_of))
			ns += rows[end].stats.total_ns;
		if (text_of(&rows[first]) && ns > *most_ns) {
			best = (struct result){ .rows = &rows[first], .nr_rows = end - first };
			*most_ns = ns;
		}
	}
	return best;
}

static void find_guess(struct stretch *stretch, const struct stalls *stalls)
{
	for (size_t i = 0; !stretch->holder.comm && i < stalls->count; i++) {
		const struct waiter *waiter = stalls->all[i].chain;

		if (!waiter->has_guess || strcmp(lock_of(&waiter->row), stretch->lock) != 0 ||
		    (stretch->object && strcmp(waiter->row.object ?: "", stretch->object) != 0))
			continue;
		stretch->holder =
			(struct task){ waiter->guess.task.id, intern(waiter->guess.task.comm) };
		stretch->holder_is_guess = true;
	}
}

/* An object is named if it has half of the lock's waiting, and a holder if it has a quarter. */
static void find_worst(struct stretch *stretch, const struct interval *interval)
{
	struct result weighed = weigh(interval), lock, part;
	u64 lock_ns, ns;

	if (!weighed.nr_rows)
		return;
	lock = heaviest(&weighed, lock_of, &lock_ns);
	if (lock.nr_rows) {
		stretch->lock = intern(lock_of(lock.rows));
		part = heaviest(&lock, object_of, &ns);
		if (ns > lock_ns / 2) {
			stretch->object = intern(part.rows->object);
			lock = part;
			lock_ns = ns;
		}
		part = heaviest(&lock, holder_of, &ns);
		if (ns > lock_ns / 4)
			stretch->holder =
				(struct task){ part.rows->owner.id, intern(part.rows->owner.comm) };
		for (size_t i = 0; i < part.nr_rows; i++) {
			if (part.rows[i].owner.id != stretch->holder.id || !stretch->holder.id)
				stretch->holder.id = LOCKSTAT_TASK_ANY;
		}
		find_guess(stretch, &interval->stalls);
	}
	result_free(&weighed);
}

static const char *note_on(const struct interval *interval)
{
	const struct result *result = &interval->result;
	u64 lost = result_lost_waits(result);

	if (interval->dropped)
		return intern_format("the totals of %llu interval%s that the disk did not take",
				     interval->dropped, plural(interval->dropped));
	if (!result->hangs.listed)
		return "stuck tasks could not be listed";
	if (result->omitted_rows)
		return "saved with -E, so it lacks some waits";
	return lost ? intern_format("%llu wait%s lost", lost, plural(lost)) : NULL;
}

static struct stretch stretch_of(const struct interval *interval)
{
	const struct result *result = &interval->result;
	struct stretch stretch = {
		.begin_ns = interval_begin_ns(interval),
		.end_ns = interval_end_ns(interval),
		.intervals = interval->dropped ?: 1,
		.waited_ns = interval->waited_ns,
		.stuck_tasks = max_u64(hang_list_tasks(&result->hangs.lists[HANG_STUCK]),
				       interval->stalled_tasks),
		.note = note_on(interval),
	};

	for (size_t i = 0; i < result->nr_rows; i++)
		stretch.waits += result->rows[i].stats.count;
	if (stretch.stuck_tasks)
		stretch.state = STRETCH_STUCK;
	else if (stretch.waited_ns > result->duration_ns / QUIET_FRACTION)
		stretch.state = STRETCH_WAITING;
	if (stretch.state != STRETCH_QUIET || interval->stalls.count)
		find_worst(&stretch, interval);
	return stretch;
}

static const char *cause_of_gap(const struct interval *next, u64 gap_ns)
{
	if (next->result.interval != 1)
		return "lines are missing or damaged";
	if (next->uptime_ns && next->uptime_ns < gap_ns + NSEC_PER_SEC)
		return "the machine was restarted";
	return next->follows_module ? "the module was not counting" :
				      "the recorder was not running";
}

static bool can_join(const struct stretch *last, const struct stretch *next)
{
	return last->state == STRETCH_QUIET && next->state == STRETCH_QUIET && !last->note &&
	       !next->note && !next->clock_step_ns && next->end_ns >= last->end_ns;
}

void timeline_add(struct timeline *timeline, const struct interval *interval)
{
	struct stretch next = stretch_of(interval);
	struct stretch *last = timeline->count ? &timeline->all[timeline->count - 1] : NULL;
	u64 gap_ns = last ? gap_before_ns(interval, timeline->last_number, last->end_ns) : 0;

	timeline->host = interval->result.host;
	timeline->kernel = interval->result.kernel;
	timeline->last_number = interval->result.interval;
	next.clock_step_ns = step_before_ns(interval, last ? last->end_ns : 0);
	coverage_add(timeline->coverage, interval->result.coverage);

	if (gap_ns) {
		const struct stretch gap = { STRETCH_GAP, last->end_ns, last->end_ns + gap_ns,
					     .note = cause_of_gap(interval, gap_ns) };

		APPEND(timeline->all, timeline->count, gap);
	} else if (last && timeline->joins_quiet && can_join(last, &next)) {
		last->end_ns = next.end_ns;
		last->intervals += next.intervals;
		last->waits += next.waits;
		last->waited_ns += next.waited_ns;
		return;
	}
	APPEND(timeline->all, timeline->count, next);
}

void timeline_extend(struct timeline *timeline, u64 since_ns, u64 until_ns)
{
	const struct stretch before = { STRETCH_GAP, since_ns, .end_ns = timeline->all->begin_ns };
	const struct stretch after = { STRETCH_GAP, timeline->all[timeline->count - 1].end_ns,
				       .end_ns = until_ns };

	if (until_ns > after.begin_ns + LEAST_EDGE_NS)
		APPEND(timeline->all, timeline->count, after);
	if (since_ns && since_ns + LEAST_EDGE_NS < before.end_ns) {
		APPEND(timeline->all, timeline->count, before);
		memmove(timeline->all + 1, timeline->all,
			(timeline->count - 1) * sizeof(*timeline->all));
		*timeline->all = before;
	}
}

void timeline_free(struct timeline *timeline)
{
	free(timeline->all);
}
