// SPDX-License-Identifier: GPL-2.0
/* Reading a capture into a result, with its status and its remarks. */
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "capture/comms.h"
#include "capture/open_waits.h"

void result_from_status(struct result *result, const struct device *device,
			const struct lockstat_status *status)
{
	struct utsname system;

	uname(&system);
	*result = (struct result){
		.host = intern(system.nodename),
		.kernel = intern(system.release),
		.source = source_name(&device->info),
		.types = KERNEL_TYPES,
		.stopped = status->capture == LOCKSTAT_CAPTURE_STANDING &&
			   !(status->flags & LOCKSTAT_STATUS_RUNNING),
		.duration_ns = status->duration_ns,
		.open_waits = status->open_waits,
	};
	memcpy(result->losses, status->losses, sizeof(result->losses));
	memcpy(result->coverage, device->info.coverage, sizeof(result->coverage));
}

static void check_hierarchy(const struct capture *capture, struct result *result)
{
	const char *remark = hierarchies_check(&capture->device);
	struct hierarchy *in_use = hierarchy_in_use();

	if (remark && capture->keys & (KEY_CGROUP | KEY_OWNER_CGROUP))
		result_remark(result, remark);
	else if (capture->keys & KEY_CGROUP && !in_use->is_gone && !hierarchy_is_mounted(in_use))
		result_remark(result, intern_format("cgroup %s is not mounted here, so %s",
						    hierarchy_label(in_use),
						    "the waiters' cgroups are given by id"));
}

void capture_check_cgroups(const struct capture *capture, struct result *result)
{
	check_hierarchy(capture, result);
	for (size_t i = 0; i < capture->cgroups.count; i++) {
		if (!cgroup_was_removed(&capture->cgroups, i))
			continue;
		result_remark(result, intern_format("the cgroup %s was removed, and %s; %s",
						    capture->cgroups.paths[i],
						    "a new one of that name is not measured",
						    "to follow a restart, give -G its parent"));
	}
}

void capture_check_objects(struct capture *capture, struct result *result)
{
	struct word_list remarks = {};

	objects_remark(&capture->names.objects, &remarks);
	user_stacks_remark(&capture->names.user.stacks, &remarks);
	for (size_t i = 0; i < remarks.count; i++)
		result_remark(result, remarks.words[i]);
	free(remarks.words);
}

const char *capture_comms_remark(const struct capture *capture)
{
	struct lockstat_status status;

	if (!capture->unseen_comms.count)
		return NULL;
	device_status(&capture->device, capture->id, &status);
	if (capture->request->scope.comms.count == 1 && (status.waits || status.open_waits))
		return NULL;
	return comms_remark(&capture->unseen_comms);
}

void capture_check_tasks(struct capture *capture, struct result *result)
{
	const char *remark = children_remark(&capture->children);

	if (remark)
		result_remark(result, intern(remark));
	comms_see_all(&capture->unseen_comms);
	remark = capture_comms_remark(capture);
	if (remark)
		result_remark(result, remark);
}

void capture_read(struct capture *capture, u32 flags, struct result *result)
{
	struct lockstat_snapshot snapshot = {
		.flags = flags,
		.capture = capture->id,
		.table = capture->table,
	};
	struct lockstat_status status;
	struct records records;
	u64 time_ns;

	device_snapshot(&capture->device, &snapshot, &records);
	time_ns = realtime_ns();
	device_status(&capture->device, capture->id, &status);
	result_from_status(result, &capture->device, &status);
	result->duration_ns = snapshot.duration_ns;
	result->keys = capture->keys;
	result->types |= capture->request->user_types;
	result->origin = capture->origin;
	result->origin.time_ns = time_ns;
	result->origin.table = status_table(&status, capture->table);
	capture_check_cgroups(capture, result);

	if (capture->keys & (KEY_CGROUP | KEY_OWNER_CGROUP))
		cgroups_scan();
	/* A lock keeps its name through all the tables of one capture, and its later open waits. */
	if (flags & LOCKSTAT_SNAPSHOT_CLEAR || !capture->was_read)
		names_reconsider(&capture->names);
	capture->was_read = true;
	capture_add_rows(capture, capture->keys, &records, result);
	records_unmap(&records);
	capture_check_objects(capture, result);

	if (!device_tells_slabs(&capture->device))
		result_share_lock_names(result);
	if (!capture->defer_heap_names || capture->keys & KEY_NAME ||
	    filter_has_members(&capture->late_filter))
		capture_name_heap_locks(capture, result, result->nr_rows);
	result_filter(result, &capture->late_filter);
}

void capture_count_new_losses(struct capture *capture, struct result *result)
{
	for (int loss = 0; loss < LOCKSTAT_NR_LOSSES; loss++) {
		result->losses[loss] -= capture->losses_read[loss];
		capture->losses_read[loss] += result->losses[loss];
	}
}

void capture_read_interval(struct capture *capture, struct result *result)
{
	capture_read(capture, LOCKSTAT_SNAPSHOT_CLEAR, result);
	capture_count_new_losses(capture, result);
}

void capture_read_standing(u32 keys, struct result *result)
{
	const struct capture_request request = { .keys = keys };
	struct open_waits open;
	struct capture capture;

	capture_open(&capture, &request);
	capture_use_standing(&capture);
	open_waits_begin(&open, &capture);
	capture_read(&capture, 0, result);
	open_waits_add(&open, result);
	open_waits_free(&open);
	capture_close(&capture);
}
