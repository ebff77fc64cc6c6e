// SPDX-License-Identifier: GPL-2.0
/* The standing capture: what it answers, how it is controlled, and life without it. */
#include <fcntl.h>

#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/parameter.h"
#include "lib/scene.h"
#include "lib/wall_clock.h"

#define TIME_OUTS "symbol=" KNOWN_TIMEOUT_LOCK

static int64_t standing_time_outs(void)
{
	return rows_waits(reader_json(reader_run("--json -l")), TIME_OUTS);
}

static bool succeeds_silently(const char *subcommand)
{
	struct reader *reader = reader_run("%s", subcommand);

	return text_matches(reader->err, "\\`\\'") && !reader->status && !*reader->out;
}

static int tracepoint_handlers(void)
{
	module_load("tracepoint_users", "");
	return parameter_number(PARAMETER("tracepoint_users", "count"));
}

TEST(counts_from_insmod_and_reading_takes_nothing_away)
{
	module_load("known_waits", "");
	ASSERT_EQ(0, module_try_load("lockstat", ""));
	ASSERT_EQ(0, known_time_out(1));
	EXPECT_EQ(1, standing_time_outs());
	ASSERT_EQ(0, known_time_out(2));
	EXPECT_EQ(1 + 2, standing_time_outs());
}

TEST(example_program_reads_it)
{
	static char output[1 << 20];
	FILE *example;

	module_load("known_waits", "");
	ASSERT_EQ(0, module_try_load("lockstat", ""));
	ASSERT_EQ(0, known_time_out(5));

	example = popen("cli/example", "r");
	ASSERT_GT(fread(output, 1, sizeof(output) - 1, example), 0);
	EXPECT_EQ(0, pclose(example));
	EXPECT_TRUE(text_matches(output, "^5 waits, .* %s$", in_kallsyms(KNOWN_TIMEOUT_LOCK)));
}

FIXTURE(standing)
{
	struct scene scene;
};

FIXTURE_SETUP(standing)
{
	scene_start(&self->scene);
	scene_record(&self->scene);
}

FIXTURE_TEARDOWN(standing)
{
	scene_stop(&self->scene);
}

TEST_F(standing, answers_its_views)
{
	json_object *result = reader_json(reader_run("contention --json"));

	EXPECT_EQ(RT_MUTEX_WAITS, rows_waits(result, "caller=known_take_rt_mutex+*"));
	result = reader_json(reader_run("--json -l"));
	EXPECT_EQ(ALICE_SEMAPHORE, rows_waits(result, "symbol=known_semaphore"));
	result = reader_json(reader_run("--json --by lock,caller"));
	EXPECT_EQ(RT_MUTEX_WAITS,
		  rows_waits(result, "symbol=known_rt_mutex caller=known_take_rt_mutex+*"));
	result = reader_json(reader_run("--json -t -Y semaphore"));
	EXPECT_EQ(ALICE_SEMAPHORE, rows_waits(result, "tid=%d", self->scene.alice.waiter_tid));
	result = reader_json(reader_run("--json --lock-owner -Y rt-mutex"));
	EXPECT_EQ(BOB_RT_MUTEX, rows_waits(result, "owner_tid=%d", self->scene.bob.holder_tid));
}

TEST_F(standing, refuses_what_it_does_not_hold)
{
	EXPECT_TRUE(reader_refused(reader_run("--lock-cgroup"), EXIT_USAGE, "cgroup; add -d"));
	EXPECT_TRUE(reader_refused(reader_run("--by cpu"), EXIT_USAGE, "cpu; add -d"));
	EXPECT_TRUE(reader_refused(reader_run("--min-wait 1ms"), EXIT_USAGE, "--min-wait; add -d"));
	EXPECT_TRUE(reader_refused(reader_run("-M 100"), EXIT_USAGE, "-M .*; add -d"));
}

/* It must have run for less than a minute. */
static double seconds_summed(const struct reader *reader)
{
	const char *told = strstr(reader->err, "summed over ");
	char *unit;
	double amount;

	REQUIRE(text_matches(reader->err, "summed over [0-9.]+ m?s, "));
	amount = strtod(told + strlen("summed over "), &unit);
	return unit[1] == 'm' ? amount / 1000 : amount;
}

TEST_F(standing, a_table_says_over_how_long_it_has_summed)
{
	int64_t reset_ns = wall_clock_ns(), stopped_ns;
	struct reader *reader;

	setenv("TZ", WALL_CLOCK_ZONE, true);
	EXPECT_TRUE(succeeds_silently("start"));
	EXPECT_TRUE(succeeds_silently("reset"));
	ASSERT_EQ(0, known_time_out(1));
	sleep(1);
	reader = reader_run("-E 1");
	EXPECT_TRUE(text_matches(reader->err, "since " DATE_AND_TIME " JST or earlier; add -d "));
	EXPECT_TRUE(shows_time_since(reader->err, "since ", reset_ns));
	EXPECT_LE(1, seconds_summed(reader));
	EXPECT_TRUE(text_matches(reader_run("info -m")->err, "summed over .* or earlier$"));
	EXPECT_EQ(NULL, strstr(reader_run("-d 1ms")->err, "summed over"));

	EXPECT_TRUE(succeeds_silently("stop"));
	stopped_ns = wall_clock_ns();
	sleep(1);
	reader = reader_run("-E 1");
	EXPECT_TRUE(text_matches(reader->err, "summed over .*, before the capture was stopped$"));
	/* It is rounded to a tenth. */
	EXPECT_GE((stopped_ns - reset_ns) / 1e9 + 0.05, seconds_summed(reader));
}

TEST_F(standing, stop_keeps_its_rows_and_start_adds_to_them)
{
	struct reader *stopped;

	EXPECT_TRUE(succeeds_silently("start"));
	ASSERT_EQ(0, known_time_out(1));
	EXPECT_TRUE(succeeds_silently("stop"));
	ASSERT_EQ(0, known_time_out(2));
	stopped = reader_run("--json -l");
	EXPECT_EQ(1, rows_waits(reader_json(stopped), TIME_OUTS));
	EXPECT_TRUE(text_matches(stopped->err, "is stopped; run 'lockstat-read start'"));

	EXPECT_TRUE(succeeds_silently("start"));
	ASSERT_EQ(0, known_time_out(4));
	EXPECT_EQ(1 + 4, standing_time_outs());
}

TEST_F(standing, reset_of_a_stopped_capture_leaves_nothing)
{
	json_object *result;

	EXPECT_TRUE(succeeds_silently("reset"));
	result = reader_json(reader_run("--json -t"));
	EXPECT_EQ(0, rows_count(result, ""));
	EXPECT_EQ(0, json_number(result, "duration_ns"));
}

TEST_F(standing, control_spares_private_captures)
{
	struct reader *reader = reader_begin("--json -l -a");

	EXPECT_TRUE(succeeds_silently("start"));
	ASSERT_EQ(0, known_time_out(1));
	EXPECT_TRUE(succeeds_silently("reset"));
	ASSERT_EQ(0, known_time_out(2));
	EXPECT_TRUE(succeeds_silently("stop"));
	ASSERT_EQ(0, known_time_out(4));
	EXPECT_EQ(2, standing_time_outs());
	EXPECT_EQ(1 + 2 + 4, rows_waits(reader_json(reader_end(reader)), TIME_OUTS));
}

FIXTURE(off)
{
	int handlers;
};

FIXTURE_SETUP(off)
{
	module_unload("lockstat");
	self->handlers = tracepoint_handlers();
	load_modules("standing=0");
}

FIXTURE_TEARDOWN(off)
{
}

TEST_F(off, private_capture_attaches_only_while_it_runs)
{
	struct reader *reader;

	EXPECT_EQ(0, device_captures());
	EXPECT_EQ(self->handlers, tracepoint_handlers());
	reader = reader_begin("--json -l -p %d", getpid());
	EXPECT_LT(self->handlers, tracepoint_handlers());
	ASSERT_EQ(0, known_time_out(3));
	EXPECT_EQ(3, rows_waits(reader_json(reader_end(reader)), TIME_OUTS));
	EXPECT_EQ(self->handlers, tracepoint_handlers());

	reader = reader_begin("");
	ASSERT_EQ(0, kill(reader->pid, SIGKILL));
	reader_wait(reader);
	EXPECT_EQ(self->handlers, tracepoint_handlers());
}

TEST_F(off, standing_capture_can_be_started_later)
{
	EXPECT_TRUE(reader_refused(reader_run("-l"), EXIT_USAGE, "never started; .* start.* -d"));
	EXPECT_TRUE(text_matches(reader_run("info")->out, "^standing capture: +never started$"));

	EXPECT_TRUE(succeeds_silently("start"));
	EXPECT_LT(self->handlers, tracepoint_handlers());
	ASSERT_EQ(0, known_time_out(3));
	EXPECT_TRUE(succeeds_silently("stop"));
	EXPECT_EQ(self->handlers, tracepoint_handlers());
	EXPECT_EQ(3, standing_time_outs());
}

TEST_HARNESS_MAIN
