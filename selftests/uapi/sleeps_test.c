// SPDX-License-Identifier: GPL-2.0
/* A capture of sleeps has the uninterruptible ones that are no lock's, and its tasks' CPU time. */
#include <fnmatch.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "lib/accuracy.h"
#include "lib/clock.h"

#define PRIVATE LOCKSTAT_CAPTURE_PRIVATE
#define NAME "known-sleeper"
#define NAP_US 20000
#define CROWD 300
/* Before Linux 5.10 it was _do_fork(), and a tail call hides the system call. */
#define FORKING "*@(clone|_do_fork)*"

static const char names[][LOCKSTAT_COMM_LEN] = { "nobody", NAME };

static int nap(void *unused)
{
	return usleep(NAP_US);
}

static int read_pipe(void *fd)
{
	char byte;

	return read(*(int *)fd, &byte, 1) != 1;
}

/* The parent of a vfork() sleeps uninterruptibly until its child has exited. */
static pid_t sleep_during(int (*child)(void *), void *argument)
{
	char stack[16384] __attribute__((aligned(16)));

	return clone(child, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, argument);
}

static void *sleep_until_written(void *fd)
{
	sleep_during(read_pipe, fd);
	return NULL;
}

static bool has_function(int fd, const struct snapshot *snapshot, const void *record,
			 const struct lockstat_wait *wait, const char *pattern)
{
	const __u64 *frames = record + snapshot->records.frames_offset;

	for (unsigned int i = 0; i < wait->nr_frames; i++) {
		if (!fnmatch(pattern, device_symbol(fd, frames[i] - 1).name, FNM_EXTMATCH))
			return true;
	}
	return false;
}

/* Of the rows whose stack has a function whose name matches @pattern. */
static struct lockstat_stats sum_in(int fd, const char *pattern)
{
	struct snapshot snapshot = snapshot_take(fd, PRIVATE, 0, 0);
	struct lockstat_stats sum = {};

	for_each_snapshot_row(row, &snapshot) {
		REQUIRE(row->wait.type == LOCKSTAT_TYPE_SLEEP);
		REQUIRE(row->wait.thread.id == LOCKSTAT_TASK_ANY);
		if (!has_function(fd, &snapshot, row, &row->wait, pattern))
			continue;
		sum.count += row->stats.count;
		sum.total_ns += row->stats.total_ns;
	}
	snapshot_free(&snapshot);
	return sum;
}

static __u32 nr_listed(int fd, __u32 flags)
{
	struct lockstat_waiters request = { .size = sizeof(request), .flags = flags };

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_WAITERS, &request));
	return request.waiters.count;
}

FIXTURE(sleeps)
{
	int fd;
};

FIXTURE_SETUP(sleeps)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_STACK | LOCKSTAT_KEY_COMM, 256);

	load_modules("");
	ASSERT_EQ(0, prctl(PR_SET_NAME, NAME));
	config.flags = LOCKSTAT_CONFIG_SLEEPS;
	config.comms = DEVICE_LIST(names, ARRAY_SIZE(names));
	self->fd = device_start(&config);
}

FIXTURE_TEARDOWN(sleeps)
{
	close(self->fd);
}

TEST_F(sleeps, each_is_counted_with_its_length_and_no_interruptible_one)
{
	__u64 began_ns = clock_ns(CLOCK_MONOTONIC), outer_ns;
	struct lockstat_stats sum;

	for (int i = 0; i < 10; i++)
		ASSERT_LT(0, waitpid(sleep_during(nap, NULL), NULL, 0));
	outer_ns = clock_ns(CLOCK_MONOTONIC) - began_ns;

	sum = sum_in(self->fd, FORKING);
	EXPECT_EQ(10, sum.count);
	/* The child may have begun its nap before the parent fell asleep. */
	EXPECT_LT(10 * NAP_US * 1000ULL / 2, sum.total_ns);
	EXPECT_GT(outer_ns, sum.total_ns);
	EXPECT_EQ(0, sum_in(self->fd, "*nanosleep*").count);
}

TEST_F(sleeps, a_wait_for_a_lock_is_none)
{
	struct known known = { .waiter_name = NAME, .hold_us = NAP_US };

	ASSERT_EQ(0, known_start(&known));
	ASSERT_EQ(0, known_run(&known, KNOWN_SEMAPHORE, 5));
	known_stop(&known);
	EXPECT_EQ(0, sum_in(self->fd, "*known_take_*").count);
}

TEST_F(sleeps, a_crowd_is_listed_while_it_sleeps_and_only_to_those_who_ask)
{
	pthread_t threads[CROWD];
	pthread_attr_t small;
	int fds[2];

	ASSERT_EQ(0, pipe(fds));
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 65536);
	for (int i = 0; i < CROWD; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], &small, sleep_until_written, fds));
	while (nr_listed(self->fd, LOCKSTAT_WAITERS_FILTERED) < CROWD)
		usleep(10000);
	EXPECT_GT(CROWD / 10, nr_listed(self->fd, 0));
	EXPECT_LE(CROWD, device_status(self->fd, PRIVATE).open_waits);

	for (int i = 0; i < CROWD; i++)
		ASSERT_EQ(1, write(fds[1], "", 1));
	for (int i = 0; i < CROWD; i++)
		pthread_join(threads[i], NULL);
	EXPECT_LE(CROWD, sum_in(self->fd, FORKING).count);
	EXPECT_EQ(0, device_status(self->fd, PRIVATE).losses[LOCKSTAT_LOSS_NO_SLOT]);
}

TEST_F(sleeps, one_that_outlasts_its_run_is_in_no_other)
{
	pthread_t thread;
	int fds[2];

	ASSERT_EQ(0, pipe(fds));
	ASSERT_EQ(0, pthread_create(&thread, NULL, sleep_until_written, fds));
	while (!nr_listed(self->fd, LOCKSTAT_WAITERS_FILTERED))
		usleep(10000);
	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_RESET, PRIVATE));
	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_STOP, PRIVATE));
	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_START, PRIVATE));
	ASSERT_EQ(1, write(fds[1], "", 1));
	pthread_join(thread, NULL);
	EXPECT_EQ(0, sum_in(self->fd, FORKING).count);
}

static void burn(__u64 ns)
{
	__u64 until_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns)
		;
}

TEST_F(sleeps, cpu_time_is_that_of_the_scope_even_of_tasks_that_are_gone)
{
	const __u64 each_ns = 300000000;
	struct rusage children;
	__u64 own_ns, known_ns;
	pid_t stranger = fork();

	if (!stranger) {
		prctl(PR_SET_NAME, "stranger");
		burn(3 * each_ns);
		pause();
	}
	usleep(NAP_US);
	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_RESET, PRIVATE));
	own_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	if (!fork()) {
		burn(each_ns);
		_exit(0);
	}
	ASSERT_LT(0, wait4(-1, NULL, 0, &children));
	burn(each_ns);
	known_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - own_ns +
		   (children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1000000000ULL +
		   (children.ru_utime.tv_usec + children.ru_stime.tv_usec) * 1000ULL;

	own_ns = device_status(self->fd, PRIVATE).cpu_ns;
	kill(stranger, SIGKILL);
	waitpid(stranger, NULL, 0);
	EXPECT_LT(known_ns * 9 / 10, own_ns);
	EXPECT_GT(known_ns * 13 / 10, own_ns);
}

TEST_HARNESS_MAIN
