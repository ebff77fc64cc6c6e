// SPDX-License-Identifier: GPL-2.0
#include "inquiry/side.h"

void side_start(struct side *side, const struct capture_request *like, u32 keys, u32 flags,
		pid_t command)
{
	const struct lockstat_config extras = { .flags = flags, .max_objects = FEW_OBJECTS };
	const struct device *device = &side->capture.device;

	*side = (struct side){ .request = *like };
	side->request.keys = keys;
	memset(side->request.more_keys, 0, sizeof(side->request.more_keys));
	side->request.user_stacks = side->request.samples_programs = false;
	if (flags & LOCKSTAT_CONFIG_SLEEPS)
		side->request.user_types = 0;
	capture_open(&side->capture, &side->request);
	side->is_on = (device->info.config_flags & flags) == flags &&
		      capture_try_configure(&side->capture, command, &extras) &&
		      device_try_start(device);
	if (!side->is_on)
		capture_close(&side->capture);
}

void side_reset(struct side *side)
{
	if (side->is_on)
		device_control(&side->capture.device, LOCKSTAT_IOC_RESET, side->capture.id);
}

void side_stop(struct side *side)
{
	const struct device *device = &side->capture.device;

	if (!side->is_on)
		return;
	device_waiters(device, LOCKSTAT_WAITERS_FILTERED, &side->open);
	device_control(device, LOCKSTAT_IOC_STOP, side->capture.id);
	device_status(device, side->capture.id, &side->status);
	side->capture.names.user.stacks.patience_ns = FINAL_PATIENCE_NS;
}

static void add_open_wait(struct side *side, size_t index, struct result *result)
{
	const struct lockstat_waiter *record = records_at(&side->open, index);
	struct wait_record wait = records_wait(&side->open, index, &record->wait);
	u64 duration_ns = side->status.duration_ns;
	struct row row;

	capture_name_wait(&side->capture, side->capture.keys | KEY_THREAD | KEY_PROCESS, &wait,
			  &row);
	if (!filter_matches(&side->capture.late_filter, &row))
		return;
	row.stats = (struct stats){
		.count = 1,
		.total_ns = min_u64(record->age_ns, duration_ns),
		.max_ns = record->age_ns,
		.nr_stuck = record->age_ns >= stuck_age_ns(duration_ns),
	};
	result_add(result, &row);
}

void side_read(struct side *side, struct result *result)
{
	*result = (struct result){};
	if (!side->is_on)
		return;
	capture_read(&side->capture, 0, result);
	for (size_t i = 0; i < side->open.layout.count; i++)
		add_open_wait(side, i, result);
}

void side_close(struct side *side)
{
	if (!side->is_on)
		return;
	records_unmap(&side->open);
	capture_close(&side->capture);
}
