// SPDX-License-Identifier: GPL-2.0
#include "render/render.h"

static void note_folding(const struct report *report)
{
	const struct row *other = report_other_row(report);

	if (!other)
		return;
	note("the table was full: %s holds %llu wait%s%s, and rows are lower bounds; %s",
	     OTHER_LABEL, other->stats.count, plural(other->stats.count),
	     report->other_unfiltered ? " that may not match the filter" : "",
	     "a capture with a larger -M keeps more");
}

static void note_losses(const struct report *report)
{
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++) {
		u64 count = report->losses[loss];

		if (count)
			note("lost %llu wait%s: %s", count, plural(count), loss_reason(loss));
	}
}

/* A type that the kernel lacks is no blind spot, unless the user asked for it. */
static void note_coverage(const struct report *report)
{
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		unsigned int coverage = report->coverage[type];

		if (!(report->types & BIT(type)) || coverage == LOCKSTAT_COVERED)
			continue;
		if (coverage_is_blind(coverage) || report->types != ALL_TYPES)
			note("%s waits are unavailable here: %s", type_name(type),
			     coverage_reason(coverage));
	}
}

void render_remarks(const struct report *report)
{
	for (size_t i = 0; i < report->nr_remarks; i++)
		note("%s", report->remarks[i]);
}

void render_why_empty(const struct report *report)
{
	if (report->nr_rows || report->omitted_rows)
		return;
	note("no wait was counted in %.2f s (scope: %s; filters: %s)",
	     (double)report->duration_ns / NSEC_PER_SEC, origin_label(report->origin.scope),
	     origin_label(report->origin.filters));
}

void render_notes(const struct report *report)
{
	render_remarks(report);
	if (report->stopped)
		note("the standing capture is stopped; run '%s start', or add -d SECONDS", PROGRAM);
	note_folding(report);
	if (report->omitted_rows)
		note("the file was saved with -E, and lacks %llu row%s", report->omitted_rows,
		     plural(report->omitted_rows));
	if (report->open_waits)
		note("%llu wait%s still open, and in no row", report->open_waits,
		     report->open_waits == 1 ? " is" : "s are");
	note_losses(report);
	note_coverage(report);
}
