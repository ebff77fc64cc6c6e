// SPDX-License-Identifier: GPL-2.0
/*
 * A program built with the first release's header, which release-1/ keeps and which never changes.
 * It runs against today's module, and against one whose structs have all grown. It does without
 * lib/device.h, which is compiled with today's header.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <kselftest_harness.h>

#include "lib/facts.h"
#include "lib/kallsyms.h"
#include "lib/known.h"
#include "lib/module.h"
#include "lib/require.h"
#include "release-1/lockstat.h"

/* As in lib/harness.h. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#define CANARY 0xa5
#define LOCKS 5

/* In an order in which each one succeeds. */
static const struct request {
	unsigned long number;
	__u32 size;
} requests[] = {
	{ LOCKSTAT_IOC_INFO, sizeof(struct lockstat_info) },
	{ LOCKSTAT_IOC_CONFIGURE, sizeof(struct lockstat_config) },
	{ LOCKSTAT_IOC_START, sizeof(struct lockstat_control) },
	{ LOCKSTAT_IOC_STOP, sizeof(struct lockstat_control) },
	{ LOCKSTAT_IOC_RESET, sizeof(struct lockstat_control) },
	{ LOCKSTAT_IOC_STATUS, sizeof(struct lockstat_status) },
	{ LOCKSTAT_IOC_SNAPSHOT, sizeof(struct lockstat_snapshot) },
	{ LOCKSTAT_IOC_SYMBOL, sizeof(struct lockstat_symbol) },
	{ LOCKSTAT_IOC_WAITERS, sizeof(struct lockstat_waiters) },
};

#define for_each_request(request)                                                                 \
	for (const struct request *request = requests; request < requests + ARRAY_SIZE(requests); \
	     request++)

union argument {
	__u32 size;
	struct lockstat_config config;
	unsigned char bytes[1024];
};

/* Valid in its first @size bytes, with canaries after them. */
static union argument valid_argument(const struct request *request, __u32 size)
{
	union argument argument = { .bytes = {} };

	if (request->number == LOCKSTAT_IOC_CONFIGURE)
		argument.config.tables[0].max_rows = 1;
	memset(argument.bytes + size, CANARY, sizeof(argument) - size);
	argument.size = size;
	return argument;
}

static bool canaries_live(const union argument *argument, __u32 size)
{
	while (size < sizeof(*argument) && argument->bytes[size] == CANARY)
		size++;
	return size == sizeof(*argument);
}

static int call(int fd, unsigned long number, void *argument)
{
	return ioctl(fd, number, argument) ? -errno : 0;
}

static const char *map(int fd, const struct lockstat_records *records)
{
	void *memory = mmap(NULL, records->length, PROT_READ, MAP_SHARED, fd, 0);

	REQUIRE(memory != MAP_FAILED);
	return memory;
}

static struct lockstat_symbol symbol_at(int fd, __u64 address)
{
	struct lockstat_symbol symbol = { .size = sizeof(symbol), .address = address };

	REQUIRE(!call(fd, LOCKSTAT_IOC_SYMBOL, &symbol));
	return symbol;
}

static bool has_frame(int fd, const void *frames, unsigned int count, const char *function)
{
	for (const __u64 *frame = frames; count--; frame++)
		if (!strcmp(symbol_at(fd, *frame).name, function))
			return true;
	return false;
}

FIXTURE(growth)
{
	int fd;
};

FIXTURE_VARIANT(growth)
{
	const char *module;
	__u32 growth; /* of each struct, at least */
};

/* clang-format off */
FIXTURE_VARIANT_ADD(growth, today) { "lockstat", 0 };
FIXTURE_VARIANT_ADD(growth, grown) { "uapi/grown/lockstat", 3 * sizeof(__u64) };
/* clang-format on */

FIXTURE_SETUP(growth)
{
	module_load(variant->module, "");
	module_load("known_waits", "");
	self->fd = open(LOCKSTAT_DEVICE, O_RDWR | O_CLOEXEC);
	ASSERT_LE(0, self->fd);
}

FIXTURE_TEARDOWN(growth)
{
}

/* A size that came back larger would have the next call with that struct overrun it. */
TEST_F(growth, every_known_size_is_taken_and_no_more_is_written)
{
	for_each_request(request) {
		for (__u32 size = request->size; size <= request->size + variant->growth;
		     size += 4) {
			union argument argument = valid_argument(request, size);

			EXPECT_EQ(0, call(self->fd, request->number, &argument))
			TH_LOG("request %#lx of size %u", request->number, size);
			EXPECT_EQ(size, argument.size);
			EXPECT_TRUE(canaries_live(&argument, size));
		}
	}
}

TEST_F(growth, less_than_the_first_size_is_refused)
{
	for_each_request(request) {
		union argument argument = valid_argument(request, request->size - 1);

		EXPECT_EQ(-EINVAL, call(self->fd, request->number, &argument));
	}
}

TEST_F(growth, unknown_tail_must_be_zero)
{
	for_each_request(request) {
		union argument argument = valid_argument(request, sizeof(argument));
		__u32 known;

		ASSERT_EQ(0, call(self->fd, request->number, &argument));
		known = argument.size;
		EXPECT_LE(request->size + variant->growth, known);
		ASSERT_GT(sizeof(argument), known);

		argument = valid_argument(request, known);
		argument.size++;
		EXPECT_EQ(-E2BIG, call(self->fd, request->number, &argument));
	}
}

TEST_F(growth, rows_are_read_as_ever)
{
	const __u32 thread = syscall(SYS_gettid);
	const struct lockstat_range kernel_text[] = { { 1, 1 },
						      { kernel_symbol("_stext"), INT32_MAX } };
	struct lockstat_config config = {
		.size = sizeof(config),
		.tables = { { LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK | LOCKSTAT_KEY_THREAD, 16 } },
		.stack_depth = 16,
		.types = 1 << LOCKSTAT_TYPE_SEMAPHORE,
		.threads = { (unsigned long)&thread, 1 },
		.functions = { (unsigned long)kernel_text, ARRAY_SIZE(kernel_text) },
	};
	struct lockstat_control control = { .size = sizeof(control) };
	struct lockstat_status status = { .size = sizeof(status) };
	struct lockstat_snapshot snapshot = { .size = sizeof(snapshot) };
	const char *record;

	ASSERT_EQ(0, call(self->fd, LOCKSTAT_IOC_CONFIGURE, &config));
	ASSERT_EQ(0, call(self->fd, LOCKSTAT_IOC_START, &control));
	ASSERT_EQ(0, known_time_out_distinct(LOCKS));
	ASSERT_EQ(0, call(self->fd, LOCKSTAT_IOC_STOP, &control));
	ASSERT_EQ(0, call(self->fd, LOCKSTAT_IOC_STATUS, &status));
	EXPECT_EQ(LOCKS, status.waits);
	ASSERT_EQ(0, call(self->fd, LOCKSTAT_IOC_SNAPSHOT, &snapshot));
	ASSERT_EQ(LOCKS, snapshot.rows.count);
	EXPECT_LE(sizeof(struct lockstat_row) + variant->growth, snapshot.rows.frames_offset);

	record = map(self->fd, &snapshot.rows);
	for (int i = 0; i < LOCKS; i++, record += snapshot.rows.stride) {
		const struct lockstat_row *row = (const void *)record;

		EXPECT_EQ(1, row->stats.count);
		EXPECT_EQ(LOCKSTAT_TYPE_SEMAPHORE, row->wait.type);
		EXPECT_EQ(thread, row->wait.thread.id);
		EXPECT_TRUE(has_frame(self->fd, record + snapshot.rows.frames_offset,
				      row->wait.nr_frames, KNOWN_TIMEOUT_CALLER));
	}
}

TEST_F(growth, waiters_are_read_as_ever)
{
	struct lockstat_waiters request = { .size = sizeof(request) };
	struct known_names names = known_names(KNOWN_SEMAPHORE);
	struct known known = { .waiters = 2 };
	const char *record;
	int found = 0;

	ASSERT_EQ(0, known_start(&known));
	ASSERT_EQ(0, known_begin(&known, KNOWN_SEMAPHORE));
	EXPECT_EQ(0, call(self->fd, LOCKSTAT_IOC_WAITERS, &request));
	known_stop(&known);
	ASSERT_LE(2, request.waiters.count);
	EXPECT_LE(sizeof(struct lockstat_waiter) + variant->growth, request.waiters.frames_offset);

	record = map(self->fd, &request.waiters);
	for (__u32 i = 0; i < request.waiters.count; i++, record += request.waiters.stride) {
		const struct lockstat_waiter *waiter = (const void *)record;

		found += !strcmp(symbol_at(self->fd, waiter->wait.lock).name,
				 in_kallsyms(names.lock)) &&
			 has_frame(self->fd, record + request.waiters.frames_offset,
				   waiter->wait.nr_frames, names.caller);
	}
	EXPECT_EQ(2, found);
}

TEST_HARNESS_MAIN
