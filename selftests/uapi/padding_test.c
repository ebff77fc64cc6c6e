// SPDX-License-Identifier: GPL-2.0
/* Whatever the module hands out that is not an answer is zero, however dirty the memory was. */

/* With no hole for 64-bit programs and none for 32-bit ones, their layouts are also the same. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"
#include <lockstat.h>
#pragma GCC diagnostic pop

#include <sched.h>
#include <sys/prctl.h>

#include "lib/accuracy.h"
#include "lib/affinity.h"
#include "lib/netlink.h"

#define PRIVATE LOCKSTAT_CAPTURE_PRIVATE
#define DIRT 0xa5
#define DIRTY_PAGES_BYTES (2 << 20)
#define ALL_KEYS (LOCKSTAT_KEY_CLASS - 1)
#define STREAM_KEYS (ALL_KEYS & ~LOCKSTAT_KEY_OWNER_STACK)

#define ROW_ATTRIBUTES (ATTRIBUTE(BASIS) | ATTRIBUTE(BLAME) | ATTRIBUTE(SPIN_NS))

#define IS_ZERO(object) is_zero(&(object), sizeof(object))
#define IS_PADDED(name) is_padded(name, sizeof(name))

static bool is_zero(const void *memory, size_t size)
{
	const char *bytes = memory;

	while (size && !bytes[size - 1])
		size--;
	return !size;
}

static bool is_padded(const char *name, size_t size)
{
	size_t length = strnlen(name, size);

	return length < size && is_zero(name + length, size - length);
}

/* A datagram's buffer comes from the same caches as the module's small objects. */
static void dirty_this_cpu(void)
{
	char *pages = mmap(NULL, DIRTY_PAGES_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	int pair[2];

	REQUIRE(pages != MAP_FAILED && !socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair));
	memset(pages, DIRT, DIRTY_PAGES_BYTES);
	for (size_t size = 128; size <= 4096; size += 256)
		REQUIRE(send(pair[0], pages, size, MSG_DONTWAIT) == size);
	close(pair[0]);
	close(pair[1]);
	munmap(pages, DIRTY_PAGES_BYTES);
}

/* What a CPU freed last is what it allocates next. */
static void dirty_the_heap(void)
{
	cpu_set_t allowed = allowed_cpus();

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		pin_to(cpu);
		dirty_this_cpu();
	}
	REQUIRE(!sched_setaffinity(0, sizeof(allowed), &allowed));
}

static void check_task(const struct lockstat_task *task, bool asked_for)
{
	REQUIRE(!task->reserved && IS_PADDED(task->comm));
	REQUIRE(asked_for || IS_ZERO(*task));
}

static void check_wait(const struct lockstat_wait *wait, __u32 keys)
{
	REQUIRE(IS_ZERO(wait->reserved) && IS_PADDED(wait->class_name));
	check_task(&wait->thread, keys & LOCKSTAT_KEY_THREAD);
	check_task(&wait->process, keys & LOCKSTAT_KEY_PROCESS);
	check_task(&wait->owner, keys & LOCKSTAT_KEY_OWNER);
	REQUIRE(keys & LOCKSTAT_KEY_LOCK || !(wait->lock | wait->role));
	REQUIRE(keys & LOCKSTAT_KEY_STACK || !wait->nr_frames);
	REQUIRE(keys & LOCKSTAT_KEY_CGROUP || !wait->cgroup);
	REQUIRE(keys & LOCKSTAT_KEY_CPU || !wait->cpu);
	REQUIRE(keys & LOCKSTAT_KEY_CLASS || !wait->class_name[0]);
	REQUIRE(keys & LOCKSTAT_KEY_OWNER_STACK ||
		!(wait->nr_owner_frames | wait->owner_state | wait->owner_origin));
}

/* The room after its frames, and after the last record the rest of the page. */
static void check_tail(const struct snapshot *snapshot, const void *record,
		       const struct lockstat_wait *wait)
{
	const struct lockstat_records *records = &snapshot->records;
	const __u64 *frames = record + records->frames_offset;
	const void *tail = frames + wait->nr_frames + wait->nr_owner_frames;
	const void *end = record + records->stride;

	REQUIRE(tail <= end && !records->reserved);
	if (end == snapshot->memory + records->length)
		end += -records->length % getpagesize();
	REQUIRE(is_zero(tail, end - tail));
}

/* Returns how many of its rows are (other). */
static int check_table(int fd, enum lockstat_capture_id capture, __u32 table)
{
	__u32 keys = device_status(fd, capture).tables[table].keys;
	struct snapshot snapshot = snapshot_take(fd, capture, table, 0);
	int others = 0;

	REQUIRE(snapshot.records.count);
	for_each_snapshot_row(row, &snapshot) {
		REQUIRE(!row->reserved && !(row->flags & ~LOCKSTAT_ROW_OTHER));
		check_wait(&row->wait, row->flags ? 0 : keys);
		check_tail(&snapshot, row, &row->wait);
		others += !!row->flags;
	}
	return others;
}

/* A short name comes after a long one, for the slots and rows that are used again. */
static void make_waits(void)
{
	struct known known = { .waiter_name = "w", .holder_name = "h" };

	REQUIRE(!prctl(PR_SET_NAME, "as-long-as-fits") && !known_time_out_distinct(8));
	REQUIRE(!prctl(PR_SET_NAME, "x") && !known_time_out_distinct(8));
	REQUIRE(!known_start(&known) && !known_run(&known, KNOWN_RT_MUTEX, 1));
	known_stop(&known);
}

FIXTURE(padding)
{
	int fd;
};

FIXTURE_SETUP(padding)
{
	load_modules("");
	self->fd = device_open();
	dirty_the_heap();
}

FIXTURE_TEARDOWN(padding)
{
	close(self->fd);
}

/* Asks with dirt in every member but those that the assignments set. */
#define ANSWER(request, type, ...)                                             \
	({                                                                     \
		struct type in;                                                \
		memset(&in, DIRT, sizeof(in));                                 \
		in.size = sizeof(in);                                          \
		__VA_ARGS__;                                                   \
		REQUIRE(!device_ioctl(self->fd, LOCKSTAT_IOC_##request, &in)); \
		in;                                                            \
	})

TEST_F(padding, info)
{
	struct lockstat_info info = ANSWER(INFO, lockstat_info);
	struct lockstat_info from_zeros = device_info(self->fd);

	EXPECT_TRUE(IS_PADDED(info.version));
	EXPECT_LT(info.watched_ns, from_zeros.watched_ns);
	info.watched_ns = from_zeros.watched_ns;
	EXPECT_EQ(0, memcmp(&from_zeros, &info, sizeof(info)));
}

TEST_F(padding, status)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 1), sent = config;
	struct lockstat_status status, expected = { .size = sizeof(expected) };

	ASSERT_EQ(0, device_ioctl(self->fd, LOCKSTAT_IOC_CONFIGURE, &sent));
	EXPECT_EQ(0, memcmp(&config, &sent, sizeof(config)));
	status = ANSWER(STATUS, lockstat_status, in.capture = PRIVATE);
	expected.tables[0] = config.tables[0];
	expected.memory_bytes = status.memory_bytes;
	EXPECT_EQ(0, memcmp(&expected, &status, sizeof(status)));

	status = ANSWER(STATUS, lockstat_status, in.capture = LOCKSTAT_CAPTURE_STANDING);
	for (int i = LOCKSTAT_NR_LOSSES; i < LOCKSTAT_LOSS_SLOTS; i++)
		EXPECT_EQ(0, status.losses[i]);
}

TEST_F(padding, controls_come_back_as_they_went)
{
	const unsigned long requests[] = { LOCKSTAT_IOC_STOP, LOCKSTAT_IOC_RESET,
					   LOCKSTAT_IOC_START };
	const struct lockstat_control control = { .size = sizeof(control),
						  .capture = LOCKSTAT_CAPTURE_STANDING };

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		struct {
			struct lockstat_control control;
			char unknown[512];
		} longer = { control };

		longer.control.size = sizeof(longer);
		ASSERT_EQ(0, device_ioctl(self->fd, requests[i], &longer));
		EXPECT_EQ(0, memcmp(&control, &longer.control, sizeof(control)));
		EXPECT_TRUE(IS_ZERO(longer.unknown));
	}
}

static struct lockstat_symbol check_symbol(FIXTURE_DATA(padding) * self, __u64 address)
{
	struct lockstat_symbol symbol = ANSWER(SYMBOL, lockstat_symbol, in.address = address,
					       in.generation = in.return_address = in.reserved = 0);
	struct lockstat_symbol from_zeros = device_symbol(self->fd, address);

	REQUIRE(IS_PADDED(symbol.name) && IS_PADDED(symbol.module) && !symbol.reserved);
	REQUIRE(!memcmp(&from_zeros, &symbol, sizeof(symbol)));
	return symbol;
}

TEST_F(padding, waiters_and_their_symbols)
{
	struct known known = { .waiter_name = "w", .holder_name = "h", .waiters = 3 };
	struct snapshot snapshot;

	ASSERT_EQ(0, known_start(&known));
	ASSERT_EQ(0, known_begin(&known, KNOWN_RT_MUTEX));
	snapshot = snapshot_waiters(self->fd);
	known_stop(&known);

	EXPECT_LE(3, snapshot.records.count);
	for (__u32 i = 0; i < snapshot.records.count; i++) {
		const void *record = snapshot.memory + i * snapshot.records.stride;
		const struct lockstat_waiter *waiter = record;
		const __u64 *frames = record + snapshot.records.frames_offset;

		check_wait(&waiter->wait, ALL_KEYS);
		check_tail(&snapshot, record, &waiter->wait);
		check_symbol(self, waiter->wait.lock);
		for (int frame = 0; frame < waiter->wait.nr_frames; frame++)
			check_symbol(self, frames[frame]);
	}
	EXPECT_EQ(0, check_symbol(self, 1ULL << 63).offset);
}

TEST_F(padding, standing_rows)
{
	make_waits();
	for (int table = 0; table < LOCKSTAT_MAX_TABLES; table++)
		check_table(self->fd, LOCKSTAT_CAPTURE_STANDING, table);
}

/* The tables of a capture share the key of each wait, and must each show only their own part. */
TEST_F(padding, private_rows)
{
	struct lockstat_config config = device_config(ALL_KEYS, 4);
	int fd;

	config.stack_depth = LOCKSTAT_MAX_FRAMES;
	config.tables[1] = (struct lockstat_table_config){ 0, 16 };
	config.tables[2] = (struct lockstat_table_config){ LOCKSTAT_KEY_PROCESS, 64 };
	config.tables[3] =
		(struct lockstat_table_config){ LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_OWNER_STACK, 64 };
	fd = device_start(&config);
	make_waits();
	dirty_the_heap();
	EXPECT_LT(0, check_table(fd, PRIVATE, 0));
	for (int table = 1; table < LOCKSTAT_MAX_TABLES; table++)
		check_table(fd, PRIVATE, table);
}

/* Adds a bit to @seen for each attribute of the row. */
static void check_attributes(const struct snapshot *snapshot, const struct lockstat_row *row,
			     __u64 *seen)
{
	const __u64 *frames = (const void *)row + snapshot->records.frames_offset;
	const void *tail = frames + row->wait.nr_frames + row->wait.nr_owner_frames;
	const void *next = (const void *)row + snapshot->attributes_offset;
	const void *end = (const void *)row + snapshot->records.stride;
	const struct lockstat_attribute *attribute;

	REQUIRE(tail <= next && is_zero(tail, next - tail));
	while (next < end && (attribute = next)->length) {
		REQUIRE(ROW_ATTRIBUTES >> attribute->type & 1 && attribute->length % 4 == 0);
		*seen |= 1ULL << attribute->type;
		next += attribute->length;
	}
	REQUIRE(next <= end && is_zero(next, end - next));
}

/* The holder of a semaphore has a basis, which a task's reserved field must not give away. */
static void make_waits_behind_a_releaser(void)
{
	struct known known = { .waiter_name = "w", .holder_name = "h", .waiters = 3 };

	REQUIRE(!known_start(&known) && !known_run(&known, KNOWN_SEMAPHORE, 2));
	known_stop(&known);
}

TEST_F(padding, rows_with_blame)
{
	struct lockstat_config config = device_config(ALL_KEYS, 256);
	struct snapshot snapshot;
	__u64 seen = 0;
	int fd;

	config.flags = LOCKSTAT_CONFIG_WAKERS;
	config.attributes = ROW_ATTRIBUTES;
	fd = device_start(&config);
	make_waits();
	make_waits_behind_a_releaser();
	dirty_the_heap();
	snapshot = snapshot_take_with(fd, PRIVATE, 0, ROW_ATTRIBUTES);
	for_each_snapshot_row(row, &snapshot) {
		check_wait(&row->wait, row->flags ? 0 : ALL_KEYS);
		check_attributes(&snapshot, row, &seen);
		REQUIRE(row->stats.count || IS_ZERO(row->stats));
	}
	EXPECT_EQ(ATTRIBUTE(BASIS) | ATTRIBUTE(BLAME), seen & ~ATTRIBUTE(SPIN_NS));
	check_table(fd, PRIVATE, 0);
}

TEST_F(padding, lock_classes)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_CLASS, 64);
	int fd;

	if (!kernel_has("lock_stat"))
		SKIP(return, NO_LOCK_STAT);
	config.flags = LOCKSTAT_CONFIG_LOCKDEP;
	fd = device_start(&config);
	make_waits();
	check_table(fd, PRIVATE, 0);
}

static void check_message(const struct message *message)
{
	size_t length = NLMSG_LENGTH(GENL_HDRLEN);
	struct lockstat_wait wait;

	REQUIRE(!message->header.nlmsg_flags && !message->header.nlmsg_seq);
	REQUIRE(!message->header.nlmsg_pid && !message->generic.reserved);
	/* No value is followed by padding, and the attribute that aligns one has no value. */
	for_each_attribute(attribute, message) {
		REQUIRE(attribute->nla_type != LOCKSTAT_ATTR_PAD ||
			attribute->nla_len == NLA_HDRLEN);
		length += attribute->nla_len;
	}
	REQUIRE(length == message->header.nlmsg_len);

	message_get(message, LOCKSTAT_ATTR_WAIT, &wait, sizeof(wait));
	check_wait(&wait, STREAM_KEYS);
	REQUIRE(message_find(message, LOCKSTAT_ATTR_FRAMES)->nla_len ==
		NLA_HDRLEN + wait.nr_frames * sizeof(__u64));
}

TEST_F(padding, messages)
{
	int socket = netlink_open(NETLINK_GENERIC, 0), count = 0, fd;
	struct lockstat_config config = stream_config(netlink_port(socket));
	const struct nlmsghdr noop = { .nlmsg_len = NLMSG_HDRLEN, .nlmsg_type = NLMSG_NOOP };
	struct message message;

	/* It has the wait described further than a stream does. */
	config.tables[0] = (struct lockstat_table_config){ ALL_KEYS, 4 };
	fd = device_start(&config);
	ASSERT_EQ(sizeof(noop), recv(socket, &message, sizeof(message), MSG_DONTWAIT));
	EXPECT_EQ(0, memcmp(&noop, &message, sizeof(noop)));

	make_waits();
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_STOP, PRIVATE));
	for (; netlink_receive(socket, &message); count++)
		check_message(&message);
	EXPECT_EQ(8 + 8, count);
}

TEST_F(padding, messages_with_shares)
{
	int socket = netlink_open(NETLINK_GENERIC, 0), count = 0, fd;
	struct lockstat_config config = stream_config(netlink_port(socket));
	struct message message;

	config.flags |= LOCKSTAT_CONFIG_WAKERS;
	config.attributes = ROW_ATTRIBUTES | ATTRIBUTE(SHARES);
	fd = device_start(&config);
	make_waits_behind_a_releaser();
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_STOP, PRIVATE));
	for (; netlink_receive(socket, &message); count++) {
		const struct nlattr *shares = message_find(&message, LOCKSTAT_ATTR_SHARES);
		struct lockstat_share share;

		check_message(&message);
		ASSERT_TRUE(shares && shares->nla_len > NLA_HDRLEN);
		ASSERT_EQ(NLA_HDRLEN, shares->nla_len % sizeof(share));
		for (size_t at = NLA_HDRLEN; at < shares->nla_len; at += sizeof(share)) {
			memcpy(&share, (const void *)shares + at, sizeof(share));
			check_task(&share.holder, true);
			EXPECT_EQ(0, share.reserved);
			EXPECT_LT(share.basis, LOCKSTAT_BASIS_READERS);
		}
	}
	EXPECT_EQ(3 * 2, count);
}

TEST_HARNESS_MAIN
