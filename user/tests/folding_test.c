// SPDX-License-Identifier: GPL-2.0
/* The remark on the other row: its cause and its cure, wherever the result came from. */
#include "render/folding.h"
#include "tests/command.h"

static struct result folded(const char *scope, u32 table_keys, u32 rows, u64 waits)
{
	struct result result = new_result(KEY_LOCK, 1);

	add_row(&result, 1, 1, row_named("a"));
	add_row(&result, waits, 1, (struct row){ .other = true });
	result.origin.scope = scope;
	result.origin.table = (struct lockstat_table_config){ table_keys, rows };
	return result;
}

static const char *remark_on(struct result result)
{
	return intern(OUTCOME_OF(render_folding(&result)).message);
}

TEST(the_cause_is_the_table_and_not_the_view)
{
	EXPECT_HOLDS(remark_on(folded("-a", LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK, 8, 5)),
		     "full, at 8 rows by lock and whole stack: (other) holds 5 waits, and");
}

TEST(the_cure_is_within_reach)
{
	EXPECT_HOLDS(remark_on(folded("-a", LOCKSTAT_KEY_LOCK, 8, 5)),
		     "bounds; -M 13 would hold them all");
	EXPECT_HOLDS(remark_on(folded(ORIGIN_STANDING, LOCKSTAT_KEY_LOCK, 8, 5)),
		     "add -d SECONDS, where -M 13");
	EXPECT_STREQ("-M 400000 would hold more", folding_cure(100000, 1ULL << 40, 1 << 20));
	EXPECT_STREQ("-M 1048576 would hold more", folding_cure(1000000, 50000, 1 << 20));
	EXPECT_HOLDS(folding_cure(1 << 20, 1, 1 << 20), "no larger, so narrow the scope");
}

TEST_F(files, a_file_remembers_its_table)
{
	struct result result = folded("-a", LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_THREAD, 8, 5);

	save("private", &result);
	EXPECT_HOLDS(said_by("-i private"), "at 8 rows by lock and thread");
	EXPECT_HOLDS(said_by("-i private"), "capture again, where -M 13");
	result.origin.scope = ORIGIN_STANDING;
	save("standing", &result);
	EXPECT_HOLDS(said_by("-i standing"), "capture again with -d SECONDS, where -M 13");
	result.origin.table.max_rows = 0;
	save("older", &result);
	EXPECT_HOLDS(said_by("-i older"), "5 waits, and rows are lower bounds; the file does not");
}

TEST_HARNESS_MAIN
