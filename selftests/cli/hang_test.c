// SPDX-License-Identifier: GPL-2.0
/* Waits that no row has: those that do not end, and those older than the capture or the module. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>

#include "lib/accuracy.h"
#include "lib/affinity.h"
#include "lib/clock.h"
#include "lib/frozen.h"
#include "lib/links.h"

#define CGROUP "/lockstat-hang"
#define CGROUP_DIRECTORY "/sys/fs/cgroup" CGROUP
#define SAVED "/mnt/"
#define MSEC 1000000LL

#define FROZEN "stuck: 3 tasks on .*\\(%s\\) of /mnt/root, the longest for [0-9.]+ m?s, in [a-z_]"

FIXTURE(hang)
{
	struct known known;
	struct links links;
	struct frozen frozen;
};

FIXTURE_SETUP(hang)
{
	module_load("known_waits", "");
}

FIXTURE_TEARDOWN(hang)
{
	known_stop(&self->known);
	links_end(&self->links);
	frozen_end(&self->frozen);
	rmdir(CGROUP_DIRECTORY "/below");
	rmdir(CGROUP_DIRECTORY);
}

/* The groups of one of a result's lists, in the form that rows_one() and the like take. */
static json_object *groups(json_object *result, const char *list)
{
	json_object *rows = json_object_new_object();

	json_object_object_add(rows, "rows", json_at(json_at(result, list), "groups"));
	return rows;
}

TEST_F(hang, wait_begins_before_the_capture_and_ends_during_it)
{
	struct known_names names = known_names(KNOWN_MUTEX);
	int64_t began_ns, least_ns;
	json_object *result, *group;
	struct reader *reader;

	module_load("lockstat", "");
	ASSERT_EQ(0, known_start(&self->known));
	began_ns = now_ns();
	ASSERT_EQ(0, known_begin(&self->known, KNOWN_MUTEX));
	least_ns = -now_ns();
	usleep(200000);
	least_ns += now_ns();
	reader = reader_begin("-l --json -p %d", getpid());
	ASSERT_EQ(0, known_end(&self->known));
	result = capture_result(reader);

	EXPECT_EQ(0, rows_count(result, "symbol=%s", names.symbol));
	EXPECT_EQ(0, json_number(result, "stuck/tasks"));
	group = rows_one(groups(result, "began_earlier"), "symbol=%s type=%s caller=%s+0x* tasks=1",
			 names.symbol, names.type, names.caller);
	EXPECT_GE(json_number(group, "age_ns"), least_ns);
	EXPECT_LE(json_number(group, "age_ns"), now_ns() - began_ns);
	EXPECT_TRUE(text_matches(reader->err, "waited during the capture: 1 task on %s.* at least ",
				 names.lock));
}

/* The module sees neither the begin of the first wait, nor any wait once the capture stops. */
TEST_F(hang, without_a_standing_capture)
{
	struct known_names old = known_names(KNOWN_MUTEX), new = known_names(KNOWN_RT_MUTEX);
	struct known second = {};
	struct reader *reader;
	json_object *last;

	module_load("lockstat", "standing=0");
	ASSERT_EQ(0, known_start(&self->known) ?: known_start(&second));
	ASSERT_EQ(0, known_begin(&self->known, KNOWN_MUTEX));
	links_await_sleep(self->known.waiter_tid);
	reader = reader_begin("-l --json -I 0.1 --tid %d,%d", self->known.waiter_tid,
			      second.waiter_tid);
	ASSERT_EQ(0, known_begin(&second, KNOWN_RT_MUTEX));
	ASSERT_TRUE(EVENTUALLY(reader_has_said(reader, "stuck: 1 task on some ") &&
			       reader_has_said(reader, "stuck: 1 task on known_rt_mutex")));
	ASSERT_EQ(0, known_end(&self->known));
	reader_end(reader);
	known_stop(&second);

	EXPECT_TRUE(text_matches(
		reader->err, "waited during the capture: 1 task on some %s, for at least .* in %s",
		old.type, old.caller));
	*strrchr(reader->out, '\n') = '\0';
	last = json_tokener_parse(strrchr(reader->out, '\n'));
	EXPECT_EQ(1, json_number(last, "open_waits"));
	rows_one(groups(last, "stuck"), "symbol=%s tasks=1", new.symbol);
}

TEST_F(hang, frozen_filesystem)
{
	struct reader *intervals, *watch, *reader;
	const pid_t *writers = self->frozen.writers;
	int64_t before_ns, frozen_ns;
	json_object *result;

	if (frozen_obstacle())
		SKIP(return, "%s", frozen_obstacle());
	module_load("lockstat", "");
	frozen_start(&self->frozen);
	/* Whatever the writers met, the file needs a row that is gone afterwards. */
	reader = reader_begin("-a --by lock,caller,thread --json --output " SAVED "before");
	ASSERT_EQ(0, known_time_out(1));
	reader_end(reader);
	before_ns = now_ns();
	frozen_freeze(&self->frozen);
	frozen_ns = now_ns();

	intervals = reader_begin("-I 0.1 -x , -p %d,%d,%d", writers[0], writers[1], writers[2]);
	watch = reader_begin("watch -p %d", writers[0]);
	reader = reader_run("-d 0.2 --by lock,caller,thread --json --output " SAVED "after");
	EXPECT_TRUE(text_matches(reader->err, FROZEN, FROZEN_TYPE));
	EXPECT_TRUE(text_matches(reader_end(intervals)->err, FROZEN "(.*\n)+.*" FROZEN, FROZEN_TYPE,
				 FROZEN_TYPE));
	EXPECT_TRUE(text_matches(reader_end(watch)->err, "stuck: 1 task on .*%s", FROZEN_TYPE));

	reader = reader_run("-i " SAVED "after -l --json");
	result = reader_json(reader);
	EXPECT_TRUE(text_matches(reader->err, FROZEN, FROZEN_TYPE));
	EXPECT_LE(FROZEN_WRITERS, json_number(result, "open_waits"));
	EXPECT_EQ(FROZEN_WRITERS,
		  rows_sum(groups(result, "stuck"), "tasks", "type=%s", FROZEN_TYPE));
	EXPECT_GE(json_number(result, "stuck/groups/0/age_ns"), 200 * MSEC);
	EXPECT_LE(json_number(result, "stuck/groups/0/age_ns"), now_ns() - before_ns);

	reader = reader_run("diff -t " SAVED "before " SAVED "after");
	EXPECT_TRUE(text_matches(reader->out, " stuck +" FROZEN_WRITER_NAME "$"));
	EXPECT_FALSE(strstr(reader->out, "vanished"));
	EXPECT_TRUE(text_matches(reader->err, "after: " FROZEN, FROZEN_TYPE));

	/* In a capture as long as the standing one, it takes a second to be stuck. */
	WAIT_UNTIL(now_ns() - frozen_ns > 1100 * MSEC);
	frozen_ns = now_ns() - frozen_ns;
	reader = reader_run("metrics");
	ASSERT_TRUE(text_matches(reader->out, "^lockstat_stuck_tasks\\{.*%s.*} 3$", FROZEN_TYPE));
	EXPECT_GE(atof(strchr(strstr(reader->out, "\nlockstat_oldest_wait_seconds "), ' ')),
		  0.99 * frozen_ns / 1e9);

	frozen_end(&self->frozen);
	result = groups(reader_json(reader_run("--json")), "stuck");
	EXPECT_EQ(0, rows_count(result, "type=pcpu*"));
	EXPECT_EQ(0, rows_count(result, "type=%s", FROZEN_TYPE));
}

/* Leaves a holder, a task stuck on an rwsem and two on a mutex, and only then loads lockstat. */
static void hang_before_insmod(struct links *links)
{
	static const struct known_link chain[] = {
		{ KNOWN_LINK_RWSEM, KNOWN_LINK_NONE },
		{ KNOWN_LINK_MUTEX, KNOWN_LINK_RWSEM },
		{ KNOWN_LINK_NONE, KNOWN_LINK_MUTEX },
		{ KNOWN_LINK_NONE, KNOWN_LINK_MUTEX },
	};
	cpu_set_t all = allowed_cpus();

	module_unload("lockstat");
	pin_to(0);
	for (size_t i = 0; i < ARRAY_SIZE(chain); i++) {
		pid_t pid = links_add(links, "link", chain[i]);

		links_await_steps(links, links->count);
		links_await_sleep(pid);
	}
	REQUIRE(!sched_setaffinity(0, sizeof(all), &all));
	module_load("lockstat", "");
}

__printf(1, 2) static int64_t stuck_links(const char *format, ...)
{
	json_object *result = reader_json(reader_run("--json %s", FORMATTED(format)));

	return rows_sum(groups(result, "stuck"), "tasks", "caller=known_link_takes+0x*");
}

static void drop_sys_admin(void)
{
	REQUIRE(!prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN));
}

TEST_F(hang, began_before_insmod)
{
	const pid_t *pids = self->links.pids;
	int64_t before_ns = now_ns(), least_ns;
	json_object *result, *group;
	struct reader *reader;

	hang_before_insmod(&self->links);
	least_ns = -now_ns();
	usleep(300000);
	least_ns += now_ns();
	reader = reader_run("-l --json");
	result = reader_json(reader);

	group = rows_one(groups(result, "stuck"), "tasks=2 type=%s at_least=true caller=%s",
			 known_names(KNOWN_MUTEX).type, "known_link_takes+0x*");
	EXPECT_GE(json_number(group, "age_ns"), least_ns);
	EXPECT_LE(json_number(group, "age_ns"), now_ns() - before_ns);
	EXPECT_EQ(3, json_number(result, "stuck/tasks"));
	EXPECT_TRUE(text_matches(reader->err,
				 "stuck: 1 task on some %s, for at least .*s, in known_link_takes",
				 known_names(KNOWN_RWSEM_WRITE).type));

	/* The scope is the reader's to judge here. */
	ASSERT_TRUE(!mkdir(CGROUP_DIRECTORY, 0700) && !mkdir(CGROUP_DIRECTORY "/below", 0700));
	text_write(CGROUP_DIRECTORY "/below/cgroup.procs", "%d", pids[1]);
	text_write(CGROUP_DIRECTORY "/cgroup.procs", "%d", pids[2]);
	EXPECT_EQ(2, stuck_links("-d 1ms -G " CGROUP " -C 0"));
	EXPECT_EQ(1,
		  stuck_links("-d 1ms -p %d,%d --tid %d,%d", pids[1], pids[2], pids[2], pids[3]));
	EXPECT_EQ(3, stuck_links("-d 1ms -p %d --children --comm link", getpid()));
	EXPECT_EQ(0, stuck_links("-d 1ms --comm lin"));
	EXPECT_EQ(0, stuck_links("-- true"));
	EXPECT_EQ(0, stuck_links("-Y semaphore"));
	if (sysconf(_SC_NPROCESSORS_ONLN) > 1)
		EXPECT_EQ(0, stuck_links("-d 1ms -C 1"));
}

/* That is said only if it may hide a hang. */
TEST_F(hang, began_before_insmod_and_stacks_cannot_be_read)
{
	const pid_t *pids = self->links.pids;

	if (!has_cap_perfmon())
		SKIP(return, NO_CAP_PERFMON);
	hang_before_insmod(&self->links);
	usleep(300000);
	reader_prepare = drop_sys_admin;
	EXPECT_TRUE(text_matches(
		reader_run("-d 1ms -p %d", pids[1])->err,
		"1 task in uninterruptible sleep.* %d,.* cannot read /proc/PID/stack", pids[1]));
	EXPECT_FALSE(strstr(reader_run("-d 1ms -p %d", getpid())->err, "stack"));
}

TEST_HARNESS_MAIN
