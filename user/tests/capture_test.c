// SPDX-License-Identifier: GPL-2.0
/* The kernel client against a simulated device: this file's ioctl(), and a file to map. */
#include <sys/mman.h>

#include "capture/capture.h"
#include "tests/helpers.h"

#define DEPTH (DEFAULT_MAX_STACK + LOCK_FRAMES)

struct record {
	struct lockstat_row row;
	u64 frames[DEPTH];
};

/* An address is an index into these. */
static const struct lockstat_symbol symbols[] = {
	{ .name = "" },
	{ .name = "on_begin", .module = "lockstat" },
	{ .name = "__mutex_lock.constprop.0" },
	{ .name = "_raw_future_lock", .flags = LOCKSTAT_SYMBOL_LOCK_TEXT },
	{ .name = "down_foo", .offset = 0x1c, .module = "lockstat_test" },
	{ .name = "down", .offset = 0x8 },
	{ .name = "runqueues", .offset = 0x48, .flags = LOCKSTAT_SYMBOL_PERCPU },
	{ .name = "runqueues", .offset = 0x1c0, .flags = LOCKSTAT_SYMBOL_PERCPU },
	{ .name = "contig_page_data", .role = LOCKSTAT_ROLE_ZONE_LOCK },
};

static struct lockstat_status standing = {
	.stack_depth = DEPTH,
	.tables = { { LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, 1 },
		    { LOCKSTAT_KEY_STACK, 1 },
		    { LOCKSTAT_KEY_THREAD, 1 },
		    { LOCKSTAT_KEY_OWNER, 1 } },
	.more_tables = { { LOCKSTAT_KEY_LOCK, 1 } },
};

static struct capture_request request;
static struct capture capture;
static struct lockstat_config configured;
static size_t nr_records, nr_lookups;
static int failure;

static void answer_symbol(struct lockstat_symbol *symbol)
{
	*symbol = symbols[symbol->address];
	nr_lookups++;
}

static void answer_snapshot(struct lockstat_snapshot *snapshot)
{
	snapshot->rows = (struct lockstat_records){
		.length = nr_records * sizeof(struct record),
		.count = nr_records,
		.stride = sizeof(struct record),
		.frames_offset = offsetof(struct record, frames),
	};
}

int ioctl(int fd, unsigned long command, ...)
{
	va_list arguments;
	void *argument;

	va_start(arguments, command);
	argument = va_arg(arguments, void *);
	va_end(arguments);

	if (command == LOCKSTAT_IOC_SYMBOL)
		answer_symbol(argument);
	else if (command == LOCKSTAT_IOC_SNAPSHOT)
		answer_snapshot(argument);
	else if (command == LOCKSTAT_IOC_STATUS)
		memcpy(argument, &standing, sizeof(standing));
	else if (command == LOCKSTAT_IOC_CONFIGURE)
		memcpy(&configured, argument, sizeof(configured));
	errno = failure;
	return failure ? -1 : 0;
}

static struct capture *simulate(u32 keys)
{
	request.keys = keys;
	capture = (struct capture){ .device.fd = memfd_create("rows", 0), .request = &request };
	names_init(&capture.names, &capture.device, &request.symbol_files);
	return &capture;
}

static void add_record(u32 flags, struct lockstat_wait wait)
{
	struct record record = { { .flags = flags, .wait = wait }, { 1, 2, 3, 4, 5, 0 } };

	add_waits(&record.row.stats, 1, 100);
	nr_records += write(capture.device.fd, &record, sizeof(record)) == sizeof(record);
}

static u32 standing_table(u32 keys)
{
	capture_use_standing(simulate(keys));
	return capture.table;
}

TEST(smallest_standing_table_answers)
{
	EXPECT_EQ(4, standing_table(KEY_LOCK));
	EXPECT_EQ(0, standing_table(KEY_LOCK | KEY_CALLER));
	EXPECT_EQ(1, standing_table(KEY_CALLER));
	EXPECT_EQ(1, standing_table(KEY_TYPE));
	EXPECT_EQ(2, standing_table(KEY_THREAD | KEY_TYPE));
	EXPECT_EQ(3, standing_table(KEY_OWNER));
	filter_add_locks(&request.filter, "mmap_lock");
	EXPECT_EQ(0, standing_table(KEY_CALLER));
	EXPECT_REFUSAL(EXIT_USAGE, "lock and thread; add -d", standing_table(KEY_THREAD));
}

TEST(standing_capture_refuses_what_it_lacks)
{
	EXPECT_REFUSAL(EXIT_USAGE, "cgroup; add -d", standing_table(KEY_CGROUP));
	EXPECT_REFUSAL(EXIT_USAGE, "--min-wait", request.filter.min_wait_ns = 1,
		       standing_table(KEY_LOCK));
	EXPECT_REFUSAL(EXIT_USAGE, "--max-stack", request.max_stack = 9, standing_table(KEY_LOCK));
	standing = (struct lockstat_status){};
	EXPECT_REFUSAL(EXIT_USAGE, "never started", standing_table(KEY_LOCK));
}

TEST(only_leading_lock_functions_are_cut)
{
	struct result result;

	capture_use_standing(simulate(KEY_CALLER | KEY_STACK));
	add_record(0, (struct lockstat_wait){ .nr_frames = 6 });
	add_record(0, (struct lockstat_wait){ .nr_frames = 4 });
	add_record(0, (struct lockstat_wait){ .nr_frames = 0 });
	add_record(LOCKSTAT_ROW_OTHER, (struct lockstat_wait){});
	capture_read(&capture, 0, &result);

	ASSERT_EQ(4, result.nr_rows);
	EXPECT_STREQ("down_foo+0x1c", result.rows[0].caller);
	ASSERT_EQ(3, result.rows[0].stack.depth);
	EXPECT_STREQ("down+0x8", result.rows[0].stack.frames[1].symbol);
	EXPECT_STREQ("0x0", result.rows[0].stack.frames[2].symbol);
	EXPECT_STREQ("Unknown", result.rows[2].caller);
	EXPECT_TRUE(result.rows[3].other);
	EXPECT_EQ(6, nr_lookups);
}

TEST(locks_get_their_names)
{
	struct names *names = &simulate(KEY_LOCK)->names;

	EXPECT_STREQ("", names_lock(names, 0, LOCKSTAT_ROLE_NONE));
	EXPECT_STREQ("siglock", names_lock(names, 0, LOCKSTAT_ROLE_SIGLOCK));
	EXPECT_STREQ("rq_lock", names_lock(names, 6, LOCKSTAT_ROLE_NONE));
	EXPECT_STREQ("runqueues+0x1c0", names_lock(names, 7, LOCKSTAT_ROLE_NONE));
	EXPECT_STREQ("zone_lock", names_lock(names, 8, LOCKSTAT_ROLE_NONE));
}

TEST(private_capture_filters_in_the_kernel)
{
	request.scope.command = (char *[]){ "true", NULL };
	filter_add_locks(&request.filter, "siglock,0x1234");
	capture_configure(simulate(KEY_THREAD), 99, NULL);

	EXPECT_EQ(LOCKSTAT_KEY_THREAD, configured.tables[0].keys);
	EXPECT_EQ(BIT(LOCKSTAT_ROLE_SIGLOCK), configured.roles);
	EXPECT_EQ(1, configured.locks.count);
	EXPECT_EQ(1, configured.processes.count);
	EXPECT_EQ(LOCKSTAT_CONFIG_DESCENDANTS, configured.flags);
	EXPECT_EQ(DEPTH, configured.stack_depth);
}

TEST(errors_have_cause_and_cure)
{
	simulate(KEY_LOCK);
	EXPECT_REFUSAL(1, "too many captures", failure = EBUSY, capture_start(&capture));
	EXPECT_REFUSAL(1, "do not match", failure = ENOTTY, capture_start(&capture));
	EXPECT_REFUSAL(1, "smaller -M", failure = ENOMEM, capture_configure(&capture, 0, NULL));
	EXPECT_REFUSAL(1, "pid namespace", failure = EXDEV,
		       capture_read(&capture, 0, &(struct result){}));
}

TEST_HARNESS_MAIN
