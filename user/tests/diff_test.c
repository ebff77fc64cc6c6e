// SPDX-License-Identifier: GPL-2.0
#include "tests/command.h"

/* Another boot has other addresses and ids, and this one ran for twice as long. */
static void save_two_boots(void)
{
	struct result before = new_result(EVERY_KEY, 1), after = new_result(EVERY_KEY, 2);

	add_row(&before, 10, 1000, row_named("fixed+0x10"));
	add_row(&before, 4, 100, row_named("same+0x10"));
	add_row(&before, 1, 50, row_named("gone+0x10"));
	add_row(&after, 2, 500, row_named("fixed.isra.0+0x24"));
	add_row(&after, 8, 100, row_named("same+0x30"));
	add_row(&after, 2, 700, row_named("fresh+0x10"));
	for (size_t i = 0; i < before.nr_rows; i++) {
		before.rows[i].address += i;
		after.rows[i].address -= i + 1;
		before.rows[i].thread = (struct task){ 100 + i, "worker" };
		after.rows[i].thread = (struct task){ 200 + i, "worker" };
	}
	save("a", &before);
	save("b", &after);
}

TEST_F(files, rows_match_by_name_and_compare_per_second)
{
	save_two_boots();
	EXPECT_STREQ("10.000, 1.000, 10000.000, 500.000, -9500.000, both, rwsem:W, fixed\n"
		     "0.000, 1.000, 0.000, 700.000, 700.000, new, rwsem:W, fresh\n"
		     "1.000, 0.000, 50.000, 0.000, -50.000, vanished, rwsem:W, gone\n"
		     "4.000, 4.000, 400.000, 400.000, 0.000, both, rwsem:W, same\n",
		     output_of("diff -q -x , a b"));
	EXPECT_STREQ("15.000, 6.000, 15.000, 6.000, -9.000, both, worker\n",
		     output_of("diff a b -q -x , -t -k contended"));
	EXPECT_HOLDS(output_of("diff a -l b -x ,"), " 0.000, both, same, rwsem\n");
	EXPECT_HOLDS(output_of("diff a b -v -x ,"),
		     "-9500.000, both, rwsem:W, fixed, fixed outer\n");
}

TEST_F(files, percentiles_are_not_rates)
{
	save_two_boots();
	EXPECT_HOLDS(output_of("diff a b -x , -k p99"), " 1000.000, 500.000, -500.000, both");
}

TEST_F(files, table_and_json)
{
	save_two_boots();
	EXPECT_STREQ(
		"       10.00         1.00     10.00 us       500 ns     -9.50 us    -95.0%      rwsem:W   fixed\n"
		"        0.00         1.00            -       700 ns      +700 ns       new      rwsem:W   fresh\n",
		output_of("diff a b -q -E 2"));
	EXPECT_HOLDS(output_of("diff a b --json"), "\"caller\":\"gone\",\"status\":\"vanished\"");
	EXPECT_HOLDS(output_of("diff a b --json"),
		     "\"before\":{\"contended_per_second\":1.0,\"value\":50.0}");
}

TEST_F(files, what_a_file_lacks_is_remarked)
{
	struct result result = new_result(KEY_CALLER, 1);

	add_row(&result, 1, 1, row_named("f"));
	save("whole", &result);
	add_row(&result, 1, 1, (struct row){ .other = true });
	save("full", &result);
	EXPECT_REFUSAL(0, "full lacks some rows", command("diff whole full"));
	result = new_result(KEY_CALLER, 1);
	result.coverage[LOCKSTAT_TYPE_SPINLOCK] = LOCKSTAT_HIDDEN_BY_HYPERVISOR;
	save("blind", &result);
	EXPECT_REFUSAL(0, "spinlock waits were unavailable in blind", command("diff whole blind"));
}

TEST_F(files, two_results_without_rows_have_no_changes)
{
	struct result idle = new_result(KEY_CALLER, 1);

	save("idle", &idle);
	EXPECT_STREQ("", output_of("diff -q idle idle"));
	EXPECT_HOLDS(output_of("diff --json idle idle"), "\"changes\":[]");
}

TEST_F(files, refusals)
{
	struct result threads = new_result(KEY_THREAD, 1), instant = new_result(KEY_CALLER, 0);

	save("threads", &threads);
	save("instant", &instant);
	EXPECT_REFUSAL(EXIT_USAGE, "two files", command("diff old"));
	EXPECT_REFUSAL(EXIT_USAGE, "two files", command("diff old ./old old"));
	EXPECT_REFUSAL(EXIT_USAGE, "only one", command("diff - -"));
	EXPECT_REFUSAL(EXIT_USAGE, "same view", command("diff old threads"));
	EXPECT_REFUSAL(EXIT_USAGE, "not by thread", command("diff old -t old"));
	EXPECT_REFUSAL(1, "duration of zero", command("diff old instant"));
}

TEST_HARNESS_MAIN
