// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "render/hangs.h"
#include "util/text.h"
#include "util/transient.h"

static const struct {
	const char *heading;
	const char *ending;
	size_t max_locks;
} wordings[NR_HANG_STATES] = {
	[HANG_STUCK] = { "stuck", "", MAX_HANGS_TOLD },
	[HANG_WAITING] = { "still waiting", "", 1 },
	[HANG_ENDED] = { "waited during the capture",
			 "; in no row, having begun before the capture", MAX_HANGS_TOLD },
};

static const char *age_text(const struct hang *hang, enum hang_state state)
{
	bool is_exact = hang_has_lock(hang) && state != HANG_ENDED;

	return transient_format("%sfor %s%s", hang->tasks > 1 ? "the longest " : "",
				is_exact ? "" : "at least ", unpadded_time(hang->age_ns));
}

static const char *lock_text(const struct hang *hang)
{
	const struct row *row = &hang->row;

	if (!hang_has_lock(hang))
		return transient_format("some %s", type_name(row->type));
	if (*row->symbol)
		return transient_format("%s (%s)", row->symbol, type_name(row->type));
	return transient_format("%llx (%s)", row->address, type_name(row->type));
}

static const char *object_words(const struct hang *hang)
{
	return row_has_own_object(&hang->row) ? transient_format(" of %s", hang->row.object) : "";
}

/* What matters most comes first, since top cuts the line at the edge of the screen. */
static const char *line_of(const struct hang *hang, enum hang_state state, bool has_breaks)
{
	return transient_format("%s: %llu task%s on %s%s, %s, in %s%s%s", wordings[state].heading,
				hang->tasks, plural(hang->tasks), lock_text(hang),
				object_words(hang), age_text(hang, state), hang->row.caller,
				hang_has_lock(hang) ? "" : "; the module was not yet counting",
				state == HANG_ENDED && has_breaks ?
					"; in no row, as the record lacks its begin or its end" :
					wordings[state].ending);
}

void hang_lines_add(struct hang_lines *lines, const struct hangs *hangs, enum hang_state state,
		    size_t max_locks)
{
	struct hang_list locks;

	hang_list_copy(&locks, &hangs->lists[state]);
	hang_list_regroup(&locks, KEY_LOCK);
	hang_list_limit(&locks, min_u64(max_locks, MAX_HANGS_TOLD));
	for (size_t i = 0; i < locks.count; i++)
		lines->lines[lines->count++] = line_of(&locks.all[i], state, hangs->has_breaks);
	if (locks.more_tasks)
		lines->lines[lines->count++] =
			transient_format("%s: %llu more task%s on %llu other lock%s",
					 wordings[state].heading, locks.more_tasks,
					 plural(locks.more_tasks), locks.more_locks,
					 plural(locks.more_locks));
	free(locks.all);
}

void render_hang_notes(const struct hangs *hangs, const char *file)
{
	struct hang_lines lines = {};

	for (int state = 0; state < NR_HANG_STATES; state++)
		hang_lines_add(&lines, hangs, state, wordings[state].max_locks);
	if (hangs->doubt)
		lines.lines[lines.count++] = hangs->doubt;
	for (size_t i = 0; i < lines.count; i++)
		note("%s%s%s", file ?: "", file ? ": " : "", lines.lines[i]);
}
