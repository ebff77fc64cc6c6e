// SPDX-License-Identifier: GPL-2.0
/* Copying a table into the records that user space maps. */
#include "capture/rows.h"
#include "dev/snapshot.h"
#include "key/export.h"

struct draft {
	const struct lockstat_snapshot *snapshot;
	const struct lockstat_opener *opener;
	void *next; /* record */
	struct lockstat_key key;
};

static void export_row(const struct lockstat_table *table, const struct lockstat_table_row *from,
		       void *arg)
{
	struct draft *draft = arg;
	const struct lockstat_attributes *attributes = &draft->snapshot->attributes;
	struct lockstat_row *row = draft->next;

	lockstat_row_add_to(from, &row->stats);
	lockstat_key_unpack(&table->layout, &from->key, &draft->key);
	lockstat_key_export(&row->wait, draft->next + sizeof(*row), &draft->key, draft->opener);
	lockstat_key_export_attributes(draft->next + attributes->offset, &draft->key,
				       attributes->wanted);
	draft->next += draft->snapshot->rows.stride;
}

static void export_other_rows(const struct lockstat_table *table, struct draft *draft)
{
	unsigned int type;

	for (type = 0; type < LOCKSTAT_NR_TYPES; type++) {
		struct lockstat_row *row = draft->next;

		if (!table->other[type].count)
			continue;
		row->flags = LOCKSTAT_ROW_OTHER;
		row->wait.type = type;
		row->stats = table->other[type];
		draft->next += draft->snapshot->rows.stride;
	}
}

static void lay_out(struct lockstat_snapshot *snapshot, const struct lockstat_table *table,
		    u32 nr_rows)
{
	struct lockstat_records *rows = &snapshot->rows;
	unsigned int type;

	rows->count = nr_rows;
	for (type = 0; type < LOCKSTAT_NR_TYPES; type++)
		rows->count += !!table->other[type].count;
	rows->stride = lockstat_row_stride(&table->layout, snapshot->attributes.wanted);
	rows->frames_offset = sizeof(struct lockstat_row);
	rows->length = (u64)rows->count * rows->stride;
	snapshot->attributes.offset = lockstat_row_stride(&table->layout, 0);
}

/* The table is frozen. Rows that handlers add meanwhile hold only waits that ended since. */
static int copy_table(struct lockstat_table *table, struct lockstat_snapshot *snapshot,
		      const struct lockstat_opener *opener, struct lockstat_outbox *outbox)
{
	struct draft draft = { .snapshot = snapshot, .opener = opener };
	u32 nr_rows = lockstat_table_nr_rows(table);

	lay_out(snapshot, table, nr_rows);
	if (!snapshot->rows.count)
		return 0;

	draft.next = lockstat_outbox_prepare(outbox, snapshot->rows.length);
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
	u64 now;
	int ret;

	mutex_lock(&capture->lock);
	/* Or a row could be copied, then folded, and so be counted twice. */
	lockstat_table_freeze(table, true);
	lockstat_capture_flush(capture);
	now = lockstat_capture_duration_ns(capture);
	snapshot->duration_ns = now - table->emptied_ns;
	ret = copy_table(table, snapshot, opener, outbox);
	if (!ret && snapshot->flags & LOCKSTAT_SNAPSHOT_CLEAR)
		table->emptied_ns = now;
	lockstat_table_freeze(table, false);
	mutex_unlock(&capture->lock);

	if (!ret)
		lockstat_outbox_publish(outbox, snapshot->rows.length);
	return ret;
}
