// SPDX-License-Identifier: GPL-2.0
/* Copying a table's totals by name into the records that user space maps. */
#include <linux/err.h>

#include "base/memory.h"
#include "capture/rows.h"
#include "dev/by_name.h"
#include "dev/symbol.h"
#include "key/export.h"

/* Too large for the stack. */
struct scratch {
	struct lockstat_total totals[LOCKSTAT_ROSTER_LINES];
	struct lockstat_symbol symbol;
	struct lockstat_key key;
};

static bool is_of_module(const struct lockstat_line *line)
{
	return lockstat_site_generation(line->name.site);
}

/*
 * The symbols of a module that has gone are forgotten in the end. Its waits would then leave the
 * name that they share with those of the module's next load.
 */
static int keep_symbol(struct lockstat_roster *roster, size_t index, struct lockstat_symbol *symbol)
{
	static const struct lockstat_opener privileged;
	const struct lockstat_name *name = &roster->lines[index].name;
	struct lockstat_kept_symbol *kept;
	int ret;

	if (!roster->symbols)
		WRITE_ONCE(roster->symbols, lockstat_alloc(LOCKSTAT_MAX_NAMES * sizeof(*kept)));
	if (!roster->symbols)
		return -ENOMEM;
	kept = &roster->symbols[index];
	if (kept->is_settled)
		return 0;

	memset(symbol, 0, sizeof(*symbol));
	symbol->address = name->lock;
	symbol->generation = lockstat_site_generation(name->site);
	ret = lockstat_symbol_name(&privileged, symbol);
	if (ret)
		return ret;
	memcpy(kept->text, symbol->name, strnlen(symbol->name, sizeof(kept->text) - 1));
	kept->is_settled = true;
	return 0;
}

/* Returns how many lines have waits, or an error. */
static int settle_lines(struct lockstat_roster *roster, struct scratch *scratch)
{
	int count = 0, ret = 0;
	size_t i;

	for (i = 0; i < LOCKSTAT_ROSTER_LINES && !ret; i++) {
		if (!scratch->totals[i].count)
			continue;
		count++;
		if (is_of_module(&roster->lines[i]))
			ret = keep_symbol(roster, i, &scratch->symbol);
		cond_resched();
	}
	return ret ?: count;
}

static void export_line(struct lockstat_row *row, const struct lockstat_roster *roster,
			size_t index, struct lockstat_key *key,
			const struct lockstat_opener *opener)
{
	const struct lockstat_line *line = &roster->lines[index];

	memset(key, 0, sizeof(*key));
	key->type = line->type;
	if (index >= LOCKSTAT_MAX_NAMES) {
		row->flags = LOCKSTAT_ROW_OTHER;
		key->type = index - LOCKSTAT_MAX_NAMES;
	} else if (is_of_module(line)) {
		memcpy(key->class_name, roster->symbols[index].text, sizeof(key->class_name));
	} else {
		key->lock = line->name.lock;
		key->site = line->name.site;
	}
	lockstat_key_export(&row->wait, NULL, key, opener);
}

static int export_lines(const struct lockstat_roster *roster, struct scratch *scratch,
			struct lockstat_snapshot *snapshot, const struct lockstat_opener *opener,
			struct lockstat_outbox *outbox)
{
	u64 attributes = snapshot->attributes.wanted & BIT_ULL(LOCKSTAT_ATTR_SLAB);
	struct lockstat_records *rows = &snapshot->rows;
	void *next;
	size_t i;

	rows->stride = sizeof(struct lockstat_row) + lockstat_attributes_size(attributes);
	rows->frames_offset = sizeof(struct lockstat_row);
	rows->length = (u64)rows->count * rows->stride;
	snapshot->attributes.offset = sizeof(struct lockstat_row);
	if (!rows->count)
		return 0;

	next = lockstat_outbox_prepare(outbox, rows->length);
	if (IS_ERR(next))
		return PTR_ERR(next);
	for (i = 0; i < LOCKSTAT_ROSTER_LINES; i++) {
		struct lockstat_row *row = next;

		if (!scratch->totals[i].count)
			continue;
		export_line(row, roster, i, &scratch->key, opener);
		row->stats.count = scratch->totals[i].count;
		row->stats.total_ns = scratch->totals[i].ns;
		lockstat_export_attributes(row + 1, &scratch->key, NULL, attributes, opener);
		next += rows->stride;
	}
	return 0;
}

/* The table has a roster, and is frozen and flushed. */
int lockstat_copy_by_name(struct lockstat_table *table, struct lockstat_snapshot *snapshot,
			  const struct lockstat_opener *opener, struct lockstat_outbox *outbox)
{
	struct scratch *scratch = lockstat_alloc(sizeof(*scratch));
	int ret;

	if (!scratch)
		return -ENOMEM;
	lockstat_table_sum_by_name(table, scratch->totals);
	ret = settle_lines(table->roster, scratch);
	if (ret >= 0) {
		snapshot->rows = (struct lockstat_records){ .count = ret };
		ret = export_lines(table->roster, scratch, snapshot, opener, outbox);
	}
	lockstat_free(scratch);
	return ret;
}
