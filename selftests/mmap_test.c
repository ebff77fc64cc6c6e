// SPDX-License-Identifier: GPL-2.0
/* A snapshot's mapping: read-only, bounded, and unchanging for as long as it is mapped. */
#include <fcntl.h>
#include <sys/syscall.h>

#include "lib/harness.h"
#include "lib/known.h"

#define WAITS 3

FIXTURE(mapping)
{
	int fd;
	struct snapshot snapshot;
	size_t length;
};

FIXTURE_SETUP(mapping)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, 16);
	pid_t pid = getpid();

	module_load("lockstat", "");
	module_load("known_waits", "");
	config.types = 1 << LOCKSTAT_TYPE_SEMAPHORE;
	config.processes = DEVICE_LIST(&pid, 1);
	self->fd = device_start(&config);
	ASSERT_EQ(0, known_time_out(WAITS));
	self->snapshot = snapshot_take(self->fd, LOCKSTAT_CAPTURE_PRIVATE, 0, 0);
	self->length = self->snapshot.records.length;
}

FIXTURE_TEARDOWN(mapping)
{
}

/* 0 or -errno. */
static int try_map(int fd, size_t length, int protection, int flags, off_t offset)
{
	void *memory = mmap(NULL, length, protection, flags, fd, offset);

	return memory == MAP_FAILED ? -errno : munmap(memory, length);
}

TEST_F(mapping, holds_rows_and_nothing_else)
{
	const struct lockstat_records *records = &self->snapshot.records;
	const struct lockstat_row *row = snapshot_row(&self->snapshot, 0);
	const char *bytes = self->snapshot.memory;

	ASSERT_EQ(1, records->count);
	EXPECT_LE(sizeof(*row), records->frames_offset);
	EXPECT_LE(records->frames_offset + row->wait.nr_frames * sizeof(__u64), records->stride);
	EXPECT_LE(records->stride, records->length);
	EXPECT_EQ(WAITS, row->stats.count);
	EXPECT_LT(0, row->wait.nr_frames);
	EXPECT_STREQ(KNOWN_TIMEOUT_LOCK, device_symbol(self->fd, row->wait.lock).name);
	EXPECT_STREQ("known_waits", device_symbol(self->fd, row->wait.lock).module);

	/* What was not asked for is zero, and so is the rest of the page. */
	EXPECT_EQ(0, row->wait.thread.id | row->wait.owner.id | row->wait.cgroup | row->wait.cpu);
	for (size_t at = records->stride; at % getpagesize(); at++)
		ASSERT_EQ(0, bytes[at]);
}

TEST_F(mapping, cannot_be_made_writable)
{
	int memory = open("/proc/self/mem", O_RDWR | O_CLOEXEC);

	EXPECT_EQ(-EPERM, try_map(self->fd, self->length, PROT_WRITE, MAP_SHARED, 0));
	EXPECT_EQ(-EPERM, try_map(self->fd, self->length, PROT_WRITE, MAP_PRIVATE, 0));
	EXPECT_EQ(-1, mprotect(self->snapshot.memory, self->length, PROT_READ | PROT_WRITE));
	EXPECT_EQ(EACCES, errno);
	/* A debugger's write ignores the protection, though not the mapping's limits. */
	ASSERT_LE(0, memory);
	EXPECT_EQ(-1, pwrite(memory, "x", 1, (unsigned long)self->snapshot.memory));
}

TEST_F(mapping, cannot_reach_past_the_snapshot)
{
	size_t longer = self->length + getpagesize();

	EXPECT_EQ(0, try_map(self->fd, self->length, PROT_READ, MAP_SHARED, 0));
	EXPECT_EQ(-EINVAL, try_map(self->fd, longer, PROT_READ, MAP_SHARED, 0));
	EXPECT_EQ(-EINVAL, try_map(self->fd, self->length, PROT_READ, MAP_SHARED, 1L << 40));
	EXPECT_EQ(MAP_FAILED, mremap(self->snapshot.memory, self->length, longer, MREMAP_MAYMOVE));
}

TEST_F(mapping, belongs_to_its_own_file)
{
	EXPECT_EQ(-ENODATA, try_map(device_open(), self->length, PROT_READ, MAP_SHARED, 0));
}

TEST_F(mapping, empty_table_has_nothing_to_map)
{
	struct snapshot empty;

	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_RESET, LOCKSTAT_CAPTURE_PRIVATE));
	empty = snapshot_take(self->fd, LOCKSTAT_CAPTURE_PRIVATE, 0, 0);
	EXPECT_EQ(0, empty.records.count);
	EXPECT_EQ(0, empty.records.length);
	EXPECT_GT(0, try_map(self->fd, self->length, PROT_READ, MAP_SHARED, 0));
}

TEST_F(mapping, survives_later_snapshots)
{
	void *copy = memcpy(malloc(self->length), self->snapshot.memory, self->length);

	for (int later = 1; later <= 4; later++) {
		struct snapshot snapshot;

		ASSERT_EQ(0, known_time_out(1));
		snapshot = snapshot_take(self->fd, LOCKSTAT_CAPTURE_PRIVATE, 0, 0);
		EXPECT_EQ(WAITS + later, snapshot_waits(&snapshot));
		snapshot_free(&snapshot);
	}
	EXPECT_EQ(0, memcmp(copy, self->snapshot.memory, self->length));
}

TEST_F(mapping, holds_the_file_and_the_module)
{
	close(self->fd);
	EXPECT_EQ(2, device_captures());
	EXPECT_EQ(-1, syscall(SYS_delete_module, "lockstat", O_NONBLOCK));
	EXPECT_EQ(EWOULDBLOCK, errno);
	EXPECT_EQ(WAITS, snapshot_waits(&self->snapshot));
	snapshot_free(&self->snapshot);
	EXPECT_EQ(1, device_captures());
}

TEST_HARNESS_MAIN
