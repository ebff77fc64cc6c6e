// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "device.h"
#include "require.h"

int device_open(void)
{
	int fd = open(LOCKSTAT_DEVICE, O_RDWR | O_CLOEXEC);

	REQUIRE(fd >= 0);
	return fd;
}

int device_ioctl(int fd, unsigned long request, void *argument)
{
	return ioctl(fd, request, argument) ? -errno : 0;
}

int device_control(int fd, unsigned long request, enum lockstat_capture_id capture)
{
	struct lockstat_control control = { .size = sizeof(control), .capture = capture };

	return device_ioctl(fd, request, &control);
}

struct lockstat_info device_info(int fd)
{
	struct lockstat_info info = { .size = sizeof(info) };

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_INFO, &info));
	return info;
}

struct lockstat_status device_status(int fd, enum lockstat_capture_id capture)
{
	struct lockstat_status status = { .size = sizeof(status), .capture = capture };

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_STATUS, &status));
	return status;
}

struct lockstat_symbol device_symbol(int fd, __u64 address)
{
	struct lockstat_symbol symbol = { .size = sizeof(symbol), .address = address };

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_SYMBOL, &symbol));
	return symbol;
}

struct lockstat_config device_config(__u32 keys, __u32 max_rows)
{
	return (struct lockstat_config){
		.size = sizeof(struct lockstat_config),
		.tables = { { .keys = keys, .max_rows = max_rows } },
		.stack_depth = keys & LOCKSTAT_KEY_STACK ? 16 : 0,
	};
}

void device_only_known(struct lockstat_config *config)
{
	static pid_t pid;

	pid = getpid();
	config->types = 1 << LOCKSTAT_TYPE_SEMAPHORE;
	config->processes = DEVICE_LIST(&pid, 1);
}

int device_start(const struct lockstat_config *config)
{
	struct lockstat_config copy = *config;
	int fd = device_open();

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_CONFIGURE, &copy));
	REQUIRE(!device_control(fd, LOCKSTAT_IOC_START, LOCKSTAT_CAPTURE_PRIVATE));
	return fd;
}

unsigned int device_captures(void)
{
	int fd = device_open();
	unsigned int captures = device_info(fd).nr_captures;

	close(fd);
	return captures;
}

int device_open_unwinder(int fd)
{
	struct lockstat_unwinder unwinder = { .size = sizeof(unwinder) };

	return device_ioctl(fd, LOCKSTAT_IOC_UNWINDER, &unwinder) ?: unwinder.fd;
}

int device_take_sample(int unwinder, struct lockstat_sample *sample)
{
	static __u64 stack[LOCKSTAT_SAMPLE_STACK / sizeof(__u64)];

	*sample =
		(struct lockstat_sample){ .size = sizeof(*sample), .stack = (unsigned long)stack };
	return device_ioctl(unwinder, LOCKSTAT_IOC_SAMPLE, sample);
}

__u64 device_capture_cost(int fd)
{
	struct lockstat_status status = device_status(fd, LOCKSTAT_CAPTURE_PRIVATE);
	__u64 room = 0;

	for (__u32 i = 0; i < LOCKSTAT_MAX_TABLES && status.tables[i].max_rows; i++) {
		struct lockstat_snapshot snapshot = { .size = sizeof(snapshot), .table = i };
		__u64 rows = status.tables[i].max_rows + LOCKSTAT_NR_TYPES;

		REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_SNAPSHOT, &snapshot));
		room = MAX(room, rows * snapshot.rows.stride);
	}
	return status.memory_bytes + roundup(room, getpagesize());
}

static struct snapshot map_records(int fd, struct lockstat_records records, __u64 duration_ns)
{
	void *memory = NULL;

	if (records.length)
		memory = mmap(NULL, records.length, PROT_READ, MAP_SHARED, fd, 0);
	REQUIRE(memory != MAP_FAILED);
	return (struct snapshot){ records, duration_ns, memory };
}

struct snapshot snapshot_take(int fd, enum lockstat_capture_id capture, __u32 table, __u32 flags)
{
	struct lockstat_snapshot request = {
		.size = sizeof(request),
		.flags = flags,
		.capture = capture,
		.table = table,
	};

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_SNAPSHOT, &request));
	return map_records(fd, request.rows, request.duration_ns);
}

struct snapshot snapshot_take_with(int fd, enum lockstat_capture_id capture, __u32 table,
				   __u64 attributes)
{
	struct lockstat_snapshot request = {
		.size = sizeof(request),
		.capture = capture,
		.table = table,
		.attributes.wanted = attributes,
	};
	struct snapshot snapshot;

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_SNAPSHOT, &request));
	snapshot = map_records(fd, request.rows, request.duration_ns);
	snapshot.attributes_offset = request.attributes.offset;
	return snapshot;
}

struct snapshot snapshot_waiters(int fd)
{
	struct lockstat_waiters request = { .size = sizeof(request) };

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_WAITERS, &request));
	return map_records(fd, request.waiters, 0);
}

void snapshot_free(struct snapshot *snapshot)
{
	if (snapshot->memory)
		REQUIRE(!munmap(snapshot->memory, snapshot->records.length));
}

const struct lockstat_row *snapshot_row(const struct snapshot *snapshot, __u32 index)
{
	if (index >= snapshot->records.count)
		return NULL;
	return snapshot->memory + (size_t)index * snapshot->records.stride;
}

const struct lockstat_row *snapshot_next(const struct snapshot *snapshot,
					 const struct lockstat_row *row)
{
	size_t offset = (const void *)row - snapshot->memory;

	return snapshot_row(snapshot, offset / snapshot->records.stride + 1);
}

bool snapshot_attribute(const struct snapshot *snapshot, const void *record, int type, void *value,
			size_t size)
{
	const void *end = record + snapshot->records.stride;
	const struct lockstat_attribute *attribute = record + snapshot->attributes_offset;

	REQUIRE(snapshot->attributes_offset);
	while ((const void *)(attribute + 1) <= end && attribute->length) {
		if (attribute->type == type) {
			REQUIRE(attribute->length == sizeof(*attribute) + size);
			memcpy(value, attribute + 1, size);
			return true;
		}
		attribute = (const void *)attribute + roundup(attribute->length, 4);
	}
	return false;
}

const struct lockstat_row *snapshot_lock(int fd, const struct snapshot *snapshot,
					 const char *symbol)
{
	for_each_snapshot_row(row, snapshot) {
		if (!strcmp(device_symbol(fd, row->wait.lock).name, symbol))
			return row;
	}
	return NULL;
}

__u64 snapshot_waits(const struct snapshot *snapshot)
{
	__u64 waits = 0;

	for_each_snapshot_row(row, snapshot)
		waits += row->stats.count;
	return waits;
}

__u64 device_waits(int fd, __u32 table, __u32 flags)
{
	struct snapshot snapshot = snapshot_take(fd, LOCKSTAT_CAPTURE_PRIVATE, table, flags);
	__u64 waits = snapshot_waits(&snapshot);

	snapshot_free(&snapshot);
	return waits;
}

void device_control_standing(unsigned long request)
{
	int fd = device_open();

	REQUIRE(!device_control(fd, request, LOCKSTAT_CAPTURE_STANDING));
	close(fd);
}
