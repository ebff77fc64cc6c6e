// SPDX-License-Identifier: GPL-2.0
/* LOCKSTAT_SNAPSHOT_BY_NAME: where it is refused, and what its rows hold. */
#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/known.h"

#define STANDING LOCKSTAT_CAPTURE_STANDING
#define BY_LOCK LOCKSTAT_MAX_TABLES
/* More than that table has rows. */
#define MANY_LOCKS 20000
#define FEW_WAITS 3

static int try_by_name(int fd, enum lockstat_capture_id capture, __u32 table, __u32 more_flags)
{
	struct lockstat_snapshot request = {
		.size = sizeof(request),
		.flags = LOCKSTAT_SNAPSHOT_BY_NAME | more_flags,
		.capture = capture,
		.table = table,
	};

	return device_ioctl(fd, LOCKSTAT_IOC_SNAPSHOT, &request);
}

TEST(only_the_standing_table_by_lock_has_names)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 16);
	int fd;

	module_load("lockstat", "");
	fd = device_start(&config);
	EXPECT_TRUE(device_info(fd).flags & LOCKSTAT_INFO_BY_NAME);
	ASSERT_EQ(LOCKSTAT_KEY_LOCK, device_status(fd, STANDING).more_tables[0].keys);
	for (__u32 table = 0; table <= BY_LOCK + 1; table++)
		EXPECT_EQ(table == BY_LOCK ? 0 : -EINVAL, try_by_name(fd, STANDING, table, 0));
	EXPECT_EQ(-EINVAL, try_by_name(fd, STANDING, BY_LOCK, LOCKSTAT_SNAPSHOT_CLEAR));
	EXPECT_EQ(-EINVAL, try_by_name(fd, LOCKSTAT_CAPTURE_PRIVATE, 0, 0));
}

TEST(names_have_all_that_the_rows_have)
{
	struct lockstat_row unnamed = { .wait.type = LOCKSTAT_TYPE_SEMAPHORE }, named = unnamed;
	__u64 counts[LOCKSTAT_NR_TYPES] = {}, times[LOCKSTAT_NR_TYPES] = {};
	struct snapshot rows, names;
	int fd, found = 0;

	load_modules("");
	fd = device_open();
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_RESET, STANDING));
	ASSERT_EQ(0, known_time_out(FEW_WAITS) || known_time_out_distinct(MANY_LOCKS));
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_STOP, STANDING));
	rows = snapshot_take(fd, STANDING, BY_LOCK, 0);
	names = snapshot_take(fd, STANDING, BY_LOCK, LOCKSTAT_SNAPSHOT_BY_NAME);
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_START, STANDING));

	ASSERT_LT(rows.records.count, MANY_LOCKS);
	for_each_snapshot_row(row, &rows) {
		ASSERT_STREQ("", row->wait.class_name);
		counts[row->wait.type] += row->stats.count;
		times[row->wait.type] += row->stats.total_ns;
	}
	unnamed.stats.count = MANY_LOCKS;
	named.stats.count = FEW_WAITS;
	strcpy(named.wait.class_name, in_kallsyms(KNOWN_TIMEOUT_LOCK));
	for_each_snapshot_row(row, &names) {
		counts[row->wait.type] -= row->stats.count;
		times[row->wait.type] -= row->stats.total_ns;
		named.stats.total_ns = unnamed.stats.total_ns = row->stats.total_ns;
		found += !memcmp(row, &named, sizeof(*row)) + !memcmp(row, &unnamed, sizeof(*row));
	}
	EXPECT_EQ(2, found);
	for (int type = 0; type < LOCKSTAT_NR_TYPES; type++) {
		EXPECT_EQ(0, counts[type]);
		EXPECT_EQ(0, times[type]);
	}
}

TEST_HARNESS_MAIN
