// SPDX-License-Identifier: GPL-2.0
/* Copying a table into the records that user space maps. */
#include "dev/snapshot.h"
#include "key/export.h"

static void export_table(void *buffer, size_t stride, const struct lockstat_table *table,
			 const struct lockstat_opener *opener)
{
	struct lockstat_key key = {};
	struct lockstat_row *row;
	unsigned int i;

	for (i = 0; i < table->nr_rows; i++, buffer += stride) {
		const struct lockstat_table_row *from = lockstat_table_row(table, i);

		row = buffer;
		row->stats = from->stats;
		lockstat_key_unpack(&table->layout, &from->key, &key);
		lockstat_key_export(&row->wait, buffer + sizeof(*row), &key, opener);
		cond_resched();
	}

	for (i = 0; i < LOCKSTAT_NR_TYPES; i++) {
		if (!table->other[i].count)
			continue;
		row = buffer;
		row->flags = LOCKSTAT_ROW_OTHER;
		row->wait.type = i;
		row->stats = table->other[i];
		buffer += stride;
	}
}

static struct lockstat_records measure_table(const struct lockstat_table *table)
{
	struct lockstat_records rows = {
		.count = table->nr_rows,
		.stride = lockstat_row_stride(&table->layout),
		.frames_offset = sizeof(struct lockstat_row),
	};
	unsigned int type;

	for (type = 0; type < LOCKSTAT_NR_TYPES; type++)
		rows.count += !!table->other[type].count;
	rows.length = (u64)rows.count * rows.stride;
	return rows;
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

	mutex_lock(&capture->lock);
	lockstat_capture_flush(capture);
	now = lockstat_capture_duration_ns(capture);
	snapshot->duration_ns = now - table->emptied_ns;
	snapshot->rows = measure_table(table);

	if (snapshot->rows.count) {
		void *buffer = lockstat_outbox_prepare(outbox, snapshot->rows.length);

		if (IS_ERR(buffer)) {
			mutex_unlock(&capture->lock);
			return PTR_ERR(buffer);
		}
		export_table(buffer, snapshot->rows.stride, table, opener);
	}

	if (snapshot->flags & LOCKSTAT_SNAPSHOT_CLEAR) {
		lockstat_table_clear(table);
		table->emptied_ns = now;
	}
	mutex_unlock(&capture->lock);

	lockstat_outbox_publish(outbox, snapshot->rows.length);
	return 0;
}
