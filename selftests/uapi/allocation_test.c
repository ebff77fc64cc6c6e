// SPDX-License-Identifier: GPL-2.0
/* Each allocation of the load and of a capture's set-up fails in turn, through fail-nth. */
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>

#include "lib/accuracy.h"
#include "lib/actors.h"
#include "lib/affinity.h"
#include "lib/netlink.h"
#include "lib/shop.h"

#define PRIVATE LOCKSTAT_CAPTURE_PRIVATE
#define DEBUGFS "/sys/kernel/debug/"
#define INIT_NTH "/sys/module/allocation_faults/parameters/init_nth"
#define WAITS 3

/* Page allocations of order 0 are left to memory_test, since page faults would loop. */
static const struct {
	const char *path, *value, *usual;
} settings[] = {
	{ DEBUGFS "failslab/verbose", "0", "2" },
	{ DEBUGFS "failslab/ignore-gfp-wait", "N", "Y" },
	{ DEBUGFS "failslab/task-filter", "Y", "N" },
	{ DEBUGFS "failslab/times", "0", "1" },
	{ DEBUGFS "failslab/probability", "100", "0" },
	{ DEBUGFS "fail_page_alloc/verbose", "0", "2" },
	{ DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N", "Y" },
	{ DEBUGFS "fail_usercopy/verbose", "0", "2" },
};

/* Open beforehand, since opening a file allocates. */
static int fail_nth, make_it_fail, slab_times, usercopy_times;

static int open_knob(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);

	REQUIRE(fd >= 0);
	return fd;
}

/* Either may itself be the nth copy from or to this program. */
static bool knob_set(int fd, unsigned int value)
{
	char text[16];

	return write(fd, text, sprintf(text, "%u", value)) > 0;
}

static bool knob_is_zero(int fd)
{
	char digit;

	return pread(fd, &digit, 1, 0) == 1 && digit == '0';
}

/* One slab allocation fails: the nth, or else the first one after the nth. */
static void arm(unsigned int nth)
{
	REQUIRE(knob_set(usercopy_times, 1) && knob_set(slab_times, 1));
	REQUIRE(knob_set(make_it_fail, 1) && knob_set(fail_nth, nth));
}

/* Returns whether the nth was reached. */
static bool disarm(void)
{
	bool reached = knob_is_zero(fail_nth);

	while (!knob_set(fail_nth, 0))
		REQUIRE(errno == EFAULT);
	REQUIRE(knob_set(make_it_fail, 0));
	return reached;
}

/* fail-nth counts the copies from and to this program too. */
static int injected_error(void)
{
	char *times = text_read(open(DEBUGFS "fail_usercopy/times", O_RDONLY | O_CLOEXEC));

	return atoi(times) ? -ENOMEM : -EFAULT;
}

FIXTURE(allocation)
{
	int fd;
	int socket;
	void *mapped;
	struct lockstat_config config;
};

/* With every part that allocates. */
static struct lockstat_config full_config(__u32 port)
{
	static const struct lockstat_range text = { 0xffffffff80000000, INT32_MAX };
	static const __u64 root_cgroup = 1;
	static __u32 cpus[CPU_SETSIZE];
	struct lockstat_config config = stream_config(port);
	cpu_set_t allowed = allowed_cpus();

	config.tables[0] = (struct lockstat_table_config){ LOCKSTAT_KEY_LOCK, 4 };
	config.tables[1] =
		(struct lockstat_table_config){ LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_OWNER_STACK,
						1024 };
	config.flags |= LOCKSTAT_CONFIG_WAKERS;
	config.attributes = ATTRIBUTE(BLAME) | ATTRIBUTE(SHARES);
	config.threads = config.processes;
	config.cgroups = DEVICE_LIST(&root_cgroup, 1);
	config.locks = config.functions = DEVICE_LIST(&text, 1);
	config.cpus = DEVICE_LIST(cpus, 0);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed))
			cpus[config.cpus.count++] = cpu;
	return config;
}

FIXTURE_SETUP(allocation)
{
	if (access(DEBUGFS "failslab", F_OK))
		SKIP_IN_SETUP("this kernel has no fault injection");
	module_load("allocation_faults", "");
	load_modules("standing=0");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		text_write(settings[i].path, "%s", settings[i].value);
	fail_nth = open_knob("/proc/self/fail-nth");
	make_it_fail = open_knob("/proc/self/make-it-fail");
	slab_times = open_knob(DEBUGFS "failslab/times");
	usercopy_times = open_knob(DEBUGFS "fail_usercopy/times");

	self->fd = device_open();
	self->socket = netlink_open(NETLINK_GENERIC, 0);
	self->config = full_config(netlink_port(self->socket));
	ASSERT_EQ(0, device_ioctl(self->fd, LOCKSTAT_IOC_CONFIGURE, &self->config));
	/* Room for two captures, so that a failure that kept its share would soon show. */
	text_write(DEVICE_MEMORY_LIMIT, "%llu", (2 * device_capture_cost(self->fd) >> 20) + 1);
}

FIXTURE_TEARDOWN(allocation)
{
	for (size_t i = ARRAY_SIZE(settings); i--;)
		text_write(settings[i].path, "%s", settings[i].usual);
	close(self->fd);
	module_unload("lockstat");
}

/*
 * Runs @attempt, which gives 0 or -errno, with each of its allocations failing and then with none,
 * and @check after each. Returns how often it was refused for want of memory.
 */
static int fail_in_turn(FIXTURE_DATA(allocation) * self,
			int (*attempt)(FIXTURE_DATA(allocation) * self),
			void (*check)(FIXTURE_DATA(allocation) * self, int error))
{
	int nth = 0, refusals = 0, error;
	bool reached;

	/* A rehearsal, so that no page fault of this program is what fails. */
	arm(INT32_MAX);
	error = attempt(self);
	REQUIRE(!disarm() && !error);
	check(self, error);

	do {
		arm(++nth);
		error = attempt(self);
		reached = disarm();

		errno = -error;
		REQUIRE(!error || (reached && error == injected_error()));
		refusals += error == -ENOMEM;
		check(self, error);
	} while (reached);
	fprintf(stderr, "# %d turns, %d refused\n", nth, refusals);
	return refusals;
}

static __u64 table_waits(int fd, enum lockstat_capture_id capture)
{
	struct snapshot snapshot = snapshot_take(fd, capture, 0, 0);
	const struct lockstat_row *row = snapshot_lock(fd, &snapshot, KNOWN_TIMEOUT_LOCK);
	__u64 waits = row ? row->stats.count : 0;

	snapshot_free(&snapshot);
	return waits;
}

/* Leaves the capture stopped, with WAITS waits. */
static void check_counts(FIXTURE_DATA(allocation) * self, int error)
{
	struct message message;
	int sent = 0;

	REQUIRE(!device_control(self->fd, LOCKSTAT_IOC_RESET, PRIVATE));
	REQUIRE(!device_control(self->fd, LOCKSTAT_IOC_START, PRIVATE));
	REQUIRE(!known_time_out(WAITS));
	REQUIRE(!device_control(self->fd, LOCKSTAT_IOC_STOP, PRIVATE));
	REQUIRE(table_waits(self->fd, PRIVATE) == WAITS);
	while (netlink_receive(self->socket, &message))
		sent++;
	REQUIRE(sent == WAITS);
}

static void check_rows_are_kept(FIXTURE_DATA(allocation) * self, int error)
{
	REQUIRE(table_waits(self->fd, PRIVATE) == WAITS);
}

static int try_open(FIXTURE_DATA(allocation) * self)
{
	int fd = open(LOCKSTAT_DEVICE, O_RDWR | O_CLOEXEC);

	return fd < 0 ? -errno : close(fd);
}

TEST_F(allocation, open)
{
	check_counts(self, 0);
	EXPECT_LT(0, fail_in_turn(self, try_open, check_rows_are_kept));
}

static int try_configure(FIXTURE_DATA(allocation) * self)
{
	return device_ioctl(self->fd, LOCKSTAT_IOC_CONFIGURE, &self->config);
}

/* A refused one leaves the previous capture, and one that got by must be whole. */
static void check_kept_or_whole(FIXTURE_DATA(allocation) * self, int error)
{
	struct message message;

	REQUIRE(!netlink_receive(self->socket, &message));
	if (error == -ENOMEM)
		check_rows_are_kept(self, error);
	else
		check_counts(self, error);
}

TEST_F(allocation, configure)
{
	check_counts(self, 0);
	EXPECT_LT(0, fail_in_turn(self, try_configure, check_kept_or_whole));
}

static int try_unwinder(FIXTURE_DATA(allocation) * self)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 4);
	int unwinder;

	config.flags = LOCKSTAT_CONFIG_USER_LOCKS | LOCKSTAT_CONFIG_USER_STACKS;
	config.max_objects = 4;
	unwinder = device_ioctl(self->fd, LOCKSTAT_IOC_CONFIGURE, &config) ?:
			   device_open_unwinder(self->fd);
	return unwinder < 0 ? unwinder : close(unwinder);
}

static void check_unwinder_opens(FIXTURE_DATA(allocation) * self, int error)
{
	REQUIRE(!try_unwinder(self));
	/* A refusal must leave no descriptor open. */
	REQUIRE(system("ls -l /proc/$PPID/fd | grep -q lockstat-unwinder"));
}

TEST_F(allocation, user_locks_and_their_unwinder)
{
	text_write(DEVICE_MEMORY_LIMIT, "256");
	EXPECT_LT(0, fail_in_turn(self, try_unwinder, check_unwinder_opens));
}

static struct lockstat_sample sample;
static int sample_source = -1, free_descriptor;
static struct shop shop;

static int lowest_free_descriptor(void)
{
	int fd = dup(STDERR_FILENO);

	REQUIRE(fd >= 0 && !close(fd));
	return fd;
}

/* A new unwinder gets the stacks that had no verdict, once a stop and a continue repeat the wait. */
static void await_sample(int device)
{
	close(sample_source);
	sample_source = device_open_unwinder(device);
	REQUIRE(sample_source >= 0);
	REQUIRE(!kill(shop.pid, SIGSTOP));
	await_state(shop.pid, 'T');
	REQUIRE(!kill(shop.pid, SIGCONT));
	REQUIRE(poll(&(struct pollfd){ sample_source, POLLIN }, 1, -1) == 1);
}

static int try_sample(FIXTURE_DATA(allocation) * self)
{
	return device_take_sample(sample_source, &sample);
}

static void check_told_of_each_file(FIXTURE_DATA(allocation) * self, int error)
{
	REQUIRE(error || sample.nr_mappings);
	for (__u32 i = 0; !error && i < sample.nr_mappings; i++)
		REQUIRE(sample.mappings[i].fd == -1 || !close(sample.mappings[i].fd));
	REQUIRE(lowest_free_descriptor() == free_descriptor);
	await_sample(self->fd);
}

TEST_F(allocation, sample)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 4);

	text_write(DEVICE_MEMORY_LIMIT, "256");
	shop = shop_start(SHOP, "damage", "0");
	config.flags = LOCKSTAT_CONFIG_USER_LOCKS;
	config.max_objects = 4;
	config.processes = DEVICE_LIST(&shop.pid, 1);
	ASSERT_EQ(0, device_ioctl(self->fd, LOCKSTAT_IOC_CONFIGURE, &config));
	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_START, PRIVATE));
	shop_play(&shop);
	await_sample(self->fd);
	free_descriptor = lowest_free_descriptor();
	/* A file that cannot be opened is only left out. */
	EXPECT_EQ(0, fail_in_turn(self, try_sample, check_told_of_each_file));
	close(sample_source);
	shop_end(&shop);
}

static int try_start(FIXTURE_DATA(allocation) * self)
{
	return device_control(self->fd, LOCKSTAT_IOC_START, PRIVATE);
}

static void check_started(FIXTURE_DATA(allocation) * self, int error)
{
	REQUIRE(error != -ENOMEM || !device_captures());
	check_counts(self, error);
}

TEST_F(allocation, start)
{
	EXPECT_LT(0, fail_in_turn(self, try_start, check_started));
}

static void check_lockdep_started(FIXTURE_DATA(allocation) * self, int error)
{
	REQUIRE(error != -ENOMEM || !device_captures());
	REQUIRE(!device_control(self->fd, LOCKSTAT_IOC_RESET, PRIVATE) && !try_start(self));
	REQUIRE(!known_time_out(1));
	REQUIRE(!device_control(self->fd, LOCKSTAT_IOC_STOP, PRIVATE));
	REQUIRE(device_status(self->fd, PRIVATE).waits);
}

/* It attaches to more events, after the usual ones. */
TEST_F(allocation, start_with_lockdep)
{
	if (!kernel_has("lock_stat"))
		SKIP(return, NO_LOCK_STAT);
	self->config = device_config(LOCKSTAT_KEY_CLASS, 16);
	self->config.flags = LOCKSTAT_CONFIG_LOCKDEP;
	ASSERT_EQ(0, try_configure(self));
	EXPECT_LT(0, fail_in_turn(self, try_start, check_lockdep_started));
}

static int try_snapshot_and_clear(FIXTURE_DATA(allocation) * self)
{
	struct lockstat_snapshot request = { .size = sizeof(request),
					     .flags = LOCKSTAT_SNAPSHOT_CLEAR };

	return device_ioctl(self->fd, LOCKSTAT_IOC_SNAPSHOT, &request);
}

TEST_F(allocation, snapshot)
{
	check_counts(self, 0);
	EXPECT_LT(0, fail_in_turn(self, try_snapshot_and_clear, check_kept_or_whole));
}

static int try_map(FIXTURE_DATA(allocation) * self)
{
	self->mapped = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, self->fd, 0);
	return self->mapped == MAP_FAILED ? -errno : 0;
}

static void check_mapped(FIXTURE_DATA(allocation) * self, int error)
{
	const struct lockstat_row *row = self->mapped;

	REQUIRE(error || (row->stats.count == WAITS && !munmap(self->mapped, getpagesize())));
	check_rows_are_kept(self, error);
}

TEST_F(allocation, map)
{
	check_counts(self, 0);
	EXPECT_LT(0, fail_in_turn(self, try_map, check_mapped));
}

static int try_waiters(FIXTURE_DATA(allocation) * self)
{
	struct lockstat_waiters request = { .size = sizeof(request) };

	return device_ioctl(self->fd, LOCKSTAT_IOC_WAITERS, &request);
}

static int try_symbol(FIXTURE_DATA(allocation) * self)
{
	struct lockstat_symbol request = { .size = sizeof(request) };

	return device_ioctl(self->fd, LOCKSTAT_IOC_SYMBOL, &request);
}

TEST_F(allocation, waiters_and_symbol)
{
	check_counts(self, 0);
	EXPECT_LT(0, fail_in_turn(self, try_waiters, check_rows_are_kept));
	EXPECT_LT(0, fail_in_turn(self, try_symbol, check_rows_are_kept));
}

/* The load goes on without a PMU that it cannot register. */
static void check_loaded(int error)
{
	int fd;

	errno = -error;
	if (error) {
		REQUIRE(error == -ENOMEM);
		REQUIRE(access(LOCKSTAT_DEVICE, F_OK) && access("/sys/module/lockstat", F_OK));
		return;
	}
	fd = device_open();
	REQUIRE(!known_time_out(WAITS));
	REQUIRE(table_waits(fd, LOCKSTAT_CAPTURE_STANDING) == WAITS);
	close(fd);
}

TEST_F(allocation, load)
{
	int nth = 0, refusals = 0, init_nth;

	close(self->fd);
	self->fd = -1;
	init_nth = open_knob(INIT_NTH);
	do {
		int error;

		ASSERT_TRUE(knob_set(init_nth, ++nth) && knob_set(slab_times, 1));
		error = module_try_load("lockstat", "max_waiters=64");
		check_loaded(error);
		refusals += !!error;
	} while (knob_is_zero(init_nth));
	ASSERT_TRUE(knob_set(init_nth, 0));

	TH_LOG("%d turns, %d refused", nth, refusals);
	EXPECT_LT(0, refusals);
	EXPECT_GT(nth, refusals);
}

TEST_HARNESS_MAIN
