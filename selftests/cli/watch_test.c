// SPDX-License-Identifier: GPL-2.0
/* watch: every wait over the threshold is delivered, or counted as dropped. */
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#include "lib/accuracy.h"
#include "lib/wall_clock.h"

#define THRESHOLD_US 100000
#define FLOOD 30000

FIXTURE(watch)
{
	struct known known;
};

FIXTURE_SETUP(watch)
{
	load_modules("");
	ASSERT_EQ(0, known_start(&self->known));
}

FIXTURE_TEARDOWN(watch)
{
	known_stop(&self->known);
}

static long dropped_by(const struct reader *reader)
{
	const char *totals = strstr(reader->err, " delivered, ");

	REQUIRE(totals);
	return atol(totals + strlen(" delivered, "));
}

/*
 * A busy host can stretch a wait that was meant to be short. So a second stream, with no threshold,
 * says how long each one was.
 */
TEST_F(watch, delivers_just_the_slow_waits)
{
	struct known *known = &self->known;
	struct known_names names = known_names(KNOWN_MUTEX);
	const char *watch = "watch --json -Y mutex,rt-mutex --min-wait";
	struct reader *slow =
		reader_begin("%s %dus --tid %d", watch, THRESHOLD_US, known->waiter_tid);
	struct reader *every = reader_begin("%s 0 --tid %d", watch, known->waiter_tid);
	json_object *slow_ones, *all, *rows;
	time_t start = time(NULL);
	int over = 0;

	for (int i = 0; i < 12; i++) {
		known->hold_us = i % 4 ? 0 : THRESHOLD_US * 11 / 10;
		ASSERT_EQ(0, known_run(known, KNOWN_MUTEX, 1));
	}
	ASSERT_EQ(0, known_run(known, KNOWN_SEMAPHORE, 1));
	slow_ones = reader_events(slow);
	all = reader_events(every);

	ASSERT_EQ(12, rows_count(all, ""));
	EXPECT_EQ(12, rows_count(all, "symbol=%s caller=%s+0x* type=%s comm=%s pid=%d owner_tid=%d",
				 names.lock, names.caller, names.type, KNOWN_WAITER_NAME, getpid(),
				 known->holder_tid));
	EXPECT_EQ(12, rows_count(all, "cgroup=?* stack=*known_ioctl* cpu=%d", known->waiter_cpu));
	rows = json_at(all, "rows");
	for (size_t i = 0; i < 12; i++) {
		json_object *event = json_object_array_get_idx(rows, i);
		long long wait_ns = json_number(event, "wait_ns");

		EXPECT_GE(wait_ns, i % 4 ? 0 : THRESHOLD_US * 1000LL);
		EXPECT_GE(json_number(event, "time_ns") / 1000000000, start);
		EXPECT_LE(json_number(event, "time_ns") / 1000000000, time(NULL) + 1);
		if (wait_ns < THRESHOLD_US * 1000LL)
			continue;
		EXPECT_EQ(1, rows_count(slow_ones, "wait_ns=%lld", wait_ns));
		over++;
	}
	EXPECT_LT(over, 12);
	EXPECT_EQ(over, rows_count(slow_ones, ""));
	EXPECT_EQ(0, dropped_by(slow));
}

TEST_F(watch, prints_text_while_it_runs)
{
	int64_t before_ns = wall_clock_ns();
	struct reader *reader;

	setenv("TZ", WALL_CLOCK_ZONE, true);
	reader = reader_begin("watch -a -S known_take_mutex");
	self->known.hold_us = 2000;
	ASSERT_EQ(0, known_run(&self->known, KNOWN_MUTEX, 1));
	WAIT_UNTIL(text_size(reader->out_fd));
	reader_end(reader);

	EXPECT_TRUE(text_matches(reader->out, "\\`" DATE_AND_TIME "\\.[0-9]{6}  "));
	EXPECT_TRUE(shows_time_since(reader->out, "", before_ns));
	EXPECT_NE(NULL, strstr(reader->out, "mutex known_mutex  waiter " KNOWN_WAITER_NAME " ("));
	EXPECT_NE(NULL, strstr(reader->out, "  owner " KNOWN_HOLDER_NAME " ("));
	EXPECT_NE(NULL, strstr(reader->out, "  known_take_mutex+0x"));
	EXPECT_NE(NULL, strstr(reader->err, "1 wait delivered, 0 dropped"));
}

static struct reader *watch_flood(int rate)
{
	return reader_begin("watch --json --max-stack 1 --min-wait 0 -Y semaphore -p %d --rate %d",
			    getpid(), rate);
}

static void expect_all_accounted_for(struct __test_metadata *_metadata, struct reader *reader)
{
	int delivered = rows_count(reader_events(reader), "symbol=" KNOWN_TIMEOUT_LOCK);

	TH_LOG("%d delivered, %ld dropped", delivered, dropped_by(reader));
	EXPECT_GT(delivered, 0);
	EXPECT_GT(dropped_by(reader), 0);
	EXPECT_EQ(FLOOD, delivered + dropped_by(reader));
}

TEST_F(watch, flood_past_the_rate)
{
	struct reader *reader = watch_flood(10);

	ASSERT_EQ(0, known_time_out(FLOOD));
	expect_all_accounted_for(_metadata, reader);
}

TEST_F(watch, flood_past_a_stopped_reader)
{
	struct reader *reader = watch_flood(1000000);

	ASSERT_EQ(0, kill(reader->pid, SIGSTOP));
	ASSERT_EQ(reader->pid, waitpid(reader->pid, NULL, WUNTRACED));
	ASSERT_EQ(0, known_time_out(FLOOD));
	ASSERT_EQ(0, kill(reader->pid, SIGCONT));
	expect_all_accounted_for(_metadata, reader);
}

TEST_F(watch, killed_reader_leaves_nothing)
{
	struct reader *reader = watch_flood(1000000);

	/* The standing one, its own, and that for the children of -p. */
	ASSERT_EQ(3, device_captures());
	ASSERT_EQ(0, known_time_out(1000));
	ASSERT_EQ(0, kill(reader->pid, SIGKILL));
	ASSERT_EQ(0, known_time_out(1000));
	EXPECT_EQ(-SIGKILL, reader_wait(reader)->status);
	WAIT_UNTIL(device_captures() == 1);
}

TEST_HARNESS_MAIN
