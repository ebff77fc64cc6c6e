// SPDX-License-Identifier: GPL-2.0
#include "tests/command.h"

#define HOSTILE "=,\"';<b>&\n\033[2J\xff\\"
#define BOX(title, x, y, width) title "</title><rect x=\"" #x "\" y=\"" #y "\" width=\"" #width

static void save_two_peaks(void)
{
	struct result result = new_result(KEY_CALLER | KEY_STACK, 1);

	add_row(&result, 600, 1100, row_named("peaks+0x4"));
	add_packed_waits(&result.rows->stats, 300, 1600);
	add_packed_waits(&result.rows->stats, 20, 9000);
	add_row(&result, 1000, 2000, row_named("flat+0x4"));
	save("peaks", &result);
}

TEST_F(files, histogram_shows_both_peaks_and_the_gap)
{
	save_two_peaks();
	EXPECT_STREQ("       920      rwsem:W   peaks+0x4\n"
		     "      1.02 us -   2.05 us |##############################| 900\n"
		     "      2.05 us -   4.10 us |                              | 0\n"
		     "      4.10 us -   8.19 us |                              | 0\n"
		     "      8.19 us -  16.38 us |#                             | 20\n\n",
		     output_of("-i peaks --hist -q -S peaks -F contended -k contended"));
	EXPECT_HOLDS(output_of("-i peaks --hist -v"), "| 900           0xff10  peaks+0x4\n");
	EXPECT_HOLDS(output_of("-i peaks --hist -v"), "| 0             0xff20  outer+0x8\n");
}

TEST_F(files, percentiles_sort_the_rows)
{
	save_two_peaks();
	EXPECT_HOLDS(output_of("-i peaks -E 1 -k p50"), "flat");
	EXPECT_HOLDS(output_of("-i peaks -E 1 -k p99"), "peaks");
}

TEST_F(files, folded_stacks_end_in_the_lock)
{
	struct result result = new_result(KEY_LOCK | KEY_CALLER | KEY_STACK, 1);
	struct row row = row_named("inner.isra.0+0x4");

	row.symbol = "";
	add_row(&result, 1, 100, row);
	row.address++;
	add_row(&result, 2, 100, row);
	row.address++;
	row.symbol = "big_lock";
	add_row(&result, 1, 7, row);
	add_row(&result, 1, 5, (struct row){ .other = true });
	save("stacks", &result);
	EXPECT_STREQ("(other) 5\nouter;inner;(rwsem:W) 300\nouter;inner;big_lock (rwsem:W) 7\n",
		     output_of("-i stacks --folded"));

	write_file("callers", output_of("-i stacks --json"));
	EXPECT_STREQ("(other) 5\ninner;(rwsem:W) 307\n", output_of("-i callers --folded"));
}

TEST_F(files, holders_are_drawn_with_their_own_stacks)
{
	struct result result = new_result(EVERY_KEY, 1);
	struct row row = row_named("waiter");

	row.owner.comm = "holder";
	row.owner_stack = row_named("nap+0x1").stack;
	row.symbol = "big_lock";
	add_row(&result, 2, 100, row);
	save("all", &result);
	EXPECT_STREQ("holder;where the owner slept;outer;nap;big_lock (rwsem) 200\n",
		     output_of("-i all -o --folded"));
	EXPECT_HOLDS(output_of("-i all -o --flamegraph"), "<title>nap: 200 ns in 2 waits, 100.00%");
}

TEST_F(files, boxes_are_as_wide_as_their_wait_time)
{
	struct result result = new_result(KEY_CALLER | KEY_STACK, 1);
	const char *svg;

	save("none", &result);
	EXPECT_HOLDS(output_of("-i none --flamegraph"), "0 ns in 0 waits");

	add_row(&result, 10, 10, row_named("a+0x1"));
	add_row(&result, 1, 300, row_named("b+0x1"));
	save("two", &result);
	svg = output_of("-i two --flamegraph");
	EXPECT_HOLDS(svg, BOX("outer: 400 ns in 11 waits, 100.00%", 10.0, 90, 1180.0));
	EXPECT_HOLDS(svg, BOX("a: 100 ns in 10 waits, 25.00%", 10.0, 73, 295.0));
	EXPECT_HOLDS(svg, BOX("(rwsem:W): 300 ns in 1 wait, 75.00%", 305.0, 56, 885.0));
}

TEST_F(files, names_stay_text_in_every_format)
{
	static const char *const cases[][2] = {
		{ "-i all --hist " EVERY_VIEW, "=,\"';<b>&\\x0a\\x1b[2J\\xff\\" },
		{ "-i all -x , " EVERY_VIEW, "\\x3d\\x2c\\x22';<b>&\\x0a\\x1b[2J\\xff\\" },
		{ "-i all --json " EVERY_VIEW, "\"=,\\\"';<b>&\\n\\u001b[2J\\\\xff\\\\\"" },
		{ "-i all --folded " EVERY_VIEW, ";\\x3d,\\x22'\\x3b<b>&\\x0a\\x1b[2J\\xff\\;" },
		{ "-i all --flamegraph " EVERY_VIEW,
		  ">=,&#34;&#39;;&#60;b&#62;&#38;\\x0a\\x1b[2J\\xff\\<" },
		{ "diff all ./all " EVERY_VIEW, "=,\"';<b>&\\x0a\\x1b[2J\\xff\\" },
		{ "diff all ./all -x , " EVERY_VIEW, "\\x3d\\x2c\\x22';<b>&\\x0a\\x1b[2J\\xff\\" },
		{ "metrics -i all", "lock=\"=,\\\"';<b>&\\\\x0a\\\\x1b[2J\\\\xff\\\\\"," },
	};
	struct result result = new_result(EVERY_KEY, 1);

	result.host = HOSTILE;
	result.kernel = HOSTILE;
	add_row(&result, 1, 100, row_named(HOSTILE));
	save("all", &result);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *text = output_of(cases[i][0]);

		EXPECT_HOLDS(text, cases[i][1]);
		EXPECT_FALSE(strpbrk(text, "\033\xff") || strstr(text, "&\n"));
	}
	EXPECT_FALSE(strstr(output_of("-i all --flamegraph " EVERY_VIEW), "<b>"));
}

TEST_F(files, options_that_conflict)
{
	EXPECT_REFUSAL(EXIT_USAGE, "--hist draws in the table", command("--hist -x ,"));
	EXPECT_REFUSAL(EXIT_USAGE, "different formats", command("--folded --flamegraph"));
	EXPECT_REFUSAL(EXIT_USAGE, "one picture", command("--flamegraph -I 1"));
	EXPECT_REFUSAL(EXIT_USAGE, "at least 10ms", command("-I 0"));
}

TEST_HARNESS_MAIN
