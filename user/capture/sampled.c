// SPDX-License-Identifier: GPL-2.0
#include "capture/sampled.h"
#include "model/interval.h"
#include "model/sample.h"

#define ROWS 4096
#define PLACE_KEYS (KEY_LOCK | KEY_CALLER | KEY_STACK)

enum {
	TABLE_OF_ALL,
	TABLE_OF_SAMPLE,
};

void sampled_start(struct capture *capture)
{
	const struct lockstat_info *info = &capture->device.info;
	struct lockstat_config config = {
		.flags = LOCKSTAT_CONFIG_SAMPLED,
		.tables[TABLE_OF_ALL] = { keys_in_module(PLACE_KEYS), ROWS },
		.tables[TABLE_OF_SAMPLE] = { keys_in_module(HISTORY_KEYS | KEY_OBJECT), ROWS },
		.stack_depth = SAMPLED_FRAMES,
		.max_objects = ROWS,
	};

	if (!(info->config_flags & LOCKSTAT_CONFIG_SAMPLED))
		die("the loaded module is too old to record; load that of this release");
	capture->id = LOCKSTAT_CAPTURE_PRIVATE;
	capture->origin.scope = ORIGIN_HISTORY;
	/* An earlier one is left if the device could not be opened for a while. */
	if (device_try_unpark(&capture->device))
		device_control(&capture->device, LOCKSTAT_IOC_STOP, capture->id);
	device_configure(&capture->device, &config);
	cgroups_never_scan();
	/* This starts the process that reads mounts. In a stall, fork() itself may hang. */
	mount_views_are_confined(&capture->names.objects.mounts.views);
	capture_start(capture);
}

/* The sample is first, so that every wait in it is in the other table too. */
bool sampled_harvest(struct capture *capture, struct harvest *harvest)
{
	struct lockstat_snapshot snapshot = { .flags = LOCKSTAT_SNAPSHOT_CLEAR,
					      .table = TABLE_OF_SAMPLE };

	*harvest = (struct harvest){};
	if (!device_try_snapshot(&capture->device, &snapshot, &harvest->sample))
		return false;
	snapshot.table = TABLE_OF_ALL;
	if (!device_try_snapshot(&capture->device, &snapshot, &harvest->all)) {
		records_unmap(&harvest->sample);
		return false;
	}
	harvest->duration_ns = snapshot.duration_ns;
	return true;
}

static u64 waited_ns(const struct records *records)
{
	u64 ns = 0;

	for (size_t i = 0; i < records->layout.count; i++)
		ns += ((const struct lockstat_row *)records_at(records, i))->stats.total_ns;
	return ns;
}

static u64 read_rows(struct capture *capture, const struct harvest *harvest, struct result *result)
{
	struct result sample = {};
	u64 estimated_ns;

	locks_reconsider(&capture->names.locks);
	capture_add_rows(capture, PLACE_KEYS, &harvest->all, result);
	capture_add_rows(capture, HISTORY_KEYS, &harvest->sample, &sample);
	estimated_ns = result_refine(result, &sample);
	result_free(&sample);

	if (!device_tells_slabs(&capture->device))
		result_share_lock_names(result);
	capture_name_heap_locks(capture, result, result->nr_rows);
	capture_check_objects(capture, result);
	return estimated_ns;
}

u64 sampled_read(struct capture *capture, struct harvest *harvest, u64 floor_ns,
		 struct result *result)
{
	struct lockstat_status status;
	u64 estimated_ns = 0;

	device_status(&capture->device, capture->id, &status);
	result_from_status(result, &capture->device, &status);
	capture_count_new_losses(capture, result);
	result->origin = capture->origin;
	result->keys = HISTORY_KEYS;
	result->duration_ns = harvest->duration_ns;

	if (waited_ns(&harvest->all) >= floor_ns) {
		estimated_ns = read_rows(capture, harvest, result);
	} else {
		capture_add_rows(capture, KEY_TYPE, &harvest->all, result);
		for (size_t i = 0; i < result->nr_rows; i++)
			result->rows[i].other = true;
	}
	records_unmap(&harvest->all);
	records_unmap(&harvest->sample);
	return estimated_ns;
}
