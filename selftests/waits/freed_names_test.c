// SPDX-License-Identifier: GPL-2.0
/* Locks in slab objects keep their names once the memory is freed, and another kind has it. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include "lib/affinity.h"
#include "lib/facts.h"
#include "lib/mount.h"
#include "modules/passing_cache.h"
#include "waits/lasting.h"

#define FILES 8
/* So many lie between two of those that their slabs hold nothing else, and are given back. */
#define SPACING 64
#define MAPPING_ROUNDS 3
#define MAX_TRIES 10

#define CACHE(name) PARAMETER("passing_cache", name)
#define WATCH "watch --json -a --min-wait 0 "

/* A process that does one thing each time that it is told to. */
struct actor {
	pid_t pid;
	int orders[2], replies[2];
};

static void actor_start(struct actor *actor, const char *name, void (*act)(int argument))
{
	int argument;

	REQUIRE(!pipe2(actor->orders, O_CLOEXEC) && !pipe2(actor->replies, O_CLOEXEC));
	actor->pid = fork();
	REQUIRE(actor->pid >= 0);
	if (actor->pid)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, name);
	while (read(actor->orders[0], &argument, sizeof(argument)) > 0) {
		act(argument);
		REQUIRE(write(actor->replies[1], "", 1) == 1);
	}
	_exit(0);
}

static void actor_order(struct actor *actor, int argument)
{
	REQUIRE(write(actor->orders[1], &argument, sizeof(argument)) > 0);
}

static void actor_await(struct actor *actor)
{
	char reply;

	REQUIRE(read(actor->replies[0], &reply, 1) == 1);
}

static void actor_stop(struct actor *actor)
{
	REQUIRE(!kill(actor->pid, SIGKILL) && waitpid(actor->pid, NULL, 0) > 0);
}

/* The lock must be held. */
static void begin_wait(struct actor *actor, int argument)
{
	actor_order(actor, argument);
	WAIT_UNTIL(parameter_number(LOCK_HOLDER("contended")));
}

static void end_wait(struct actor *actor)
{
	text_write(LOCK_HOLDER("release"), "1");
	actor_await(actor);
}

/* clang-format off */
FIXTURE(freed) { };
FIXTURE_VARIANT(freed) { bool hidden; };
FIXTURE_VARIANT_ADD(freed, shown) { false };
FIXTURE_VARIANT_ADD(freed, hidden) { true };
/* clang-format on */

/* Each CPU keeps the pages that it has freed to itself. */
FIXTURE_SETUP(freed)
{
	try_pin(0, 0, 0);
	module_load("lock_holder", "");
	module_load("passing_cache", "");
	/* A test that was aborted may have left a lock held. */
	text_write(LOCK_HOLDER("release"), "1");
	restart_standing();
	if (variant->hidden)
		hide_addresses();
	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
}

FIXTURE_TEARDOWN(freed)
{
	text_write(LOCK_HOLDER("release"), "1");
}

static int open_numbered(int number)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/tmp/%d", number);
	fd = open(path, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
	REQUIRE(fd >= 0);
	return fd;
}

static void write_numbered(int number)
{
	int fd = open_numbered(number);

	REQUIRE(write(fd, "", 1) == 1 && !close(fd));
}

/* The writer waits once for each of FILES files, which are then deleted. */
static void contend_on_files(unsigned long *locks)
{
	struct actor writer;

	for (int i = 0; i < (FILES + 1) * SPACING; i++)
		close(open_numbered(i));
	actor_start(&writer, "writer", write_numbered);
	for (int i = 0; i < FILES; i++) {
		int number = (i + 1) * SPACING, fd = open_numbered(number);

		text_write(LOCK_HOLDER("inode"), "%d", fd);
		locks[i] = parameter_number(LOCK_HOLDER("address"));
		begin_wait(&writer, number);
		end_wait(&writer);
		close(fd);
	}
	actor_stop(&writer);
	REQUIRE(!umount("/tmp"));
}

/* Inodes are freed after a grace period, and their cache holds on to some empty slabs. */
static bool squat_on_one(const unsigned long *locks)
{
	int fd = open(CACHE("squat"), O_WRONLY | O_CLOEXEC);
	bool done = false;

	text_write("/sys/kernel/slab/shmem_inode_cache/shrink", "1");
	for (int i = 0; !done && i < FILES; i++)
		done = dprintf(fd, "%lu", locks[i]) > 0;
	close(fd);
	return done;
}

static void reuse_memory_of(const unsigned long *locks)
{
	for (int tries = 1;; tries++) {
		usleep(100000);
		if (squat_on_one(locks))
			return;
		REQUIRE(tries < MAX_TRIES);
		log_retry("no freed inode's memory could be had");
		REQUIRE(!module_try_load("passing_cache", ""));
	}
}

TEST_F(freed, deleted_files_are_all_found_by_name)
{
	struct reader *locks, *threads, *watch;
	unsigned long addresses[FILES];
	struct json_object *results[3];

	if (!kernel_has("btf"))
		SKIP(return, NO_TYPES);
	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	locks = reader_begin("--json -a -l");
	threads = reader_begin("--json -a -t -M 16 -L inode.i_rwsem");
	watch = reader_begin(WATCH "-L inode.i_rwsem");
	contend_on_files(addresses);
	reuse_memory_of(addresses);
	/* More locks than the view by thread has rows. */
	text_write(CACHE("visit"), "flood");

	results[0] = reader_json(reader_end(locks));
	results[1] = RESULT_OF("-l");
	results[2] = RESULT_OF("-l -L inode.i_rwsem");
	for (size_t i = 0; i < ARRAY_SIZE(results); i++) {
		EXPECT_EQ(FILES,
			  rows_waits(results[i], "symbol=inode.i_rwsem slab=&shmem_inode_cache+*"));
		EXPECT_EQ(0, rows_count(results[i], "symbol=&squatters*"));
	}
	EXPECT_EQ(FILES, rows_count(reader_events(watch), "comm=writer symbol=inode.i_rwsem"));
	results[0] = reader_json(reader_end(threads));
	EXPECT_EQ(FILES, rows_waits(results[0], "comm=writer"));
	EXPECT_EQ(0, rows_count(results[0], "other=true"));
}

/* An address of both lists, which have commas between their numbers, or 0. */
static unsigned long in_both(char *some, const char *others)
{
	for (char *number; (number = strtok_r(some, ",\n", &some));) {
		if (strstr(others, number))
			return strtoul(number, NULL, 10);
	}
	return 0;
}

/* Returns how many waits each cache has had by the time that both had a lock at @address. */
static int replace_cache(unsigned long *address)
{
	for (int tries = 1;; tries++) {
		char *apples;

		text_write(CACHE("visit"), "apples");
		apples = parameter_text(CACHE("addresses"));
		text_write(CACHE("visit"), "pears");
		*address = in_both(apples, parameter_text(CACHE("addresses")));
		if (*address)
			return tries * PASSING_OBJECTS;
		REQUIRE(tries < MAX_TRIES);
		log_retry("the second cache got other memory");
	}
}

#define IN_CACHE(name) "symbol=&" name "+%#x", PASSING_LOCK_OFFSET

TEST_F(freed, a_cache_in_the_place_of_another_has_its_own_rows)
{
	struct reader *private = reader_begin("--json -a -l"), *filtered;
	struct reader *watch = reader_begin(WATCH "-Y semaphore --rate 100000");
	struct json_object *results[3], *events;
	unsigned long address;
	int waits = replace_cache(&address);

	module_unload("passing_cache");
	results[0] = reader_json(reader_end(private));
	results[1] = RESULT_OF("-l");
	text_write("/tmp/saved", "%s", reader_run("--json --by lock,caller")->out);
	results[2] = RESULT_OF("-l -i /tmp/saved");
	for (size_t i = 0; i < ARRAY_SIZE(results); i++) {
		EXPECT_EQ(waits, rows_waits(results[i], IN_CACHE("apples")));
		EXPECT_EQ(waits, rows_waits(results[i], IN_CACHE("pears")));
		if (!variant->hidden)
			EXPECT_EQ(2,
				  rows_count(results[i], "address=%#lx type=semaphore", address));
	}
	events = reader_events(watch);
	EXPECT_EQ(waits, rows_count(events, IN_CACHE("apples")));
	EXPECT_EQ(waits, rows_count(events, IN_CACHE("pears")));

	/* Only rows have these names now. */
	EXPECT_EQ(waits, rows_waits(RESULT_OF("-L '&apples'"), ""));
	filtered = reader_begin("--json -a -t -M 16 -L '&pears+%#x'", PASSING_LOCK_OFFSET);
	module_load("passing_cache", "");
	waits = replace_cache(&address);
	results[0] = reader_json(reader_end(filtered));
	EXPECT_EQ(waits, rows_waits(results[0], "tid=%d", getpid()));
	EXPECT_EQ(1, rows_count(results[0], ""));
}

static void map_a_page(int unused)
{
	REQUIRE(!munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1));
}

/* The debug kernel has no smaps_rollup, and the newest reads maps without the lock. */
static void read_rollup(int pid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid,
		 access("/proc/self/smaps_rollup", F_OK) ? "maps" : "smaps_rollup");
	REQUIRE(*parameter_text(path));
}

static void wait_for_mmap_lock(struct actor *actor, pid_t owner, bool look)
{
	text_write(LOCK_HOLDER("mmap"), "%d", owner);
	begin_wait(actor, owner);
	if (look)
		REQUIRE(text_matches(reader_run("waiters --json")->out,
				     "\"symbol\": ?\"mmap_lock\""));
	end_wait(actor);
}

TEST_F(freed, an_mmap_lock_has_one_name_whoever_waits)
{
	struct reader *threads, *locks, *watch;
	struct actor mapper, monitor;
	json_object *result;

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	actor_start(&mapper, "mapper", map_a_page);
	actor_start(&monitor, "monitor", read_rollup);
	threads = reader_begin("--json -a -t -L mmap_lock");
	locks = reader_begin("--json -l -p %d -Y rwsem", monitor.pid);
	watch = reader_begin(WATCH "-L mmap_lock");
	for (int i = 0; i < MAPPING_ROUNDS; i++) {
		wait_for_mmap_lock(&mapper, mapper.pid, !i);
		wait_for_mmap_lock(&monitor, mapper.pid, !i);
	}
	actor_stop(&mapper);

	result = reader_json(reader_end(threads));
	EXPECT_EQ(MAPPING_ROUNDS, rows_waits(result, "comm=mapper"));
	EXPECT_EQ(MAPPING_ROUNDS, rows_waits(result, "comm=monitor"));
	EXPECT_EQ(MAPPING_ROUNDS,
		  rows_count(reader_events(watch), "comm=monitor symbol=mmap_lock"));
	/* Here the owner's own waits are out of scope, and cannot tell what the lock is. */
	result = rows_one(reader_json(reader_end(locks)), "symbol=mmap_lock");
	EXPECT_EQ(MAPPING_ROUNDS, json_number(result, "contended"));
	EXPECT_EQ(2 * MAPPING_ROUNDS, rows_waits(RESULT_OF("-l -L mmap_lock"), "address=%s",
						 json_text(result, "address")));
	actor_stop(&monitor);
}

TEST_HARNESS_MAIN
