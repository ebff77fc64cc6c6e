// SPDX-License-Identifier: GPL-2.0
/* The intervals of a span, as one result. */
#include <stdlib.h>

#include "formats/history.h"
#include "model/thinning.h"
#include "util/moment.h"
#include "util/transient.h"

#define MAX_ROWS 32768
#define MAX_ENDED_GROUPS 256
#define LEAST_ROWS_TO_MERGE 256
/* Less than this part of the time is worth no remark. */
#define NOTABLE_FRACTION 100

struct adding {
	struct interval *sum;
	const char *name;
	u64 last_number;
	size_t merged_rows; /* how many there were after the last merging */
};

static bool is_of_history(const struct interval *interval)
{
	return origin_is_history(&interval->result.origin);
}

static size_t rows_and_groups(const struct result *result)
{
	return result->nr_rows + result->hangs.lists[HANG_ENDED].count;
}

static void merge_rows(struct result *result)
{
	struct hang_list *ended = &result->hangs.lists[HANG_ENDED];

	if (origin_is_history(&result->origin))
		result_thin(result, MAX_ROWS, 0);
	hang_list_regroup(ended, ended->keys);
	hang_list_limit(ended, MAX_ENDED_GROUPS);
}

/* A wait that was open has been so since the recorder began, and the span may be shorter. */
static void clip_hangs(struct result *result)
{
	for (int state = 0; state < NR_HANG_STATES; state++) {
		const struct hang_list *list = &result->hangs.lists[state];

		for (size_t i = 0; i < list->count; i++) {
			struct hang *hang = &list->all[i];

			if (hang->waited_ns / hang->tasks >= result->duration_ns)
				hang->waited_ns = hang->tasks * result->duration_ns;
		}
	}
}

/* Whether a later interval of its capture has @hang, as still open or as ended. */
static bool accounts_for(const struct result *later, const struct hang *hang)
{
	const struct hang_list *stuck = &later->hangs.lists[HANG_STUCK];

	for (size_t i = 0; i < stuck->count; i++) {
		if (stuck->all[i].row.address == hang->row.address &&
		    stuck->all[i].age_ns > hang->age_ns)
			return true;
	}
	for (size_t i = 0; i < later->nr_rows; i++) {
		if (later->rows[i].address == hang->row.address &&
		    later->rows[i].stats.max_ns > hang->age_ns)
			return true;
	}
	return false;
}

/*
 * A hang that only a restart has ended, or whose end was in a line that is lost, is in no row and
 * must not look like calm. @later is the next interval, unless that is of another capture.
 */
static void note_break(struct interval *sum, const struct result *later)
{
	struct result *result = &sum->result;
	struct hang_list *stuck = &result->hangs.lists[HANG_STUCK];
	size_t kept = 0;
	u64 tasks;

	for (size_t i = 0; i < stuck->count; i++) {
		if (!later || !accounts_for(later, &stuck->all[i]))
			stuck->all[kept++] = stuck->all[i];
	}
	stuck->count = kept;
	tasks = hang_list_tasks(stuck);
	if (tasks)
		result_remark(
			result,
			intern_format("%llu task%s still stuck when the record broke off at %s",
				      tasks, tasks == 1 ? " was" : "s were",
				      moment_text(interval_end_ns(sum), 0)));
	clip_hangs(result);
	hangs_break_off(&result->hangs);
}

static void add(struct interval *next, void *context)
{
	struct adding *adding = context;
	struct interval *sum = adding->sum;
	u64 last_number = adding->last_number;

	adding->last_number = next->result.interval;
	if (!sum->result.interval) {
		*sum = *next;
		*next = (struct interval){};
		return;
	}
	if ((sum->result.keys ^ next->result.keys) & ~STACK_KEYS ||
	    is_of_history(sum) != is_of_history(next))
		die("%s holds intervals of different views, which cannot be added up",
		    adding->name);
	sum->result.keys &= next->result.keys;
	coverage_add(sum->result.coverage, next->result.coverage);
	if (next->result.interval != last_number + 1)
		note_break(sum, next->result.interval > last_number ? &next->result : NULL);
	interval_append(sum, next);

	if (rows_and_groups(&sum->result) > 2 * adding->merged_rows + LEAST_ROWS_TO_MERGE) {
		merge_rows(&sum->result);
		adding->merged_rows = rows_and_groups(&sum->result);
	}
	if (transients_have_piled_up()) {
		interval_keep(sum);
		transients_sweep();
	}
}

/* Returns NULL if the record covers the span. */
static const char *gap_remark(const struct excerpt *excerpt, u64 duration_ns)
{
	u64 least_ns = max_u64(duration_ns / NOTABLE_FRACTION, NSEC_PER_SEC);
	const char *text = "";

	if (excerpt->since_ns && excerpt->since_ns + least_ns < excerpt->begin_ns)
		text = intern_format("before %s", moment_text(excerpt->begin_ns, 0));
	if (excerpt->gaps_ns)
		text = with_element(text, intern_format("for %s between its intervals",
							time_span_text(excerpt->gaps_ns)));
	if (excerpt->until_ns > excerpt->end_ns + least_ns)
		text = intern_format("%s%safter %s", text, *text ? " or " : "",
				     moment_text(excerpt->end_ns, 0));
	return *text ? intern_format("the span has no record %s", text) : NULL;
}

/* They go first, since a screen may have room for only a few. */
static void add_remarks(struct interval *sum, const struct excerpt *excerpt)
{
	struct result *result = &sum->result, own = *result;
	const char *gaps = gap_remark(excerpt, result->duration_ns);
	u64 ended_ns = interval_ended_ns(sum);

	result->nr_remarks = 0;
	if (gaps)
		result_remark(result, gaps);
	for (size_t i = 0; i < excerpt->remarks.count; i++)
		result_remark(result, excerpt->remarks.words[i]);
	if (sum->dropped)
		result_remark(result,
			      intern_format("of %llu interval%s only the totals were kept, as %s",
					    sum->dropped, plural(sum->dropped),
					    "the disk did not take them in time"));
	if (excerpt->has_clock_step)
		result_remark(result, intern("the clock was set during the span"));
	if (sum->estimated_ns > ended_ns / NOTABLE_FRACTION && sum->estimated_ns <= ended_ns)
		result_remark(
			result,
			intern_format("for %.0f%% of the time, %s are estimated from a sample",
				      100.0 * sum->estimated_ns / ended_ns,
				      "the waiters, owners and objects"));
	for (size_t i = 0; i < own.nr_remarks; i++)
		result_remark(result, own.remarks[i]);
}

void history_add_up(const struct selection *selection, FILE *stream, struct interval *sum)
{
	struct adding adding = { sum, .name = saved_name(selection->path) };
	struct result *result = &sum->result;
	struct excerpt excerpt;

	*sum = (struct interval){};
	history_visit(selection, stream, add, &adding, &excerpt);
	merge_rows(result);
	clip_hangs(result);
	add_remarks(sum, &excerpt);
	free(excerpt.remarks.words);
	result->origin.since_ns = excerpt.begin_ns ?: 1;
	result->origin.time_ns = excerpt.end_ns;
	result->interval = 0;
	result->start_ns = 0;
	if (!is_of_history(sum))
		result_share_lock_names(result);
}
