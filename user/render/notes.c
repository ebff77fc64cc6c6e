// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "render/folding.h"
#include "render/hangs.h"
#include "render/render.h"
#include "util/moment.h"
#include "util/transient.h"

static void note_losses(const struct result *result)
{
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++) {
		u64 count = result->losses[loss];

		if (count)
			note("lost %llu wait%s: %s", count, plural(count), loss_reason(loss));
	}
}

/* A type that the kernel lacks is no blind spot, unless the user asked for it. */
static void note_coverage(const struct result *result)
{
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		unsigned int coverage = result->coverage[type];

		if (!(result->types & BIT(type)) || coverage == LOCKSTAT_COVERED)
			continue;
		if (coverage_is_blind(coverage) || (result->types & KERNEL_TYPES) != KERNEL_TYPES)
			note("%s waits are unavailable here: %s", type_name(type),
			     coverage_reason(coverage));
	}
}

void render_remarks(const struct result *result)
{
	for (size_t i = 0; i < result->nr_remarks; i++)
		note("%s", result->remarks[i]);
}

/* By the struct that it is in or, without the kernel's types, by its cache. */
static bool could_have_object(const struct row *row)
{
	static const char *const beginnings[] = {
		"inode.",	"address_space.", "dentry.",	  "file.",	"super_block.",
		"sock.",	"request_queue.", "task_struct.", "mm_struct.", "&dentry",
		"&filp",	"&TCP",		  "&UDP",	  "&UNIX",	"&request_queue",
		"&task_struct", "&mm_struct",
	};

	if (row->other || row_has_object(row))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(beginnings); i++) {
		if (!strncmp(row->symbol, beginnings[i], strlen(beginnings[i])))
			return true;
	}
	return process_lock_struct(row->symbol) || (row->slab && strstr(row->slab, "_inode"));
}

static void note_missing_objects(const struct result *result, const struct view *view)
{
	if (result_has_objects(result))
		return;
	if (result->origin.is_saved && result->keys & KEY_OBJECT)
		note("the file has no objects; capture again with -d SECONDS");
	if (result->origin.is_saved || !origin_is_standing(&result->origin) ||
	    !(result->keys & KEY_LOCK) || view->format != &format_table)
		return;
	for (size_t i = 0; i < view_nr_rows(view, result->nr_rows); i++) {
		if (could_have_object(&result->rows[i])) {
			note("add -d SECONDS to see which file, process or socket each lock protects");
			return;
		}
	}
}

void render_field_notes(const struct result *result, const struct view *view)
{
	bool lacks_spin = false;

	note_missing_objects(result, view);
	if (result->blames_first_holder && result->keys & OWNER_KEYS)
		note("the file has no shares or holds, and %s; capture again",
		     "blames each whole wait on the holder at its begin");
	for (size_t i = 0; i < view_nr_rows(view, result->nr_rows); i++)
		lacks_spin |= !stats_field_is_known(&result->rows[i].stats, FIELD_SPIN_TOTAL);
	if (lacks_spin && view_has_field(view, FIELD_SPIN_TOTAL))
		note("spin_total is unavailable for sleeping locks: the file lacks it; capture again");
}

/* The module tells only how long it has counted. Any stop or suspend puts the beginning earlier. */
void render_standing_span(const struct result *result, const char *advice)
{
	const struct origin *origin = &result->origin;
	u64 since_ns = origin->time_ns - min_u64(origin->time_ns, result->duration_ns);
	const char *span = time_span_text(result->duration_ns);

	if (!origin_is_standing(origin) || !result->nr_rows)
		return;
	if (origin->is_saved && origin->time_ns)
		note("summed over %s, before it was saved at %s %s", span,
		     moment_text(origin->time_ns, 0), moment_zone(origin->time_ns));
	else if (origin->is_saved)
		note("summed over %s", span);
	else if (result->stopped)
		note("summed over %s, before the capture was stopped", span);
	else
		note("summed over %s, since %s %s or earlier%s%s", span, moment_text(since_ns, 0),
		     moment_zone(since_ns), advice ? "; " : "", advice ?: "");
}

void render_why_empty(const struct result *result)
{
	if (result->nr_rows || result->omitted_rows)
		return;
	note("no wait was counted in %.2f s (scope: %s; filters: %s)",
	     (double)result->duration_ns / NSEC_PER_SEC, origin_label(result->origin.scope),
	     origin_label(result->origin.filters));
}

static bool stands_for_several(const struct row *row, u32 keys)
{
	for_each_part(part, row->other ? 0 : keys) {
		if ((part->type == PART_ADDRESS && !PART(u64, row, part)) ||
		    (part->type == PART_TASK_ID && PART(int, row, part) == LOCKSTAT_TASK_ANY))
			return true;
	}
	return false;
}

static void note_span(const struct result *result)
{
	const struct origin *origin = &result->origin;

	if (origin->since_ns)
		note("summed %s", moments_text(origin->since_ns, origin->time_ns));
	for (size_t i = 0; origin_is_history(origin) && i < result->nr_rows; i++) {
		if (stands_for_several(&result->rows[i], result->keys)) {
			note("the address 0, or the id %d, stands for several light ones together",
			     LOCKSTAT_TASK_ANY);
			return;
		}
	}
}

static void note_open_waits(const struct result *result)
{
	const char *advice =
		transient_format("; while a hang lasts, '%s waiters%s' tells who is behind it",
				 PROGRAM, result->types & USER_TYPES ? " -U" : "");
	bool is_one = result->open_waits == 1;

	if (origin_is_history(&result->origin))
		note("%llu wait%s still open at the end, and in no row", result->open_waits,
		     is_one ? " was" : "s were");
	else
		note("%llu wait%s still open, and in no row%s", result->open_waits,
		     is_one ? " is" : "s are", result->hangs.lists[HANG_STUCK].count ? advice : "");
}

void render_notes(const struct result *result)
{
	note_span(result);
	render_remarks(result);
	if (result->stopped)
		note("the standing capture is stopped; run '%s start', or add -d SECONDS", PROGRAM);
	render_folding(result);
	if (result->omitted_rows)
		note("the file was saved with -E, and lacks %llu row%s", result->omitted_rows,
		     plural(result->omitted_rows));
	if (result->open_waits)
		note_open_waits(result);
	render_hang_notes(&result->hangs, NULL);
	note_losses(result);
	note_coverage(result);
}
