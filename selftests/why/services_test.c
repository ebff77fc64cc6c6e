// SPDX-License-Identifier: GPL-2.0
/* What why says of stand-ins for servers and for the tools that manage them. */
#include <fcntl.h>
#include <net/if.h>
#include <pthread.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "why.h"
#include "lib/hierarchy.h"
#include "lib/keeper.h"
#include "lib/mount.h"
#include "lib/parameter.h"

#define RIVALS 3
#define CONNECTIONS 400
#define TENANTS 2
#define TOP "/lockstat-why"
#define WAL "/mnt/wal"
#define CUE "/mnt/cue"

static int epoll_fd;

FIXTURE(services)
{
	pid_t keeper;
};

FIXTURE_SETUP(services)
{
	module_load("lockstat", "");
	mount_privately("tmpfs", "/mnt", "tmpfs", NULL);
}

FIXTURE_TEARDOWN(services)
{
	actors_end();
	keeper_end(&self->keeper);
}

static void poll_connections(void)
{
	struct epoll_event events[CONNECTIONS];

	for (;;) {
		REQUIRE(epoll_wait(epoll_fd, events, CONNECTIONS, -1) > 0);
		actor_step();
	}
}

/* The lock lies in a struct from kmalloc(), whose cache says nothing of it. */
TEST_F(services, workers_share_an_epoll)
{
	struct epoll_event event = { EPOLLIN };
	const char *screen;
	const char *lock;

	epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	for (int i = 0; i < CONNECTIONS; i++)
		ASSERT_EQ(0, epoll_ctl(epoll_fd, EPOLL_CTL_ADD, eventfd(1, EFD_CLOEXEC), &event));
	actors_start(RIVALS, "cache-worker", poll_connections);
	actors_await_ready(RIVALS);

	screen = screen_after(100, "-a");
	lock = screen_paragraph(screen, WAITS("cache-worker"));
	EXPECT_SAYS(lock, HEADING "(eventpoll\\.mtx|ep_[a-z_]+|do_epoll_wait)");
	EXPECT_EQ(0, screen_count(screen, "kmalloc-|0x[0-9a-f]{16}"));
}

static void write_wal(void)
{
	static char block[MIB];
	int fd = open(WAL, O_WRONLY | O_CREAT, 0600);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "backend");
	for (;;) {
		REQUIRE(pwrite(fd, block, sizeof(block), 0) == sizeof(block));
		actor_step();
	}
}

static void start_backends(void)
{
	share_cpu(0);
	for (int i = 0; i < RIVALS; i++) {
		if (!fork())
			write_wal();
	}
}

static pid_t start_postmaster(void)
{
	pid_t postmaster = actor_start("postmaster", start_backends);

	actors_await_ready(1);
	await_state(postmaster, 'S');
	return postmaster;
}

TEST_F(services, a_parent_whose_children_do_the_waiting)
{
	const char *screen = screen_after(50, "-p %d", start_postmaster());

	EXPECT_SAYS(screen, "child.*wait");
	EXPECT_SAYS(screen, "lockstat-read .*--children");
}

TEST_F(services, the_same_with_its_children)
{
	const char *screen = screen_after(50, "-p %d --children", start_postmaster());

	EXPECT_SAYS(screen, WAL ".*" WAITS("backend") ".*" HOLDS("backend"));
	EXPECT_EQ(0, screen_count(screen, NO_MATTER));
}

/* The last commands of an actor may outlive it for a moment. */
static void remove_cgroups(void *unused)
{
	WAIT_UNTIL(!system("find " CGROUPS TOP " -depth -type d -delete 2>/dev/null"));
}

static pid_t make_top_cgroup(void)
{
	/* The keeper of a test that failed may still be at work. */
	WAIT_UNTIL(!mkdir(CGROUPS TOP, 0700));
	return keeper_start(remove_cgroups, NULL);
}

__printf(1, 2) static void enter_cgroup(const char *format, ...)
{
	char *name = FORMATTED(format), path[128];

	snprintf(path, sizeof(path), CGROUPS TOP "/%s", name);
	REQUIRE(!mkdir(path, 0700));
	text_write(strcat(path, "/cgroup.procs"), "0");
}

static void ip_link(const char *verb, const char *bridge)
{
	pid_t child = vfork();
	int status;

	if (!child)
		_exit(execl("/mnt/ip", "ip", "link", verb, bridge, "type", "bridge", NULL));
	REQUIRE(waitpid(child, &status, 0) == child && !status);
}

static void enter_own_network(void)
{
	REQUIRE(!unshare(CLONE_NEWNET) && !symlink("/bin/busybox", "/mnt/ip"));
	REQUIRE(!access("/sys/module/bridge", F_OK) || !system("modprobe bridge"));
}

/* To remove a device, a command waits for RCU with the lock in hand. */
static void churn_bridges(void)
{
	char bridge[IFNAMSIZ];

	enter_cgroup("tenant-%u", actor_number);
	snprintf(bridge, sizeof(bridge), "br%u", actor_number);
	for (;;) {
		ip_link("add", bridge);
		ip_link("delete", bridge);
		actor_step();
	}
}

static void set_mtu(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_mtu = 1500 };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	enter_cgroup("victim");
	for (;; usleep(2000)) {
		REQUIRE(!ioctl(fd, SIOCSIFMTU, &request));
		actor_step();
	}
}

TEST_F(services, short_lived_commands_hold_rtnl_mutex)
{
	const char *lock;

	if (!kernel_has("bridge"))
		SKIP(return, "this kernel has no bridges");
	self->keeper = make_top_cgroup();
	enter_own_network();
	actors_start(TENANTS, "tenant", churn_bridges);
	actor_start("agent", set_mtu);
	actors_await_ready(TENANTS + 1);

	lock = screen_paragraph(screen_after(4, "-a"), global_lock("rtnl_mutex", "rtnl_lock"));
	EXPECT_SAYS(lock, WAITS("agent"));
	EXPECT_SAYS(lock, HOLDS("ip\\>" SENTENCE TOP "/tenant-[01]"));
}

static void churn_cgroups(void)
{
	enter_cgroup("limited/job");
	for (;;) {
		REQUIRE(!mkdir(CGROUPS TOP "/passing", 0700) && !rmdir(CGROUPS TOP "/passing"));
		actor_step();
	}
}

static void ask_for_a_move(void)
{
	cgroup_keep_asking(TOP);
}

/* The limit is not that of the holder's own cgroup, but of the one above. */
TEST_F(services, a_holder_is_throttled)
{
	const char *lock;
	pid_t monitor;

	if (!kernel_has("throttles_holders"))
		SKIP(return, "this kernel throttles no task that holds a lock");
	self->keeper = make_top_cgroup();
	text_write(CGROUPS "/cgroup.subtree_control", "+cpu");
	text_write(CGROUPS TOP "/cgroup.subtree_control", "+cpu");
	ASSERT_EQ(0, mkdir(CGROUPS TOP "/limited", 0700));
	text_write(CGROUPS TOP "/limited/cpu.max", "5000 100000");
	actor_start("janitor", churn_cgroups);
	monitor = actor_start("monitor", ask_for_a_move);
	actors_await_ready(2);

	/* On the whole machine, the workers that free the cgroups may wait more than it does. */
	lock = screen_paragraph(screen_after(30, "-p %d", monitor),
				global_lock("cgroup_mutex", "cgroup_kn_lock_live"));
	EXPECT_SAYS(lock, WAITS("monitor"));
	EXPECT_SAYS(lock, HOLDS("janitor") ".*throttled[^/]*" TOP "/limited([^/]|$)");
}

static void make_cgroup_on_cue(void)
{
	enter_cgroup("janitor");
	actor_step();
	WAIT_UNTIL(!access(CUE, F_OK));
	REQUIRE(!mkdir(CGROUPS TOP "/passing", 0700) && !rmdir(CGROUPS TOP "/passing"));
}

/* A mkdir that waits for cgroup_mutex holds this lock, and so hangs whoever lists the cgroups. */
TEST_F(services, a_directory_of_cgroups_stays_locked)
{
	static const char *const commands[] = {
		"why -a -d 0.5",      "waiters -v",	   "--lock-cgroup -d 0.3",
		"why -d 0.5 -G " TOP, "-l -d 0.3 -G " TOP,
	};
	struct reader *readers[ARRAY_SIZE(commands)];
	pid_t janitor;

	module_load("lock_holder", "");
	self->keeper = make_top_cgroup();
	janitor = actor_start("janitor", make_cgroup_on_cue);
	actors_await_ready(1);
	text_write(LOCK_HOLDER("inode"), "%d", open(CGROUPS TOP, O_RDONLY));
	text_write(CUE, "go");
	await_state(janitor, 'D');
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		readers[i] = reader_spawn("%s", commands[i]);
		EXPECT_TRUE(EVENTUALLY(reader_has_exited(readers[i])));
	}
	text_write(LOCK_HOLDER("release"), "1");
	await_state(janitor, 'S');

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		EXPECT_EQ(0, reader_wait(readers[i])->status);
	EXPECT_SAYS(readers[0]->out, "janitor");
	EXPECT_SAYS(readers[1]->out, "janitor");
	EXPECT_SAYS(readers[3]->out, "janitor");
	EXPECT_SAYS(readers[4]->err, "threads of -G could not be listed in time");
}

static void read_speed(void)
{
	const char *path = kernel_has("sysfs_trylocks") ?
				   "/mnt/class/net/br0/speed" :
				   "/proc/sys/net/ipv6/conf/lo/addr_gen_mode";
	int fd = open(path, O_RDONLY);
	char text[32];

	REQUIRE(fd >= 0);
	actor_step();
	(void)!read(fd, text, sizeof(text));
}

static void release_rtnl(void *unused)
{
	text_write(LOCK_HOLDER("release"), "1");
}

/* It never waits, and so no lock can be named. Its CPU must not pass for proof that none matters. */
TEST_F(services, a_reader_only_tries_rtnl_mutex_and_restarts)
{
	const char *screen;
	pid_t poller;

	if (!kernel_has("bridge"))
		SKIP(return, "this kernel has no bridges");
	module_load("lock_holder", "");
	enter_own_network();
	ip_link("add", "br0");
	/* The new one shows this namespace's devices. */
	mount_privately("sysfs", "/mnt", "sysfs", NULL);
	self->keeper = keeper_start(release_rtnl, NULL);
	text_write(LOCK_HOLDER("rtnl"), "1");
	poller = actor_start("poller", read_speed);
	actors_await_ready(1);

	screen = screen_after(0, "-p %d", poller);
	EXPECT_SAYS(read_proc(poller, "status"), "^State:\tR");
	EXPECT_EQ(0, screen_count(screen, NO_MATTER));
	EXPECT_SAYS(screen, "CPU");
	EXPECT_SAYS(screen, "not ruled out.*(\n.*)*trylock");
}

TEST_HARNESS_MAIN
