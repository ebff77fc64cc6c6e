// SPDX-License-Identifier: GPL-2.0
#include "capture/programs.h"

/* The module has room for some hundreds of samples at a time. */
#define MAX_SEARCHES 8

bool programs_are_wanted(const struct capture_request *request)
{
	return request->user_types || request->user_stacks;
}

void programs_prepare(struct device *device, const struct capture_request *request,
		      struct lockstat_config *config)
{
	if (!programs_are_wanted(request))
		return;
	if (device_programs_obstacle(device))
		die("cannot see user locks or user stacks: %s", device_programs_obstacle(device));
	if (request->user_types)
		config->flags |= LOCKSTAT_CONFIG_USER_LOCKS;
	if (request->user_stacks)
		config->flags |= LOCKSTAT_CONFIG_USER_STACKS;
	device->user_attributes = BIT(LOCKSTAT_ATTR_USER_STACK);
	if (request->user_stacks || request->samples_programs)
		device->user_attributes = USER_ATTRIBUTES;
}

/* Each frame more makes more stacks to tell apart, and more to check at each wait. */
static u32 depth_for(const struct capture_request *request)
{
	if (request->user_stacks || request->filter.functions.count)
		return request_max_stack(request);
	return request->samples_programs ? DEFAULT_MAX_STACK : 1;
}

void programs_open(struct user_stacks *stacks, struct device *device,
		   const struct capture_request *request)
{
	const struct unwinder wishes = {
		.types = request->user_types,
		.depth = depth_for(request),
		.with_lines = request->user_stacks,
	};

	if (!programs_are_wanted(request))
		return;
	if (request->user_types)
		device->user_types = request->user_types | BIT(LOCKSTAT_TYPE_UNSORTED);
	device->lists_user_stacks = request->user_stacks || request->samples_programs;
	user_stacks_open(stacks, device, &wishes);
}

/* Returns how many have no type yet. */
static size_t search_once(const struct device *device)
{
	struct device unsorted = *device;
	struct records records;
	size_t count = 0;

	unsorted.user_types = BIT(LOCKSTAT_TYPE_UNSORTED);
	unsorted.lists_user_stacks = false;
	device_waiters(&unsorted, LOCKSTAT_WAITERS_SEARCH, &records);
	for (size_t i = 0; i < records.layout.count; i++) {
		const struct lockstat_waiter *waiter = records_at(&records, i);

		count += waiter->wait.type == LOCKSTAT_TYPE_UNSORTED;
	}
	records_unmap(&records);
	return count;
}

void programs_adopt(const struct device *device)
{
	if (device->user_types)
		search_once(device);
}

void programs_search(struct user_stacks *stacks)
{
	u64 end_ns = monotonic_ns() + stacks->patience_ns;
	size_t earlier = 0, count;

	if (!stacks->device || !stacks->device->user_types)
		return;
	for (int i = 0; i < MAX_SEARCHES && monotonic_ns() < end_ns; i++, earlier = count) {
		count = search_once(stacks->device);
		if (!count || (i && count >= earlier))
			break;
		user_stacks_await(stacks);
	}
}
