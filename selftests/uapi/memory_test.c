// SPDX-License-Identifier: GPL-2.0
/* Short of memory, requests fail and nobody is killed. Snapshots count against the limit. */
#include <fcntl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "lib/accuracy.h"

#define PRIVATE LOCKSTAT_CAPTURE_PRIVATE
#define MIB (1ULL << 20)
#define COMMON_ROOM (16 * MIB)
#define SPARE_MEMORY (16 * MIB)
#define MANY_ROWS 50000 /* their snapshot is twice SPARE_MEMORY, or more */
#define SOME_ROWS 4000
#define MANY_FILES 512
#define CGROUPS "/sys/fs/cgroup/"
#define CGROUP CGROUPS "lockstat-memory/"
#define WATERMARK_BOOST "/proc/sys/vm/watermark_boost_factor" /* since Linux 5.0 */
#define GUEST_JOB "/run/job/command"
#define KILL_MESSAGE "Killed process"
#define NO_GUEST "only a guest may have its memory used up"

static bool in_guest(void)
{
	return !access(GUEST_JOB, F_OK);
}

static char *read_file(const char *path)
{
	return text_read(open(path, O_RDONLY | O_CLOEXEC));
}

static long long number_after(const char *path, const char *label)
{
	char *text = read_file(path), *found = strstr(text, label);
	long long number;

	REQUIRE(found);
	number = atoll(found + strlen(label));
	free(text);
	return number;
}

/* From the kernel's @log, since not every kernel counts them in /proc/vmstat. */
static int new_oom_kills(int log)
{
	char record[8192];
	ssize_t length;
	int kills = 0;

	while ((length = read(log, record, sizeof(record))) > 0)
		kills += !!memmem(record, length, KILL_MESSAGE, strlen(KILL_MESSAGE));
	REQUIRE(errno == EAGAIN);
	return kills;
}

static void eat_all_but(long long bytes)
{
	long long surplus;

	while ((surplus = number_after("/proc/meminfo", "MemAvailable:") * 1024 - bytes) > 0) {
		size_t length = roundup(surplus / 2 + 1, MIB);
		char *memory = mmap(NULL, length, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		REQUIRE(memory != MAP_FAILED);
		madvise(memory, length, MADV_HUGEPAGE); /* only for speed */
		for (size_t at = 0; at < length; at += getpagesize())
			memory[at] = 1;
	}
}

/* A process that leaves SPARE_MEMORY available, and is the OOM killer's first choice. */
static pid_t hog_start(void)
{
	pid_t hog;
	int status;

	/* MemAvailable leaves out half of the page cache, which would be more than is left. */
	text_write("/proc/sys/vm/drop_caches", "3");
	/* It also counts what a boosted watermark holds back, and the hog would die for that. */
	if (!access(WATERMARK_BOOST, F_OK))
		text_write(WATERMARK_BOOST, "0");
	hog = fork();
	REQUIRE(hog >= 0);
	if (!hog) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		text_write("/proc/self/oom_score_adj", "1000");
		eat_all_but(SPARE_MEMORY);
		raise(SIGSTOP);
		_exit(0);
	}
	REQUIRE(waitpid(hog, &status, WUNTRACED) == hog && WIFSTOPPED(status));
	return hog;
}

static void hog_end(pid_t hog)
{
	REQUIRE(!kill(hog, SIGKILL) && waitpid(hog, NULL, 0) == hog);
}

static int try_configure(int fd, struct lockstat_config config)
{
	return device_ioctl(fd, LOCKSTAT_IOC_CONFIGURE, &config);
}

static int try_snapshot(int fd, __u32 flags)
{
	struct lockstat_snapshot request = { .size = sizeof(request), .flags = flags };

	return device_ioctl(fd, LOCKSTAT_IOC_SNAPSHOT, &request);
}

static int try_waiters(int fd)
{
	struct lockstat_waiters request = { .size = sizeof(request) };

	return device_ioctl(fd, LOCKSTAT_IOC_WAITERS, &request);
}

/* A stopped capture whose table is full, and none of whose snapshots is left. */
struct measurement {
	int fd;
	__u64 waits;
	size_t length;
};

static struct lockstat_config wide_config(__u32 rows)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, rows);

	config.tables[0].keys |= LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_OWNER_STACK;
	config.stack_depth = LOCKSTAT_MAX_FRAMES;
	device_only_known(&config);
	return config;
}

static struct measurement measure(__u32 rows)
{
	struct lockstat_config config = wide_config(rows);
	struct measurement result = { .fd = device_start(&config) };
	struct lockstat_snapshot request = { .size = sizeof(request) };

	/* Locks that come faster than the fold get no row. */
	while (request.rows.count <= rows) {
		REQUIRE(!known_time_out_distinct(rows + rows / 8));
		result.waits += rows + rows / 8;
		REQUIRE(!device_ioctl(result.fd, LOCKSTAT_IOC_SNAPSHOT, &request));
	}
	result.length = request.rows.length;
	REQUIRE(!device_control(result.fd, LOCKSTAT_IOC_STOP, PRIVATE) && !try_waiters(result.fd));
	return result;
}

FIXTURE(memory)
{
	int log;
};

FIXTURE_SETUP(memory)
{
	load_modules("");
	text_write(DEVICE_MEMORY_LIMIT, "0");
	self->log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ASSERT_LE(0, lseek(self->log, 0, SEEK_END));
}

FIXTURE_TEARDOWN(memory)
{
	close(self->log);
}

TEST_F(memory, snapshot_fails_until_there_is_some)
{
	struct measurement big;
	pid_t hog;

	if (!in_guest())
		SKIP(return, NO_GUEST);
	big = measure(MANY_ROWS);
	hog = hog_start();
	EXPECT_EQ(-ENOMEM, try_snapshot(big.fd, LOCKSTAT_SNAPSHOT_CLEAR));
	EXPECT_EQ(-ENOMEM, try_configure(big.fd, wide_config(2 * MANY_ROWS)));
	EXPECT_EQ(0, try_waiters(big.fd));
	hog_end(hog);

	EXPECT_EQ(0, new_oom_kills(self->log));
	EXPECT_EQ(big.waits, device_waits(big.fd, 0, 0));
}

/* No part of these is large enough to be refused unseen, so they reach the very last page. */
TEST_F(memory, small_captures_use_it_up_and_kill_nobody)
{
	struct lockstat_config config = device_config(0, 1);
	int fds[MANY_FILES], error = 0;
	pid_t hog;

	if (!in_guest())
		SKIP(return, NO_GUEST);
	text_write(DEVICE_MEMORY_LIMIT, "%d", INT32_MAX);
	for (int i = 0; i < MANY_FILES; i++)
		fds[i] = device_open();
	hog = hog_start();
	/* A page fault of this program's own would be entitled to kill. */
	ASSERT_EQ(0, mlockall(MCL_CURRENT));
	for (int i = 0; i < MANY_FILES && !error; i++)
		error = try_configure(fds[i], config);
	for (int i = 0; i < MANY_FILES; i++)
		close(fds[i]);
	hog_end(hog);

	EXPECT_EQ(-ENOMEM, error);
	EXPECT_EQ(0, new_oom_kills(self->log));
}

TEST_F(memory, reader_keeps_its_capture_until_there_is_some)
{
	struct reader *reader;
	pid_t hog;

	if (!in_guest())
		SKIP(return, NO_GUEST);
	reader = reader_start("--tid %ld -Y semaphore -l -M %d --json -d 3000", syscall(SYS_gettid),
			      MANY_ROWS);
	/* Locks that come faster than the fold get no row at first. */
	for (int round = 0; round < 2; round++)
		ASSERT_EQ(0, known_time_out_distinct(MANY_ROWS));
	hog = hog_start();
	ASSERT_EQ(0, kill(reader->pid, SIGINT));
	WAIT_UNTIL(text_size(reader->err_fd) || reader_has_exited(reader));
	hog_end(hog);

	reader_wait(reader);
	EXPECT_TRUE(text_matches(reader->err, "too little memory .* keeping it"));
	EXPECT_EQ(2 * MANY_ROWS, rows_waits(reader_json(reader), ""));
	EXPECT_EQ(0, new_oom_kills(self->log));
}

/* Touches nothing that is new the second time, but the page tables of the mapping. */
static void map_and_unmap(int fd)
{
	struct snapshot snapshot = snapshot_take(fd, PRIVATE, 0, 0);

	snapshot_free(&snapshot);
}

TEST_F(memory, full_cgroup_kills_nobody)
{
	struct measurement big;
	bool was_enabled;
	int status;

	if (!strstr(read_file(CGROUPS "cgroup.controllers"), "memory"))
		SKIP(return, "this kernel has no memory cgroups");
	was_enabled = strstr(read_file(CGROUPS "cgroup.subtree_control"), "memory");
	big = measure(MANY_ROWS);
	text_write(CGROUPS "cgroup.subtree_control", "+memory");
	ASSERT_EQ(0, mkdir(CGROUP, 0755));
	/* Half of what those page tables take. */
	text_write(CGROUP "memory.max", "%zu", big.length / 1024);

	if (!fork()) {
		int members = open(CGROUP "cgroup.procs", O_WRONLY | O_CLOEXEC);

		REQUIRE(!mlockall(MCL_CURRENT));
		map_and_unmap(big.fd);
		REQUIRE(write(members, "0", 1) == 1);
		map_and_unmap(big.fd);
		syscall(SYS_exit_group, 0);
	}
	EXPECT_LT(0, wait(&status));
	EXPECT_EQ(0, status);
	EXPECT_EQ(0, number_after(CGROUP "memory.events", "\noom "));

	EXPECT_EQ(0, rmdir(CGROUP));
	if (!was_enabled)
		text_write(CGROUPS "cgroup.subtree_control", "-memory");
}

TEST_F(memory, capture_is_admitted_only_with_room_for_its_snapshot)
{
	int fd = device_open();
	__u64 cost;

	ASSERT_EQ(0, try_configure(fd, wide_config(SOME_ROWS)));
	cost = device_capture_cost(fd);
	close(fd);

	fd = device_open();
	text_write(DEVICE_MEMORY_LIMIT, "%llu", (cost - 1) / MIB);
	EXPECT_EQ(-EDQUOT, try_configure(fd, wide_config(SOME_ROWS)));
	text_write(DEVICE_MEMORY_LIMIT, "%llu", howmany(cost, MIB));
	EXPECT_EQ(0, try_configure(fd, wide_config(SOME_ROWS)));
}

TEST_F(memory, mapped_snapshots_count_until_their_last_page_goes)
{
	struct measurement some = measure(SOME_ROWS);
	/* One has the capture's room, and the limit leaves the others only the common one. */
	size_t fitting = 1 + COMMON_ROOM / roundup(some.length, getpagesize());
	struct snapshot first;

	text_write(DEVICE_MEMORY_LIMIT, "%llu", device_capture_cost(some.fd) / MIB);
	first = snapshot_take(some.fd, PRIVATE, 0, 0);
	for (size_t i = 1; i < fitting; i++)
		snapshot_take(some.fd, PRIVATE, 0, 0);
	ASSERT_EQ(-EDQUOT, try_snapshot(some.fd, LOCKSTAT_SNAPSHOT_CLEAR));

	ASSERT_EQ(0, munmap(first.memory + getpagesize(), getpagesize()));
	ASSERT_EQ(0, munmap(first.memory, getpagesize()));
	EXPECT_EQ(-EDQUOT, try_snapshot(some.fd, 0));
	snapshot_free(&first);
	EXPECT_EQ(some.waits, device_waits(some.fd, 0, 0));
}

TEST_F(memory, snapshots_leave_less_for_captures)
{
	struct measurement some = measure(SOME_ROWS);
	struct snapshot snapshots[7];
	int fd = device_open();

	text_write(DEVICE_MEMORY_LIMIT, "%llu",
		   howmany(3 * device_capture_cost(some.fd) - MIB, MIB));
	for (size_t i = 0; i < ARRAY_SIZE(snapshots); i++)
		snapshots[i] = snapshot_take(some.fd, PRIVATE, 0, 0);
	EXPECT_EQ(-EDQUOT, try_configure(fd, wide_config(SOME_ROWS)));
	for (size_t i = 0; i < ARRAY_SIZE(snapshots); i++)
		snapshot_free(&snapshots[i]);
	EXPECT_EQ(0, try_configure(fd, wide_config(SOME_ROWS)));
}

/* Opens files, each with a list of the waiters, until the limit has room for no more. */
static int exhaust_limit(int *fds)
{
	int count = 0, error = 0;

	text_write(DEVICE_MEMORY_LIMIT, "1");
	while (count < MANY_FILES && !error) {
		fds[count] = device_open();
		error = try_waiters(fds[count++]);
	}
	REQUIRE(error == -EDQUOT);
	return count;
}

TEST_F(memory, lists_of_waiters_count_until_their_files_are_closed)
{
	int fds[MANY_FILES], count = exhaust_limit(fds);

	EXPECT_TRUE(reader_refused(reader_run("waiters"), EXIT_FAILURE,
				   "memory limit; .*" DEVICE_MEMORY_LIMIT));
	while (count)
		close(fds[--count]);
	EXPECT_EQ(0, reader_run("waiters")->status);
}

TEST_F(memory, admitted_capture_is_readable_whatever_others_hold)
{
	struct measurement some = measure(SOME_ROWS);
	int fds[MANY_FILES];

	exhaust_limit(fds);
	for (int again = 0; again < 3; again++)
		EXPECT_EQ(some.waits, device_waits(some.fd, 0, 0));
}

TEST_HARNESS_MAIN
