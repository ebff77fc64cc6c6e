// SPDX-License-Identifier: GPL-2.0
/* Who is named for a lock that readers hold, on the mmap_lock of real processes. */
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#include "lib/accuracy.h"
#include "lib/affinity.h"

#define MIB (1UL << 20)
#define POPULATED_BYTES (512 * MIB)
#define MONITORED_BYTES (64 * MIB)
#define MONITORED_SLEEPS 100
#define MAX_CHILDREN 4
/* The populator and the hog have this CPU to themselves. */
#define STARVED_CPU 0
#define OTHER_CPU 1
#define NO_RWSEM "writers of a PREEMPT_RT rwsem wait for an rt-mutex"

/* Every process of a test shares it. */
struct stage {
	pid_t children[MAX_CHILDREN];
	unsigned int nr_children;
	pid_t target; /* the process whose mmap_lock it is */
	atomic_int mapper; /* its thread that takes that for writing */
	atomic_int rounds_asked, rounds_done; /* of the mapper */
	atomic_bool hog_is_ready, populator_is_starved, visitor_has_left;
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
	stage = mmap(NULL, sizeof(*stage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	ASSERT_NE(MAP_FAILED, stage);
	CPU_CLR(STARVED_CPU, &cpus);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpus), &cpus));
}

FIXTURE_TEARDOWN(readers)
{
	for (unsigned int i = 0; i < stage->nr_children; i++)
		kill(stage->children[i], SIGKILL);
	for (unsigned int i = 0; i < stage->nr_children; i++)
		waitpid(stage->children[i], NULL, 0);
}

/* The process sleeps once @body has returned. */
static pid_t spawn(const char *name, void (*body)(void))
{
	pid_t pid = fork();

	REQUIRE(pid >= 0 && stage->nr_children < MAX_CHILDREN);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, name);
		/* Huge pages would make short work of the memory, and bring khugepaged in. */
		REQUIRE(!prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
		body();
		for (;;)
			pause();
	}
	stage->children[stage->nr_children++] = pid;
	return pid;
}

/* The text lasts until the next call. */
static const char *read_proc(pid_t tid, const char *name)
{
	static char text[4096];
	char path[64];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	REQUIRE(fd >= 0);
	length = read(fd, text, sizeof(text) - 1);
	REQUIRE(length >= 0);
	text[length] = '\0';
	close(fd);
	return text;
}

static void await_state(pid_t tid, const char *state)
{
	WAIT_UNTIL(strstr(read_proc(tid, "status"), state));
}

static void *map(size_t size, int flags)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags,
			    -1, 0);

	REQUIRE(memory != MAP_FAILED);
	return memory;
}

static void map_and_unmap_page(void)
{
	REQUIRE(!munmap(map(getpagesize(), 0), getpagesize()));
}

static void *map_when_asked(void *unused)
{
	prctl(PR_SET_NAME, "mapper");
	stage->mapper = gettid();
	for (;;) {
		usleep(2000);
		if (stage->rounds_done < stage->rounds_asked) {
			map_and_unmap_page();
			stage->rounds_done++;
		}
	}
	return NULL;
}

static void populate(void)
{
	pthread_t mapper;

	REQUIRE(!pthread_create(&mapper, NULL, map_when_asked, NULL));
	/* After a rehearsal the mapper takes no page fault, which would make it the last reader. */
	stage->rounds_asked++;
	WAIT_UNTIL(stage->rounds_done && stage->hog_is_ready);
	pin_to(STARVED_CPU);
	REQUIRE(!sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}));
	map(POPULATED_BYTES, MAP_POPULATE);
}

static size_t resident_bytes(pid_t pid)
{
	return strtoul(strchr(read_proc(pid, "statm"), ' '), NULL, 10) * getpagesize();
}

/* It shares the populator's CPU, so a slow host cannot make it miss the moment. */
static void starve_populator(void)
{
	pin_to(STARVED_CPU);
	stage->hog_is_ready = true;
	WAIT_UNTIL(resident_bytes(stage->target) > 8 * MIB);
	for (;;)
		stage->populator_is_starved = true;
}

/* The target's first thread then holds the lock for reading, and gets next to no time to finish. */
static void stall_populator(void)
{
	stage->target = spawn("populator", populate);
	spawn("hog", starve_populator);
	WAIT_UNTIL(stage->populator_is_starved);
}

static void queue_mapper(void)
{
	stage->rounds_asked++;
	await_state(stage->mapper, "State:\tD");
}

static void read_cmdline(void)
{
	read_proc(stage->target, "cmdline");
}

static pid_t queue_ps(void)
{
	pid_t ps = spawn("ps", read_cmdline);

	await_state(ps, "State:\tD");
	return ps;
}

TEST_F(readers, chain_leads_past_the_queued_writer_to_the_reader)
{
	json_object *result, *row;
	pid_t populator, mapper, ps;

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	stall_populator();
	queue_mapper();
	ps = queue_ps();
	populator = stage->target;
	mapper = stage->mapper;

	result = reader_json(reader_run("waiters -v --max-stack 16 --json"));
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

	EXPECT_TRUE(
		text_matches(reader_run("waiters")->out,
			     "^chain: ps \\(%d\\)\n"
			     "    waits for mmap_lock behind the queued writer mapper \\(%d\\),\n"
			     "    who waits for mmap_lock behind its readers,\n"
			     "    among them, at a guess, populator \\(%d\\),\n"
			     "    who is preempted$",
			     ps, mapper, populator));
}

TEST_F(readers, a_result_does_not_give_the_guess_as_owner)
{
	const char *stuck;

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	stall_populator();
	queue_mapper();
	stuck = json_text(reader_json(reader_run("--by lock,owner -d 0.2 --json")), "stuck");
	EXPECT_TRUE(text_matches(stuck, "mmap_lock"));
	EXPECT_FALSE(strstr(stuck, "populator"));
}

static void visit(void)
{
	pin_to(OTHER_CPU);
	read_cmdline();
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
	await_state(stage->mapper, "State:\tD");
	read_cmdline();
}

/* The visitor is the last to enter, and leaves the populator as the only reader. */
static void expect_no_guess(struct __test_metadata *_metadata, void (*visitor_does)(void),
			    const char *final_state)
{
	json_object *row;
	pid_t visitor;

	stall_populator();
	visitor = spawn("visitor", visitor_does);
	WAIT_UNTIL(stage->visitor_has_left);
	queue_mapper();
	await_state(visitor, final_state);
	/* A running guess is checked only for a wait that lasts. */
	usleep(100000);
	row = rows_one(reader_json(reader_run("waiters -v --json")),
		       "tid=%d symbol=mmap_lock read_held=true owner_tid=-1", stage->mapper);
	EXPECT_EQ(NULL, json_object_object_get(row, "guess_tid"))
	TH_LOG("%s", json_object_to_json_string(row));
	EXPECT_STREQ("false", json_text(row, "possible_deadlock"));
}

TEST_F(readers, one_that_has_left_and_sleeps_is_not_named)
{
	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	expect_no_guess(_metadata, visit, "State:\tS");
}

TEST_F(readers, one_that_has_left_and_computes_is_not_named)
{
	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	expect_no_guess(_metadata, visit_and_compute, "State:\tR");
}

TEST_F(readers, one_that_has_left_and_waits_again_is_not_named)
{
	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	expect_no_guess(_metadata, visit_and_return, "State:\tD");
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
	map(MONITORED_BYTES, MAP_POPULATE);
	stage->target_is_large = true;
	WAIT_UNTIL(stage->rounds_asked);
	for (int slept = 0; slept < MONITORED_SLEEPS; usleep(1000)) {
		struct moment before = this_moment();
		void *page = map(getpagesize(), 0);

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
	stage->target = spawn("service", grow_and_map);
	WAIT_UNTIL(stage->target_is_large);
	monitor = spawn("monitor", watch_memory);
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
