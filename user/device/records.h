/* SPDX-License-Identifier: GPL-2.0 */
/* What the module tells of waits: a buffer of records, and one wait with its attributes. */
#ifndef DEVICE_RECORDS_H
#define DEVICE_RECORDS_H

#include <lockstat.h>

#include "util/util.h"

/* Those that struct wait_record has room for, with the next. */
#define RECORD_ATTRIBUTES                                                                         \
	(BIT(LOCKSTAT_ATTR_GENERATION) | BIT(LOCKSTAT_ATTR_SLAB) | BIT(LOCKSTAT_ATTR_BASIS) |     \
	 BIT(LOCKSTAT_ATTR_BLAME) | BIT(LOCKSTAT_ATTR_SHARES) | BIT(LOCKSTAT_ATTR_SPIN_NS) |      \
	 BIT(LOCKSTAT_ATTR_OWNER_CGROUP) | BIT(LOCKSTAT_ATTR_OBJECT) | BIT(LOCKSTAT_ATTR_TAKER) | \
	 BIT(LOCKSTAT_ATTR_THROTTLER))

#define USER_ATTRIBUTES (BIT(LOCKSTAT_ATTR_USER_STACK) | BIT(LOCKSTAT_ATTR_OWNER_USER_STACK))

/* The rows of a snapshot, or the open waits, mapped. */
struct records {
	struct lockstat_records layout;
	struct lockstat_attributes attributes;
	void *base;
	u64 taken_ns; /* as monotonic_ns(), just after */
};

/* One wait, from a row, an open wait or a message. An attribute that it lacks is all zeros. */
struct wait_record {
	const struct lockstat_wait *wait;
	const u64 *frames;
	u32 generation;
	struct lockstat_slab slab;
	u32 basis; /* enum lockstat_basis, of the owner */
	struct lockstat_blame blame;
	struct lockstat_share shares[LOCKSTAT_MAX_SHARES];
	size_t nr_shares;
	u64 spin_ns;
	u64 count; /* of a row's waits, for whoever sets it */
	u64 owner_cgroup;
	u64 object, taker, throttler; /* for device_object() */
	u32 user_stack, owner_user_stack; /* ids */
	u64 taken_ns; /* of its records; 0 in a message */
};

static inline const void *records_at(const struct records *records, size_t index)
{
	return (const char *)records->base + index * records->layout.stride;
}

/* @wait is the member of the record at @index. */
struct wait_record records_wait(const struct records *records, size_t index,
				const struct lockstat_wait *wait);
/* Maps @records, which has its layout, from the device's file. Returns false with an errno. */
bool records_map(struct records *records, int fd);
void records_unmap(struct records *records);
/* After a step that die() cut short: each mapping would keep its capture and the module. */
void records_unmap_all(void);

/* Takes what it knows from @size bytes of attributes, of a record or of a message. */
void record_set_attributes(struct wait_record *record, const void *attributes, size_t size);

#endif /* DEVICE_RECORDS_H */
