// SPDX-License-Identifier: GPL-2.0
/* Copying a table into the records that user space maps. */
#include "capture/rows.h"
#include "dev/by_name.h"
#include "dev/snapshot.h"
#include "key/export.h"
#include "object/catalog.h"

struct draft {
	struct lockstat_snapshot *snapshot;
	const struct lockstat_opener *opener;
	u64 attributes;
	void *next; /* record */
	struct lockstat_key key;
};

/* A row with only blame would mean nothing to a program that did not ask for that. */
static bool is_wanted(const struct draft *draft, u64 count, const struct lockstat_blame *blame)
{
	return count || (draft->attributes & BIT_ULL(LOCKSTAT_ATTR_BLAME) && blame->blame_ns);
}

static void finish_row(struct draft *draft, const struct lockstat_key *key, u64 spin_ns,
		       const struct lockstat_blame *blame)
{
	struct lockstat_records *rows = &draft->snapshot->rows;
	struct lockstat_row *row = draft->next;
	const struct lockstat_figures figures = { row->stats.total_ns, spin_ns, blame };

	if (!row->stats.count)
		row->stats.min_ns = 0;
	lockstat_export_attributes(draft->next + draft->snapshot->attributes.offset, key, &figures,
				   draft->attributes, draft->opener);
	draft->next += rows->stride;
	rows->length += rows->stride;
	rows->count++;
}

static void export_row(const struct lockstat_table *table, const struct lockstat_table_row *from,
		       void *arg)
{
	const struct lockstat_blame *blame =
		lockstat_blame_behind(&from->key, table->layout.nr_words);
	struct draft *draft = arg;
	struct lockstat_row *row = draft->next;

	if (!is_wanted(draft, from->count, blame))
		return;
	lockstat_row_add_to(table, from, &row->stats);
	lockstat_key_unpack(&table->layout, &from->key, &draft->key);
	lockstat_key_export(&row->wait, draft->next + sizeof(*row), &draft->key, draft->opener);
	finish_row(draft, &draft->key, from->times.spin_ns, blame);
}

/* First, while the draft's key is still empty. */
static void export_other_rows(const struct lockstat_table *table, struct draft *draft)
{
	unsigned int type;

	for (type = 0; type < table->nr_types; type++) {
		const struct lockstat_sums *other = &table->other[type];
		struct lockstat_row *row = draft->next;

		if (!is_wanted(draft, other->stats.count, &other->blame))
			continue;
		row->flags = LOCKSTAT_ROW_OTHER;
		row->wait.type = type;
		row->stats = other->stats;
		draft->key.type = type;
		finish_row(draft, &draft->key, other->spin_ns, &other->blame);
	}
}

/* Returns the most rows that it can come to have. */
static size_t lay_out(struct lockstat_snapshot *snapshot, const struct lockstat_table *table,
		      size_t nr_rows)
{
	unsigned int type;

	snapshot->rows = (struct lockstat_records){
		.stride = lockstat_row_stride(&table->layout, snapshot->attributes.wanted),
		.frames_offset = sizeof(struct lockstat_row),
	};
	snapshot->attributes.offset = lockstat_row_stride(&table->layout, 0);
	for (type = 0; type < table->nr_types; type++)
		nr_rows += !lockstat_sums_are_empty(&table->other[type]);
	return nr_rows;
}

/* The table is frozen. Rows that handlers add meanwhile hold only waits that ended since. */
static int copy_table(struct lockstat_table *table, struct lockstat_snapshot *snapshot,
		      const struct lockstat_opener *opener, struct lockstat_outbox *outbox)
{
	struct draft draft = {
		.snapshot = snapshot,
		.opener = opener,
		.attributes = snapshot->attributes.wanted & lockstat_row_attributes(&table->layout),
	};
	u32 nr_rows = lockstat_table_nr_rows(table);
	size_t room = lay_out(snapshot, table, nr_rows);

	if (!room)
		return 0;

	draft.next = lockstat_outbox_prepare(outbox, room * snapshot->rows.stride);
	if (IS_ERR(draft.next))
		return PTR_ERR(draft.next);
	export_other_rows(table, &draft);
	lockstat_table_read(table, nr_rows, snapshot->flags & LOCKSTAT_SNAPSHOT_CLEAR, export_row,
			    &draft);
	return 0;
}

/**
 * lockstat_snapshot_take() - copy one table of a capture
 * @capture: the capture
 * @snapshot: the request, which has been checked; gets the answer
 * @opener: who will read it
 * @outbox: gets the rows
 *
 * Return: 0, or an error that has left the table and @outbox as they were.
 */
int lockstat_snapshot_take(struct lockstat_capture *capture, struct lockstat_snapshot *snapshot,
			   const struct lockstat_opener *opener, struct lockstat_outbox *outbox)
{
	struct lockstat_table *table = capture->tables[snapshot->table];
	bool by_name = snapshot->flags & LOCKSTAT_SNAPSHOT_BY_NAME;
	u64 now;
	int ret;

	if (by_name && !table->roster)
		return -EINVAL;

	mutex_lock(&capture->lock);
	/* Or a row could be copied, then folded, and so be counted twice. */
	lockstat_table_freeze(table, true);
	lockstat_capture_flush(capture);
	now = lockstat_capture_duration_ns(capture);
	snapshot->duration_ns = now - table->emptied_ns;
	if (by_name)
		ret = lockstat_copy_by_name(table, snapshot, opener, outbox);
	else
		ret = copy_table(table, snapshot, opener, outbox);
	if (!ret && snapshot->flags & LOCKSTAT_SNAPSHOT_CLEAR) {
		table->emptied_ns = now;
		lockstat_catalog_renew(capture->catalog);
	}
	lockstat_table_freeze(table, false);
	mutex_unlock(&capture->lock);

	if (!ret)
		lockstat_outbox_publish(outbox, snapshot->rows.length);
	return ret;
}
