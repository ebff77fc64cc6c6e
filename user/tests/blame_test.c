// SPDX-License-Identifier: GPL-2.0
/* Blame and spin in every output, from saved results and single waits. */
#include "render/event.h"
#include "symbols/lock_functions.h"
#include "tests/command.h"

static void add_holder(struct result *result, struct task holder, u64 count, u64 ns,
		       struct blame blame)
{
	struct row row = row_named("f+0x1");

	row.owner = holder;
	row.stats.blame = blame;
	add_row(result, count, ns, row);
}

/* The order by blame is not that by time waited, and one holder owns no wait. */
static void save_holders(const char *path, u64 slow_ns)
{
	struct result result = new_result(EVERY_KEY, 1);

	add_holder(&result, (struct task){ 1, "quick" }, 6, 100,
		   (struct blame){ 100, .released_ns = 100, .hold_max_ns = 20 });
	add_holder(&result, (struct task){ 2, "slow" }, 1, 400,
		   (struct blame){ slow_ns, .hold_max_ns = 300 });
	add_holder(&result, (struct task){ 3, "reader" }, 0, 0,
		   (struct blame){ 200, .last_reader_ns = 150 });
	save(path, &result);
}

/* As the first release wrote them: two waits of 500 ns. */
static void save_old(const char *path, const char *keys, const char *members)
{
	write_file(
		path,
		format_string(
			"{\"format\":1,\"host\":\"host\",\"kernel\":\"6.1\",\"source\":\"tracepoints\",\n"
			"\"duration_ns\":1000000000,\"open_waits\":0,\"losses\":{},\"unavailable\":[],\n"
			"\"keys\":[%s],\"rows\":[{%s,\"contended\":2,\"wait_total_ns\":1000,\n"
			"\"wait_max_ns\":500,\"wait_min_ns\":500,\"histogram\":[]}]}\n",
			keys, members));
}

#define OLD_OWNER "\"owner\"", "\"owner_tid\":2,\"owner_comm\":\"slow\""

static const char *json_of(const char *text, const char *path)
{
	json_object *member;

	if (json_pointer_get(json_tokener_parse(text), path, &member))
		return "(absent)";
	return json_object_to_json_string_ext(member, JSON_C_TO_STRING_PLAIN);
}

TEST_F(files, owners_table_is_sorted_by_blame_and_shows_it_after_perfs_columns)
{
	save_holders("new", 700);
	EXPECT_STREQ(
		" contended   total wait     max wait     avg wait          pid   owner         blame     max hold\n\n"
		"         1       400 ns       400 ns       400 ns            2   slow         700 ns       300 ns\n"
		"         0         0 ns            -            -            3   reader       200 ns            -   last reader to leave (75%)\n"
		"         6       600 ns       100 ns       100 ns            1   quick        100 ns        20 ns   released by this task\n",
		output_of("-i new -o"));
	EXPECT_HOLDS(output_of("-i new -o -E 1 -k wait_total"), "quick");
	EXPECT_HOLDS(output_of("-i new -o --hist"), "reader");
}

TEST_F(files, csv_keeps_its_columns_unless_asked)
{
	save_holders("new", 700);
	EXPECT_STREQ(
		"# output: contended, total wait, max wait, avg wait, pid, owner\n"
		"1, 400, 400, 400, 2, slow\n0, 0, 0, 0, 3, reader\n6, 600, 100, 100, 1, quick\n",
		output_of("-i new -o -x ,"));
	EXPECT_STREQ("1, 400, 2, slow\n", output_of("-i new -o -qx, -E 1 -F contended"));
	EXPECT_STREQ("# output: blame, max hold, pid, owner\n700, 300, 2, slow\n",
		     output_of("-i new -o -x, -E 1 -F blame,hold_max"));
}

TEST_F(files, json_has_the_parts_of_the_blame)
{
	static const char *const expected[][2] = {
		{ "/format", "1" },
		{ "/rows/0/blame_ns", "700" },
		{ "/rows/0/hold_max_ns", "300" },
		{ "/rows/0/released_ns", "(absent)" },
		{ "/rows/0/last_reader_ns", "(absent)" },
		{ "/rows/1/contended", "0" },
		{ "/rows/1/last_reader_ns", "150" },
		{ "/rows/2/released_ns", "100" },
	};
	const char *text;

	save_holders("new", 700);
	text = output_of("-i new -o --json");
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		EXPECT_STREQ(expected[i][1], json_of(text, expected[i][0]));
	EXPECT_STREQ("(absent)", json_of(output_of("-i new -l --json"), "/rows/0/blame_ns"));

	write_file("bad", replaced(text, "\"last_reader_ns\":150", "\"last_reader_ns\":201"));
	EXPECT_REFUSAL(1, "\"blame_ns\" must be", command("-i bad"));
	write_file("bad", replaced(text, "\"blame_ns\":700", "\"blame_ns\":9223372036854775807"));
	EXPECT_REFUSAL(1, "add up to more", command("-i bad"));
}

TEST_F(files, a_view_without_owners_has_no_blame)
{
	struct result result = new_result(KEY_OWNER | KEY_THREAD, 1);

	add_holder(&result, (struct task){ 3, "minor" }, 0, 0, (struct blame){ .ns = 200 });
	save("minor", &result);
	EXPECT_STREQ("", output_of("-i minor -t -q"));
	EXPECT_REFUSAL(EXIT_USAGE, "blame is a figure of a lock's holder", command("-l -F blame"));
	EXPECT_REFUSAL(EXIT_USAGE, "add -o", command("-i old -k hold_max"));
	EXPECT_REFUSAL(EXIT_USAGE, "add -o", command("diff old ./old -k blame"));
	EXPECT_HOLDS(output_of("-i minor -F blame"), "200 ns");
}

TEST_F(files, flames_are_as_wide_as_the_blame)
{
	save_holders("new", 700);
	write_file("owners", output_of("-i new -o --json"));
	EXPECT_STREQ("quick;released by this task 100\nreader 50\n"
		     "reader;last reader to leave 150\nslow 700\n",
		     output_of("-i owners -o --folded"));
	EXPECT_HOLDS(output_of("-i owners --flamegraph"), "slow: 700 ns in 1 wait, 70.00%");
	EXPECT_HOLDS(output_of("-i owners --flamegraph"),
		     "reader: 200 ns in shares of waits, 20.00%");
}

TEST_F(files, an_older_file_blames_whole_waits_and_says_so)
{
	save_old("owners", OLD_OWNER);
	EXPECT_STREQ("1000, 0, 2, slow\n", output_of("-i owners -qx, -F blame,hold_max"));
	write_file("again", output_of("-i owners --json"));
	EXPECT_HOLDS(said_by("-i again"), "on the holder at its begin");
	save_holders("new", 700);
	EXPECT_STREQ("", said_by("-i new -o"));
}

TEST_F(files, diff_of_owners_compares_blame)
{
	const char *text;

	save_holders("before", 700);
	save_holders("after", 100);
	text = output_of("diff before after -o --json");
	EXPECT_STREQ("\"blame\"", json_of(text, "/field"));
	EXPECT_STREQ("-600.0", json_of(text, "/changes/0/change"));
	EXPECT_HOLDS(output_of("diff before after -o"), "quick    released by this task\n");
	EXPECT_HOLDS(output_of("diff before after -o -x,"), "total wait/s before");
	EXPECT_HOLDS(output_of("diff before after -o -x, -k blame"), "700.000, 100.000, -600.000");

	save_old("owners", OLD_OWNER);
	EXPECT_STREQ("-300.0",
		     json_of(output_of("diff owners before --json"), "/changes/0/change"));
	EXPECT_HOLDS(said_by("diff owners before"), "owners has no shares or holds");
	EXPECT_HOLDS(output_of("diff owners before -k hold_max -qx,"), "-, 300.000, -, both, slow");
}

static void save_spins(const char *path)
{
	struct result result = new_result(KEY_TYPE | KEY_THREAD, 1);
	struct row row = row_named("t");

	row.stats.spin = (struct spin){ 0, .is_measured = true, .is_incomplete = true };
	add_row(&result, 1, 900, row);
	row.type = LOCKSTAT_TYPE_MUTEX;
	row.stats.spin = (struct spin){ 250, .is_measured = true };
	add_row(&result, 1, 500, row);
	save(path, &result);
}

TEST_F(files, a_lower_bound_of_spin_is_marked_everywhere)
{
	const char *text;

	save_spins("spins");
	EXPECT_STREQ("      250 ns        mutex\n      >=0 ns      rwsem:W\n",
		     output_of("-i spins --by type -q -F spin_total -k spin_total"));
	EXPECT_STREQ(
		"# output: total spin, type, spin bound\n250, mutex, exact\n0, rwsem:W, lower\n",
		output_of("-i spins --by type -x, -F spin_total -k spin_total"));
	text = output_of("-i spins --by type --json");
	EXPECT_STREQ("true", json_of(text, "/rows/0/spin_is_lower_bound"));
	EXPECT_STREQ("250", json_of(text, "/rows/1/spin_total_ns"));
	EXPECT_STREQ("(absent)", json_of(text, "/rows/1/spin_is_lower_bound"));
	EXPECT_HOLDS(output_of("-i spins -t -F spin_total"), ">=250 ns");

	EXPECT_HOLDS(output_of("diff spins ./spins -t -k spin_total"), ">=250 ns     >=250 ns");
	EXPECT_HOLDS(output_of("diff spins ./spins -t -k spin_total -x,"), "t, lower, lower\n");
	EXPECT_STREQ("true", json_of(output_of("diff spins ./spins -t -k spin_total --json"),
				     "/changes/0/after/spin_is_lower_bound"));
}

TEST_F(files, an_older_file_has_the_spin_of_spinning_locks_alone)
{
	EXPECT_STREQ("398581229, 398581229, spinlock, exact\n",
		     output_of("-i old --by type -Y spinlock -qx, -F spin_total"));
	EXPECT_STREQ("-, 19506597626, rwsem:W, -\n",
		     output_of("-i old --by type -Y rwsem:W -qx, -F spin_total"));
	EXPECT_HOLDS(said_by("-i old -F spin_total"), "unavailable for sleeping locks");
	write_file("again", output_of("-i old --json"));
	EXPECT_STREQ("null", json_of(output_of("-i again --json"), "/rows/0/spin_total_ns"));

	save_spins("spins");
	EXPECT_HOLDS(output_of("diff old spins --by type -Y rwsem:W -k spin_total --json"),
		     "\"value\":null");
	save_old("threads", "\"thread\"", "\"tid\":2,\"comm\":\"t\"");
	EXPECT_STREQ("-, 1000, 2, t, -\n", output_of("-i threads -qx, -F spin_total"));
}

static struct event shared_wait(void)
{
	struct event event = {
		.row = row_named("x"),
		.keys = EVENT_KEYS,
		.wait_ns = 1000,
		.spin = { 30, .is_measured = true, .is_incomplete = true },
		.owner_basis = LOCKSTAT_BASIS_LAST_READER,
		.shares = { { { 13, "x" }, { 600, 0 }, LOCKSTAT_BASIS_LAST_READER },
			    { { 14, "\033y" }, { 250, 200 }, LOCKSTAT_BASIS_HELD },
			    { { 15, "z" }, { 100, 100 }, LOCKSTAT_BASIS_RELEASED },
			    { { -1, "Unknown" }, { 50, 0 }, LOCKSTAT_BASIS_HELD } },
		.nr_shares = 4,
	};

	return event;
}

TEST(watch_gives_each_holders_share)
{
	struct event event = shared_wait();
	const char *text = PRINTED(out, render_event_json(out, &event));

	EXPECT_STREQ(
		"{\"tid\":15,\"comm\":\"z\",\"blame_ns\":100,\"hold_max_ns\":100,\"basis\":\"released\"}",
		json_of(text, "/holders/2"));
	EXPECT_STREQ("\"last_reader\"", json_of(text, "/holders/0/basis"));
	EXPECT_STREQ("30", json_of(text, "/spin_total_ns"));
	EXPECT_STREQ("true", json_of(text, "/spin_is_lower_bound"));
	EXPECT_HOLDS(PRINTED(out, render_event(out, &event)),
		     "  last reader to leave x (13)  spun at least 30 ns\n"
		     "\t\t 60%    600 ns  last reader to leave x (13)\n"
		     "\t\t 25%    250 ns  held by \\x1by (14)  max hold 200 ns\n"
		     "\t\t 10%    100 ns  released by z (15)  max hold 100 ns\n"
		     "\t\t  5%     50 ns  Unknown\n\t\t\t0xff10");
}

TEST(watch_begins_each_line_with_the_local_date_and_time)
{
	struct event event = shared_wait();

	setenv("TZ", "JST-9", true);
	event.time_ns = 1772323199000012999; /* 2026-02-28T23:59:59Z */
	EXPECT_STREQ("2026-03-01 08:59:59.000012  1.00 us ",
		     strndup(PRINTED(out, render_event(out, &event)), 36));
}

TEST(a_releases_stack_begins_with_the_code_that_released)
{
	static const char *const unlocks[] = {
		"up_read",
		"up_write",
		"downgrade_write",
		"up",
		"__mutex_unlock_slowpath",
		"mutex_unlock",
		"rt_mutex_unlock",
		"percpu_up_write",
		"__percpu_up_read",
		"rcuwait_wake_up",
		"rt_spin_unlock",
	};

	for (size_t i = 0; i < ARRAY_SIZE(unlocks); i++)
		EXPECT_TRUE(is_owner_plumbing(unlocks[i]));
	EXPECT_FALSE(is_owner_plumbing("show_smaps_rollup"));
}

TEST_HARNESS_MAIN
