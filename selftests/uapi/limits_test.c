// SPDX-License-Identifier: GPL-2.0
/* The limit on the memory of private captures. capture_test has the one on their number. */
#include <sys/sysinfo.h>

#include "lib/accuracy.h"

#define PRIVATE LOCKSTAT_CAPTURE_PRIVATE
#define MIB (1ULL << 20)
#define FITTING 3
#define RACERS 8

FIXTURE(limits)
{
	struct lockstat_config config;
	__u64 bytes;
};

static int configure(int fd, struct lockstat_config config)
{
	return device_ioctl(fd, LOCKSTAT_IOC_CONFIGURE, &config);
}

/* Leaves room for FITTING captures of @config, and not for one more. */
FIXTURE_SETUP(limits)
{
	int fd;

	load_modules("");
	text_write(DEVICE_MEMORY_LIMIT, "0");
	self->config = device_config(LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, 2048);
	device_only_known(&self->config);
	fd = device_open();
	ASSERT_EQ(0, configure(fd, self->config));
	self->bytes = device_capture_cost(fd);
	close(fd);
	text_write(DEVICE_MEMORY_LIMIT, "%llu", FITTING * self->bytes / MIB + 1);
}

FIXTURE_TEARDOWN(limits)
{
}

static void fill(int *fds, struct lockstat_config config)
{
	for (int i = 0; i < FITTING; i++) {
		fds[i] = device_open();
		REQUIRE(!configure(fds[i], config));
	}
}

TEST_F(limits, stopped_captures_count_until_they_are_closed)
{
	int fds[FITTING], fd = device_open();

	fill(fds, self->config);
	EXPECT_EQ(-EDQUOT, configure(fd, self->config));
	close(fds[0]);
	EXPECT_EQ(0, configure(fd, self->config));
}

TEST_F(limits, more_than_the_rows_counts)
{
	int fds[FITTING];

	fill(fds, self->config);
	self->config.tables[0].max_rows = 1;
	self->config.threads = self->config.processes;
	EXPECT_EQ(-EDQUOT, configure(device_open(), self->config));
}

TEST_F(limits, replaced_and_refused_captures_give_theirs_back)
{
	struct lockstat_config faulty = self->config;
	int fds[FITTING], fd = device_open();

	faulty.threads = DEVICE_LIST(NULL, 1);
	for (int i = 0; i < 2 * FITTING; i++) {
		ASSERT_EQ(0, configure(fd, self->config));
		ASSERT_EQ(-EFAULT, configure(fd, faulty));
	}
	close(fd);
	fill(fds, self->config);
}

TEST_F(limits, lowering_it_leaves_captures_alone)
{
	int fd = device_start(&self->config);
	struct snapshot snapshot;

	text_write(DEVICE_MEMORY_LIMIT, "1");
	ASSERT_EQ(0, known_time_out(2));
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_STOP, PRIVATE));
	EXPECT_EQ(-EDQUOT, configure(fd, self->config));
	snapshot = snapshot_take(fd, PRIVATE, 0, 0);
	EXPECT_EQ(2, snapshot_waits(&snapshot));
	EXPECT_EQ(0, reader_run("-l")->status);
}

static void *configure_own_file(void *config)
{
	return (void *)(long)configure(device_open(), *(struct lockstat_config *)config);
}

TEST_F(limits, racing_threads_do_not_pass_it)
{
	pthread_t threads[RACERS];
	int configured = 0;

	for (int i = 0; i < RACERS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, configure_own_file, &self->config));
	for (int i = 0; i < RACERS; i++) {
		void *error;

		pthread_join(threads[i], &error);
		EXPECT_TRUE(!error || (long)error == -EDQUOT);
		configured += !error;
	}
	while (!configure_own_file(&self->config) && configured <= FITTING)
		configured++;
	EXPECT_EQ(FITTING, configured);
}

TEST_F(limits, default_is_a_quarter_of_ram)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 0);
	struct sysinfo system;
	__u64 rows;

	ASSERT_EQ(0, sysinfo(&system));
	rows = system.totalram * system.mem_unit / 4 / sizeof(struct lockstat_stats);
	if (rows > LOCKSTAT_MAX_ROWS)
		SKIP(return, "no single capture takes a quarter of this machine's memory");

	text_write(DEVICE_MEMORY_LIMIT, "0");
	config.tables[0].max_rows = rows;
	EXPECT_EQ(-EDQUOT, configure(device_open(), config));
	config.tables[0].max_rows = rows / 8;
	EXPECT_EQ(0, configure(device_open(), config));
}

TEST_F(limits, reader_names_the_limit_and_the_cures)
{
	EXPECT_TRUE(reader_refused(reader_run("-M 1048576 -- echo ran"), EXIT_FAILURE,
				   "memory limit; .*smaller -M.*" DEVICE_MEMORY_LIMIT));
}

TEST_HARNESS_MAIN
