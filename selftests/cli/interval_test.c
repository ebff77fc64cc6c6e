// SPDX-License-Identifier: GPL-2.0
/* What a capture shows while it runs: intervals, and the status line. */
#include <fcntl.h>

#include "lib/accuracy.h"
#include "lib/scene.h"
#include "lib/text.h"
#include "lib/wall_clock.h"

#define BURST 200

FIXTURE(running)
{
	struct scene scene;
};

FIXTURE_SETUP(running)
{
	scene_start(&self->scene);
}

FIXTURE_TEARDOWN(running)
{
	scene_stop(&self->scene);
}

/* Waits end all the time, so that some do while an interval is being read. */
static int64_t wait_across_intervals(const struct reader *reader, int intervals)
{
	int64_t waits = 0;

	while (intervals--) {
		for (off_t before = text_size(reader->out_fd); text_size(reader->out_fd) == before;
		     waits += BURST)
			REQUIRE(!known_time_out(BURST));
	}
	return waits;
}

TEST_F(running, intervals_add_up_to_the_whole)
{
	const char *row = "caller=" KNOWN_TIMEOUT_CALLER "*";
	int64_t time_ns = wall_clock_ns();
	struct reader *whole = reader_begin("-p %d --json", getpid());
	struct reader *parts = reader_begin("-p %d --json -I 50ms", getpid());
	int64_t made = wait_across_intervals(parts, 10);
	int64_t number = 0, elapsed = 0, waits = 0, wait_ns = 0, busy = 0;
	json_object *expected = capture_result(whole);
	char *lines = reader_end(parts)->out, *line;

	while ((line = strtok_r(lines, "\n", &lines))) {
		json_object *part = json_tokener_parse(line);

		ASSERT_EQ(++number, json_number(part, "interval"));
		ASSERT_EQ(elapsed, json_number(part, "start_ns"));
		ASSERT_LT(time_ns, json_number(part, "time_ns"));
		time_ns = json_number(part, "time_ns");
		elapsed += json_number(part, "duration_ns");
		waits += rows_waits(part, "%s", row);
		wait_ns += rows_sum(part, "wait_total_ns", "%s", row);
		busy += rows_count(part, "%s", row);
	}
	TH_LOG("%jd waits in %jd intervals", waits, number);
	EXPECT_LT(time_ns, wall_clock_ns());
	EXPECT_GE(busy, 2);
	EXPECT_EQ(made, waits);
	EXPECT_EQ(rows_sum(expected, "wait_total_ns", "%s", row), wait_ns);
}

TEST_F(running, wait_counts_once_in_the_interval_of_its_end)
{
	struct reader *reader =
		reader_begin("-a -x , -I 50ms -F contended -k contended -Y semaphore");

	ASSERT_EQ(0, known_begin(&self->scene.alice, KNOWN_SEMAPHORE));
	wait_across_intervals(reader, 3);
	ASSERT_EQ(0, known_end(&self->scene.alice));
	reader_end(reader);
	EXPECT_TRUE(text_matches(reader->out, "\\`# output: contended, type, caller, interval end\n"
					      "([^#].*\n)*\\'"));
	ASSERT_TRUE(text_matches(reader->out, "^1, semaphore, known_take_semaphore.*, [0-9]+$"));
	EXPECT_FALSE(strstr(strstr(reader->out, "known_take_semaphore") + 1,
			    "known_take_semaphore"));
}

TEST_F(running, table_heads_each_interval)
{
	int64_t before_ns = wall_clock_ns();
	struct reader *reader;

	setenv("TZ", WALL_CLOCK_ZONE, true);
	reader = reader_begin("-a -I 50ms %s", self->scene.only);
	wait_across_intervals(reader, 2);
	EXPECT_TRUE(text_matches(reader_end(reader)->out,
				 "\\`# interval 1: 0.000 s to [0-9.]+ s, ended " DATE_AND_TIME
				 "\\.[0-9]{3} JST\n contended.*\n\n\n# interval 2: "));
	EXPECT_TRUE(shows_time_since(reader->out, "ended ", before_ns));
}

static int terminal;

static void use_terminal_for_errors(void)
{
	REQUIRE(dup2(open(ptsname(terminal), O_WRONLY | O_NOCTTY), STDERR_FILENO) >= 0);
}

TEST_F(running, status_line_shows_only_on_a_terminal)
{
	struct reader *piped = reader_begin("-a --json %s", self->scene.only), *shown;
	char line[256] = "";
	FILE *screen;

	terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	ASSERT_EQ(0, unlockpt(terminal));
	screen = fdopen(dup(terminal), "r");
	setbuf(screen, NULL);
	reader_prepare = use_terminal_for_errors;
	shown = reader_begin("-a --json %s", self->scene.only);
	scene_play(&self->scene);
	while (!strstr(line, " s: 7 waits, 0 lost"))
		ASSERT_EQ(1, fscanf(screen, "%255[^\r]%*c", line));
	EXPECT_EQ(SCENE_WAITS, rows_waits(capture_result(shown), ""));

	/* The last thing drawn is blank. Only whole lines of notes may follow it. */
	EXPECT_TRUE(text_matches(text_read(terminal), "\r {20,}\r([^\r]+\r\n)*\\'"));
	EXPECT_FALSE(strstr(reader_end(piped)->err, "lost;"));
}

TEST_HARNESS_MAIN
