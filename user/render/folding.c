// SPDX-License-Identifier: GPL-2.0
#include "render/folding.h"
#include "util/transient.h"

/* A row takes most of a kilobyte, so advice that leaps further may exceed the memory limit. */
#define MAX_GROWTH 4ULL
#define SMALL_TABLE_ROWS 65536

const char *folding_table_text(const struct lockstat_table_config *table)
{
	const char *keys = NULL;

	for_each_key(key, ~0U) {
		/* A lock has one object at a time, so that hardly adds to the rows. */
		if (key->bit == KEY_OBJECT && table->keys & LOCKSTAT_KEY_LOCK)
			continue;
		if (key->in_module & table->keys)
			keys = transient_format("%s%s%s%s", keys ?: "", keys ? " and " : "",
						key->bit == KEY_CALLER ? "whole " : "",
						key_in_table(key));
	}
	return transient_format("%u row%s by %s", table->max_rows, plural(table->max_rows),
				keys ?: "type");
}

const char *folding_cure(u32 rows, u64 more_keys, u32 most_rows)
{
	u64 limit = min_u64(max_u64(MAX_GROWTH * rows, SMALL_TABLE_ROWS), most_rows);

	if (rows >= most_rows)
		return "-M can be no larger, so narrow the scope with -p, -G or -C";
	if (rows + more_keys <= limit)
		return transient_format("-M %llu would hold them all", rows + more_keys);
	return transient_format("-M %llu would hold more", limit);
}

u64 folding_most_keys(const struct lockstat_table_config *table, const struct row *other)
{
	u32 by_owner = LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_OWNER_COMM | LOCKSTAT_KEY_OWNER_CGROUP;

	return table->keys & by_owner ? LOCKSTAT_MAX_ROWS : other->stats.count;
}

static const char *where_to_cure(const struct origin *origin)
{
	bool is_standing = origin_is_standing(origin);

	if (origin->is_saved && is_standing)
		return "the file cannot tell them apart, so capture again with -d SECONDS, where ";
	if (origin->is_saved)
		return "the file cannot tell them apart, so capture again, where ";
	return is_standing ? "the standing capture cannot grow, so add -d SECONDS, where " : "";
}

void render_folding(const struct result *result)
{
	const struct lockstat_table_config *table = &result->origin.table;
	const struct row *other = result_other_row(result);
	const char *effect;

	if (!other)
		return;
	effect = transient_format("%s holds %llu wait%s%s%s, and rows are lower bounds",
				  OTHER_LABEL, other->stats.count, plural(other->stats.count),
				  other->stats.blame.ns > other->stats.total_ns &&
						  result->keys & OWNER_KEYS ?
					  " and shares of waits" :
					  "",
				  result->other_unfiltered ? " that may not match the filter" : "");
	if (origin_is_history(&result->origin)) {
		note("%s; a history names only the heaviest of each interval", effect);
		return;
	}
	if (!table->max_rows) {
		note("%s; the file does not record why, so capture again", effect);
		return;
	}
	note("the table was full, at %s: %s; %s%s", folding_table_text(table), effect,
	     where_to_cure(&result->origin),
	     folding_cure(table->max_rows, folding_most_keys(table, other), LOCKSTAT_MAX_ROWS));
}
