// SPDX-License-Identifier: GPL-2.0
/* Who is named for a lock that readers hold, on the mmap_lock of real processes. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "lib/accuracy.h"
#include "lib/actors.h"
#include "lib/affinity.h"
#include "lib/populator.h"

#define MONITORED_BYTES (64 * MIB)
#define MONITORED_SLEEPS 100
#define OTHER_CPU 1

/* Every process of a test shares it. */
struct stage {
	struct populator populator;
	pid_t target; /* the process that is monitored */
	atomic_int rounds_asked, rounds_done;
	atomic_bool visitor_has_left;
	atomic_bool target_is_large, monitor_has_read;
	int64_t awake_ns; /* in those of the target's calls that did not sleep */
};

static struct stage *stage;

/* clang-format off */
FIXTURE(readers) { };
/* clang-format on */

FIXTURE_SETUP(readers)
{
	cpu_set_t cpus = allowed_cpus();

	module_load("lockstat", "");
	stage = shared_memory(sizeof(*stage));
	CPU_CLR(STARVED_CPU, &cpus);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpus), &cpus));
}

FIXTURE_TEARDOWN(readers)
{
	actors_end();
}

TEST_F(readers, chain_leads_past_the_queued_writer_to_the_reader)
{
	json_object *result, *row;
	pid_t populator, mapper, ps;
	const char *text;

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	if (!kernel_has("last_reader"))
		SKIP(return, NO_LAST_READER);
	PLAY_UNTIL(stage->populator = populator_stall_ps(), stage->populator.ps, OVERTAKEN);
	ps = stage->populator.ps;
	populator = stage->populator.pid;
	mapper = stage->populator.mapper;

	LOOK_AT_STARVED(populator,
			result = reader_json(reader_run("waiters -v --max-stack 16 --json")),
			rows_count(result, "guess_state=running"));
	row = rows_one(result, "tid=%d symbol=mmap_lock type=rwsem:R read_held=true", ps);
	EXPECT_EQ(2, json_object_array_length(json_at(row, "behind")));
	EXPECT_EQ(mapper, json_number(row, "behind/0/tid"));
	EXPECT_STREQ("queued_writer", json_text(row, "behind/0/role"));
	EXPECT_EQ(populator, json_number(row, "behind/1/tid"));
	EXPECT_STREQ("guessed_reader", json_text(row, "behind/1/role"));
	EXPECT_STREQ("[ ]", json_text(row, "chain"));
	row = rows_one(result, "tid=%d type=rwsem:W guess_tid=%d guess_comm=populator", mapper,
		       populator);
	EXPECT_STREQ("preempted", json_text(row, "guess_state"));
	EXPECT_TRUE(text_matches(json_text(row, "guess_stack"), "__mm_populate\\+"));
	EXPECT_EQ(2, rows_count(result, "symbol=mmap_lock owner_tid=-1 deadlock=false"));

	LOOK_AT_STARVED(populator, text = reader_run("waiters")->out,
			strstr(text, "who is running"));
	EXPECT_TRUE(text_matches(
		text,
		"^chain: ps \\(%d\\)\n"
		"    waits for mmap_lock of populator\\[%d] behind the queued writer mapper \\(%d\\),\n"
		"    who waits for mmap_lock of populator\\[%d\\] behind its readers,\n"
		"    among them, at a guess, populator \\(%d\\),\n"
		"    who is preempted$",
		ps, populator, mapper, populator, populator));
}

TEST_F(readers, a_result_does_not_give_the_guess_as_owner)
{
	const char *whole, *stuck;

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	stage->populator = populator_stall();
	populator_queue_mapper();
	whole = json_text(reader_json(reader_run("--by lock,owner -d 0.2 --json")), "stuck");
	EXPECT_TRUE(text_matches(whole, "mmap_lock"));
	/* It is named once, as the process whose lock this is. */
	stuck = strstr(whole, "\"object\": \"populator[");
	ASSERT_NE(NULL, stuck);
	EXPECT_EQ(strstr(whole, "populator"), strstr(stuck, "populator"));
	EXPECT_FALSE(strstr(strchr(stuck, '['), "populator"));
}

static void visit(void)
{
	pin_to(OTHER_CPU);
	populator_read_cmdline();
	stage->visitor_has_left = true;
}

static void visit_and_compute(void)
{
	visit();
	for (;;)
		;
}

static void visit_and_return(void)
{
	visit();
	await_state(stage->populator.mapper, 'D');
	populator_read_cmdline();
}

/* The visitor is the last to enter, and leaves the populator as the only reader. */
static bool play_visit(void (*visitor_does)(void), char final_state)
{
	pid_t visitor;

	stage->populator = populator_stall();
	stage->visitor_has_left = false;
	visitor = actor_start("visitor", visitor_does);
	WAIT_UNTIL(stage->visitor_has_left);
	populator_queue_mapper();
	return populator_await_reader(visitor, final_state);
}

static void expect_no_guess(struct __test_metadata *_metadata, void (*visitor_does)(void),
			    char final_state)
{
	json_object *row;
	bool is_staged;

	PLAY_UNTIL(is_staged = play_visit(visitor_does, final_state), is_staged, OVERTAKEN);
	/* A running guess is checked only for a wait that lasts. */
	usleep(100000);
	row = rows_one(reader_json(reader_run("waiters -v --json")),
		       "tid=%d symbol=mmap_lock read_held=true owner_tid=-1",
		       stage->populator.mapper);
	EXPECT_EQ(NULL, json_object_object_get(row, "guess_tid"))
	TH_LOG("%s", json_object_to_json_string(row));
	EXPECT_STREQ("false", json_text(row, "possible_deadlock"));
}

TEST_F(readers, one_that_has_left_and_sleeps_is_not_named)
{
	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	expect_no_guess(_metadata, visit, 'S');
}

TEST_F(readers, one_that_has_left_and_computes_is_not_named)
{
	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	expect_no_guess(_metadata, visit_and_compute, 'R');
}

TEST_F(readers, one_that_has_left_and_waits_again_is_not_named)
{
	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	expect_no_guess(_metadata, visit_and_return, 'D');
}

struct moment {
	int64_t ns;
	long sleeps;
};

static struct moment this_moment(void)
{
	struct rusage usage;
	struct timespec now;

	REQUIRE(!getrusage(RUSAGE_THREAD, &usage) && !clock_gettime(CLOCK_MONOTONIC, &now));
	return (struct moment){ now.tv_sec * 1000000000LL + now.tv_nsec, usage.ru_nvcsw };
}

/* Returns whether the call since @before has slept. */
static bool account_call(struct moment before)
{
	struct moment after = this_moment();

	if (after.sleeps == before.sleeps)
		stage->awake_ns += after.ns - before.ns;
	return after.sleeps != before.sleeps;
}

static void grow_and_map(void)
{
	map_memory(MONITORED_BYTES, MAP_POPULATE);
	stage->target_is_large = true;
	WAIT_UNTIL(stage->rounds_asked);
	for (int slept = 0; slept < MONITORED_SLEEPS; usleep(1000)) {
		struct moment before = this_moment();
		void *page = map_memory(getpagesize(), 0);

		slept += account_call(before);
		before = this_moment();
		REQUIRE(!munmap(page, getpagesize()));
		slept += account_call(before);
	}
	stage->rounds_done++;
}

static void watch_memory(void)
{
	for (;;) {
		read_proc(stage->target, "smaps_rollup");
		stage->monitor_has_read = true;
	}
}

TEST_F(readers, a_monitor_is_blamed_as_the_last_reader_to_leave)
{
	int64_t waited_ns, asleep_ns, blame_ns, in_rollup_ns = 0;
	json_object *result, *rows;
	struct reader *reader;
	pid_t monitor;

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	if (access("/proc/self/smaps_rollup", F_OK))
		SKIP(return, "this kernel has no smaps_rollup");
	stage->target = actor_start("service", grow_and_map);
	WAIT_UNTIL(stage->target_is_large);
	monitor = actor_start("monitor", watch_memory);
	WAIT_UNTIL(stage->monitor_has_read);
	reader = reader_begin("--by lock,owner -v --json -Y rwsem -p %d", stage->target);
	stage->rounds_asked++;
	WAIT_UNTIL(stage->rounds_done);
	result = capture_result(reader);

	waited_ns = rows_sum(result, "wait_total_ns", "symbol=mmap_lock");
	blame_ns = rows_sum(result, "blame_ns", "symbol=mmap_lock owner_tid=%d", monitor);
	/* A release shows only in its wake-up, and a waiter that is still awake needs none. */
	asleep_ns = waited_ns - stage->awake_ns;
	TH_LOG("the monitor has %lld of %lld ns, of which at least %lld asleep",
	       (long long)blame_ns, (long long)waited_ns, (long long)asleep_ns);
	EXPECT_GE(rows_waits(result, "symbol=mmap_lock owner_tid=%d", monitor),
		  MONITORED_SLEEPS * 95 / 100);
	EXPECT_GE(blame_ns, asleep_ns * 95 / 100);
	EXPECT_EQ(waited_ns,
		  blame_ns + rows_sum(result, "blame_ns", "symbol=mmap_lock owner_tid=-1"));

	rows = json_at(result, "rows");
	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		json_object *row = json_object_array_get_idx(rows, i);

		if (json_number(row, "owner_tid") == monitor &&
		    !strcmp(json_text(row, "owner_origin"), "release") &&
		    strstr(json_text(row, "owner_stack"), "show_smaps_rollup+"))
			in_rollup_ns += json_number(row, "last_reader_ns");
	}
	EXPECT_GE(in_rollup_ns, blame_ns * 95 / 100)
	TH_LOG("%s", json_object_to_json_string(rows));
}

TEST_HARNESS_MAIN
