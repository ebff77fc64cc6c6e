// SPDX-License-Identifier: GPL-2.0
/* A pile-up of more tasks than there were slots loses no wait, whenever the tasks were born. */
#include "pileup.h"

#define CROWD 6000
#define BYSTANDER_WAITS 200

static void expect_bystander(struct __test_metadata *_metadata, json_object *result)
{
	EXPECT_EQ(BYSTANDER_WAITS, rows_waits(result, "caller=" KNOWN_TIMEOUT_CALLER "+*"));
}

TEST(pile_up_costs_neither_its_own_waits_nor_those_of_another_lock)
{
	struct known crowd = { .waiters = CROWD };
	struct reader *reader;
	json_object *result;

	load_afresh("");
	reader = reader_begin("-a --json");
	stay_on_this_cpu();
	ASSERT_EQ(0, known_start(&crowd));
	ASSERT_EQ(0, known_begin(&crowd, KNOWN_MUTEX));
	ASSERT_EQ(0, known_time_out(BYSTANDER_WAITS));
	ASSERT_EQ(0, known_end(&crowd));
	known_stop(&crowd);

	result = capture_result(reader);
	expect_pile(_metadata, &crowd, result);
	expect_bystander(_metadata, result);
	result = standing_callers();
	expect_pile(_metadata, &crowd, result);
	expect_bystander(_metadata, result);
}

/* They wait as soon as the module is there, with no birth to tell it of them. */
TEST(tasks_older_than_the_module)
{
	struct known crowd = { .waiters = CROWD };

	module_unload("lockstat");
	module_load("known_waits", "");
	stay_on_this_cpu();
	ASSERT_EQ(0, known_start(&crowd));
	load_afresh("");
	ASSERT_EQ(0, known_run(&crowd, KNOWN_MUTEX, 1));
	known_stop(&crowd);

	expect_pile(_metadata, &crowd, standing_callers());
}

static void expect_burst(struct __test_metadata *_metadata, unsigned int waiters)
{
	struct known crowd = { .waiters = waiters };
	struct reader *reader = reader_begin("-a --json");

	ASSERT_EQ(0, known_start_in_burst(&crowd, KNOWN_MUTEX));
	known_stop(&crowd);

	expect_pile(_metadata, &crowd, capture_result(reader));
	expect_pile(_metadata, &crowd, standing_callers());
}

TEST(tasks_born_in_a_burst_that_wait_at_once)
{
	load_afresh("");
	stay_on_this_cpu();
	expect_burst(_metadata, CROWD);
}

/* Across CPUs an emulator is too slow for thousands, so there are few slots to start with. */
TEST(waits_begin_on_other_cpus_while_slots_are_added)
{
	unsigned int slots;
	int fd;

	load_afresh("max_waiters=8");
	fd = device_open();
	slots = device_info(fd).max_waiters;
	expect_burst(_metadata, slots + 100);
	EXPECT_GT(device_info(fd).max_waiters, slots);
}

TEST_HARNESS_MAIN
