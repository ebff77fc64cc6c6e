// SPDX-License-Identifier: GPL-2.0
/* LOCKSTAT_CONFIG_SAMPLED, and parking: the two things that a capture needs to be always on. */
#include <signal.h>
#include <sys/wait.h>

#include "lib/accuracy.h"
#include "lib/field.h"

#define BY_PLACE (LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK)
#define STORM_WAITS 100000

#define CONTROL(fd, request) device_control(fd, LOCKSTAT_IOC_##request, LOCKSTAT_CAPTURE_PRIVATE)

struct sums {
	__u64 rows, waits, total_ns, blame_ns;
};

FIXTURE(sampled)
{
	int fd;
	struct lockstat_config config;
	struct known known;
};

FIXTURE_SETUP(sampled)
{
	load_modules("");
	WAIT_UNTIL(device_captures() == 1);
	self->config = device_config(BY_PLACE, 1024);
	self->config.flags = LOCKSTAT_CONFIG_SAMPLED;
	self->config.tables[1] =
		(struct lockstat_table_config){ BY_PLACE | LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_THREAD,
						16384 };
	self->fd = device_start(&self->config);
}

FIXTURE_TEARDOWN(sampled)
{
	known_stop(&self->known);
	close(self->fd);
}

static struct sums semaphore_sums(int fd, __u32 table)
{
	struct snapshot snapshot =
		snapshot_take_with(fd, LOCKSTAT_CAPTURE_PRIVATE, table, ATTRIBUTE(BLAME));
	struct sums sums = {};

	for_each_snapshot_row(row, &snapshot) {
		struct lockstat_blame blame = {};

		if (row->wait.type != LOCKSTAT_TYPE_SEMAPHORE)
			continue;
		snapshot_attribute(&snapshot, row, LOCKSTAT_ATTR_BLAME, &blame, sizeof(blame));
		sums.rows++;
		sums.waits += row->stats.count;
		sums.total_ns += row->stats.total_ns;
		sums.blame_ns += blame.blame_ns;
	}
	snapshot_free(&snapshot);
	return sums;
}

#define CONFIGURE_WITH(...)                                              \
	({                                                               \
		struct lockstat_config config = self->config;            \
		__VA_ARGS__;                                             \
		device_ioctl(self->fd, LOCKSTAT_IOC_CONFIGURE, &config); \
	})

TEST_F(sampled, only_its_two_tables_are_taken)
{
	ASSERT_EQ(0, CONTROL(self->fd, STOP));
	EXPECT_TRUE(device_info(self->fd).config_flags & LOCKSTAT_CONFIG_SAMPLED);
	EXPECT_EQ(0, CONFIGURE_WITH(config.tables[1].keys |= LOCKSTAT_KEY_CGROUP));
	EXPECT_EQ(-EINVAL, CONFIGURE_WITH(config.tables[0].keys |= LOCKSTAT_KEY_THREAD));
	EXPECT_EQ(-EINVAL, CONFIGURE_WITH(config.tables[1].keys = BY_PLACE));
	EXPECT_EQ(-EINVAL, CONFIGURE_WITH(config.tables[1].keys |= LOCKSTAT_KEY_OWNER_STACK));
	EXPECT_EQ(-EINVAL, CONFIGURE_WITH(config.tables[1] = config.tables[2]));
	EXPECT_EQ(-EINVAL, CONFIGURE_WITH(config.tables[2] = config.tables[0]));
	EXPECT_EQ(-EINVAL, CONFIGURE_WITH(config.flags |= LOCKSTAT_CONFIG_DESCENDANTS));
	EXPECT_EQ(-EINVAL, CONFIGURE_WITH(config.min_wait_ns = 1));
	EXPECT_EQ(-EINVAL, CONFIGURE_WITH(device_only_known(&config)));
}

TEST_F(sampled, a_storm_is_counted_whole_and_described_in_part)
{
	struct field field = { .nr_locks = 5000, .batch = STORM_WAITS };
	struct sums all, sample;

	field_start(&field);
	field_finish(&field);
	all = semaphore_sums(self->fd, 0);
	sample = semaphore_sums(self->fd, 1);
	TH_LOG("%llu of %llu waits, in %llu ns, stand for %llu ns", sample.waits, all.waits,
	       all.total_ns, sample.blame_ns);

	EXPECT_EQ(field.waits, all.waits);
	EXPECT_LE(field.waits, device_status(self->fd, LOCKSTAT_CAPTURE_PRIVATE).waits);
	EXPECT_GE(device_info(self->fd).attributes & ATTRIBUTE(SLAB) ? 4 : 5000, all.rows);
	EXPECT_LE(50, sample.waits);
	EXPECT_GE(all.waits / 2, sample.waits);
	EXPECT_LE(all.total_ns * 2 / 3, sample.blame_ns);
	EXPECT_GE(all.total_ns * 3 / 2, sample.blame_ns);
}

TEST_F(sampled, the_long_waits_of_a_crowd_are_all_described)
{
	struct sums all, sample;

	self->known = (struct known){ .waiters = 500, .hold_us = 150000 };
	ASSERT_EQ(0, known_start(&self->known));
	ASSERT_EQ(0, known_run(&self->known, KNOWN_SEMAPHORE, 1));
	all = semaphore_sums(self->fd, 0);
	sample = semaphore_sums(self->fd, 1);
	EXPECT_EQ(500, sample.rows);
	EXPECT_EQ(all.total_ns, sample.total_ns);
	EXPECT_EQ(all.total_ns, sample.blame_ns);
}

TEST_F(sampled, a_parked_capture_goes_on_and_comes_back)
{
	int other = device_open();

	EXPECT_EQ(-ENODATA, CONTROL(other, UNPARK));
	EXPECT_EQ(-ENODATA, CONTROL(other, PARK));
	EXPECT_EQ(-EINVAL, device_control(self->fd, LOCKSTAT_IOC_PARK, LOCKSTAT_CAPTURE_STANDING));
	ASSERT_EQ(0, CONTROL(self->fd, PARK));
	EXPECT_EQ(-ENODATA, CONTROL(self->fd, STOP));
	close(self->fd);
	ASSERT_EQ(0, known_time_out(7));

	self->fd = device_start(&self->config);
	EXPECT_EQ(-EBUSY, CONTROL(self->fd, PARK));
	EXPECT_EQ(-EBUSY, CONTROL(self->fd, UNPARK));
	/* Longer than the module takes to notice a process that has gone. */
	sleep(2);
	ASSERT_EQ(0, CONTROL(other, UNPARK));
	EXPECT_EQ(7, semaphore_sums(other, 0).waits);
	EXPECT_EQ(3, device_captures());
	close(other);
	EXPECT_EQ(2, device_captures());
}

TEST_F(sampled, a_parked_capture_is_its_process_s_and_ends_with_it)
{
	pid_t child = fork();

	ASSERT_LE(0, child);
	if (!child) {
		REQUIRE(!CONTROL(device_start(&self->config), PARK));
		raise(SIGSTOP);
	}
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	EXPECT_EQ(3, device_captures());
	EXPECT_EQ(-ENODATA, CONTROL(device_open(), UNPARK));
	/* Even as a zombie. */
	ASSERT_EQ(0, kill(child, SIGKILL));
	EXPECT_TRUE(EVENTUALLY(device_captures() == 2));
}

TEST_F(sampled, a_parked_capture_counts_against_the_limit_and_does_not_pin_the_module)
{
	ASSERT_EQ(0, CONTROL(self->fd, STOP));
	ASSERT_EQ(0, CONFIGURE_WITH(config.tables[1].max_rows = 1 << 16));
	text_write(DEVICE_MEMORY_LIMIT, "%llu", (device_capture_cost(self->fd) >> 20) + 2);
	ASSERT_EQ(0, CONTROL(self->fd, START));
	ASSERT_EQ(0, CONTROL(self->fd, PARK));
	close(self->fd);
	self->fd = device_open();
	EXPECT_EQ(-EDQUOT, CONFIGURE_WITH());
	close(self->fd);

	module_unload("lockstat");
	module_load("lockstat", "");
	self->fd = device_open();
	EXPECT_EQ(-ENODATA, CONTROL(self->fd, UNPARK));
}

TEST_HARNESS_MAIN
