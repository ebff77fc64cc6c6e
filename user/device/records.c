// SPDX-License-Identifier: GPL-2.0
#include <netlink/attr.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "device/records.h"

#define COPY(member, attribute) nla_memcpy(&(member), attribute, sizeof(member))

static struct iovec *mappings;
static size_t nr_mappings;

static void set_attribute(struct wait_record *record, const struct nlattr *attribute)
{
	switch (nla_type(attribute)) {
	case LOCKSTAT_ATTR_GENERATION:
		COPY(record->generation, attribute);
		break;
	case LOCKSTAT_ATTR_SLAB:
		COPY(record->slab, attribute);
		break;
	case LOCKSTAT_ATTR_BASIS:
		COPY(record->basis, attribute);
		break;
	case LOCKSTAT_ATTR_BLAME:
		COPY(record->blame, attribute);
		break;
	case LOCKSTAT_ATTR_SHARES:
		record->nr_shares = COPY(record->shares, attribute) / sizeof(*record->shares);
		break;
	case LOCKSTAT_ATTR_SPIN_NS:
		COPY(record->spin_ns, attribute);
		break;
	case LOCKSTAT_ATTR_OWNER_CGROUP:
		COPY(record->owner_cgroup, attribute);
		break;
	case LOCKSTAT_ATTR_OBJECT:
		COPY(record->object, attribute);
		break;
	case LOCKSTAT_ATTR_TAKER:
		COPY(record->taker, attribute);
		break;
	case LOCKSTAT_ATTR_THROTTLER:
		COPY(record->throttler, attribute);
		break;
	case LOCKSTAT_ATTR_USER_STACK:
		COPY(record->user_stack, attribute);
		break;
	case LOCKSTAT_ATTR_OWNER_USER_STACK:
		COPY(record->owner_user_stack, attribute);
		break;
	}
}

void record_set_attributes(struct wait_record *record, const void *attributes, size_t size)
{
	const struct nlattr *attribute;
	int left;

	nla_for_each_attr(attribute, attributes, size, left)
		set_attribute(record, attribute);
}

struct wait_record records_wait(const struct records *records, size_t index,
				const struct lockstat_wait *wait)
{
	const char *start = records_at(records, index);
	u32 offset = records->attributes.offset;
	struct wait_record record = {
		.wait = wait,
		.frames = (const u64 *)(start + records->layout.frames_offset),
		.taken_ns = records->taken_ns,
	};

	if (records->attributes.wanted)
		record_set_attributes(&record, start + offset, records->layout.stride - offset);
	return record;
}

bool records_map(struct records *records, int fd)
{
	size_t length = records->layout.length;
	void *base = length ? mmap(NULL, length, PROT_READ, MAP_SHARED, fd, 0) : NULL;

	if (base == MAP_FAILED)
		return false;
	records->base = base;
	records->taken_ns = monotonic_ns();
	if (!base)
		return true;
	/* A child that got stuck with this mapping would keep the capture running. */
	madvise(base, length, MADV_DONTFORK);
	APPEND(mappings, nr_mappings, (struct iovec){ base, length });
	return true;
}

static void unmap(size_t index)
{
	munmap(mappings[index].iov_base, mappings[index].iov_len);
	mappings[index] = mappings[--nr_mappings];
}

void records_unmap(struct records *records)
{
	for (size_t i = nr_mappings; i--;) {
		if (mappings[i].iov_base == records->base)
			unmap(i);
	}
}

void records_unmap_all(void)
{
	while (nr_mappings)
		unmap(0);
}
