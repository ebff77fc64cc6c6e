// SPDX-License-Identifier: GPL-2.0
#include <netlink/attr.h>
#include <sys/mman.h>

#include "device/records.h"

void record_set_attributes(struct wait_record *record, const void *attributes, size_t size)
{
	const struct nlattr *attribute;
	int left;

	nla_for_each_attr(attribute, attributes, size, left) {
		if (nla_type(attribute) == LOCKSTAT_ATTR_GENERATION)
			nla_memcpy(&record->generation, attribute, sizeof(record->generation));
		else if (nla_type(attribute) == LOCKSTAT_ATTR_SLAB)
			nla_memcpy(&record->slab, attribute, sizeof(record->slab));
	}
}

struct wait_record records_wait(const struct records *records, size_t index,
				const struct lockstat_wait *wait)
{
	const char *start = records_at(records, index);
	u32 offset = records->attributes.offset;
	struct wait_record record = {
		.wait = wait,
		.frames = (const u64 *)(start + records->layout.frames_offset),
	};

	if (records->attributes.wanted)
		record_set_attributes(&record, start + offset, records->layout.stride - offset);
	return record;
}

void records_unmap(struct records *records)
{
	if (records->base)
		munmap(records->base, records->layout.length);
}
