// SPDX-License-Identifier: GPL-2.0
/* What makes two results unlike each other, apart from their waits. */
#include <string.h>

#include "render/diff.h"

static const char *depth_text(const struct report *report)
{
	bool has_stacks = report->keys & (KEY_STACK | KEY_OWNER_STACK);

	return has_stacks && report->origin.max_stack ?
		       intern_format("%u", report->origin.max_stack) :
		       NULL;
}

static void note_mismatches(const struct comparison *comparison)
{
	const struct report *a = &comparison->reports[BEFORE], *b = &comparison->reports[AFTER];
	const struct {
		const char *what, *before, *after, *consequence;
	} aspects[] = {
		{ "hosts", a->host, b->host, "" },
		{ "kernels", a->kernel, b->kernel, "" },
		{ "event sources", a->source, b->source,
		  "; they count differently, so the same load gives other figures" },
		{ "commands", a->origin.command, b->origin.command, "" },
		{ "scopes", a->origin.scope, b->origin.scope,
		  "; a change may only be of what was measured" },
		{ "filters", a->origin.filters, b->origin.filters,
		  "; a row may only seem to be new, to have changed or to have vanished" },
		{ "stack depths", depth_text(a), depth_text(b),
		  "; a longer stack does not match a shorter one" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(aspects); i++) {
		const char *before = aspects[i].before, *after = aspects[i].after;

		if (before && after && strcmp(before, after) != 0)
			note("the %s differ: %s in %s, and %s in %s%s", aspects[i].what,
			     origin_label(before), comparison->names[BEFORE], origin_label(after),
			     comparison->names[AFTER], aspects[i].consequence);
	}
}

static void note_gaps(const struct report *report, const char *name)
{
	bool folded = report_other_row(report);
	u64 lost = report_lost_waits(report);

	if (!report->origin.scope)
		note("%s does not record its command, scope and filters, so they may differ", name);
	for (size_t i = 0; i < report->nr_remarks; i++)
		note("%s: %s", name, report->remarks[i]);
	if (report->stopped)
		note("%s is of a standing capture that had been stopped", name);
	if (folded || report->omitted_rows)
		note("%s lacks some rows (%s), so a row may only seem to be new or to have vanished",
		     name, folded ? "its table was full" : "it was saved with -E");
	if (folded && report->other_unfiltered)
		note("%s in %s holds waits that may not match the filter", OTHER_LABEL, name);
	if (report->open_waits)
		note("%s leaves out %llu wait%s that had not ended", name, report->open_waits,
		     plural(report->open_waits));
	if (lost)
		note("the capture in %s lost %llu of its waits", name, lost);
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (report->types & BIT(type) && coverage_is_blind(report->coverage[type]))
			note("%s waits were unavailable in %s", type_name(type), name);
	}
}

void render_diff_notes(const struct comparison *comparison)
{
	note_mismatches(comparison);
	for (int side = 0; side < NR_SIDES; side++)
		note_gaps(&comparison->reports[side], comparison->names[side]);
}
