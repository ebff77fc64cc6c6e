// SPDX-License-Identifier: GPL-2.0
/* Which intervals of a history a span takes, and what is said if it takes none. */
#include "formats/day_files.h"
#include "formats/history.h"
#include "tests/history.h"

#define BETWEEN(since, until) "--since 2024-" since "Z --until 2024-" until "Z"

/* Each has twice the waits of the one before, so a sum tells which were taken. */
static void record_powers(double begin, int count)
{
	for (int i = 0; i < count; i++)
		RECORD(begin + 10 * i, i + 1, waits(routes, 1 << i, 0.001));
}

TEST_F(history, a_span_takes_the_intervals_that_overlap_it)
{
	record_powers(THREE, 5);
	EXPECT_EQ(31, count_in(""));
	EXPECT_EQ(2 + 4, count_in(BETWEEN("03-01T03:00:10", "03-01T03:00:30")));
	EXPECT_EQ(1 + 2 + 4 + 8, count_in(BETWEEN("03-01T03:00:09", "03-01T03:00:31")));
	EXPECT_EQ(4, count_in(BETWEEN("03-01T03:00:25", "03-01T03:00:25")));
	EXPECT_EQ(4, count_in(BETWEEN("03-01T03:00:29.8", "03-01T03:00:29.9")));
	EXPECT_EQ(8 + 16, count_in("--since 2024-03-01T03:00:30Z"));
	EXPECT_EQ(1, count_in("--until 2024-03-01T03:00:10Z"));
}

TEST_F(history, a_sliver_is_no_overlap)
{
	record_powers(THREE + 0.004, 5);
	EXPECT_EQ(2 + 4, count_in(BETWEEN("03-01T03:00:10", "03-01T03:00:30")));
	record_powers(DAY + THREE - 0.004, 5);
	EXPECT_EQ(2 + 4, count_in(BETWEEN("03-02T03:00:10", "03-02T03:00:30")));
}

TEST_F(history, across_midnight_and_parts)
{
	record_powers(DAY - 25, 5);
	for (int part = 10; part >= 9; part--)
		write_file(intern_format("h/lockstat-2024-03-02.%d.json", part),
			   LINE(DAY + 25 + 10 * (part - 9), part - 3, waits(routes, 100, 0.001)));
	EXPECT_EQ(2 + 4 + 8, count_in(BETWEEN("03-01T23:59:50", "03-02T00:00:10")));
	EXPECT_EQ(4, count_in(BETWEEN("03-02T00:00:00", "03-02T00:00:04")));
	EXPECT_EQ(231, count_in(""));
	EXPECT_LACKS(timeline_of(""), "--");
}

TEST_F(history, a_long_interval_reaches_in_from_days_before)
{
	for (int i = 0; i < 1500; i++)
		RECORD(10 * i, i + 1);
	RECORD(15000, 1501, waits(routes, 7, 0.001), .seconds = 3 * DAY);
	EXPECT_EQ(7, count_in(BETWEEN("03-03T12:00:00", "03-03T12:10:00")));
	EXPECT_LACKS(said_by("-i h " BETWEEN("03-03T12:00:00", "03-03T12:10:00")), "damaged");
}

TEST_F(history, times_are_local_and_files_are_not)
{
	record_powers(DAY - 20, 4);
	set_zone("NZDT-13");
	EXPECT_EQ(4 + 8, count_in("--since 2024-03-02T13:00"));
	EXPECT_HOLDS(timeline_of(""), "2024-03-02 12:59:40 ");
	set_zone("PST8");
	EXPECT_EQ(1 + 2, count_in("--until 2024-03-01T16:00"));
	EXPECT_EQ(1, count_in("--until 2024-03-02T05:29:50+05:30"));
}

/* On 2024-10-27, 240 days on, 03:00 CEST became 02:00 CET. */
TEST_F(history, the_end_of_summer_time_is_no_step)
{
	RECORD(240 * DAY + HOUR - 10, 1, waits(routes, 1, 1));
	RECORD(240 * DAY + HOUR, 2, waits(routes, 2, 1));
	set_zone(BERLIN);
	EXPECT_STREQ("-- from here on, times are in CEST\n"
		     "2024-10-27 02:59:50 1.00 s ## - rtnl_mutex ip (77)\n"
		     "-- from here on, times are in CET\n"
		     "2024-10-27 02:00:00 2.00 s #### - rtnl_mutex ip (77)\n",
		     timeline_of(""));
	EXPECT_EQ(2, count_in("--since 2024-10-27T02:00:00+01:00"));
}

TEST_F(history, a_time_that_came_twice_has_both_passes)
{
	record_powers(THREE, 4);
	RECORD(THREE, 5, waits(routes, 16, 0.001), { stepped(-40) });
	RECORD(THREE + 10, 6, waits(routes, 32, 0.001));
	EXPECT_EQ(63, count_in(""));
	EXPECT_STREQ("2024-03-01 03:00:00 1.00 ms quiet for 10 s\n"
		     "-- the clock was set back by 40 s\n"
		     "2024-03-01 03:00:00 16.00 ms quiet for 10 s\n",
		     timeline_of(BETWEEN("03-01T03:00:00", "03-01T03:00:10")));
	EXPECT_EQ(2 + 32, count_in(BETWEEN("03-01T03:00:10", "03-01T03:00:20")));
	EXPECT_HOLDS(said_by("-i h " BETWEEN("03-01T03:00:10", "03-01T03:00:20")),
		     "the clock was set during the span");
	EXPECT_LACKS(said_by("-i h " BETWEEN("03-01T03:00:00", "03-01T03:00:10")), "no record");
}

TEST_F(history, a_step_back_across_midnight_keeps_the_order_of_recording)
{
	record_powers(DAY - 30, 5);
	RECORD(DAY - 10, 6, waits(routes, 32, 0.001), { stepped(-30) });
	RECORD(DAY, 7, waits(routes, 64, 0.001));
	EXPECT_EQ(127, count_in(""));
	EXPECT_STREQ("2024-03-01 23:59:30 31.00 ms quiet for 50 s\n"
		     "-- the clock was set back by 30 s\n"
		     "2024-03-01 23:59:50 96.00 ms quiet for 20 s\n",
		     timeline_of(""));
	EXPECT_EQ(8 + 16 + 64, count_in("--since 2024-03-02T00:00:00Z"));
	EXPECT_EQ(1 + 2 + 4 + 32, count_in("--until 2024-03-01T23:59:59Z"));
	EXPECT_LACKS(timeline_of("--until 2024-03-01T23:59:59Z"), "no record");
}

TEST_F(history, a_step_forward_is_no_gap_in_the_record)
{
	RECORD(THREE, 1);
	RECORD(THREE + 10 + HOUR, 2, .more = { stepped(HOUR) });
	EXPECT_STREQ("2024-03-01 03:00:00 0 ns quiet for 10 s\n"
		     "-- the clock was set forward by 1 h\n"
		     "2024-03-01 04:00:10 0 ns quiet for 10 s\n",
		     timeline_of(""));
}

#define EXTENT "h has a record from 2024-03-01 03:00:00 to 2024-03-05 03:00:10 UTC"

TEST_F(history, a_span_without_intervals_is_told_what_is_there)
{
	RECORD(THREE, 1);
	RECORD(THREE + HOUR, 1);
	RECORD(4 * DAY + THREE, 1);
	EXPECT_REFUSAL(1, "nothing was recorded since 2024-04-01 00:00:00; " EXTENT "\n",
		       command("-i h --since 2024-04-01"));
	EXPECT_REFUSAL(1, "nothing was recorded until 2024-02-01 00:00:00; " EXTENT "\n",
		       command("why -i h --until 2024-02-01"));
	EXPECT_REFUSAL(1, EXTENT ", with a gap from 2024-03-01 03:00:10 to 2024-03-01 04:00:00",
		       command("history -i h " BETWEEN("03-01T03:10:00", "03-01T03:20:00")));
	EXPECT_REFUSAL(EXIT_USAGE, "or -1h, not 'teatime'; " EXTENT,
		       command("-i h --since teatime"));
	EXPECT_REFUSAL(EXIT_USAGE, "--until takes a time", command("waiters -i h --until 25:00"));
	EXPECT_REFUSAL(EXIT_USAGE, "is after --until 2024-03-01 00:00:00; " EXTENT,
		       command("-i h --since 2024-03-02 --until 2024-03-01"));
	EXPECT_REFUSAL(EXIT_USAGE, "has a record from 2024-03-01 03:00:00 to 04:00:10 UTC",
		       command("-i " FIRST_DAY " --since teatime"));
}

TEST_F(history, a_directory_without_a_history)
{
	EXPECT_REFUSAL(1, "h has no interval, in any file such as", command("history -i h"));
	EXPECT_REFUSAL(1, "cannot read none: No such file", command("history -i none"));
	write_file("h/notes.json", LINE(0, 1));
	write_file(FIRST_DAY ".bak", LINE(0, 1));
	mkfifo("h/lockstat-2024-03-02.json", 0600);
	mkdir("h/lockstat-2024-03-03.json", 0700);
	EXPECT_REFUSAL(1, "h has no interval, in any file such as", command("why -i h"));
	write_file(FIRST_DAY ".gz", "");
	EXPECT_REFUSAL(1, "only compressed files", command("-i h"));
	RECORD(5 * DAY, 1);
	EXPECT_REFUSAL(0, "1 compressed file is left out", command("history -i h"));
}

static void from_input(const char *line)
{
	dup2(open(FIRST_DAY, O_RDONLY), STDIN_FILENO);
	command(line);
}

TEST_F(history, one_file_or_standard_input)
{
	record_powers(THREE, 3);
	EXPECT_EQ(7, count_in("-i " FIRST_DAY));
	EXPECT_EQ(6, count_in("-i " FIRST_DAY " --since 2024-03-01T03:00:10Z"));
	EXPECT_EQ(0, OUTCOME_OF(from_input("-q -i - -x , -F contended")).status);
	EXPECT_STREQ("7, 7000000, mutex, rtnl_lock+0x2d\n", read_file("out"));
	EXPECT_EQ(0, OUTCOME_OF(from_input("history -q -i - --until 2024-03-01T03:00:20Z")).status);
	EXPECT_HOLDS(read_file("out"), "3.00 ms quiet for 20 s\n");
}

static const char *interval_of_view(int number, const char *time)
{
	return intern_format(
		JOINED("{\"format\":1,\"host\":\"db1\",\"kernel\":\"6.1\",\"source\":\"probes\",%s",
		       "\"duration_ns\":1000000000,\"open_waits\":0,\"losses\":{},\"unavailable\":[],",
		       "\"keys\":[\"thread\"],\"interval\":%d,\"rows\":[{\"tid\":5,\"comm\":\"app\",",
		       "\"contended\":%d,\"wait_total_ns\":500000000,\"wait_max_ns\":9,\"wait_min_ns\":9,",
		       "\"histogram\":[]}]}\n"),
		time, number, 1 << number);
}

TEST_F(history, a_file_of_intervals_has_spans_too)
{
	for (int i = 1; i <= 3; i++) {
		const char *line =
			interval_of_view(i, intern_format("\"time_ns\":%llu,", moment_at(i)));

		append("view", line, strlen(line));
	}
	EXPECT_STREQ("12, 1000000000, 5, app\n",
		     output_of("-q -x , -F contended -i view --since 2024-03-01T00:00:01Z"));
	EXPECT_HOLDS(timeline_of("-i view"), "2024-03-01 00:00:02 500.00 ms ######## - - -");
	EXPECT_REFUSAL(EXIT_USAGE, "only 'record' keeps them", command("waiters -i view"));
	write_file("untimed", interval_of_view(1, ""));
	EXPECT_REFUSAL(1, "line 1 of untimed: it has no time", command("-i untimed --since -1h"));
	write_file("whole", interval_of_view(0, "\"time_ns\":1709251200000000000,"));
	EXPECT_REFUSAL(1, "it is a whole result", command("history -i whole"));
}

static void count_interval(struct interval *interval, void *count)
{
	++*(int *)count;
}

TEST_F(history, the_latest_day_is_not_one_of_the_future)
{
	double now = seconds_now();
	struct excerpt excerpt;
	int count = 0;

	RECORD(now - 3 * DAY, 1);
	RECORD(now - HOUR, 1);
	RECORD(now + 400 * DAY, 1);
	history_visit(&(struct selection){ "h", .latest_ns = NSEC_PER_DAY }, NULL, count_interval,
		      &count, &excerpt);
	EXPECT_EQ(2, count);
	ASSERT_EQ(1, excerpt.remarks.count);
	EXPECT_HOLDS(excerpt.remarks.words[0], "the record goes back to");
}

TEST_F(history, one_span_is_compared_with_the_day_before)
{
	RECORD(THREE, 1, waits(routes, 10, 0.001));
	RECORD(DAY + THREE, 1, waits(routes, 50, 0.001));
	RECORD(DAY + THREE + 10, 2, waits(routes, 200, 0.001));
	EXPECT_HOLDS(
		output_of("diff -i h -x , " BETWEEN("03-02T03:00:00", "03-02T03:00:10")),
		"\n1.000, 5.000, 1000000.000, 5000000.000, 4000000.000, both, mutex, rtnl_lock\n");
	EXPECT_HOLDS(output_of("diff -i h -x , " BETWEEN(
			     "03-02T03:00:00", "03-02T03:00:10") " " BETWEEN("03-02T03:00:10",
									     "03-02T03:00:20")),
		     "\n5.000, 20.000, ");
	EXPECT_HOLDS(said_by("diff -i h " BETWEEN("03-02T03:00:00", "03-02T03:00:10")),
		     "before: from 2024-03-01 03:00:00 to 03:00:10 UTC; after: from 2024-03-02");
	EXPECT_REFUSAL(1, "nothing was recorded since 2024-02-29 03:00:00",
		       command("diff -i h " BETWEEN("03-01T03:00:00", "03-01T03:00:10")));
	EXPECT_REFUSAL(EXIT_USAGE, "give --since too", command("diff -i h --until 2024-03-03"));
	EXPECT_REFUSAL(EXIT_USAGE, "begins a third",
		       command("diff -i h --since -3h --since -2h --since -1h"));
}

/* On 2024-03-31 the clocks went forward, so 04:00 came 23 hours after 04:00. */
TEST_F(history, the_day_before_has_the_same_time_of_day)
{
	RECORD(29 * DAY + 2 * HOUR, 1, waits(routes, 990, 0.001));
	RECORD(29 * DAY + 3 * HOUR, 1, waits(routes, 10, 0.001));
	RECORD(30 * DAY + 2 * HOUR, 1, waits(routes, 20, 0.001));
	set_zone(BERLIN);
	EXPECT_HOLDS(output_of("diff -i h -x , --since 2024-03-31T04:00 --until 2024-03-31T04:10"),
		     "\n1.000, 2.000, ");
}

static void note_memory(struct interval *interval, void *most)
{
	*(u64 *)most = max_u64(*(u64 *)most, __sanitizer_get_current_allocated_bytes());
}

static u64 bytes_for_ten_minutes(void)
{
	const struct selection selection = { "h", "2024-03-02 03:00", .until = "2024-03-02 03:10" };
	u64 before = __sanitizer_get_current_allocated_bytes(), most = 0;
	struct excerpt excerpt;

	history_visit(&selection, NULL, note_memory, &most, &excerpt);
	return most - before;
}

TEST_F(history, other_days_are_not_read)
{
	u64 of_two_days;

	record_powers(THREE, 10);
	record_powers(DAY + THREE, 10);
	of_two_days = bytes_for_ten_minutes();
	/* To open any of these is an error. */
	for (int day = -15; day < 15; day++)
		symlink(day_path(day * DAY) + strlen("h/"), day_path(day * DAY));
	EXPECT_REFUSAL(1, "Too many levels of symbolic links", command("-i h"));
	EXPECT_EQ(1023, count_in(BETWEEN("03-02T03:00:00", "03-02T03:10:00")));
	EXPECT_LT(bytes_for_ten_minutes(), of_two_days + 4096);
}

/* Each line has a long name of its own, which no later one needs. */
static void record_passing_names(int days)
{
	for (int i = 0; i < 40 * days; i++) {
		struct scene scene = log_file;
		int day = i / 40;

		scene.object = intern_format("/%04000d", i);
		RECORD(day * DAY + i % 40 * 10, i % 40 + 1, waits(routes, 1, 0.001),
		       { i % 40 == 39 ? "" : stuck_on(scene, 1, 2) });
	}
}

TEST_F(history, a_sum_does_not_keep_what_it_has_passed)
{
	struct interval sum;
	u64 before;

	/* In this process, the names would be interned already. */
	ASSERT_EQ(0, OUTCOME_OF(record_passing_names(20)).status);
	before = __sanitizer_get_current_allocated_bytes();
	history_add_up(&(struct selection){ .path = "h" }, NULL, &sum);
	ASSERT_EQ(1, sum.result.nr_rows);
	EXPECT_EQ(800, sum.result.rows->stats.count);
	EXPECT_LT(__sanitizer_get_current_allocated_bytes() - before, 800 * 4000 / 4);
}

TEST_HARNESS_MAIN
