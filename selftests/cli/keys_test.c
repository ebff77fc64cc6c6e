// SPDX-License-Identifier: GPL-2.0
/* The keys name, object, comm, owner-comm and owner-cgroup, over tasks that come and go. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/links.h"
#include "lib/mount.h"
#include "lib/parameter.h"

#define STORM 24
#define OF_STORM "--json -Y rwsem --comm storm"

#define CGROUPS "/sys/fs/cgroup"
#define PLAIN_CGROUP "/lockstat-keys"
#define HOSTILE_CGROUP "/lockstat-keys,\033[J"
#define HOSTILE_FILE "/mnt/=a,\n\033[J"

FIXTURE(keys)
{
	struct links links;
};

FIXTURE_SETUP(keys)
{
	load_modules("");
	module_load("lock_holder", "");
}

FIXTURE_TEARDOWN(keys)
{
	text_write(LOCK_HOLDER("release"), "1");
	links_end(&self->links);
	rmdir(CGROUPS PLAIN_CGROUP);
	rmdir(CGROUPS HOSTILE_CGROUP);
}

/* A new process waits for the lock of the file @fd or, if that is -1, for its own mmap_lock. */
static pid_t begin_wait(int fd)
{
	volatile int *step = mmap(NULL, sizeof(*step), PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t pid = fork();

	REQUIRE(pid >= 0);
	if (!pid) {
		prctl(PR_SET_NAME, "storm");
		for (*step = 1; *step == 1;)
			usleep(1000);
		_exit(fd < 0 ? munmap((void *)step, sizeof(*step)) : fchmod(fd, 0600));
	}
	WAIT_UNTIL(*step);
	text_write(fd < 0 ? LOCK_HOLDER("mmap") : LOCK_HOLDER("inode"), "%d", fd < 0 ? pid : fd);
	*step = 2;
	WAIT_UNTIL(*text_read(open(LOCK_HOLDER("contended"), O_RDONLY)) == '1');
	return pid;
}

static void end_wait(pid_t pid)
{
	int status;

	text_write(LOCK_HOLDER("release"), "1");
	REQUIRE(waitpid(pid, &status, 0) == pid && !status);
}

static void wait_for_file(const char *path, int times)
{
	int fd = open(path, O_CREAT | O_WRONLY, 0600);

	REQUIRE(fd >= 0);
	while (times--)
		end_wait(begin_wait(fd));
	close(fd);
}

TEST_F(keys, a_fork_storm_is_one_row_by_name_and_by_comm)
{
	struct reader *by_name, *by_comm, *by_lock;
	json_object *result;
	pid_t pids[STORM];

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	by_name = reader_begin(OF_STORM " -L mmap_lock -M 4 --by name");
	by_comm = reader_begin(OF_STORM " -L mmap_lock -M 4 --by comm");
	by_lock = reader_begin(OF_STORM " -L mmap_lock -l");
	for (int i = 0; i < STORM; i++)
		end_wait(pids[i] = begin_wait(-1));

	result = reader_json(reader_end(by_name));
	EXPECT_EQ(2, json_number(result, "format"));
	EXPECT_EQ(1, rows_count(result, ""));
	EXPECT_EQ(STORM, rows_waits(result, "symbol=mmap_lock type=rwsem"));
	result = reader_json(reader_end(by_comm));
	EXPECT_EQ(1, rows_count(result, ""));
	EXPECT_EQ(STORM, rows_waits(result, "comm=storm"));
	EXPECT_EQ(NULL, strstr(by_comm->err, "no task named"));
	result = reader_json(reader_end(by_lock));
	EXPECT_EQ(1, json_number(result, "format"));
	for (int i = 0; i < STORM; i++)
		EXPECT_EQ(1, rows_waits(result, "object=storm?%d?", pids[i]));
}

TEST_F(keys, files_are_rows_by_lock_and_object_and_one_row_by_name)
{
	struct reader *by_lock, *by_object, *by_name, *table, *watch;
	json_object *result;

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	/* The two keep their inodes in different caches. */
	mount_privately("tmpfs", "/mnt", "tmpfs", NULL);
	ASSERT_EQ(0, system("mkdir /mnt/ram && mount -t ramfs none /mnt/ram"));
	by_lock = reader_begin(OF_STORM " -l");
	by_object = reader_begin(OF_STORM " --by object");
	by_name = reader_begin(OF_STORM " --by name");
	table = reader_begin("-Y rwsem --comm storm -l");
	watch = reader_begin("watch -Y rwsem --comm storm --min-wait 0");
	/* The second is likely to get the first one's memory. */
	wait_for_file("/mnt/first", 1);
	ASSERT_EQ(0, unlink("/mnt/first"));
	wait_for_file("/mnt/second", 2);
	wait_for_file("/mnt/ram/third", 4);
	wait_for_file(HOSTILE_FILE, 1);

	for (int i = 0; i < 2; i++) {
		result = reader_json(reader_end(i ? by_object : by_lock));
		EXPECT_EQ(1, rows_waits(result, "object=/mnt/first"));
		EXPECT_EQ(2, rows_waits(result, "object=/mnt/second"));
		EXPECT_EQ(4, rows_waits(result, "object=/mnt/ram/third"));
		EXPECT_STREQ(HOSTILE_FILE, json_text(rows_one(result, "object=/mnt/=*"), "object"));
	}
	result = reader_json(reader_end(by_name));
	if (kernel_has("btf"))
		EXPECT_EQ(8, json_number(rows_one(result, "symbol=inode.i_rwsem"), "contended"));
	EXPECT_TRUE(text_matches(reader_end(table)->out, "^ +2 .*\\(rwsem\\) +/mnt/second$"));
	EXPECT_TRUE(text_matches(table->out, " /mnt/=a,\\\\x0a\\\\x1b\\[J$"));
	EXPECT_TRUE(text_matches(reader_end(watch)->out, " of /mnt/first  waiter storm "));
}

TEST_F(keys, without_a_private_capture_only_open_waits_have_objects)
{
	struct reader *reader;
	pid_t pid;

	if (kernel_has("preempt_rt"))
		SKIP(return, NO_RWSEM);
	mount_privately("tmpfs", "/mnt", "tmpfs", NULL);
	ASSERT_EQ(0, reader_run("reset")->status);
	pid = begin_wait(open("/mnt/log", O_CREAT | O_WRONLY, 0600));
	EXPECT_TRUE(text_matches(reader_run("waiters")->out, " storm \\(%d\\) .* /mnt/log$", pid));
	EXPECT_TRUE(text_matches(reader_run("-Y rwsem")->err, ": 1 task on .* of /mnt/log, for "));
	end_wait(pid);

	reader = reader_run("-l -Y rwsem");
	EXPECT_EQ(NULL, strstr(reader->out, "/mnt/log"));
	EXPECT_TRUE(text_matches(reader->err, "add -d SECONDS to see which file"));
	EXPECT_LE(1, rows_waits(reader_json(reader_run("--json --by comm")), "comm=storm"));
	EXPECT_TRUE(reader_refused(reader_run("--by object"), EXIT_USAGE, "objects; add -d"));
}

/* A new holder in @cgroup keeps a new waiter, in this process's cgroup, from the mutex. */
static void begin_hold(struct links *links, const char *cgroup)
{
	pid_t holder = links_add(links, "ip", (struct known_link){ KNOWN_LINK_MUTEX });
	char path[128];

	links_await_steps(links, 1);
	links_await_sleep(holder);
	snprintf(path, sizeof(path), CGROUPS "%s/cgroup.procs", cgroup);
	text_write(path, "%d", holder);
	links_add(links, "victim", (struct known_link){ KNOWN_LINK_NONE, KNOWN_LINK_MUTEX });
	links_await_steps(links, 2);
	links_await_sleep(links->pids[1]);
}

TEST_F(keys, holders_keep_their_names_and_cgroups_once_both_are_gone)
{
	const char *only = "--comm victim -L known_link_mutex";
	struct reader *by_comm = reader_begin("--json %s --by owner-comm -v", only);
	struct reader *by_cgroup = reader_begin("--json %s --by owner-cgroup", only);
	struct reader *watch = reader_begin("watch %s --min-wait 0", only);
	json_object *result;

	ASSERT_TRUE(!mkdir(CGROUPS PLAIN_CGROUP, 0700) && !mkdir(CGROUPS HOSTILE_CGROUP, 0700));
	for (int i = 0; i < 3; i++) {
		begin_hold(&self->links, i ? PLAIN_CGROUP : HOSTILE_CGROUP);
		if (!i)
			EXPECT_TRUE(text_matches(reader_run("waiters")->out,
						 " victim .* ip .* asleep +%s,\\\\x1b\\[J( |$)",
						 PLAIN_CGROUP));
		links_hand_over_and_end(&self->links);
	}
	ASSERT_TRUE(!rmdir(CGROUPS PLAIN_CGROUP) && !rmdir(CGROUPS HOSTILE_CGROUP));

	result = reader_json(reader_end(by_comm));
	EXPECT_EQ(3, rows_waits(result, "owner_comm=ip owner_stack=*known_*"));
	EXPECT_EQ(rows_sum(result, "wait_total_ns", ""), rows_sum(result, "blame_ns", ""));
	result = reader_json(reader_end(by_cgroup));
	EXPECT_EQ(2, rows_waits(result, "owner_cgroup=" PLAIN_CGROUP));
	EXPECT_STREQ(HOSTILE_CGROUP,
		     json_text(rows_one(result, "contended=1 blame_ns=[1-9]*"), "owner_cgroup"));
	EXPECT_TRUE(text_matches(
		reader_end(watch)->out,
		"waiter victim [^ ]+ in cgroup /  owner ip [^ ]+ in cgroup %s( |$)", PLAIN_CGROUP));
}

TEST_HARNESS_MAIN
