// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/hangs.h"
#include "util/transient.h"

/* The hangs of one lock, which lie together in a sorted list. */
struct run_of_lock {
	size_t first, end;
	u64 tasks, age_ns;
};

const char *const hang_state_names[NR_HANG_STATES] = {
	[HANG_STUCK] = "stuck",
	[HANG_WAITING] = "waiting",
	[HANG_ENDED] = "began_earlier",
};

/* A wait that fills most of a short result has taken its task out of it, as a hang would. */
u64 stuck_age_ns(u64 span_ns)
{
	return max_u64(min_u64(span_ns / 2, NSEC_PER_SEC), HANG_MIN_AGE_NS);
}

struct row hang_as_row(const struct hang *hang, u64 duration_ns)
{
	struct row row = hang->row;

	if (!hang_has_lock(hang))
		row.symbol = UNKNOWN_LABEL;
	row.stats = (struct stats){
		.max_ns = hang->age_ns,
		.nr_stuck = hang->tasks,
		/* One interval of a capture may have been saved alone. */
		.open_ns = hang->waited_ns / hang->tasks > duration_ns ? hang->tasks * duration_ns :
									 hang->waited_ns,
	};
	row.stats.blame.open_ns = row.stats.open_ns;
	row.stats.spin.is_incomplete = true;
	return row;
}

void hang_list_add(struct hang_list *list, const struct hang *hang)
{
	APPEND(list->all, list->count, *hang);
}

void hang_list_copy(struct hang_list *copy, const struct hang_list *list)
{
	*copy = *list;
	copy->all = NULL;
	copy->count = 0;
	for (size_t i = 0; i < list->count; i++)
		hang_list_add(copy, &list->all[i]);
}

static int compare_locks(const struct hang *a, const struct hang *b)
{
	return hang_has_lock(a) - hang_has_lock(b) ?:
		       row_compare(&a->row, &b->row, hang_has_lock(a) ? KEY_LOCK : KEY_CALLER);
}

static int by_keys(const void *left, const void *right, void *keys)
{
	const struct hang *a = left, *b = right;

	return compare_locks(a, b) ?: row_compare(&a->row, &b->row, *(u32 *)keys & ~KEY_LOCK);
}

static int oldest_first(const void *left, const void *right, void *keys)
{
	const struct hang *a = left, *b = right;

	return compare_u64(b->age_ns, a->age_ns) ?: by_keys(a, b, keys);
}

static int most_tasks_first(const void *left, const void *right)
{
	const struct run_of_lock *a = left, *b = right;

	return compare_u64(b->tasks, a->tasks)		 ?:
		       compare_u64(b->age_ns, a->age_ns) ?:
							   compare_u64(a->first, b->first);
}

/* What the keys leave open is told of the oldest. */
static void merge_equal(struct hang_list *list)
{
	size_t kept = 1;

	qsort_r(list->all, list->count, sizeof(*list->all), by_keys, &list->keys);
	for (size_t i = 1; i < list->count; i++) {
		struct hang *last = &list->all[kept - 1], next = list->all[i];

		if (by_keys(last, &next, &list->keys)) {
			list->all[kept++] = next;
			continue;
		}
		next.tasks += last->tasks;
		next.waited_ns += last->waited_ns;
		if (next.age_ns <= last->age_ns) {
			next.row = last->row;
			next.age_ns = last->age_ns;
		}
		*last = next;
	}
	list->count = kept;
}

static struct run_of_lock run_from(const struct hang_list *list, size_t first)
{
	struct run_of_lock run = { .first = first, .end = first };

	do {
		run.tasks += list->all[run.end].tasks;
		run.age_ns = max_u64(run.age_ns, list->all[run.end].age_ns);
	} while (++run.end < list->count && !compare_locks(&list->all[first], &list->all[run.end]));
	return run;
}

static void add_run(struct hang_list *ranked, struct hang_list *list, const struct run_of_lock *run)
{
	qsort_r(&list->all[run->first], run->end - run->first, sizeof(*list->all), oldest_first,
		&list->keys);
	for (size_t i = run->first; i < run->end; i++)
		hang_list_add(ranked, &list->all[i]);
}

/* The oldest wait is the likeliest cause, and the largest crowd is the worst effect. */
static void rank_locks(struct hang_list *list)
{
	struct run_of_lock *runs = NULL;
	struct hang_list ranked = {};
	size_t nr_runs = 0, oldest = 0;

	for (size_t first = 0; first < list->count; first = runs[nr_runs - 1].end)
		APPEND(runs, nr_runs, run_from(list, first));
	qsort(runs, nr_runs, sizeof(*runs), most_tasks_first);
	for (size_t i = 1; i < nr_runs; i++) {
		if (runs[i].age_ns > runs[oldest].age_ns)
			oldest = i;
	}
	add_run(&ranked, list, &runs[oldest]);
	for (size_t i = 0; i < nr_runs; i++) {
		if (i != oldest)
			add_run(&ranked, list, &runs[i]);
	}
	free(runs);
	free(list->all);
	list->all = ranked.all;
}

void hang_list_regroup(struct hang_list *list, u32 keys)
{
	list->keys = (keys & ~keys_missing(list->keys, keys)) | KEY_LOCK;
	if (!list->count)
		return;
	merge_equal(list);
	rank_locks(list);
}

void hang_list_limit(struct hang_list *list, size_t count)
{
	u64 tasks = hang_list_tasks(list), locks = hang_list_locks(list);
	size_t whole = 0;

	if (list->count <= count)
		return;
	while (run_from(list, whole).end <= count)
		whole = run_from(list, whole).end;
	list->count = whole ?: count;
	list->more_tasks += tasks - hang_list_tasks(list);
	list->more_locks += locks - hang_list_locks(list);
}

u64 hang_list_tasks(const struct hang_list *list)
{
	u64 tasks = list->more_tasks;

	for (size_t i = 0; i < list->count; i++)
		tasks += list->all[i].tasks;
	return tasks;
}

u64 hang_list_locks(const struct hang_list *list)
{
	u64 locks = list->more_locks;

	for (size_t first = 0; first < list->count; first = run_from(list, first).end)
		locks++;
	return locks;
}

u64 hang_list_age_ns(const struct hang_list *list)
{
	u64 age_ns = 0;

	for (size_t i = 0; i < list->count; i++)
		age_ns = max_u64(age_ns, list->all[i].age_ns);
	return age_ns;
}

static void move_list(struct hang_list *to, struct hang_list *from)
{
	if (from->count)
		to->keys = to->count ? keys_in_common(to->keys, from->keys) : from->keys;
	for (size_t i = 0; i < from->count; i++)
		hang_list_add(to, &from->all[i]);
	to->more_tasks += from->more_tasks;
	to->more_locks += from->more_locks;
	free(from->all);
	*from = (struct hang_list){};
}

/* What is open is as of the end, but a wait that has ended is told only once. */
void hangs_append(struct hangs *hangs, const struct hangs *next)
{
	struct hang_list ended = hangs->lists[HANG_ENDED];
	bool has_breaks = hangs->has_breaks;

	hangs->lists[HANG_ENDED].all = NULL;
	hangs_free(hangs);
	hangs_copy(hangs, next);
	move_list(&ended, &hangs->lists[HANG_ENDED]);
	hangs->lists[HANG_ENDED] = ended;
	hangs->has_breaks |= has_breaks;
}

void hangs_break_off(struct hangs *hangs)
{
	hangs->has_breaks |= hang_list_tasks(&hangs->lists[HANG_STUCK]) != 0;
	move_list(&hangs->lists[HANG_ENDED], &hangs->lists[HANG_STUCK]);
}

void hangs_copy(struct hangs *copy, const struct hangs *hangs)
{
	*copy = *hangs;
	for (int state = 0; state < NR_HANG_STATES; state++)
		hang_list_copy(&copy->lists[state], &hangs->lists[state]);
}

void hangs_keep(const struct hangs *hangs)
{
	transient_keep(hangs->doubt);
	for (int state = 0; state < NR_HANG_STATES; state++) {
		for (size_t i = 0; i < hangs->lists[state].count; i++)
			row_keep(&hangs->lists[state].all[i].row);
	}
}

void hangs_free(struct hangs *hangs)
{
	for (int state = 0; state < NR_HANG_STATES; state++)
		free(hangs->lists[state].all);
	*hangs = (struct hangs){};
}
