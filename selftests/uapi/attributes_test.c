// SPDX-License-Identifier: GPL-2.0
/* Attributes come to those who ask for them, and open waits can be filtered like any others. */
#include "lib/accuracy.h"
#include "lib/netlink.h"

#define PRIVATE LOCKSTAT_CAPTURE_PRIVATE
#define GENERATION ATTRIBUTE(GENERATION)
#define SLAB ATTRIBUTE(SLAB)
#define OF_HOLDERS (ATTRIBUTE(BASIS) | ATTRIBUTE(BLAME) | ATTRIBUTE(SHARES))
#define OF_OBJECTS \
	(ATTRIBUTE(OWNER_CGROUP) | ATTRIBUTE(OBJECT) | ATTRIBUTE(TAKER) | ATTRIBUTE(THROTTLER))
#define OF_PROGRAMS (ATTRIBUTE(USER_STACK) | ATTRIBUTE(OWNER_USER_STACK))

FIXTURE(attributes)
{
	int fd;
	struct lockstat_config config;
};

FIXTURE_SETUP(attributes)
{
	load_modules("");
	self->fd = device_open();
	self->config = device_config(LOCKSTAT_KEY_LOCK, 16);
}

FIXTURE_TEARDOWN(attributes)
{
	close(self->fd);
}

static void count_one_wait(int fd, struct lockstat_config *config)
{
	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_CONFIGURE, config));
	REQUIRE(!device_control(fd, LOCKSTAT_IOC_START, PRIVATE));
	REQUIRE(!known_time_out(1));
	REQUIRE(!device_control(fd, LOCKSTAT_IOC_STOP, PRIVATE));
}

static struct lockstat_symbol name_then(int fd, __u64 address, __u64 generation)
{
	struct lockstat_symbol symbol = { .size = sizeof(symbol),
					  .address = address,
					  .generation = generation };

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_SYMBOL, &symbol));
	return symbol;
}

TEST_F(attributes, generation_of_a_row_names_a_lock_that_has_gone)
{
	struct lockstat_snapshot request = { .size = sizeof(request) };
	const struct lockstat_attribute *attribute;
	const struct lockstat_row *row;
	struct lockstat_symbol symbol;

	EXPECT_EQ(GENERATION | SLAB | OF_HOLDERS | OF_OBJECTS | OF_PROGRAMS | ATTRIBUTE(SPIN_NS),
		  device_info(self->fd).attributes);
	device_only_known(&self->config);
	count_one_wait(self->fd, &self->config);
	module_unload("known_waits");

	ASSERT_EQ(0, device_ioctl(self->fd, LOCKSTAT_IOC_SNAPSHOT, &request));
	EXPECT_EQ(sizeof(*row), request.rows.stride);
	request.attributes.wanted = GENERATION | SLAB;
	ASSERT_EQ(0, device_ioctl(self->fd, LOCKSTAT_IOC_SNAPSHOT, &request));
	ASSERT_EQ(1, request.rows.count);
	row = mmap(NULL, request.rows.length, PROT_READ, MAP_SHARED, self->fd, 0);
	ASSERT_NE(MAP_FAILED, row);

	attribute = (const void *)row + request.attributes.offset;
	ASSERT_EQ(LOCKSTAT_ATTR_GENERATION, attribute->type);
	ASSERT_EQ(sizeof(*attribute) + sizeof(__u32), attribute->length);
	/* A global is in no slab, so the list ends here. */
	EXPECT_EQ(0, attribute[2].length);

	symbol = name_then(self->fd, row->wait.lock, *(const __u32 *)(attribute + 1));
	EXPECT_STREQ(in_kallsyms(KNOWN_TIMEOUT_LOCK), symbol.name);
	EXPECT_STREQ(in_kallsyms("known_waits"), symbol.module);
	EXPECT_EQ(0, symbol.offset);
	symbol = name_then(self->fd, row->wait.lock, 0);
	EXPECT_STREQ("", symbol.name);
}

TEST_F(attributes, stream_has_only_those_asked_for)
{
	int socket = netlink_open(NETLINK_GENERIC, 0);
	struct lockstat_config config = stream_config(netlink_port(socket));
	struct lockstat_symbol symbol;
	struct lockstat_wait wait;
	struct message message;
	__u32 generation;

	count_one_wait(self->fd, &config);
	ASSERT_TRUE(netlink_receive(socket, &message));
	EXPECT_EQ(NULL, message_find(&message, LOCKSTAT_ATTR_GENERATION));

	config.attributes = GENERATION | SLAB;
	count_one_wait(self->fd, &config);
	ASSERT_TRUE(netlink_receive(socket, &message));
	EXPECT_EQ(NULL, message_find(&message, LOCKSTAT_ATTR_SLAB));
	for (int type = LOCKSTAT_ATTR_BASIS; type < LOCKSTAT_NR_ATTRS; type++)
		EXPECT_EQ(NULL, message_find(&message, type));
	message_get(&message, LOCKSTAT_ATTR_GENERATION, &generation, sizeof(generation));
	message_get(&message, LOCKSTAT_ATTR_WAIT, &wait, sizeof(wait));
	symbol = name_then(self->fd, wait.lock, generation);
	EXPECT_STREQ(in_kallsyms(KNOWN_TIMEOUT_LOCK), symbol.name);
}

/* How many open waits pass the filters of @config, which is never started. */
static int count_filtered(int fd, struct lockstat_config config)
{
	struct lockstat_waiters request = { .size = sizeof(request),
					    .flags = LOCKSTAT_WAITERS_FILTERED };

	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_CONFIGURE, &config));
	REQUIRE(!device_ioctl(fd, LOCKSTAT_IOC_WAITERS, &request));
	return request.waiters.count;
}

TEST_F(attributes, open_waits_are_filtered_whenever_they_began)
{
	struct lockstat_waiters request = { .size = sizeof(request),
					    .flags = LOCKSTAT_WAITERS_FILTERED };
	struct lockstat_config *config = &self->config;
	struct known known = { .waiters = 3 };
	__u32 id = getpid();

	EXPECT_EQ(-ENODATA, device_ioctl(self->fd, LOCKSTAT_IOC_WAITERS, &request));
	ASSERT_EQ(0, known_start(&known));
	ASSERT_EQ(0, known_begin(&known, KNOWN_SEMAPHORE));

	config->types = 1U << LOCKSTAT_TYPE_SEMAPHORE;
	config->processes = DEVICE_LIST(&id, 1);
	EXPECT_EQ(3, count_filtered(self->fd, *config));
	id = 1;
	EXPECT_EQ(0, count_filtered(self->fd, *config));

	config->processes = DEVICE_LIST(NULL, 0);
	config->threads = DEVICE_LIST(&id, 1);
	id = known.waiter_tid;
	EXPECT_EQ(1, count_filtered(self->fd, *config));
	config->min_wait_ns = 3600 * 1000000000ULL;
	EXPECT_EQ(0, count_filtered(self->fd, *config));
	config->min_wait_ns = 0;
	config->types = 1U << LOCKSTAT_TYPE_RT_MUTEX;
	EXPECT_EQ(0, count_filtered(self->fd, *config));
	known_stop(&known);
}

TEST_F(attributes, watching_ends_with_the_last_capture)
{
	EXPECT_GT(device_info(self->fd).watched_ns, 0);
	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_STOP, LOCKSTAT_CAPTURE_STANDING));
	EXPECT_EQ(0, device_info(self->fd).watched_ns);
	ASSERT_EQ(0, device_control(self->fd, LOCKSTAT_IOC_START, LOCKSTAT_CAPTURE_STANDING));
	usleep(10000);
	EXPECT_GE(device_info(self->fd).watched_ns, 10000000);
}

TEST_HARNESS_MAIN
