// SPDX-License-Identifier: GPL-2.0
/* The file that gives a capture's user stacks, and takes the verdicts on them. */
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "lib/accuracy.h"
#include "lib/actors.h"
#include "lib/mount.h"
#include "lib/shop.h"

#define COPY "/mnt/shop"
#define LOOKS 5
#define MAX_IDS 1024
#define REPEATS 100

FIXTURE(unwinder)
{
	struct lockstat_config config;
	struct shop shop;
	int device, fd;
};

static int judge(int fd, struct lockstat_verdict verdict)
{
	verdict.size = sizeof(verdict);
	return device_ioctl(fd, LOCKSTAT_IOC_VERDICT, &verdict);
}

static bool has_sample(int fd)
{
	return poll(&(struct pollfd){ fd, POLLIN }, 1, 30000) == 1;
}

FIXTURE_SETUP(unwinder)
{
	static __u32 pid;

	module_load("lockstat", "");
	mount_privately("tmpfs", "/mnt", "tmpfs", NULL);
	shop_copy(SHOP, COPY);
	self->shop = shop_start(COPY, "damage", "0");
	pid = self->shop.pid;
	self->config = device_config(LOCKSTAT_KEY_LOCK, 16);
	self->config.flags = LOCKSTAT_CONFIG_USER_LOCKS;
	self->config.max_objects = 16;
	self->config.processes = DEVICE_LIST(&pid, 1);
	self->device = device_start(&self->config);
	self->fd = device_open_unwinder(self->device);
	ASSERT_LE(0, self->fd);
}

FIXTURE_TEARDOWN(unwinder)
{
	close(self->fd);
	close(self->device);
}

static int open_waits_of(int device, enum lockstat_type type)
{
	struct lockstat_waiters waiters = { .size = sizeof(waiters),
					    .flags = LOCKSTAT_WAITERS_FILTERED,
					    .user_types = 1U << type };

	REQUIRE(!device_ioctl(device, LOCKSTAT_IOC_WAITERS, &waiters));
	return waiters.waiters.count;
}

/* The shop's one waiter sleeps on a contended mutex, with 2 for its value. */
TEST_F(unwinder, a_sample_has_the_call_and_its_files_and_a_verdict_gives_the_type)
{
	struct lockstat_sample sample;
	struct stat program, mapped;
	int programs = 0, with_ip = 0;

	EXPECT_EQ(-EAGAIN, device_take_sample(self->fd, &sample));
	shop_play(&self->shop);
	ASSERT_TRUE(has_sample(self->fd));
	ASSERT_EQ(0, device_take_sample(self->fd, &sample));
	EXPECT_EQ(self->shop.pid, sample.task.id);
	EXPECT_EQ(LOCKSTAT_AT_FUTEX_WAIT, sample.occasion);
	EXPECT_EQ(FUTEX_WAIT, sample.futex_operation);
	EXPECT_EQ(2, sample.futex_value);
	EXPECT_EQ(LOCKSTAT_SAMPLE_STACK / 8, sample.stack_length);

	ASSERT_EQ(0, stat(COPY, &program));
	for (const struct lockstat_mapping *mapping = sample.mappings;
	     mapping < sample.mappings + sample.nr_mappings; mapping++) {
		ASSERT_EQ(0, fstat(mapping->fd, &mapped));
		EXPECT_EQ(O_PATH, fcntl(mapping->fd, F_GETFL) & O_PATH);
		EXPECT_EQ(FD_CLOEXEC, fcntl(mapping->fd, F_GETFD));
		programs += mapped.st_dev == program.st_dev && mapped.st_ino == program.st_ino;
		with_ip += sample.ip >= mapping->start && sample.ip < mapping->end;
	}
	EXPECT_EQ(1, programs);
	EXPECT_EQ(1, with_ip);

	EXPECT_EQ(1, open_waits_of(self->device, LOCKSTAT_TYPE_UNSORTED));
	EXPECT_EQ(0, judge(self->fd, (struct lockstat_verdict){ .id = sample.id,
								.type = LOCKSTAT_TYPE_POSIX_SEM }));
	EXPECT_EQ(0, open_waits_of(self->device, LOCKSTAT_TYPE_UNSORTED));
	EXPECT_EQ(1, open_waits_of(self->device, LOCKSTAT_TYPE_POSIX_SEM));
}

TEST_F(unwinder, a_newer_one_gets_the_stacks_that_had_no_verdict)
{
	struct lockstat_sample first, again;
	int newer;

	shop_play(&self->shop);
	ASSERT_TRUE(has_sample(self->fd));
	ASSERT_EQ(0, device_take_sample(self->fd, &first));
	newer = device_open_unwinder(self->device);
	/* A stop and a continue make it wait anew. */
	ASSERT_EQ(0, kill(self->shop.pid, SIGSTOP));
	await_state(self->shop.pid, 'T');
	ASSERT_EQ(0, kill(self->shop.pid, SIGCONT));
	do {
		ASSERT_TRUE(has_sample(newer));
		ASSERT_EQ(0, device_take_sample(newer, &again));
	} while (again.id != first.id);
	EXPECT_EQ(first.futex, again.futex);
}

/* Takes the samples of one listing, with a new unwinder. Returns how many had a known id. */
static int sample_waiters(int device, __u64 *ip_by_id)
{
	struct lockstat_waiters waiters = { .size = sizeof(waiters),
					    .flags = LOCKSTAT_WAITERS_USER_STACKS };
	int fd = device_open_unwinder(device), repeats = 0, error;
	struct lockstat_sample sample;

	REQUIRE(!device_ioctl(device, LOCKSTAT_IOC_WAITERS, &waiters));
	while ((error = device_take_sample(fd, &sample)) != -EAGAIN) {
		if (error == -EINPROGRESS) {
			REQUIRE(has_sample(fd));
			continue;
		}
		REQUIRE(!error && sample.id && sample.id < MAX_IDS);
		for (__u32 i = 0; i < sample.nr_mappings; i++)
			close(sample.mappings[i].fd);
		repeats += !!ip_by_id[sample.id];
		REQUIRE(!ip_by_id[sample.id] || ip_by_id[sample.id] == sample.ip);
		ip_by_id[sample.id] = sample.ip;
	}
	close(fd);
	return repeats;
}

/* These waiters are often in their next call by the time that their stack is copied. */
TEST_F(unwinder, samples_of_one_stack_agree_though_its_tasks_move_on)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_USER_STACK, 16);
	struct shop shop = shop_start(SHOP, "buffers", NULL);
	int device = device_open();

	config.flags = LOCKSTAT_CONFIG_USER_STACKS;
	shop_play(&shop);
	for (int repeats = 0; repeats < REPEATS;) {
		__u64 ip_by_id[MAX_IDS] = {};

		ASSERT_EQ(0, device_ioctl(device, LOCKSTAT_IOC_CONFIGURE, &config));
		for (int look = 0; look < LOOKS; look++)
			repeats += sample_waiters(device, ip_by_id);
	}
	shop_end(&shop);
}

TEST_F(unwinder, malformed_verdicts)
{
	const struct lockstat_verdict all[] = {
		{ .id = 0 },
		{ .id = 1, .type = LOCKSTAT_TYPE_MUTEX },
		{ .id = 1, .type = LOCKSTAT_TYPE_FILE_LOCK },
		{ .id = 1, .type = 200 },
		{ .id = 1, .flags = 0x80 },
		{ .id = 1, .futex_offset = 3 },
		{ .id = 1, .owner_offset = 20 },
		{ .id = 1, .nr_returns = LOCKSTAT_MAX_RETURNS + 1 },
		{ .id = 1, .nr_returns = 1, .offsets = { 4 } },
		{ .id = 1, .nr_returns = 1, .offsets = { LOCKSTAT_SAMPLE_STACK } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		TH_LOG("verdict %zu", i);
		EXPECT_EQ(-EINVAL, judge(self->fd, all[i]));
	}
	EXPECT_EQ(0, judge(self->fd, (struct lockstat_verdict){ .id = 12345 }));
}

TEST_F(unwinder, malformed_requests)
{
	struct lockstat_unwinder flagged = { .size = sizeof(flagged), .flags = 1 };
	struct lockstat_sample sample = { .size = 8 };
	struct lockstat_config config = self->config;

	EXPECT_EQ(-EINVAL, device_ioctl(self->device, LOCKSTAT_IOC_UNWINDER, &flagged));
	EXPECT_EQ(-ENOTTY, device_ioctl(self->device, LOCKSTAT_IOC_SAMPLE, &sample));
	EXPECT_EQ(-ENOTTY, device_ioctl(self->fd, LOCKSTAT_IOC_INFO, &sample));
	EXPECT_EQ(-EINVAL, device_ioctl(self->fd, LOCKSTAT_IOC_SAMPLE, &sample));
	EXPECT_EQ(-EFAULT, device_ioctl(self->fd, LOCKSTAT_IOC_SAMPLE, NULL));
	EXPECT_EQ(-ENODATA, device_open_unwinder(device_open()));

	shop_play(&self->shop);
	ASSERT_TRUE(has_sample(self->fd));
	sample.size = sizeof(sample);
	EXPECT_EQ(-EFAULT, device_ioctl(self->fd, LOCKSTAT_IOC_SAMPLE, &sample));

	config.max_objects = 0;
	EXPECT_EQ(-EINVAL, device_ioctl(device_open(), LOCKSTAT_IOC_CONFIGURE, &config));
	config = device_config(LOCKSTAT_KEY_USER_STACK, 16);
	EXPECT_EQ(-EINVAL, device_ioctl(device_open(), LOCKSTAT_IOC_CONFIGURE, &config));
}

TEST_F(unwinder, is_stale_after_a_newer_one_or_its_capture)
{
	int newer = device_open_unwinder(self->device);
	struct pollfd ended = { newer, POLLIN };
	struct lockstat_sample sample;

	EXPECT_EQ(-ESTALE, device_take_sample(self->fd, &sample));
	EXPECT_EQ(-EAGAIN, device_take_sample(newer, &sample));
	close(self->device);
	EXPECT_EQ(1, poll(&ended, 1, 30000));
	EXPECT_EQ(POLLHUP, ended.revents);
	EXPECT_EQ(-ESTALE, device_take_sample(newer, &sample));
	EXPECT_EQ(-ESTALE, judge(newer, (struct lockstat_verdict){ .id = 1 }));
}

TEST_F(unwinder, samples_that_nobody_will_take_keep_no_mount)
{
	shop_play(&self->shop);
	ASSERT_TRUE(has_sample(self->fd));
	shop_end(&self->shop);
	EXPECT_EQ(-1, umount("/mnt"));
	close(self->fd);
	EXPECT_TRUE(EVENTUALLY(!umount("/mnt") || errno == EINVAL));
}

TEST_HARNESS_MAIN
