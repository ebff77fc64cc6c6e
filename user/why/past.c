// SPDX-License-Identifier: GPL-2.0
#include "util/moment.h"
#include "why/deduce.h"
#include "why/past.h"

static void remark_on_gaps(struct findings *findings, const struct result *result)
{
	const char *filters = result->origin.filters;
	u32 missing = keys_missing(result->keys,
				   KEY_NAME | KEY_OBJECT | KEY_CALLER | KEY_COMM | KEY_OWNER_COMM);
	u64 more_stuck = result->hangs.lists[HANG_STUCK].more_tasks;

	if (filters && *filters)
		findings_remark(findings,
				intern_format("the file has only the waits that pass %s", filters));
	if (more_stuck)
		findings_remark(findings,
				intern_format("the file had no room for %llu more stuck task%s",
					      more_stuck, plural(more_stuck)));
	if (result->omitted_rows)
		findings_remark(findings,
				intern_format("the file was saved with -E, and lacks %llu row%s",
					      result->omitted_rows, plural(result->omitted_rows)));
	if (missing)
		findings_remark(findings, intern_format("the file does not tell waits apart by %s",
							keys_text(missing)));
}

static void drop_writers_waits(struct findings *findings, struct result *result)
{
	size_t kept = 0;
	u64 longest_ns = 0;

	for (size_t i = 0; i < result->nr_rows; i++) {
		if (row_is_writers(&result->rows[i]))
			longest_ns = max_u64(longest_ns, result->rows[i].stats.max_ns);
		else
			result->rows[kept++] = result->rows[i];
	}
	result->nr_rows = kept;
	for (struct hang_list *list = result->hangs.lists;
	     list < result->hangs.lists + NR_HANG_STATES; list++) {
		kept = 0;
		for (size_t i = 0; i < list->count; i++) {
			if (row_is_writers(&list->all[i].row))
				longest_ns = max_u64(longest_ns, list->all[i].age_ns);
			else
				list->all[kept++] = list->all[i];
		}
		list->count = kept;
	}
	if (longest_ns >= NSEC_PER_SEC)
		findings_remark(
			findings,
			intern_format("the recorder's own wait of %s, to write, is left out",
				      time_span_text(longest_ns)));
}

static bool is_only_writers(const struct stall *stall)
{
	return stall->tasks == 1 && row_is_writers(&stall->chain->row);
}

/* A stall that goes on is seen anew in each interval. */
static bool lasts(const struct stall *stall, const struct result *result)
{
	const struct hang_list *stuck = &result->hangs.lists[HANG_STUCK];

	for (size_t i = 0; i < stuck->count; i++) {
		const struct hang *hang = &stuck->all[i];

		if (hang->row.address == stall->chain->row.address &&
		    stall->seen_ns + hang->age_ns >= result->origin.time_ns)
			return true;
	}
	return false;
}

static void date_stalls(struct findings *findings, const struct interval *sum)
{
	for (size_t i = sum->stalls.count; i--;) {
		const struct stall *stall = &sum->stalls.all[i];
		const struct row *row = &stall->chain->row;

		if (is_only_writers(stall))
			continue;
		findings->has_stalls = true;
		for_each_listed(lock, &findings->locks) {
			if (!strcmp(lock->name ?: "", row->symbol) &&
			    lock->type == type_kind(row->type) && !lasts(stall, &sum->result))
				lock->stalled_ns = stall_began_ns(stall);
		}
	}
}

/* A line may have had no room for its stalls, and a span that was saved with --json has none. */
static bool shows_signs_of_stalls(const struct findings *findings, const struct interval *sum)
{
	return findings->figures.longest_ns >= NSEC_PER_SEC ||
	       sum->result.hangs.lists[HANG_STUCK].more_tasks ||
	       (sum->stalled_tasks && !sum->stalls.count);
}

void findings_from_saved(struct findings *findings, struct interval *sum)
{
	struct result *result = &sum->result;
	struct evidence evidence = {};

	findings_init(findings, result);
	/* A file does not say, and the screen is not to blame the kernel without knowing. */
	findings->tells_spinlock_holders = true;
	remark_on_gaps(findings, result);
	if (origin_is_history(&result->origin))
		drop_writers_waits(findings, result);
	evidence_add_rows(&evidence, result, TABLE_VIEWS);
	evidence_add_hangs(&evidence, &result->hangs, true);
	for (size_t i = 0; i < sum->stalls.count; i++) {
		const struct stall *stall = &sum->stalls.all[i];

		if (!is_only_writers(stall))
			evidence_add_stall(&evidence, stall, lasts(stall, result));
	}
	findings_deduce(findings, &evidence);
	date_stalls(findings, sum);
	if (findings_are_of_history(findings))
		findings->has_stalls |= shows_signs_of_stalls(findings, sum);
	evidence_free(&evidence);
}
