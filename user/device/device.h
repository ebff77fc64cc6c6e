/* SPDX-License-Identifier: GPL-2.0 */
/* The ioctls of /dev/lockstat. Any failure is fatal, with its cause and its cure. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include <lockstat.h>

#include "util/util.h"

struct device {
	int fd;
	struct lockstat_info info;
};

/* The records of a snapshot, mapped. */
struct records {
	struct lockstat_records layout;
	void *base;
};

void device_open(struct device *device);
void device_refresh_info(struct device *device);
void device_close(struct device *device);

static inline bool device_hides_addresses(const struct device *device)
{
	return device->info.flags & LOCKSTAT_INFO_ADDRESSES_HIDDEN;
}

void device_configure(const struct device *device, struct lockstat_config *config);
/* @request is LOCKSTAT_IOC_START, _STOP or _RESET. */
void device_control(const struct device *device, unsigned long request,
		    enum lockstat_capture_id capture);
void device_status(const struct device *device, enum lockstat_capture_id capture,
		   struct lockstat_status *status);
void device_snapshot(const struct device *device, struct lockstat_snapshot *snapshot);
void device_waiters(const struct device *device, struct lockstat_waiters *waiters);
void device_symbol(const struct device *device, u64 address, bool is_return_address,
		   struct lockstat_symbol *symbol);

void records_map(struct records *records, const struct device *device,
		 const struct lockstat_records *layout);
void records_unmap(struct records *records);

static inline const void *records_at(const struct records *records, size_t index)
{
	return (const char *)records->base + index * records->layout.stride;
}

static inline const u64 *records_frames(const struct records *records, size_t index)
{
	return (const u64 *)((const char *)records_at(records, index) +
			     records->layout.frames_offset);
}

#endif /* DEVICE_DEVICE_H */
