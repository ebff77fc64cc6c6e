// SPDX-License-Identifier: GPL-2.0
/* What makes two results unlike each other, apart from their waits. */
#include <string.h>

#include "render/diff.h"
#include "render/hangs.h"

static const char *depth_text(const struct result *result)
{
	bool has_stacks = result->keys & STACK_KEYS;

	return has_stacks && result->origin.max_stack ?
		       intern_format("%u", result->origin.max_stack) :
		       NULL;
}

static const char *user_types_text(const struct result *result)
{
	return result->types & USER_TYPES ? "counted" : "left out";
}

static void note_mismatches(const struct comparison *comparison)
{
	const struct result *a = &comparison->results[BEFORE], *b = &comparison->results[AFTER];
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
		{ "user locks", user_types_text(a), user_types_text(b),
		  "; a row may only seem to be new or to have vanished" },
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

static void note_gaps(const struct result *result, const char *name)
{
	bool folded = result_other_row(result);
	u64 stuck = hang_list_tasks(&result->hangs.lists[HANG_STUCK]);
	u64 open = result->open_waits - min_u64(stuck, result->open_waits);
	u64 lost = result_lost_waits(result);

	if (!result->origin.scope)
		note("%s does not record its command, scope and filters, so they may differ", name);
	for (size_t i = 0; i < result->nr_remarks; i++)
		note("%s: %s", name, result->remarks[i]);
	if (result->stopped)
		note("%s is of a standing capture that had been stopped", name);
	if (result->blames_first_holder && result->keys & OWNER_KEYS)
		note("%s has no shares or holds, and blames each whole wait on the holder at its begin",
		     name);
	if (folded && origin_is_history(&result->origin))
		note("%s has its lightest rows in %s, so a light row may only seem to come or go",
		     name, OTHER_LABEL);
	else if (folded || result->omitted_rows)
		note("%s lacks some rows (%s), so a row may only seem to be new or to have vanished",
		     name, folded ? "its table was full" : "it was saved with -E");
	if (folded && result->other_unfiltered)
		note("%s in %s holds waits that may not match the filter", OTHER_LABEL, name);
	if (open)
		note("%s leaves out %llu wait%s that had not ended", name, open, plural(open));
	render_hang_notes(&result->hangs, name);
	if (lost)
		note("the capture in %s lost %llu of its waits", name, lost);
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (result->types & BIT(type) && coverage_is_blind(result->coverage[type]))
			note("%s waits were unavailable in %s", type_name(type), name);
	}
}

static void note_objects(const struct comparison *comparison, enum side side)
{
	const struct result *result = &comparison->results[side];

	if (result_has_objects(result))
		return;
	if (result->keys & KEY_OBJECT ||
	    (result->keys & KEY_LOCK && result_has_objects(&comparison->results[!side])))
		note("%s has no objects, so rows are matched without them",
		     comparison->names[side]);
}

static void note_spin(const struct result *result, const char *name)
{
	bool is_missing = false, is_bound = false;

	for (size_t i = 0; i < result->nr_rows; i++) {
		const struct stats *stats = &result->rows[i].stats;

		is_missing |= stats->count && !stats_field_is_known(stats, FIELD_SPIN_TOTAL);
		is_bound |= stats_field_is_lower_bound(stats, FIELD_SPIN_TOTAL);
	}
	if (is_missing)
		note("%s lacks spin_total for sleeping locks", name);
	if (is_bound)
		note("some spin in %s is a lower bound, so the true change may differ", name);
}

void render_diff_notes(const struct comparison *comparison)
{
	note_mismatches(comparison);
	for (int side = 0; side < NR_SIDES; side++) {
		note_gaps(&comparison->results[side], comparison->names[side]);
		note_objects(comparison, side);
		if (comparison->field == FIELD_SPIN_TOTAL)
			note_spin(&comparison->results[side], comparison->names[side]);
	}
	for (size_t i = 0; i < comparison->count; i++) {
		if (comparison->changes[i].status != CHANGE_UNSURE)
			continue;
		note("a row marked unsure may have fallen only because tasks are stuck in %s",
		     comparison->names[AFTER]);
		break;
	}
}
