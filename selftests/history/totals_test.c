// SPDX-License-Identifier: GPL-2.0
/* Whether the intervals of a history add up, and whether its rows tell the truth in a storm. */
#include "history.h"
#include "lib/field.h"

#define STORM_WAITS 40000

FIXTURE(totals)
{
	struct known known;
};

FIXTURE_SETUP(totals)
{
	module_unload("lockstat");
	load_modules("");
	mount_memory();
}

FIXTURE_TEARDOWN(totals)
{
	known_stop(&self->known);
	actors_end();
}

static json_object *standing_by_type(void)
{
	return reader_json(reader_run("--by type --json"));
}

static int64_t sum_of(json_object *result, const char *field, const char *type)
{
	return rows_sum(result, field, "type=%s", type);
}

/* The machine waits for some types all the time, and two captures never start at one instant. */
static void expect_between(struct __test_metadata *_metadata, json_object *const *standing,
			   json_object *history, const char *type)
{
	static const char *const fields[] = { "contended", "wait_total_ns" };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		int64_t inner =
			sum_of(standing[2], fields[i], type) - sum_of(standing[1], fields[i], type);
		int64_t outer =
			sum_of(standing[3], fields[i], type) - sum_of(standing[0], fields[i], type);

		EXPECT_LE(inner, sum_of(history, fields[i], type));
		EXPECT_GE(outer, sum_of(history, fields[i], type));
	}
}

TEST_F(totals, the_intervals_add_up_to_the_standing_capture)
{
	static const char *const types[] = { "spinlock", "rwlock:R", "rwlock:W", "rwsem:R",
					     "rwsem:W",	 "mutex",    "rt-mutex", "semaphore" };
	struct field field = { .nr_locks = 12000, .nr_threads = 40, .stacks = 50, .batch = 1000 };
	const char *rt_mutex = known_names(KNOWN_RT_MUTEX).type;
	json_object *standing[4] = { standing_by_type() }, *history;
	struct reader *recorder = recorder_start("-I 0.2");

	standing[1] = standing_by_type();
	self->known = (struct known){ .waiters = 20, .hold_us = 20000 };
	ASSERT_EQ(0, known_start(&self->known));
	field_start(&field);
	ASSERT_EQ(0, known_run(&self->known, KNOWN_RT_MUTEX, 5));
	ASSERT_EQ(0, known_run(&self->known, KNOWN_MUTEX, 5));
	ASSERT_EQ(0, known_run(&self->known, KNOWN_RWSEM_READ, 5));
	field_finish(&field);
	await_record();
	/* So few that the interval keeps only its totals. */
	ASSERT_EQ(0, known_time_out(3));
	standing[2] = standing_by_type();
	recorder_stop(recorder);
	standing[3] = standing_by_type();

	history = history_view("--by type");
	EXPECT_EQ(0, lost_waits(history));
	EXPECT_EQ(field.waits + 3, KNOWN_SEMAPHORE_WAITS(history));
	EXPECT_EQ(20 * 5, sum_of(history, "contended", rt_mutex));
	EXPECT_TRUE(json_object_equal(json_at(rows_one(standing[3], "type=semaphore"), "histogram"),
				      json_at(rows_one(history, "type=semaphore"), "histogram")));
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		expect_between(_metadata, standing, history, types[i]);
	EXPECT_LE(3, rows_count(timeline(""), ""));
	EXPECT_EQ(rows_waits(history, ""), rows_sum(timeline(""), "contended", ""));
}

/* No lock, thread or stack has a thousandth of the waiting, and yet the function has it all. */
TEST_F(totals, thousands_of_light_rows_keep_their_caller)
{
	struct field field = { .nr_locks = 12000, .nr_threads = 100, .stacks = 100, .batch = 600 };
	struct reader *recorder = recorder_start("-I 1");
	json_object *view;

	field_start(&field);
	field_finish(&field);
	recorder_stop(recorder);

	view = history_view("--by name,caller -Y semaphore");
	EXPECT_EQ(field.waits, rows_waits(view, ""));
	EXPECT_LE(field.waits * 9 / 10,
		  rows_waits(view, "caller=" FIELD_CALLER "* symbol=*" FIELD_CALLER));
	view = history_view("-l -Y semaphore");
	for (size_t i = 0; i < json_object_array_length(json_at(view, "rows")); i++) {
		json_object *row = json_object_array_get_idx(json_at(view, "rows"), i);
		json_object *address = json_object_object_get(row, "address");
		__u64 lock = address ? strtoull(json_object_get_string(address), NULL, 16) : 0;

		EXPECT_TRUE(!lock || field_lock(&field, lock));
	}
}

/* On one lock and with one stack, so that only the sample can tell the two apart. */
static void storm_as(const char *name, unsigned long waits)
{
	REQUIRE(!prctl(PR_SET_NAME, name) && !known_time_out(waits));
}

TEST_F(totals, a_storm_is_shared_out_among_its_waiters)
{
	struct reader *recorder = recorder_start("-I 1");
	json_object *view, *standing;
	int64_t share, true_share;

	share_cpu(1);
	for (int i = 0; i < STORM_WAITS / 100; i++) {
		storm_as("much", 300);
		storm_as("little", 100);
	}
	recorder_stop(recorder);

	standing = reader_json(reader_run("-t -Y semaphore --json"));
	view = history_view("-t -Y semaphore");
	true_share = 100 * rows_sum(standing, "wait_total_ns", "comm=much") /
		     rows_sum(standing, "wait_total_ns", "");
	share = 100 * rows_sum(view, "wait_total_ns", "comm=much") /
		rows_sum(view, "wait_total_ns", "comm=*");
	TH_LOG("the share is %lld%%, and estimated as %lld%%", (long long)true_share,
	       (long long)share);
	EXPECT_EQ(4 * STORM_WAITS, rows_waits(view, ""));
	EXPECT_LE(llabs(share - true_share), 15);
	EXPECT_SAYS(reader_run("-t -i " LOG)->err, "estimated from a sample");
}

TEST_F(totals, owners_need_no_standing_capture)
{
	struct reader *recorder;

	ASSERT_EQ(0, reader_run("stop")->status);
	recorder = recorder_start("-I 0.5");
	/* Long enough to be in the sample whatever else waits. */
	self->known = (struct known){ .hold_us = 120000 };
	ASSERT_EQ(0, known_start(&self->known));
	ASSERT_EQ(0, known_run(&self->known, KNOWN_RWSEM_WRITE, 4));
	ASSERT_EQ(0, reader_run("start")->status);
	ASSERT_EQ(0, known_run(&self->known, KNOWN_RWSEM_WRITE, 2));
	ASSERT_EQ(0, reader_run("reset")->status);
	ASSERT_EQ(0, known_run(&self->known, KNOWN_RWSEM_WRITE, 1));
	recorder_stop(recorder);

	EXPECT_EQ(7, rows_waits(history_view("-l -o"), "symbol=%s owner_tid=%d",
				known_names(KNOWN_RWSEM_WRITE).symbol, self->known.holder_tid));
}

TEST_HARNESS_MAIN
