// SPDX-License-Identifier: GPL-2.0
#include "capture/waiters.h"
#include "top/live.h"

#define CODE_KEYS (KEY_LOCK | KEY_CALLER)
#define TASK_KEYS (KEY_THREAD | KEY_PROCESS | KEY_CGROUP)
#define WIDE_TABLE (LOCKSTAT_MAX_TABLES - 1)

void live_start(struct live *live, struct capture_request *request)
{
	request->keys = CODE_KEYS;
	request->more_keys[0] = TASK_KEYS;
	request->more_keys[1] = KEY_OWNER;
	request->more_keys[2] = CODE_KEYS | TASK_KEYS | KEY_OWNER;

	*live = (struct live){};
	capture_open(&live->capture, request);
	capture_configure(&live->capture, 0, NULL);
	capture_start(&live->capture);
	live_update(live);
}

/* Folds the lightest rows as the module does, so that top can run for weeks. */
static void limit_rows(struct report *report, size_t max_rows)
{
	if (report->nr_rows <= max_rows)
		return;
	report_sort(report, FIELD_WAIT_TOTAL);
	for (size_t i = max_rows; i < report->nr_rows; i++)
		report->rows[i].other = true;
	report_regroup(report, report->keys);
}

static void update_table(struct live *live, u32 table)
{
	struct report *latest = &live->reports[table][SPAN_LATEST];
	struct report *whole = &live->reports[table][SPAN_WHOLE];

	report_free(latest);
	capture_select(&live->capture, table);
	/* The first table's reports have the losses. */
	if (table)
		capture_read(&live->capture, LOCKSTAT_SNAPSHOT_CLEAR, latest);
	else
		capture_read_interval(&live->capture, latest);

	if (whole->keys)
		report_append(whole, latest);
	else
		report_copy(whole, latest);
	report_share_lock_names(whole);
	report_regroup(whole, whole->keys);
	limit_rows(whole, live->capture.request->max_rows ?: DEFAULT_MAX_ROWS);
}

void live_update(struct live *live)
{
	for (u32 table = 0; table < LOCKSTAT_MAX_TABLES; table++)
		update_table(live, table);
	waiters_free(&live->waiters);
	waiters_read(&live->capture, &live->waiters);
}

void live_keep(const struct live *live)
{
	for (u32 table = 0; table < LOCKSTAT_MAX_TABLES; table++) {
		for (int span = 0; span < NR_SPANS; span++)
			report_keep(&live->reports[table][span]);
	}
	for (size_t i = 0; i < live->waiters.count; i++)
		row_keep(&live->waiters.all[i].row);
}

void live_end(struct live *live)
{
	for (u32 table = 0; table < LOCKSTAT_MAX_TABLES; table++) {
		for (int span = 0; span < NR_SPANS; span++)
			report_free(&live->reports[table][span]);
	}
	waiters_free(&live->waiters);
	capture_close(&live->capture);
}

static const struct report *narrowest(const struct live *live, enum span span, u32 keys)
{
	u32 table = 0;

	while (table < WIDE_TABLE && keys_missing(live->reports[table][span].keys, keys))
		table++;
	return &live->reports[table][span];
}

void live_view(const struct live *live, enum span span, u32 keys, struct report *report)
{
	report_copy(report, narrowest(live, span, keys));
	report_regroup(report, keys);
}

void live_break_down(const struct live *live, const struct row *row, u32 row_keys, u32 keys,
		     struct report *report)
{
	const struct report *source = narrowest(live, SPAN_WHOLE, row_keys | keys);

	*report = (struct report){ .duration_ns = source->duration_ns };
	for (size_t i = 0; i < source->nr_rows; i++) {
		if (!row_compare(&source->rows[i], row, row_keys))
			report_add(report, &source->rows[i]);
	}
	report_regroup(report, keys);
}
