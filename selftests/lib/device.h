/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/lockstat. A call fails the test if the module refuses it, unless it returns an error. */
#ifndef SELFTESTS_DEVICE_H
#define SELFTESTS_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

#include <lockstat.h>

/* One table, or the open waits, mapped. */
struct snapshot {
	struct lockstat_records records;
	__u64 duration_ns;
	void *memory;
	__u32 attributes_offset;
};

#define ATTRIBUTE(name) (1ULL << LOCKSTAT_ATTR_##name)

#define for_each_snapshot_row(row, snapshot)                                  \
	for (const struct lockstat_row *row = snapshot_row(snapshot, 0); row; \
	     row = snapshot_next(snapshot, row))

#define DEVICE_MEMORY_LIMIT "/sys/module/lockstat/parameters/max_memory_mb"

#define DEVICE_LIST(array, length) \
	((struct lockstat_list){ .address = (unsigned long)(array), .count = (length) })

int device_open(void);
/* These two return 0 or -errno. */
int device_ioctl(int fd, unsigned long request, void *argument);
int device_control(int fd, unsigned long request, enum lockstat_capture_id capture);
/* On a file of its own. */
void device_control_standing(unsigned long request);

struct lockstat_info device_info(int fd);
struct lockstat_status device_status(int fd, enum lockstat_capture_id capture);
struct lockstat_symbol device_symbol(int fd, __u64 address);

/* A configuration with one table and no filter. */
struct lockstat_config device_config(__u32 keys, __u32 max_rows);
/* Leaves @config only the semaphore waits of this process, all of which are known. */
void device_only_known(struct lockstat_config *config);
/* Opens the device and starts a private capture on it. */
int device_start(const struct lockstat_config *config);
/* What a private capture counts against the memory limit, by the manual. Replaces its records. */
__u64 device_capture_cost(int fd);
/* How many captures are running. */
unsigned int device_captures(void);
/* These two give -errno if they fail. Each sample's stack replaces the last one's. */
int device_open_unwinder(int fd);
int device_take_sample(int unwinder, struct lockstat_sample *sample);

struct snapshot snapshot_take(int fd, enum lockstat_capture_id capture, __u32 table, __u32 flags);
/* Its rows have the @attributes that apply to them. */
struct snapshot snapshot_take_with(int fd, enum lockstat_capture_id capture, __u32 table,
				   __u64 attributes);
/* Its records are of struct lockstat_waiter. */
struct snapshot snapshot_waiters(int fd);
void snapshot_free(struct snapshot *snapshot);
/* NULL past the last row. */
const struct lockstat_row *snapshot_row(const struct snapshot *snapshot, __u32 index);
const struct lockstat_row *snapshot_next(const struct snapshot *snapshot,
					 const struct lockstat_row *row);
/* Copies the value, which must be of this @size. Returns false if @record has no such attribute. */
bool snapshot_attribute(const struct snapshot *snapshot, const void *record, int type, void *value,
			size_t size);
/* The first row of the lock with this @symbol; NULL if there is none. */
const struct lockstat_row *snapshot_lock(int fd, const struct snapshot *snapshot,
					 const char *symbol);
/* The waits in all rows, (other) included. */
__u64 snapshot_waits(const struct snapshot *snapshot);
/* The same, of a new snapshot of the private capture. */
__u64 device_waits(int fd, __u32 table, __u32 flags);

#endif
