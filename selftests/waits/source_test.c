// SPDX-License-Identifier: GPL-2.0
/* The event source among others: stack traces, a live patch, and unloading under its waiters. */
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "lib/accuracy.h"
#include "lib/proc.h"
#include "lib/turns.h"

/* LOCKSTAT_CYCLES in the environment asks for a longer soak. */
#define DEFAULT_CYCLES "5"
#define SOAK_TIMEOUT 1500
#define WAITS_PER_CYCLE 20
#define LONG_SPIN_US 500000
#define QUEUE 50

/* Makes waits of one kind in threads of its own, round after round, until it is stopped. */
struct storm {
	enum known_kind kind;
	struct known known;
	pthread_t thread;
	atomic_bool over;
};

static void *blow(void *argument)
{
	struct storm *storm = argument;

	while (!storm->over)
		REQUIRE(!known_run(&storm->known, storm->kind, 1));
	return NULL;
}

static void storm_start(struct storm *storm)
{
	REQUIRE(!known_start(&storm->known));
	REQUIRE(!pthread_create(&storm->thread, NULL, blow, storm));
}

/* Returns how many waits it made. */
static __u64 storm_stop(struct storm *storm)
{
	storm->over = true;
	pthread_join(storm->thread, NULL);
	known_stop(&storm->known);
	return storm->known.measures[storm->kind].count;
}

static struct lockstat_status standing_status(void)
{
	int fd = device_open();
	struct lockstat_status status = device_status(fd, LOCKSTAT_CAPTURE_STANDING);

	close(fd);
	return status;
}

static bool is_loaded(void)
{
	return !access("/sys/module/lockstat", F_OK);
}

static bool stack_shows(pid_t tid, const char *function)
{
	return strstr(read_proc(tid, "stack"), function);
}

FIXTURE(source)
{
	struct known known;
};

FIXTURE_SETUP(source)
{
	load_modules("");
	ASSERT_EQ(0, known_start(&self->known));
}

FIXTURE_TEARDOWN(source)
{
	known_stop(&self->known);
}

/* A kretprobe would leave one bogus frame, here and in hung-task reports. */
TEST_F(source, sleepers_keep_their_stacks)
{
	static const enum known_kind kinds[] = { KNOWN_MUTEX, KNOWN_RWSEM_READ, KNOWN_RT_MUTEX,
						 KNOWN_SEMAPHORE, KNOWN_PERCPU_READ };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		ASSERT_EQ(0, known_begin(&self->known, kinds[i]));
		EXPECT_TRUE(stack_shows(self->known.waiter_tid, known_names(kinds[i]).caller));
		EXPECT_TRUE(stack_shows(self->known.waiter_tid, SYSCALL_DISPATCHER));
		ASSERT_EQ(0, known_end(&self->known));
	}
}

/* The probes lose that type alone, and say so. The tracepoints lose nothing. */
TEST_F(source, live_patch_on_a_slow_path)
{
	bool probes = !kernel_has("tracepoints");
	struct reader *reader;
	json_object *result;

	if (!kernel_has("x86"))
		SKIP(return, "only x86 has probes that a live patch could be in the way of");
	module_load("lockstat", "standing=0");
	module_load("rival", "");
	reader = reader_begin("--json -l --tid %d", self->known.waiter_tid);
	ASSERT_EQ(0, known_run(&self->known, KNOWN_SEMAPHORE, 2));
	ASSERT_EQ(0, known_run(&self->known, KNOWN_MUTEX, 3));
	result = capture_result(reader);
	module_unload("rival");

	EXPECT_EQ(3, rows_waits(result, "symbol=known_mutex"));
	/* A spin for the lock inside it, at the same address, is then a wait of its own. */
	EXPECT_EQ(probes ? 0 : 2, rows_waits(result, "symbol=known_semaphore type=semaphore"));
	EXPECT_EQ(probes, !!strstr(reader->err, "semaphore"));
	EXPECT_EQ(probes, !!strstr(reader->err, "live patch"));
	EXPECT_EQ(probes, !!strstr(reader_run("info")->out, "live patch"));

	reader = reader_begin("--json -l --tid %d", self->known.waiter_tid);
	ASSERT_EQ(0, known_run(&self->known, KNOWN_SEMAPHORE, 2));
	EXPECT_EQ(2, rows_waits(capture_result(reader), "symbol=known_semaphore"));
	EXPECT_EQ(NULL, strstr(reader->err, "live patch"));
}

/* Nothing ends these waits until the module has gone, and come back. */
TEST_F(source, unload_during_endless_sleep)
{
	static const enum known_kind kinds[] = { KNOWN_MUTEX, KNOWN_RWSEM_WRITE, KNOWN_RT_MUTEX,
						 KNOWN_SEMAPHORE, KNOWN_PERCPU_READ };
	struct known known[ARRAY_SIZE(kinds)] = {};
	const char *listing;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		known[i].waiters = kinds[i] == KNOWN_MUTEX ? QUEUE : 1;
		ASSERT_EQ(0, known_start(&known[i]));
		ASSERT_EQ(0, known_begin(&known[i], kinds[i]));
		EXPECT_EQ(!kernel_has("tracepoints"),
			  stack_shows(known[i].waiter_tid, "lockstat_timed_wait"));
	}
	module_unload("lockstat");
	EXPECT_FALSE(is_loaded());

	module_load("lockstat", "");
	listing = reader_run("waiters")->out;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *caller = known_names(kinds[i]).caller;

		EXPECT_NE(NULL, strstr(listing, caller)) TH_LOG("no %s in %s", caller, listing);
		EXPECT_TRUE(stack_shows(known[i].waiter_tid, caller));
		EXPECT_TRUE(stack_shows(known[i].waiter_tid, SYSCALL_DISPATCHER));
		EXPECT_FALSE(stack_shows(known[i].waiter_tid, "lockstat_timed_wait"));
	}
	module_unload("lockstat");

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		ASSERT_EQ(0, known_end(&known[i]));
		EXPECT_EQ(known[i].waiters, known[i].measures[kinds[i]].count);
		known_stop(&known[i]);
	}
}

static void do_nothing(int signal)
{
}

/* The lock call must still tell its caller how it went. */
TEST_F(source, wait_fails_after_unload)
{
	struct sigaction interrupting = { .sa_handler = do_nothing };
	struct player *quitter, *stayer;
	struct turns turns;

	ASSERT_EQ(0, sigaction(SIGUSR1, &interrupting, NULL));
	module_load("known_turns", "");
	turns_open(&turns, TURNS_MUTEX, 1, 3);
	turns_hold(&turns, PART("holder", .plan.gate = 1));
	quitter = turns_queue(&turns, PART("quitter"));
	stayer = turns_queue(&turns, PART("stayer"));
	module_unload("lockstat");

	ASSERT_EQ(0, syscall(SYS_tgkill, getpid(), quitter->tid, SIGUSR1));
	WAIT_UNTIL(turns_progress(&turns).sleepers == 1);
	turns_finish(&turns);
	EXPECT_TRUE(quitter->turns[0].failed);
	EXPECT_FALSE(stayer->turns[0].failed);
	turns_close(&turns);
}

TEST_F(source, unload_during_long_spin)
{
	struct storm storm = { KNOWN_SPINLOCK, { .hold_us = LONG_SPIN_US } };
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 16);
	int fd;

	SKIP_UNLESS_POSSIBLE(return, KNOWN_SPINLOCK);
	if (sysconf(_SC_NPROCESSORS_ONLN) < 3)
		SKIP(return, "unloading beside a spin takes three CPUs");

	/* Until a spin is open. Each is followed at once by the next. */
	storm_start(&storm);
	config.types = 1 << LOCKSTAT_TYPE_SPINLOCK;
	config.threads = DEVICE_LIST(&storm.known.waiter_tid, 1);
	fd = device_start(&config);
	WAIT_UNTIL(device_status(fd, LOCKSTAT_CAPTURE_PRIVATE).open_waits);
	close(fd);
	WAIT_UNTIL(standing_status().open_waits);
	module_unload("lockstat");

	EXPECT_FALSE(is_loaded());
	EXPECT_GT(storm_stop(&storm), 0);
}

TEST_F_TIMEOUT(source, load_and_unload_under_contention, SOAK_TIMEOUT)
{
	struct storm storms[] = {
		{ KNOWN_MUTEX, { .waiters = 4 } },
		{ KNOWN_RWSEM_WRITE, { .waiters = 4 } },
		{ KNOWN_SEMAPHORE, { .waiters = 4 } },
		{ KNOWN_SPINLOCK },
	};
	int cycles = atoi(getenv("LOCKSTAT_CYCLES") ?: DEFAULT_CYCLES);

	ASSERT_GT(cycles, 0);
	SKIP_UNLESS_POSSIBLE(return, KNOWN_SPINLOCK);
	for (size_t i = 0; i < ARRAY_SIZE(storms); i++)
		storm_start(&storms[i]);
	while (cycles--) {
		ASSERT_EQ(0, module_try_load("lockstat", ""));
		WAIT_UNTIL(standing_status().waits >= WAITS_PER_CYCLE);
	}
	module_unload("lockstat");
	for (size_t i = 0; i < ARRAY_SIZE(storms); i++)
		EXPECT_GT(storm_stop(&storms[i]), 0);
}

TEST_HARNESS_MAIN
