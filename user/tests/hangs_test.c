// SPDX-License-Identifier: GPL-2.0
/* Hangs in remarks, saved files, diff and metrics. */
#include "tests/command.h"

#define SECONDS(n) ((n)*NSEC_PER_SEC)
#define VIEW_KEYS (KEY_LOCK | KEY_CALLER | KEY_STACK | KEY_THREAD | KEY_OWNER)

static struct row lock_named(const char *name, u64 address)
{
	struct row row = row_named(name);

	row.address = address;
	return row;
}

/* Each task has waited throughout the result, or for all of its age. */
static void add_hang(struct result *result, enum hang_state state, struct row row, u64 tasks,
		     u64 age_ns)
{
	struct hang_list *list = &result->hangs.lists[state];

	result->hangs.listed = true;
	list->keys = result->keys | HANG_KEYS;
	hang_list_add(list, &(struct hang){ row, tasks, age_ns,
					    tasks * min_u64(age_ns, result->duration_ns) });
}

static struct row unknown_lock(const char *caller)
{
	struct row row = lock_named(caller, 0);

	row.symbol = "";
	return row;
}

static const char *remarks_of(const char *line)
{
	return intern(OUTCOME_OF(command(line)).message);
}

TEST(stuck_means_a_second_or_half_the_result)
{
	EXPECT_EQ(SECONDS(1), stuck_age_ns(SECONDS(3600)));
	EXPECT_EQ(50 * NSEC_PER_MSEC, stuck_age_ns(100 * NSEC_PER_MSEC));
	EXPECT_EQ(10 * NSEC_PER_MSEC, stuck_age_ns(NSEC_PER_USEC));
}

TEST_F(files, remarks_name_each_lock_once)
{
	struct result result = new_result(KEY_THREAD, 3);
	struct row other_caller = lock_named("big", 1);

	other_caller.caller = "first+0x1";
	add_hang(&result, HANG_STUCK, lock_named("big", 1), 2, SECONDS(2));
	add_hang(&result, HANG_STUCK, other_caller, 1, SECONDS(5));
	add_hang(&result, HANG_STUCK, unknown_lock("old\033+0x2"), 1, SECONDS(7));
	add_hang(&result, HANG_WAITING, lock_named("young", 2), 1, 20 * NSEC_PER_MSEC);
	add_hang(&result, HANG_ENDED, lock_named("gone", 3), 1, SECONDS(2));
	add_row(&result, 1, 1, row_named("f"));
	save("a", &result);
	EXPECT_STREQ(
		"lockstat-read: stuck: 1 task on some rwsem:W, for at least 7.00 s, in old\\x1b+0x2; the module was not yet counting\n"
		"lockstat-read: stuck: 3 tasks on big (rwsem:W), the longest for 5.00 s, in first+0x1\n"
		"lockstat-read: still waiting: 1 task on young (rwsem:W), for 20.00 ms, in young\n"
		"lockstat-read: waited during the capture: 1 task on gone (rwsem:W), for at least 2.00 s, in gone; in no row, having begun before the capture\n",
		remarks_of("-i a -x ,"));
	EXPECT_STREQ("", remarks_of("-i a -q"));
}

TEST_F(files, filters_spare_what_they_cannot_judge)
{
	struct result result = new_result(VIEW_KEYS, 3);

	add_hang(&result, HANG_STUCK, lock_named("one", 1), 1, SECONDS(2));
	add_hang(&result, HANG_STUCK, lock_named("two", 2), 2, SECONDS(2));
	add_hang(&result, HANG_STUCK, unknown_lock("old"), 4, SECONDS(2));
	save("a", &result);
	EXPECT_HOLDS(output_of("-i a --json -L two"), "\"stuck\":{\"tasks\":6,\"locks\":2,");
	EXPECT_HOLDS(output_of("-i a --json -S one"), "\"stuck\":{\"tasks\":1,\"locks\":1,");
	EXPECT_HOLDS(output_of("-i a --json -Y mutex"), "\"stuck\":{\"tasks\":0,\"locks\":0,");
}

TEST_F(files, thousands_stay_bounded_and_exact)
{
	struct result result = new_result(VIEW_KEYS, 3);
	const char *said;

	for (int tid = 1; tid <= 23000; tid++) {
		struct row row = tid > 3000 ? lock_named("crowded", 1) : lock_named("l", 1 + tid);

		row.thread.id = tid;
		add_hang(&result, HANG_STUCK, row, 1, SECONDS(tid == 77 ? 9 : 2));
		if (tid <= 3000) {
			add_hang(&result, HANG_WAITING, row, 1, NSEC_PER_SEC / 2);
			add_hang(&result, HANG_ENDED, row, 1, SECONDS(1));
		}
	}
	save("a", &result);
	write_file("b", output_of("-i a --json"));
	EXPECT_HOLDS(read_file("b"), "\"stuck\":{\"tasks\":23000,\"locks\":3001,");
	said = remarks_of("-i b");
	EXPECT_HOLDS(said, "stuck: 1 task on l (rwsem:W), for 9.00 s, in l\n"
			   "lockstat-read: stuck: 20000 tasks on crowded");
	EXPECT_HOLDS(said, "stuck: 2996 more tasks on 2996 other locks\n");
}

TEST_F(files, intervals_keep_the_last_stuck_and_all_that_ended)
{
	struct result first = new_result(KEY_LOCK, 1), second = new_result(KEY_LOCK, 1);
	const char *said;

	first.interval = 1;
	second.interval = 2;
	add_hang(&first, HANG_STUCK, lock_named("freed", 1), 1, SECONDS(1));
	add_hang(&first, HANG_ENDED, lock_named("early", 2), 1, SECONDS(1));
	add_hang(&second, HANG_ENDED, lock_named("early", 2), 2, SECONDS(2));
	add_hang(&second, HANG_STUCK, lock_named("held", 3), 1, SECONDS(1));
	save("a", &first);
	save("a", &second);
	said = remarks_of("-i a");
	EXPECT_HOLDS(said, "stuck: 1 task on held");
	EXPECT_HOLDS(said, "capture: 3 tasks on early");
	EXPECT_FALSE(strstr(said, "freed"));
}

TEST_F(files, damaged_hangs_are_refused)
{
	struct result result = new_result(KEY_LOCK, 1);
	const char *text;

	add_hang(&result, HANG_STUCK, lock_named("l", 1), 2, 1);
	save("a", &result);
	text = read_file("a");
	write_file("a", replaced(text, "\"tasks\":2,\"age", "\"tasks\":0,\"age"));
	EXPECT_REFUSAL(1, "\"tasks\" must be", command("-i a"));
	write_file("a", replaced(text, "\"tasks\":2,\"locks", "\"tasks\":1,\"locks"));
	EXPECT_REFUSAL(1, "\"tasks\" must be", command("-i a"));
}

/* In the second file, one task is stuck where three waited in turn. */
static void save_hang(void)
{
	struct result before = new_result(VIEW_KEYS, 1), after = new_result(VIEW_KEYS, 2);

	add_row(&before, 30, NSEC_PER_SEC / 10, lock_named("hung", 1));
	add_row(&before, 10, 1000, lock_named("starved", 2));
	add_row(&before, 10, 100, lock_named("slowed", 3));
	add_row(&after, 2, 50, lock_named("slowed", 3));
	add_hang(&after, HANG_STUCK, lock_named("hung", 1), 1, SECONDS(60));
	save("before", &before);
	save("after", &after);
}

TEST_F(files, diff_never_calls_a_hang_a_cure)
{
	static const char *const views[] = { "", "-l", "-t", "-o", "-v", "-k contended", "-k p99" };

	save_hang();
	EXPECT_STREQ("30.000, 0.000, 3000000000.000, 1000000000.000, 0.000, stuck, hung, rwsem\n"
		     "10.000, 0.000, 10000.000, 0.000, -10000.000, unsure, starved, rwsem\n"
		     "10.000, 1.000, 1000.000, 50.000, -950.000, unsure, slowed, rwsem\n",
		     output_of("diff -q -x , -l before after"));
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		const char *table = output_of(format_string("diff -q %s before after", views[i]));

		EXPECT_HOLDS(table, " stuck ");
		EXPECT_FALSE(strstr(table, "vanished") || strchr(table, '%'));
	}
	EXPECT_HOLDS(output_of("diff --json -L starved before after"), "\"status\":\"unsure\"");
	EXPECT_HOLDS(remarks_of("diff before after"), "after: stuck: 1 task on hung");
	EXPECT_HOLDS(output_of("diff -q -x , -l after before"), " 2000000000.000, both, hung");
}

TEST_F(files, diff_is_unsure_only_of_a_hang_that_is_new_or_unknown)
{
	struct result busy = new_result(KEY_LOCK, 2), calm = new_result(KEY_LOCK, 2), result;

	add_row(&busy, 1, 1, lock_named("cured", 2));
	save("busy", &busy);
	result = calm;
	result.hangs.doubt = "no memory";
	save("doubt", &result);
	result = calm;
	add_hang(&result, HANG_ENDED, lock_named("cured", 2), 1, SECONDS(2));
	save("ended", &result);
	add_hang(&busy, HANG_STUCK, unknown_lock("for_ever"), 1, SECONDS(60));
	add_hang(&calm, HANG_STUCK, unknown_lock("for_ever"), 1, SECONDS(90));
	save("busy-too", &busy);
	save("calm", &calm);

	EXPECT_HOLDS(output_of("diff -x , busy doubt"), "unsure, cured");
	EXPECT_HOLDS(output_of("diff -x , busy ended"), "stuck, cured");
	EXPECT_HOLDS(output_of("diff -x , busy calm"), "unsure, cured");
	EXPECT_HOLDS(output_of("diff -x , busy-too calm"), "vanished, cured");
	EXPECT_HOLDS(output_of("diff -x , busy-too calm"), "stuck, Unknown");
}

TEST_F(files, metrics_tell_the_oldest_wait_if_it_is_known)
{
	struct result result = new_result(KEY_CALLER, 1);
	const char *text;

	result.hangs.listed = true;
	save("calm", &result);
	add_hang(&result, HANG_STUCK, lock_named("a\"b+0x8", 1), 2, SECONDS(5));
	add_hang(&result, HANG_STUCK, lock_named("a\"b+0x8", 2), 1, SECONDS(40));
	add_hang(&result, HANG_ENDED, lock_named("over", 3), 1, SECONDS(50));
	save("hung", &result);

	text = output_of("metrics -i hung");
	EXPECT_HOLDS(text, "\nlockstat_oldest_wait_seconds 40.000000000\n");
	EXPECT_HOLDS(
		text,
		"\nlockstat_stuck_tasks{lock=\"a\\\"b\",type=\"rwsem:W\",caller=\"a\\\"b\"} 3\n");
	EXPECT_HOLDS(output_of("metrics -i calm"), "\nlockstat_oldest_wait_seconds 0.000000000\n");
	EXPECT_FALSE(strstr(output_of("metrics -i old"), "\nlockstat_oldest_wait_seconds "));
}

TEST_HARNESS_MAIN
