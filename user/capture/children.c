// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "capture/children.h"
#include "capture/programs.h"
#include "capture/standing.h"
#include "util/text.h"
#include "util/transient.h"

/* Folding takes the lightest rows, so a parent that matters is never counted as its children. */
#define MAX_ROWS 1024
/* A hint must not use up the captures that other readers need. */
#define MAX_RUNNING_CAPTURES (LOCKSTAT_MAX_CAPTURES / 2)
/* They are worth a remark from this part of their parents' time. */
#define NOTABLE_FRACTION 4

void children_close(struct children *children)
{
	user_stacks_close(&children->stacks);
	if (children->are_counted)
		device_close(&children->device);
	children->are_counted = false;
}

void children_configure(struct children *children, const struct lockstat_config *config)
{
	const struct scope *scope = children->scope;
	u32 keys = KEY_PROCESS | filter_missing_keys(children->late_filter, KEY_TYPE);
	const struct filter *late = children->late_filter;
	/* Their names would take a second unwinder's symbols. */
	u32 user_types = late->nr_locks || late->functions.count ? 0 : children->user_types;
	const struct capture_request request = { .user_types = user_types };
	struct lockstat_config wider = *config;

	if (!children->are_wanted || !scope->processes.count || scope->children ||
	    scope->threads.count ||
	    (config->types && !(config->types & (KERNEL_TYPES | user_types))))
		return;
	/* A lock may be named after its taker. */
	if (filter_has_members(children->late_filter))
		keys |= KEY_CALLER;
	wider.flags = LOCKSTAT_CONFIG_CHILDREN | LOCKSTAT_CONFIG_DESCENDANTS;
	wider.stream_port = 0;
	wider.stream_rate = 0;
	wider.max_objects = user_types ? FEW_OBJECTS : 0;
	wider.types &= KERNEL_TYPES | user_types;
	memset(wider.tables, 0, sizeof(wider.tables));
	memset(wider.more_tables, 0, sizeof(wider.more_tables));
	wider.tables[0].keys = keys_in_module(keys);
	wider.tables[0].max_rows = MAX_ROWS;

	device_open(&children->device);
	children->are_counted = true;
	programs_prepare(&children->device, &request, &wider);
	if (children->device.info.nr_captures + 2 > MAX_RUNNING_CAPTURES ||
	    !device_try_configure(&children->device, &wider))
		children_close(children);
	else
		programs_open(&children->stacks, &children->device, &request);
}

void children_start(struct children *children)
{
	if (children->are_counted && !device_try_start(&children->device))
		children_close(children);
}

static bool passes_late_filter(struct children *children, const struct wait_record *record)
{
	if (type_is_user(record->wait->type))
		return children->user_types & BIT(user_stacks_type(&children->stacks, record));
	return record_matches(children->names, record, children->late_filter);
}

static void add_waits(struct children *children, const struct lockstat_wait *wait, u64 count,
		      u64 ns, struct children_waits *waits)
{
	if (has_id(&children->scope->processes, wait->process.id)) {
		waits->parents_ns += ns;
		return;
	}
	waits->count += count;
	waits->ns += ns;
}

static void add_ended(struct children *children, struct children_waits *waits)
{
	struct lockstat_snapshot snapshot = { .capture = LOCKSTAT_CAPTURE_PRIVATE };
	const struct filter *late = children->late_filter;
	struct records records;

	if (!device_try_snapshot(&children->device, &snapshot, &records))
		return;
	for (size_t i = 0; i < records.layout.count; i++) {
		const struct lockstat_row *row = records_at(&records, i);
		struct wait_record record = records_wait(&records, i, &row->wait);

		if (row->flags & LOCKSTAT_ROW_OTHER ? !late->nr_locks && !late->functions.count :
						      passes_late_filter(children, &record))
			add_waits(children, &row->wait, row->stats.count, row->stats.total_ns,
				  waits);
	}
	records_unmap(&records);
}

static void add_open(struct children *children, struct children_waits *waits)
{
	const struct device *device = &children->device;
	struct lockstat_status status;
	struct records records;

	device_status(device, LOCKSTAT_CAPTURE_PRIVATE, &status);
	device_waiters(device, LOCKSTAT_WAITERS_FILTERED, &records);
	for (size_t i = 0; i < records.layout.count; i++) {
		const struct lockstat_waiter *waiter = records_at(&records, i);
		struct wait_record record = records_wait(&records, i, &waiter->wait);

		if (waiter->age_ns >= HANG_MIN_AGE_NS && passes_late_filter(children, &record))
			add_waits(children, &waiter->wait, 1,
				  min_u64(waiter->age_ns, status.duration_ns), waits);
	}
	records_unmap(&records);
}

/* So far, or until the stop. All zero unless they are counted. */
static struct children_waits children_read(struct children *children)
{
	struct children_waits waits = children->waits;

	if (children->are_counted && !children->have_stopped) {
		add_ended(children, &waits);
		add_open(children, &waits);
	}
	return waits;
}

void children_stop(struct children *children)
{
	if (!children->are_counted || children->have_stopped)
		return;
	children->waits = children_read(children);
	children->have_stopped = true;
	device_control(&children->device, LOCKSTAT_IOC_STOP, LOCKSTAT_CAPTURE_PRIVATE);
}

const char *children_remark(struct children *children)
{
	struct children_waits waits = children_read(children);

	if (!waits.count || waits.ns < waits.parents_ns / NOTABLE_FRACTION)
		return NULL;
	return transient_format("-p leaves out children, who waited %s in %llu wait%s; %s",
				unpadded_time(waits.ns), waits.count, plural(waits.count),
				"add --children");
}
