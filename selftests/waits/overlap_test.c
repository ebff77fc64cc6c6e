// SPDX-License-Identifier: GPL-2.0
/* A wait counts in just those captures that run from its beginning to its end. */
#include <signal.h>
#include <sys/wait.h>

#include "lib/accuracy.h"

#define MUTEXES "--json -l -Y mutex,rt-mutex"
#define RACERS 4
#define RACER_WAITS 5000

FIXTURE(overlap)
{
	struct known known;
};

FIXTURE_VARIANT(overlap)
{
	const char *parameters;
};

/* Without the standing capture, the module sees nothing of what precedes or follows a capture. */
/* clang-format off */
FIXTURE_VARIANT_ADD(overlap, standing) { "" };
FIXTURE_VARIANT_ADD(overlap, alone) { "standing=0" };
/* clang-format on */

FIXTURE_SETUP(overlap)
{
	load_modules(variant->parameters);
	ASSERT_EQ(0, known_start(&self->known));
}

FIXTURE_TEARDOWN(overlap)
{
	known_stop(&self->known);
}

/* perf and klockstat say nothing of a wait that is unfinished when they exit. */
TEST_F(overlap, open_waits_are_reported)
{
	struct known *first = &self->known, second = {};
	struct reader *reader;
	json_object *result;

	ASSERT_EQ(0, known_start(&second));
	reader = reader_begin(MUTEXES " --tid %d,%d", first->waiter_tid, second.waiter_tid);
	ASSERT_EQ(0, known_run(first, KNOWN_MUTEX, 3));
	ASSERT_EQ(0, known_begin(first, KNOWN_MUTEX));
	ASSERT_EQ(0, known_begin(&second, KNOWN_RT_MUTEX));
	result = capture_result(reader);
	known_stop(&second);

	EXPECT_EQ(2, json_number(result, "open_waits"));
	EXPECT_NE(NULL, strstr(reader->err, "2 waits are still open"));
	EXPECT_EQ(3, rows_waits(result, ""));
	EXPECT_EQ(0, lost_waits(result));
}

/*
 * klockstat prints a wait of millions of hours. Here an earlier capture saw the beginning, and may
 * have left something behind. A woken mutex waiter also announces its wait a second time.
 */
TEST_F(overlap, end_without_begin_is_dropped)
{
	struct reader *reader = reader_begin(MUTEXES " --tid %d", self->known.waiter_tid);
	json_object *result;

	ASSERT_EQ(0, known_begin(&self->known, KNOWN_MUTEX));
	EXPECT_EQ(0, rows_count(capture_result(reader), ""));
	reader = reader_begin(MUTEXES " --tid %d", self->known.waiter_tid);
	ASSERT_EQ(0, known_end(&self->known));
	ASSERT_EQ(0, known_run(&self->known, KNOWN_MUTEX, 3));
	result = capture_result(reader);

	EXPECT_EQ(3, rows_waits(result, ""));
	EXPECT_LT(json_number(result, "rows/0/wait_total_ns"), json_number(result, "duration_ns"));
	EXPECT_EQ(0, json_number(result, "open_waits"));
	EXPECT_EQ(0, lost_waits(result));
}

TEST_F(overlap, killed_waiter_is_counted)
{
	struct reader *reader;
	json_object *result;
	pid_t child;
	int status;

	/* In 4.19 an earlier victim leaves a flag that would send the holder down the slow path. */
	ASSERT_EQ(0, known_make(KNOWN_MUTEX_KILLABLE, 1));
	reader = reader_begin(MUTEXES " -a -L known_killable_mutex");
	child = fork();
	if (!child) {
		struct known doomed = {};

		REQUIRE(!known_start(&doomed) && !known_begin(&doomed, KNOWN_MUTEX_KILLABLE));
		raise(SIGKILL);
	}
	ASSERT_EQ(child, waitpid(child, &status, 0));
	ASSERT_EQ(SIGKILL, WTERMSIG(status));
	result = capture_result(reader);

	EXPECT_EQ(1, rows_waits(result, ""));
	EXPECT_EQ(0, json_number(result, "open_waits"));
	EXPECT_EQ(0, lost_waits(result));
}

static void *race(void *unused)
{
	REQUIRE(!known_time_out_distinct(RACER_WAITS));
	return NULL;
}

/* Several CPUs add to one caller's row at once. */
static void run_racers(void)
{
	pthread_t racers[RACERS];

	for (int i = 0; i < RACERS; i++)
		REQUIRE(!pthread_create(&racers[i], NULL, race, NULL));
	for (int i = 0; i < RACERS; i++)
		pthread_join(racers[i], NULL);
}

/* They start one after another, all see the racers, and end in the order in which they started. */
TEST_F(overlap, four_captures_at_once)
{
	static const char *const views[] = { "-l -M 64", "", "-t", "-o" };
	struct reader *readers[ARRAY_SIZE(views)];
	int begun[ARRAY_SIZE(views)], made = 0;

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		readers[i] = reader_begin("-p %d --json -Y semaphore %s", getpid(), views[i]);
		begun[i] = made;
		ASSERT_EQ(0, known_run(&self->known, KNOWN_SEMAPHORE, 1));
		made += 1;
	}
	run_racers();
	made += RACERS * RACER_WAITS;
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		json_object *result = capture_result(readers[i]);

		EXPECT_EQ(made - begun[i], rows_waits(result, ""));
		EXPECT_EQ(0, lost_waits(result));
		ASSERT_EQ(0, known_run(&self->known, KNOWN_SEMAPHORE, 10));
		made += 10;
	}
}

TEST_HARNESS_MAIN
