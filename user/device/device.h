/* SPDX-License-Identifier: GPL-2.0 */
/* The ioctls of /dev/lockstat. Almost any failure is fatal, with its cause and its cure. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "device/records.h"
#include "util/list.h"

#define MAX_TABLES (LOCKSTAT_MAX_TABLES + LOCKSTAT_MORE_TABLES)

struct device {
	int fd;
	struct lockstat_info info;
	u32 hierarchy; /* in which its requests ask for cgroups */
	/* What they ask for of a private capture that has user locks or user stacks. */
	u32 user_attributes;
	u32 user_types; /* of the open waits */
	bool lists_user_stacks; /* likewise, for kernel locks and for owners */
};

void device_open(struct device *device);
void device_refresh_info(struct device *device);
void device_close(struct device *device);
/* Fatal if this user may not open it. That it is missing is not. */
void device_check_permission(void);
/* Closes it, and keeps its private capture. If the module refuses, it stays open. */
void device_park(struct device *device);
void device_unpark(struct device *device);
/* For one that is open: takes this process's parked capture, if there is one. */
bool device_try_unpark(const struct device *device);

static inline bool tells_spinlock_holders(const struct lockstat_info *info)
{
	return info->config_flags & LOCKSTAT_CONFIG_RELEASES &&
	       !(info->flags & LOCKSTAT_INFO_SILENT_SPINLOCKS);
}

static inline bool device_lacks_variables(const struct device *device)
{
	return device->info.flags & LOCKSTAT_INFO_NAMELESS_VARIABLES;
}

static inline bool device_hides_addresses(const struct device *device)
{
	return device->info.flags & LOCKSTAT_INFO_ADDRESSES_HIDDEN;
}

static inline bool device_tells_slabs(const struct device *device)
{
	return device->info.attributes & BIT(LOCKSTAT_ATTR_SLAB);
}

static inline bool device_tells_hierarchies(const struct device *device)
{
	return device->info.flags & LOCKSTAT_INFO_CGROUP_V1;
}

/* NULL, or why it has neither user locks nor user stacks for us. */
const char *device_programs_obstacle(const struct device *device);
/* Returns a file for LOCKSTAT_IOC_SAMPLE, or -1. */
int device_open_unwinder(const struct device *device);

void device_configure(const struct device *device, struct lockstat_config *config);
/* For a private capture that one can do without: these return false where the others would exit. */
bool device_try_configure(const struct device *device, struct lockstat_config *config);
bool device_try_start(const struct device *device);
bool device_try_snapshot(const struct device *device, struct lockstat_snapshot *snapshot,
			 struct records *records);
/* @request is LOCKSTAT_IOC_START, _STOP or _RESET. */
void device_control(const struct device *device, unsigned long request,
		    enum lockstat_capture_id capture);
void device_status(const struct device *device, enum lockstat_capture_id capture,
		   struct lockstat_status *status);
/* These map what they read as @records, with all the attributes that there are to be had. */
void device_snapshot(const struct device *device, struct lockstat_snapshot *snapshot,
		     struct records *records);
/* @flags are LOCKSTAT_WAITERS_* bits. Returns 0, or ENOMEM or EDQUOT and no records. */
int device_waiters(const struct device *device, u32 flags, struct records *records);
/* Likewise, but it only fills a new, sorted list with the @threads that wait. */
int device_waiting_threads(const struct device *device, u32 flags, struct id_list *threads);
/* The cause and cure of such an error. */
const char *device_waiters_failure(int error);
/* @generation is that of a wait, or 0 for the present. */
void device_symbol(const struct device *device, u64 address, bool is_return_address, u32 generation,
		   struct lockstat_symbol *symbol);
/* @id is an attribute's, or 0 to ask for @cgroup. False if the private capture has not kept it. */
bool device_object(const struct device *device, u64 id, u64 cgroup, struct lockstat_object *object);
/* One after another, those whose files were waited for. @cursor is 1 at first. */
bool device_next_filesystem(const struct device *device, u64 *cursor,
			    struct lockstat_object *object);
/* The one with the lowest id from @from up. False if there is none, or the module cannot tell. */
bool device_hierarchy(const struct device *device, u32 from, struct lockstat_hierarchy *hierarchy);

/* Table @number of a capture. Past its last, there are no rows. */
struct lockstat_table_config status_table(const struct lockstat_status *status, u32 number);

#endif /* DEVICE_DEVICE_H */
