// SPDX-License-Identifier: GPL-2.0
/* A snapshot's mapping: read-only, bounded, and unchanging for as long as it is mapped. */
#include <fcntl.h>
#include <sys/syscall.h>

#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/known.h"

#define WAITS 3
#define RACERS 4
#define RACE_STEPS 40

FIXTURE(mapping)
{
	int fd;
	struct snapshot snapshot;
	size_t length;
};

FIXTURE_SETUP(mapping)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, 16);

	load_modules("");
	device_only_known(&config);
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
	EXPECT_STREQ(in_kallsyms(KNOWN_TIMEOUT_LOCK), device_symbol(self->fd, row->wait.lock).name);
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
	EXPECT_EQ(-1, read(open("/dev/zero", O_RDONLY | O_CLOEXEC), self->snapshot.memory, 1));
	EXPECT_EQ(EFAULT, errno);
	/* A debugger's write ignores the protection, though not the mapping's limits. */
	ASSERT_LE(0, memory);
	EXPECT_EQ(-1, pwrite(memory, "x", 1, (unsigned long)self->snapshot.memory));
}

TEST_F_SIGNAL(mapping, faults_on_a_store, SIGSEGV)
{
	*(volatile char *)self->snapshot.memory = 1;
}

TEST_F(mapping, cannot_be_made_executable)
{
	EXPECT_EQ(-EPERM, try_map(self->fd, self->length, PROT_READ | PROT_EXEC, MAP_SHARED, 0));
	EXPECT_EQ(-1, mprotect(self->snapshot.memory, self->length, PROT_READ | PROT_EXEC));
}

TEST_F(mapping, private_one_cannot_be_made_writable)
{
	void *memory = mmap(NULL, self->length, PROT_READ, MAP_PRIVATE, self->fd, 0);

	ASSERT_TRUE(memory != MAP_FAILED);
	EXPECT_EQ(-1, mprotect(memory, self->length, PROT_READ | PROT_WRITE));
	EXPECT_EQ(EACCES, errno);
}

TEST_F(mapping, cannot_reach_past_the_snapshot)
{
	size_t longer = self->length + getpagesize();

	EXPECT_EQ(0, try_map(self->fd, self->length, PROT_READ, MAP_SHARED, 0));
	EXPECT_EQ(-EINVAL, try_map(self->fd, longer, PROT_READ, MAP_SHARED, 0));
	EXPECT_EQ(-EINVAL, try_map(self->fd, self->length, PROT_READ, MAP_SHARED, 1LL << 40));
	EXPECT_EQ(MAP_FAILED, mremap(self->snapshot.memory, self->length, longer, MREMAP_MAYMOVE));
}

/* Their buffer has room to spare, for waits that begin while it is filled. */
TEST_F(mapping, cannot_reach_past_the_waiters)
{
	struct known known = {};
	size_t length;

	ASSERT_EQ(0, known_start(&known));
	ASSERT_EQ(0, known_begin(&known, KNOWN_SEMAPHORE));
	length = snapshot_waiters(self->fd).records.length;
	EXPECT_LT(0, length);
	EXPECT_EQ(-EINVAL, try_map(self->fd, length + getpagesize(), PROT_READ, MAP_SHARED, 0));
	known_stop(&known);

	WAIT_UNTIL(!snapshot_waiters(self->fd).records.count);
	EXPECT_EQ(-ENODATA, try_map(self->fd, length, PROT_READ, MAP_SHARED, 0));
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
	EXPECT_EQ(-ENODATA, try_map(self->fd, self->length, PROT_READ, MAP_SHARED, 0));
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

TEST_F(mapping, inherited_one_survives_its_capture)
{
	struct lockstat_config config = device_config(0, 1);
	int status, parent[2];
	pid_t child;
	char end;

	ASSERT_EQ(0, pipe(parent));
	child = fork();
	if (!child) {
		close(self->fd);
		close(parent[1]);
		_exit(read(parent[0], &end, 1) || snapshot_waits(&self->snapshot) != WAITS);
	}
	snapshot_free(&self->snapshot);
	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_STOP, LOCKSTAT_CAPTURE_PRIVATE));
	ASSERT_EQ(0, device_ioctl(self->fd, LOCKSTAT_IOC_CONFIGURE, &config));
	/* Pages that were freed would now be zeroed for these. */
	for (int i = 0; i < 8; i++)
		snapshot_waiters(self->fd);
	close(self->fd);
	close(parent[1]);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
}

static void replace_records(int fd, bool with_waiters)
{
	struct lockstat_snapshot snapshot = { .size = sizeof(snapshot) };
	struct lockstat_waiters waiters = { .size = sizeof(waiters) };

	if (with_waiters)
		REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_WAITERS, &waiters));
	else
		REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_SNAPSHOT, &snapshot));
}

static void *map_and_replace(void *argument)
{
	int fd = *(int *)argument;

	for (int step = 0; step < RACE_STEPS; step++) {
		struct lockstat_row copy, *row;

		replace_records(fd, step % 2);
		row = mmap(NULL, sizeof(*row), PROT_READ, MAP_SHARED, fd, 0);
		if (row == MAP_FAILED) {
			REQUIRE(errno == ENODATA);
			continue;
		}
		copy = *row;
		REQUIRE(!known_time_out(1));
		replace_records(fd, false);
		REQUIRE(!memcmp(&copy, row, sizeof(copy)));
		munmap(row, sizeof(*row));
	}
	return NULL;
}

TEST_F(mapping, stays_the_same_while_threads_replace_the_records)
{
	pthread_t threads[RACERS];

	for (int i = 0; i < RACERS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, map_and_replace, &self->fd));
	for (int i = 0; i < RACERS; i++)
		pthread_join(threads[i], NULL);
	EXPECT_LT(WAITS, device_status(self->fd, LOCKSTAT_CAPTURE_PRIVATE).waits);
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
