// SPDX-License-Identifier: GPL-2.0
/* What a saved result says besides its rows: where it is from, what it lacks, why it is empty. */
#include "tests/command.h"

#define ORIGIN                                                                         \
	"\"time\":\"2026-01-31T23:59:58Z\",\"command\":\"make -j8\",\"scope\":\"-a\"," \
	"\"filters\":\"\",\"max_stack\":8,"

static const char *with_members(const char *outcome, const char *members)
{
	return format_string("{%s%s", members, outcome + 1);
}

static const char *intervals(const char *outcome, int count)
{
	const char *text = "";

	for (int i = 1; i <= count; i++)
		text = format_string("%s%s", text,
				     with_members(outcome, format_string("\"interval\":%d,", i)));
	return text;
}

TEST_F(files, diff_heads_its_table_with_both_origins)
{
	const char *a = with_members(self->format_1, ORIGIN);

	write_file("a", a);
	write_file("b", replaced(a, "23:59:58", "23:59:59"));
	EXPECT_STREQ("", said_by("diff a b"));
	EXPECT_HOLDS(read_file("out"), "before  a: ");
	EXPECT_HOLDS(read_file("out"),
		     "(Linux 6.1.0-59-amd64, tracepoints), time 2026-01-31T23:59:58Z\n"
		     "        scope: -a; filters: none; command: make -j8\nafter   b: ");
	EXPECT_HOLDS(read_file("out"), "time 2026-01-31T23:59:59Z\n");
	EXPECT_HOLDS(output_of("diff a b --json"), ORIGIN);
}

TEST_F(files, a_saved_standing_table_says_over_how_long_it_summed)
{
	struct result result = new_result(KEY_CALLER | KEY_TYPE, (41 * 24 + 3) * 3600);

	setenv("TZ", "CET-1", true);
	add_row(&result, 1, 100, row_named("f+0x1"));
	save("private", &result);
	EXPECT_STREQ("", said_by("-i private"));

	result.origin.scope = ORIGIN_STANDING;
	save("undated", &result);
	EXPECT_STREQ("lockstat-read: summed over 41 d 3 h\n", said_by("-i undated"));

	result.origin.time_ns = 1772330400 * NSEC_PER_SEC;
	save("standing", &result);
	EXPECT_STREQ(
		"lockstat-read: summed over 41 d 3 h, before it was saved at 2026-03-01 03:00:00 CET\n",
		said_by("-i standing"));
	EXPECT_STREQ("", said_by("-i standing -q"));
	EXPECT_STREQ("", said_by("-i standing -x ,"));
	EXPECT_STREQ("", said_by("-i standing --json"));
}

TEST_F(files, a_running_standing_capture_began_its_duration_ago_or_earlier)
{
	struct result result = new_result(KEY_TYPE, (41 * 24 + 3) * 3600);

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
	result.origin.scope = ORIGIN_STANDING;
	result.origin.time_ns = 1775001600 * NSEC_PER_SEC; /* 2026-04-01T00:00:00Z */
	EXPECT_STREQ("", OUTCOME_OF(render_standing_span(&result, "go on")).message);
	add_row(&result, 1, 100, (struct row){});
	EXPECT_REFUSAL(0, "over 41 d 3 h, since 2026-02-18 22:00:00 CET or earlier; go on\n",
		       render_standing_span(&result, "go on"));
	result.stopped = true;
	EXPECT_REFUSAL(0, "over 41 d 3 h, before the capture was stopped\n",
		       render_standing_span(&result, "go on"));
}

TEST_F(files, diff_names_each_mismatch)
{
	static const char *const changes[][3] = {
		{ "\"filters\":\"", "\"filters\":\"--min-wait 1s",
		  "filters differ: none in a, and --min-wait 1s in b" },
		{ "\"-a\"", "\"-p 7\"", "scopes differ: -a in a, and -p 7 in b" },
		{ "-j8", "-j1", "commands differ: make -j8 in a, and make -j1 in b" },
		{ "tracepoints", "probes", "tracepoints in a, and probes in b; they count diff" },
		{ "6.1.0-59", "5.10.0-1", "kernels differ: 6.1.0-59-amd64 in a, and 5.10.0-1" },
		{ "\"host\":\"", "\"host\":\"other-", "hosts differ" },
		{ "\"max_stack\":8", "\"max_stack\":9", "stack depths differ: 8 in a, and 9 in b" },
		{ "\"open_waits\":0", "\"open_waits\":3",
		  "b leaves out 3 waits that had not ended" },
		{ ORIGIN, "", "b does not record its command, scope and filters" },
	};
	const char *a = with_members(self->format_1, ORIGIN);

	write_file("a", a);
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		write_file("b", replaced(a, changes[i][0], changes[i][1]));
		EXPECT_REFUSAL(0, changes[i][2], command("diff a b -v -x ,"));
	}
}

TEST_F(files, filters_of_a_saved_view_are_recorded)
{
	write_file("a", with_members(self->format_1, ORIGIN));
	write_file("b", output_of("-i a --by lock,caller -v --json -L tasklist_lock,mmap_lock"));
	EXPECT_REFUSAL(0, "none in a, and -L mmap_lock,tasklist_lock in b", command("diff a b"));
	EXPECT_HOLDS(output_of("-i b --json -Y mutex"),
		     "\"filters\":\"-L mmap_lock,tasklist_lock, then -Y mutex\"");
	EXPECT_HOLDS(output_of("-i old --json -Y mutex"), "\"not recorded, then -Y mutex\"");
}

TEST_F(files, remarks_are_the_same_once_saved)
{
	struct result result = new_result(KEY_LOCK, 1);
	const char *said;

	add_row(&result, 1, 1, row_named("a"));
	add_row(&result, 5, 1, (struct row){ .other = true });
	result.stopped = true;
	result.coverage[LOCKSTAT_TYPE_RWSEM_READ] = LOCKSTAT_SLOW_PATH_TAKEN;
	result.coverage[LOCKSTAT_TYPE_RWLOCK_RT_READ] = LOCKSTAT_NOT_IN_KERNEL;
	save("full", &result);
	said = said_by("-i full -l --json -L a,b -Y rwsem,rwlock-rt");
	EXPECT_HOLDS(said, "5 waits that may not match the filter");
	EXPECT_HOLDS(said, "is stopped");
	EXPECT_HOLDS(said, "a live patch");
	EXPECT_HOLDS(said, "no such lock");
	EXPECT_HOLDS(said, "no row has the name in -L b;");
	ASSERT_EQ(0, rename("out", "filtered"));
	EXPECT_STREQ(said, said_by("-i filtered"));
}

TEST_F(files, empty_answers_say_why)
{
	write_file("a", with_members(self->format_1, ORIGIN));
	EXPECT_HOLDS(said_by("-i a -L typo"), "no row has the name in -L typo;");
	EXPECT_HOLDS(said_by("-i a -S typo,munmap"), "no row has the name in -S typo;");
	EXPECT_HOLDS(said_by("diff a a -L typo"), "no row has the name in -L typo;");
	EXPECT_HOLDS(said_by("-i a -L mmap_lock -Y spinlock"),
		     " s (scope: -a; filters: -Y spinlock -L mmap_lock)");
	EXPECT_HOLDS(said_by("diff a a -Y semaphore"), "neither file has a wait");
}

TEST_F(files, torn_last_interval_costs_only_itself)
{
	const char *three = intervals(self->format_1, 3), *expected;
	size_t whole = strlen(intervals(self->format_1, 2));

	write_file("two", intervals(self->format_1, 2));
	expected = output_of("-i two -q");
	for (size_t length = strlen(three) - 2; length > whole; length -= 997) {
		write_file("torn", format_string("%.*s", (int)length, three));
		ASSERT_STREQ(expected, output_of("-i torn -q"));
	}
	EXPECT_REFUSAL(0, "cut short, and is left out; the figures end with interval 2",
		       command("-i torn"));
	EXPECT_HOLDS(said_by("diff torn two"), "torn: the file's last interval is cut short");
	EXPECT_HOLDS(said_by("metrics -i torn"), "cut short");

	ASSERT_EQ(0, truncate("torn", strlen(three) + 4096));
	EXPECT_STREQ(expected, output_of("-i torn -q"));
}

TEST_F(files, damage_before_the_last_line_is_no_torn_end)
{
	const char *three = intervals(self->format_1, 3);
	int into_second = strlen(intervals(self->format_1, 1)) + 2000;

	write_file("bad", format_string("%.*s\n%s", into_second, three, strrchr(three, '{')));
	EXPECT_STREQ("(failed)", said_by("-i bad"));
	write_file("bad", format_string("%.*s\n%s", into_second, three, three));
	EXPECT_STREQ("(failed)", said_by("-i bad"));
}

static const char *waits_passing(char *option, char *value)
{
	char *argv[11] = { PROGRAM,	"-i",  "old",  "-qx,", "-Fcontended", "-kcontended",
			   "--by=type", "-E1", option, value,  NULL };
	struct outcome outcome = OUTCOME_OF(dup2(creat("out", 0600), STDOUT_FILENO),
					    exit(commands_run(ARRAY_SIZE(argv) - 1, argv)));

	return outcome.status ? intern(outcome.message) : read_file("out");
}

TEST_F(files, names_pasted_from_tables_are_taken)
{
	const char *mmap_lock = waits_passing("-L", "mmap_lock");

	EXPECT_HOLDS(mmap_lock, ", rwsem:W\n");
	EXPECT_STREQ(mmap_lock, waits_passing("-L", "mmap_lock (rwsem)"));
	EXPECT_STREQ(mmap_lock, waits_passing("-L", "mmap_lock (rwsem:W) "));
	EXPECT_STREQ(waits_passing("-L", "ff129b080105ec70"),
		     waits_passing("-L", "  ff129b080105ec70   mmap_lock (rwsem)"));
	EXPECT_HOLDS(waits_passing("-L", "mmap_lock tasklist_lock"), "put commas between");

	EXPECT_STREQ("763, rwsem:W\n", waits_passing("-S", "__vm_munmap+0x92"));
	EXPECT_STREQ("763, rwsem:W\n",
		     waits_passing("-S", "\t0xffffffff81000000  __vm_munmap+0x92"));
	EXPECT_STREQ("", waits_passing("-S", "__vm_munmap+0x9"));
	EXPECT_HOLDS(waits_passing("-S", "__vm_munmap+zz"), "caller+0x10");
	EXPECT_HOLDS(output_of("diff old ./old -S __vm_munmap+0x1"), "__vm_munmap\n");
}

TEST_F(files, ids_between_spaces_get_the_advice_to_use_commas)
{
	EXPECT_REFUSAL(EXIT_USAGE, "commas", command("-p 1 471"));
	EXPECT_REFUSAL(EXIT_USAGE, "commas", command("watch --tid 1 471 -d 5"));
	EXPECT_REFUSAL(EXIT_USAGE, "commas", command("top -p 1 471"));
	EXPECT_REFUSAL(EXIT_USAGE, "commas", command("freq -C 0 1"));
	EXPECT_HOLDS(waits_passing("-p", "1 471"), "commas");
}

TEST_HARNESS_MAIN
