// SPDX-License-Identifier: GPL-2.0
/* Every wait is in a row, in (other) or in a loss counter, however many locks or waiters there are. */
#include <sched.h>
#include <sys/syscall.h>

#include "lib/accuracy.h"
#include "lib/affinity.h"

#define COLD_LOCKS 300000
#define HOT_WAITS 2000
#define CROWD 2000
#define POOL_LOCKS "known_semaphore,known_rt_mutex"

static struct reader *capture_own_timeouts(const char *options)
{
	return reader_begin("--tid %ld -Y semaphore --json -l %s", syscall(SYS_gettid), options);
}

/* perf loses 32 of these 36. */
TEST(two_rows_and_other_hold_every_wait)
{
	struct reader *reader;
	json_object *result;

	load_modules("");
	reader = capture_own_timeouts("-M 2");
	ASSERT_EQ(0, known_time_out_distinct(36));
	result = capture_result(reader);

	EXPECT_EQ(36, rows_waits(result, ""));
	EXPECT_EQ(34, rows_waits(result, "other=true"));
	EXPECT_EQ(3, rows_count(result, ""));
	EXPECT_EQ(0, lost_waits(result));
}

TEST(folding_keeps_the_total_time)
{
	struct known known = { .hold_us = 2000 };
	__u64 least_ns = 0, total_ns = 0;
	struct reader *reader;
	json_object *result;

	load_modules("");
	ASSERT_EQ(0, known_start(&known));
	reader = reader_begin("--tid %d -Y mutex,rt-mutex --json -l -M 2", known.waiter_tid);
	for (int kind = KNOWN_MUTEX; kind <= KNOWN_WW_MUTEX; kind++) {
		ASSERT_EQ(0, known_run(&known, kind, 9));
		least_ns += known.measures[kind].least_ns;
		total_ns += known.measures[kind].total_ns;
	}
	result = capture_result(reader);
	known_stop(&known);

	EXPECT_EQ(36, rows_waits(result, ""));
	EXPECT_GE(rows_waits(result, "other=true"), 18);
	EXPECT_GE(rows_sum(result, "wait_total_ns", ""), least_ns * 99 / 100);
	EXPECT_LE(rows_sum(result, "wait_total_ns", ""), total_ns * 101 / 100);
}

TEST(hot_lock_gets_a_row_after_many_cold_ones)
{
	struct reader *reader;
	json_object *result;
	int64_t hot_waits;

	load_modules("");
	reader = capture_own_timeouts("");
	ASSERT_EQ(0, known_time_out_distinct(COLD_LOCKS));
	ASSERT_EQ(0, known_time_out(HOT_WAITS));
	result = capture_result(reader);

	EXPECT_EQ(COLD_LOCKS + HOT_WAITS, rows_waits(result, ""));
	EXPECT_EQ(0, lost_waits(result));
	EXPECT_EQ(1, rows_count(result, "other=true"));
	/* Once a table has folded, its rows are only lower bounds. */
	hot_waits = json_number(rows_one(result, "symbol=" KNOWN_TIMEOUT_LOCK), "contended");
	EXPECT_GT(hot_waits, HOT_WAITS / 2);
	EXPECT_LE(hot_waits, HOT_WAITS);
}

TEST(two_thousand_tasks_wait_at_once)
{
	struct known crowd = { .waiters = CROWD };
	json_object *result, *row;
	struct reader *reader;

	load_modules("");
	stay_on_this_cpu();
	ASSERT_EQ(0, known_start(&crowd));
	reader = reader_begin("-a --json -l");
	ASSERT_EQ(0, known_run(&crowd, KNOWN_MUTEX, 1));
	result = capture_result(reader);
	known_stop(&crowd);

	ASSERT_EQ(CROWD, crowd.measures[KNOWN_MUTEX].count);
	row = rows_one(result, "symbol=known_mutex type=%s", known_names(KNOWN_MUTEX).type);
	expect_measure(_metadata, row, &crowd.measures[KNOWN_MUTEX]);
	EXPECT_EQ(0, lost_waits(result));
}

TEST(waits_are_counted_as_lost_until_there_is_memory_for_slots)
{
	struct known crowd = {}, pair = {};
	struct reader *reader;
	json_object *result;
	unsigned int slots;
	int64_t lost;
	int fd;

	load_modules("standing=0 max_waiters=8");
	fd = device_open();
	reader = reader_begin("-a --json -l -Y semaphore,rt-mutex -L " POOL_LOCKS);
	module_load("starved_workers", "");
	slots = device_info(fd).max_waiters;
	crowd.waiters = slots + slots / 2 + 50;
	ASSERT_EQ(0, known_start(&pair));
	stay_on_this_cpu();
	ASSERT_EQ(0, known_start(&crowd));
	ASSERT_EQ(0, known_run(&crowd, KNOWN_SEMAPHORE, 2));
	ASSERT_EQ(0, known_run(&pair, KNOWN_RT_MUTEX, 10));
	result = capture_result(reader);

	lost = json_number(result, "losses/no_slot");
	EXPECT_GT(lost, 0);
	EXPECT_EQ(lost, lost_waits(result));
	EXPECT_EQ(2 * crowd.waiters, rows_waits(result, "symbol=known_semaphore") + lost);
	/* Every slot came back. */
	EXPECT_EQ(10, rows_waits(result, "symbol=known_rt_mutex"));
	EXPECT_EQ(0, json_number(result, "open_waits"));

	/* No task is born from here on, so the module must try again of its own accord. */
	reader = reader_begin("-a --json -l -L known_semaphore -Y semaphore");
	module_unload("starved_workers");
	ASSERT_TRUE(EVENTUALLY(device_info(fd).max_waiters >= crowd.waiters));
	ASSERT_EQ(0, known_run(&crowd, KNOWN_SEMAPHORE, 2));
	result = capture_result(reader);
	known_stop(&crowd);
	known_stop(&pair);

	EXPECT_EQ(2 * crowd.waiters, rows_waits(result, "symbol=known_semaphore"));
	EXPECT_EQ(0, lost_waits(result));
}

TEST_HARNESS_MAIN
