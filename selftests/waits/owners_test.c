// SPDX-License-Identifier: GPL-2.0
/* -o -v: what the owner of a lock was doing. */
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "lib/accuracy.h"
#include "lib/affinity.h"
#include "lib/links.h"

#define OWNERS "-a --json --by owner,thread -v"
#define MAX_ATTEMPTS 20
#define SPAWNERS 4
#define BRIEF_HOLDERS 10000

FIXTURE(owner)
{
	struct links links;
	int device;
};

FIXTURE_SETUP(owner)
{
	load_modules("");
	self->device = device_open();
}

FIXTURE_TEARDOWN(owner)
{
	links_end(&self->links);
	close(self->device);
}

static bool begins_in(json_object *row, const char *function)
{
	const char *symbol = json_text(row, "owner_stack/0/symbol");

	if (!strncmp(symbol, function, strlen(function)))
		return true;
	fprintf(stderr, "# not in %s: %s\n", function, json_object_to_json_string(row));
	return false;
}

/* A waiter that is killed gets no release, and so has the stack from when its wait began. */
static void wait_and_give_up(struct links *links, enum known_link_lock lock, int steps)
{
	pid_t waiter = links_add(links, "waiter", (struct known_link){ .wants = lock });

	links_await_steps(links, steps);
	links_await_sleep(waiter);
	links_kill(links, waiter);
}

static void expect_sleeper_named(struct __test_metadata *_metadata, struct links *links,
				 enum known_link_lock lock)
{
	pid_t holder = links_add(links, "holder", (struct known_link){ .holds = lock });
	struct reader *json = reader_begin(OWNERS " -S known_link_takes");
	struct reader *table = reader_begin("-a -o -v -S known_link_takes");
	json_object *row;

	links_await_steps(links, 1);
	links_await_sleep(holder);
	wait_and_give_up(links, lock, 2);

	row = rows_one(capture_result(json), "comm=waiter owner_tid=%d", holder);
	EXPECT_STREQ("asleep", json_text(row, "owner_state"));
	EXPECT_STREQ("sleep", json_text(row, "owner_origin"));
	EXPECT_TRUE(begins_in(row, "known_link_sleeps+"));
	EXPECT_TRUE(text_matches(reader_end(table)->out,
				 " asleep .*\n\t\t\twhere the owner slept:$"));
	EXPECT_NE(NULL, strstr(table->out, "known_link_sleeps+"));
}

TEST_F(owner, asleep_with_a_mutex)
{
	expect_sleeper_named(_metadata, &self->links, KNOWN_LINK_MUTEX);
}

TEST_F(owner, asleep_with_a_rwsem)
{
	expect_sleeper_named(_metadata, &self->links, KNOWN_LINK_RWSEM);
}

TEST_F(owner, preempted_by_its_waiter)
{
	struct reader *reader = reader_begin(OWNERS);
	json_object *row;
	pid_t holder;

	pin_to(0);
	holder = links_add(&self->links, "holder",
			   (struct known_link){ KNOWN_LINK_MUTEX, .runs = 1 });
	links_await_steps(&self->links, 1);
	wait_and_give_up(&self->links, KNOWN_LINK_MUTEX, 2);

	row = rows_one(capture_result(reader), "comm=waiter owner_tid=%d", holder);
	EXPECT_STREQ("preempted", json_text(row, "owner_state"));
	EXPECT_STREQ("sleep", json_text(row, "owner_origin"));
	/* With full preemption it may be inside what the loop calls. */
	EXPECT_NE(NULL, strstr(json_text(row, "owner_stack"), "known_link_runs+"))
	TH_LOG("%s", json_text(row, "owner_stack"));
	EXPECT_EQ(NULL, strstr(json_text(row, "owner_stack"), "schedule"));
	EXPECT_EQ(NULL, strstr(json_text(row, "owner_stack"), "sysvec"));
}

/* The holder runs on CPU 1, with a lock that it had to wait for. Returns the next waiter's row. */
static json_object *wait_behind_runner(struct links *links, int device)
{
	struct reader *reader = reader_begin(OWNERS " -Y mutex,rt-mutex");
	pid_t first, runner, waiter;
	json_object *result;

	first = links_add(links, "first", (struct known_link){ .holds = KNOWN_LINK_MUTEX });
	pin_to(1);
	runner = links_add(links, "runner",
			   (struct known_link){ .wants = KNOWN_LINK_MUTEX, .runs = 1 });
	pin_to(0);
	links_await_steps(links, 2);
	links_await_sleep(runner);
	links_kill(links, first);
	links_await_steps(links, 3);
	waiter = links_add(links, "waiter", (struct known_link){ .wants = KNOWN_LINK_MUTEX });
	links_await_steps(links, 4);
	WAIT_UNTIL(device_status(device, LOCKSTAT_CAPTURE_STANDING).open_waits);
	/* A release wakes only a waiter that has stopped spinning and gone to sleep. */
	links_await_sleep(waiter);
	links_kill(links, runner);
	links_await_steps(links, 5);
	result = capture_result(reader);
	links_end(links);
	if (!rows_count(result, "tid=%d owner_tid=%d owner_state=running", waiter, runner))
		return NULL;
	return rows_one(result, "tid=%d owner_tid=%d", waiter, runner);
}

TEST_F(owner, running)
{
	json_object *row;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "a running owner takes two CPUs");
	row = wait_behind_runner(&self->links, self->device);
	/* Any kernel thread may have preempted it just then. */
	for (int attempts = 1; !row && attempts < MAX_ATTEMPTS; attempts++) {
		log_retry("no wait began behind a running owner");
		row = wait_behind_runner(&self->links, self->device);
	}
	ASSERT_NE(NULL, row);
	EXPECT_STREQ("release", json_text(row, "owner_origin"));
	EXPECT_TRUE(begins_in(row, "known_link_drops+"));
}

/* For a lock that records no holder. @part, unless it is NULL, is what must have all the blame. */
static void expect_only_a_release_names_it(struct __test_metadata *_metadata, enum known_kind kind,
					   const char *releaser, const char *part)
{
	bool named = known_holder_is_named(kind);
	struct known known = {};
	struct reader *reader;
	json_object *row;

	SKIP_UNLESS_POSSIBLE(return, kind);
	ASSERT_EQ(0, known_start(&known));
	reader = reader_begin("--tid %d --json --by lock,owner -v", known.waiter_tid);
	ASSERT_EQ(0, known_run(&known, kind, 3));
	row = rows_one(capture_result(reader), "symbol=%s", known_names(kind).lock);
	known_stop(&known);

	EXPECT_EQ(3, json_number(row, "contended"));
	EXPECT_EQ(named ? known.holder_tid : LOCKSTAT_TASK_UNKNOWN, json_number(row, "owner_tid"));
	EXPECT_STREQ(named ? "release" : "none", json_text(row, "owner_origin"));
	if (named)
		EXPECT_TRUE(begins_in(row, releaser));
	if (part)
		EXPECT_EQ(json_number(row, "wait_total_ns"), json_number(row, part));
}

TEST_F(owner, of_a_semaphore)
{
	expect_only_a_release_names_it(_metadata, KNOWN_SEMAPHORE, "known_release_semaphore+",
				       "released_ns");
}

TEST_F(owner, of_a_read_held_rwsem)
{
	expect_only_a_release_names_it(_metadata, KNOWN_RWSEM_BEHIND_READER,
				       "known_release_rwsem_read+", "last_reader_ns");
}

TEST_F(owner, of_a_percpu_rwsem)
{
	if (!kernel_has("percpu_rwsem_wait"))
		SKIP(return, NO_PERCPU_SLOW_PATH);
	/* Where every writer is traced, the holder is seen to take the lock. */
	expect_only_a_release_names_it(_metadata, KNOWN_PERCPU_READ, "known_release_percpu_write+",
				       kernel_has("percpu_writers") ? NULL : "released_ns");
}

TEST_F(owner, of_a_spinlock)
{
	expect_only_a_release_names_it(_metadata, KNOWN_SPINLOCK, "known_", NULL);
}

static void *hold_briefly(void *fd)
{
	REQUIRE(!ioctl(*(int *)fd, KNOWN_IOC_HOLD_BRIEFLY));
	return NULL;
}

static void *spawn_holders(void *fd)
{
	struct lockstat_waiters waiters = { .size = sizeof(waiters) };
	int device = device_open();
	pthread_t holder;

	prctl(PR_SET_NAME, "brief");
	for (int i = 0; i < BRIEF_HOLDERS / SPAWNERS; i++) {
		REQUIRE(!pthread_create(&holder, NULL, hold_briefly, fd));
		if (i % 50 == 0)
			REQUIRE(!device_ioctl(device, LOCKSTAT_IOC_WAITERS, &waiters));
		pthread_join(holder, NULL);
	}
	close(device);
	return NULL;
}

/* Each thread takes the lock once and exits, while the others read its stack. */
TEST_F(owner, exits_at_once)
{
	struct reader *reader =
		reader_begin("-a --json -o -v -M 32768 -L known_brief_mutex -Y mutex,rt-mutex");
	int fd = open(KNOWN_DEVICE, O_RDWR | O_CLOEXEC);
	pthread_t spawners[SPAWNERS];
	json_object *result;
	int64_t waits;

	/* Enough to race. With more, an emulator's host stalls each exit's TLB flush. */
	try_pin(0, 0, 1);
	for (int i = 0; i < SPAWNERS; i++)
		ASSERT_EQ(0, pthread_create(&spawners[i], NULL, spawn_holders, &fd));
	for (int i = 0; i < SPAWNERS; i++)
		pthread_join(spawners[i], NULL);
	close(fd);
	result = capture_result(reader);

	waits = rows_waits(result, "");
	TH_LOG("%lld waits, %lld with their owner's stack", (long long)waits,
	       (long long)rows_waits(result, "owner_stack=*known_hold_briefly*"));
	EXPECT_GT(rows_waits(result, "owner_comm=brief owner_stack=*known_hold_briefly*"), 0);
	EXPECT_EQ(waits,
		  rows_waits(result, "owner_comm=brief") + rows_waits(result, "owner_tid=-1"));
	EXPECT_EQ(0, lost_waits(result));
}

TEST_HARNESS_MAIN
