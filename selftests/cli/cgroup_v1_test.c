// SPDX-License-Identifier: GPL-2.0
/*
 * Cgroups as RHEL 8 has them, all of v1, and as Ubuntu 20.04 does, with an idle v2 beside those.
 * Services have cgroups of their own only in systemd's hierarchy.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <time.h>

#include "lib/facts.h"
#include "lib/hierarchy.h"
#include "lib/keeper.h"
#include "lib/links.h"
#include "../why/why.h"

#define SYSTEMD "name=systemd"
#define CPU "cpu,cpuacct"
#define NGINX "/system.slice/nginx.service"
#define DATABASE "/system.slice/db.service"
#define RUNTIME "/system.slice/containerd.service"
#define BOX "/docker/0123abcd"
#define TMUX "SHELL=/bin/sh tmux -f /dev/null -S /mnt/tmux "
#define PATIENCE_SECONDS 60
#define NO_CPU "this kernel has no cpu controller"

#define OF_TENANTS "--json -Y semaphore --comm tenant"
#define OF_VICTIM "--comm victim -L known_link_mutex"
#define GROUPED OF_TENANTS " --lock-cgroup"

/* Tenant N waits 2^N times, so a sum tells who was counted. */
enum {
	IN_NGINX = 1,
	IN_DATABASE = 2,
	IN_WORKER = 4,
	IN_BOX = 8,
	IN_JOB = 16
};

static const struct {
	const char *in_systemd, *in_cpu, *in_v2;
} tenants[] = {
	{ NGINX, "", NGINX },
	{ DATABASE, "/system.slice", DATABASE },
	{ DATABASE "/worker", "/system.slice", DATABASE },
	{ BOX, BOX, RUNTIME },
	{ "/system.slice/batch.service", "/batch/job", "/system.slice/batch.service" },
};

static bool has_cpu, is_hybrid;

FIXTURE(v1)
{
	pid_t keeper;
	struct links links;
};

FIXTURE_SETUP(v1)
{
	if (screen_count(read_proc(1, "cgroup"), ":/."))
		SKIP_IN_SETUP("a service manager has this machine's cgroups");
	load_modules("");
	self->keeper = hierarchies_begin();
}

FIXTURE_TEARDOWN(v1)
{
	actors_end();
	links_end(&self->links);
	keeper_end(&self->keeper);
}

static const char *joined(const char *hierarchy, const char *path)
{
	char *text;

	REQUIRE(asprintf(&text, "%s%s", hierarchy, path) > 0);
	return text;
}

static void for_cgroups_of(unsigned int tenant, void (*act)(const char *path))
{
	act(joined("systemd", tenants[tenant].in_systemd));
	if (has_cpu)
		act(joined(CPU, tenants[tenant].in_cpu));
	if (is_hybrid)
		act(joined("unified", tenants[tenant].in_v2));
}

static void lay_out(bool with_v2)
{
	is_hybrid = with_v2 && hierarchy_mount("");
	REQUIRE(hierarchy_mount(SYSTEMD));
	has_cpu = hierarchy_mount(CPU);
	REQUIRE(!symlink(CPU, CGROUPS "/cpu"));
	for (size_t i = 0; i < ARRAY_SIZE(tenants); i++)
		for_cgroups_of(i, cgroup_make);
}

static void enter(const char *path)
{
	cgroup_put(0, path);
}

static void wait_as_tenant(void)
{
	for_cgroups_of(actor_number, enter);
	REQUIRE(!known_time_out(1 << actor_number));
	actor_step();
}

static void let_tenants_wait(void)
{
	actors_start(ARRAY_SIZE(tenants), "tenant", wait_as_tenant);
	actors_await_ready(ARRAY_SIZE(tenants));
}

static int64_t waits_of(struct reader *reader)
{
	return rows_waits(reader_json(reader_end(reader)), "%s", "");
}

static bool tells_tenants_apart(struct reader *reader)
{
	json_object *result = reader_json(reader_end(reader));
	bool is_right = rows_count(result, "%s", "") == ARRAY_SIZE(tenants);

	for (size_t i = 0; i < ARRAY_SIZE(tenants); i++)
		is_right &= rows_waits(result, "cgroup=%s", tenants[i].in_systemd) == 1 << i;
	if (!is_right)
		fprintf(stderr, "# %s\n", reader->out);
	return is_right && !strstr(reader->err, "cgroup");
}

TEST_F(v1, services_and_containers_are_told_apart)
{
	struct reader *grouped, *by_path, *pasted;

	lay_out(false);
	grouped = reader_begin(GROUPED);
	by_path = reader_begin(OF_TENANTS " -G " DATABASE);
	pasted = reader_begin(OF_TENANTS " -G " CGROUPS "/systemd/docker,%u:" SYSTEMD ":" NGINX,
			      hierarchy_id(SYSTEMD));
	let_tenants_wait();
	EXPECT_TRUE(tells_tenants_apart(grouped));
	EXPECT_EQ(IN_DATABASE + IN_WORKER, waits_of(by_path));
	EXPECT_EQ(IN_BOX + IN_NGINX, waits_of(pasted));

	EXPECT_SAYS(reader_run("info")->out, "^cgroups: +v1 " SYSTEMD ", at " CGROUPS "/systemd$");
	EXPECT_TRUE(reader_refused(reader_run("-G /system.slice/none -- true"), EXIT_USAGE,
				   "no cgroup '/system.slice/none'; .* " CGROUPS "/systemd$"));
}

TEST_F(v1, a_container_is_not_taken_for_its_runtime_under_hybrid)
{
	struct reader *grouped, *by_path, *in_v2;

	lay_out(true);
	grouped = reader_begin(GROUPED);
	by_path = reader_begin(OF_TENANTS " -G " BOX);
	in_v2 = reader_begin(OF_TENANTS " -G 0::" RUNTIME "," CGROUPS "/unified" NGINX);
	let_tenants_wait();
	EXPECT_TRUE(tells_tenants_apart(grouped));
	EXPECT_EQ(IN_BOX, waits_of(by_path));
	EXPECT_EQ(IN_BOX + IN_NGINX, waits_of(in_v2));
	EXPECT_STREQ("v1 " SYSTEMD, json_text(reader_json(reader_run("info --json")), "cgroups"));
}

TEST_F(v1, the_filter_takes_the_cgroups_of_controllers)
{
	struct reader *with_commas, *with_one_name, *only_there;

	lay_out(false);
	if (!has_cpu)
		SKIP(return, NO_CPU);
	with_commas = reader_begin(OF_TENANTS " -G " CGROUPS "/" CPU "/batch,%u:" CPU ":" BOX,
				   hierarchy_id(CPU));
	with_one_name = reader_begin(OF_TENANTS " -G cpu:/system.slice," CGROUPS "/cpu/docker");
	only_there = reader_begin(OF_TENANTS " -G /batch/job," NGINX);
	let_tenants_wait();
	EXPECT_EQ(IN_JOB + IN_BOX, waits_of(with_commas));
	EXPECT_EQ(IN_DATABASE + IN_WORKER + IN_BOX, waits_of(with_one_name));
	EXPECT_EQ(IN_JOB + IN_NGINX, waits_of(only_there));
}

static void enter_own_mounts(void)
{
	REQUIRE(!unshare(CLONE_NEWNS));
}

/* As Docker does under v1. */
static void see_only_database(void)
{
	enter_own_mounts();
	REQUIRE(!mount(CGROUPS "/systemd" DATABASE, CGROUPS "/systemd", NULL, MS_BIND, NULL));
}

static void enter_namespace_of_database(void)
{
	enter_own_mounts();
	enter("systemd" DATABASE);
	REQUIRE(!unshare(CLONE_NEWCGROUP) && !umount(CGROUPS "/systemd"));
	REQUIRE(!mount("cgroup", CGROUPS "/systemd", "cgroup", 0, "none," SYSTEMD));
}

static void mount_elsewhere(void)
{
	enter_own_mounts();
	REQUIRE(!mount(CGROUPS "/systemd", "/mnt", NULL, MS_MOVE, NULL));
}

/* As under ip netns exec. */
static void see_no_cgroups(void)
{
	enter_own_mounts();
	REQUIRE(!umount2(CGROUPS, MNT_DETACH));
}

static struct reader *begin_after(void (*prepare)(void), const char *arguments)
{
	struct reader *reader;

	reader_prepare = prepare;
	reader = reader_begin("%s", arguments);
	reader_prepare = NULL;
	return reader;
}

TEST_F(v1, paths_are_those_that_the_reader_has_in_proc)
{
	struct reader *bound, *in_namespace, *elsewhere, *blind;
	json_object *result;

	lay_out(false);
	bound = begin_after(see_only_database, GROUPED " -G " DATABASE);
	in_namespace = begin_after(enter_namespace_of_database, GROUPED);
	elsewhere = begin_after(mount_elsewhere, GROUPED);
	blind = begin_after(see_no_cgroups, GROUPED);
	let_tenants_wait();

	result = reader_json(reader_end(bound));
	EXPECT_EQ(IN_DATABASE, rows_waits(result, "cgroup=" DATABASE));
	EXPECT_EQ(IN_WORKER, rows_waits(result, "cgroup=" DATABASE "/worker"));
	result = reader_json(reader_end(in_namespace));
	EXPECT_EQ(IN_DATABASE, rows_waits(result, "cgroup=/"));
	EXPECT_EQ(IN_WORKER, rows_waits(result, "cgroup=/worker"));
	EXPECT_EQ(3, rows_count(result, "cgroup=(id:*)"));
	EXPECT_TRUE(tells_tenants_apart(elsewhere));
	EXPECT_EQ(ARRAY_SIZE(tenants), rows_count(reader_json(reader_end(blind)), "cgroup=(id:*)"));
	EXPECT_SAYS(blind->err, "v1 " SYSTEMD " is not mounted here");

	reader_prepare = see_no_cgroups;
	EXPECT_TRUE(reader_refused(reader_run("-G " NGINX " -- true"), EXIT_FAILURE,
				   "not mounted; run 'mount -t cgroup -o " SYSTEMD " none DIR'"));
}

/* A holder in @cgroup keeps a waiter of the database from the mutex. */
static void begin_hold(struct links *links, const char *cgroup)
{
	pid_t holder = links_add(links, "holder", (struct known_link){ KNOWN_LINK_MUTEX });

	links_await_steps(links, 1);
	links_await_sleep(holder);
	cgroup_put(holder, joined("systemd", cgroup));
	enter("systemd" DATABASE "/worker");
	links_add(links, "victim", (struct known_link){ KNOWN_LINK_NONE, KNOWN_LINK_MUTEX });
	enter("systemd");
	links_await_steps(links, 2);
	links_await_sleep(links->pids[1]);
}

TEST_F(v1, holders_have_their_cgroups_even_once_those_are_gone)
{
	struct reader *by_cgroup, *watch, *why;
	json_object *result;

	lay_out(true);
	by_cgroup = reader_begin("--json " OF_VICTIM " --by owner-cgroup");
	watch = reader_begin("watch " OF_VICTIM " --min-wait 0");
	why = screen_begin("-G " DATABASE);
	begin_hold(&self->links, NGINX);
	EXPECT_SAYS(reader_run("waiters")->out, " victim .* holder .* asleep +" NGINX "( |$)");
	EXPECT_SAYS(screen_end(why, 0), "holder" SENTENCE " of cgroup " NGINX);
	links_hand_over_and_end(&self->links);
	begin_hold(&self->links, "/system.slice/oneshot.service");
	links_hand_over_and_end(&self->links);
	WAIT_UNTIL(!rmdir(CGROUPS "/systemd/system.slice/oneshot.service"));
	begin_hold(&self->links, "");
	links_hand_over_and_end(&self->links);

	result = reader_json(reader_end(by_cgroup));
	EXPECT_EQ(1, rows_waits(result, "owner_cgroup=" NGINX));
	EXPECT_EQ(1, rows_waits(result, "owner_cgroup=/system.slice/oneshot.service"));
	EXPECT_EQ(1, rows_waits(result, "owner_cgroup=/"));
	EXPECT_SAYS(reader_end(watch)->out, "victim [^ ]+ in cgroup " DATABASE
					    "/worker  owner holder [^ ]+ in cgroup " NGINX "( |$)");
}

/* The module never saw it begin, so the reader must find the members of the cgroup. */
TEST_F(v1, an_older_wait_is_in_its_scope_only)
{
	lay_out(false);
	ASSERT_EQ(0, reader_run("stop")->status);
	begin_hold(&self->links, NGINX);
	EXPECT_SAYS(reader_run("-d 1ms -G " DATABASE)->err, "stuck: 1 task .*known_");
	EXPECT_EQ(NULL, strstr(reader_run("-d 1ms -G " BOX)->err, "stuck"));
	EXPECT_EQ(0, reader_run("start")->status);
}

static const char *top_after(const char *key, const char *awaited)
{
	time_t limit = time(NULL) + PATIENCE_SECONDS;
	const char *screen;

	REQUIRE(!system(joined(TMUX "send-keys ", key)));
	do {
		REQUIRE(!system(TMUX "capture-pane -p >/mnt/screen"));
		screen = text_read(open("/mnt/screen", O_RDONLY));
	} while (!strstr(screen, awaited) && time(NULL) < limit && !usleep(50000));
	return screen;
}

TEST_F(v1, top_has_the_cgroups_of_waiters_and_holders)
{
	unsigned int captures = device_captures();

	lay_out(false);
	ASSERT_EQ(0, mount("tmpfs", "/mnt", "tmpfs", 0, NULL));
	ASSERT_EQ(0, system(TMUX "new-session -d -x 160 lockstat-read top -d 280 " OF_VICTIM));
	WAIT_UNTIL(device_captures() > captures);
	begin_hold(&self->links, NGINX);
	EXPECT_SAYS(top_after("g", DATABASE), "^by cgroup(.*\n)+.*s +" DATABASE "/worker$");
	EXPECT_SAYS(top_after("G", NGINX), "^by owner-cgroup(.*\n)+.*s +- +" NGINX "( |$)");
	EXPECT_EQ(0, system(TMUX "send-keys q"));
	WAIT_UNTIL(device_captures() == captures);
}

TEST_F(v1, changes_during_a_capture_are_remarked)
{
	struct reader *too_early = reader_begin(GROUPED), *restarted, *renamed, *outlasting;

	lay_out(false);
	EXPECT_SAYS(reader_end(too_early)->err, "those of v2, but .* now grouped in v1 " SYSTEMD);

	restarted = reader_begin(OF_TENANTS " -G " NGINX);
	renamed = reader_begin(GROUPED " -G " BOX);
	outlasting = reader_begin(GROUPED);
	ASSERT_EQ(0, rmdir(CGROUPS "/systemd" NGINX));
	let_tenants_wait();
	ASSERT_EQ(0, rename(CGROUPS "/systemd" BOX, CGROUPS "/systemd/docker/new"));
	EXPECT_EQ(0, waits_of(restarted));
	EXPECT_SAYS(restarted->err, NGINX " was removed");
	EXPECT_EQ(IN_BOX, rows_waits(reader_json(reader_end(renamed)), "cgroup=/docker/new"));
	EXPECT_EQ(NULL, strstr(renamed->err, "removed"));

	/* Its successor gives the same inode numbers to other paths. */
	actors_end();
	hierarchy_destroy(SYSTEMD);
	ASSERT_TRUE(hierarchy_mount(SYSTEMD));
	cgroup_make("systemd/a/b/c/d/e/f/g/h");
	EXPECT_EQ(IN_DATABASE, rows_waits(reader_json(reader_end(outlasting)), "cgroup=" DATABASE));
	EXPECT_EQ(NULL, strstr(outlasting->out, "/a/b"));
	EXPECT_SAYS(outlasting->err, "those of v1 " SYSTEMD ", but ");
}

/* Such a host mounts it for containers that have an old systemd. */
TEST_F(v1, a_machine_on_v2_stays_there_beside_a_named_hierarchy)
{
	struct reader *grouped;

	is_hybrid = hierarchy_mount("");
	if (system("grep -qw pids " CGROUPS "/unified/cgroup.controllers"))
		SKIP(return, "this kernel has no pids controller");
	ASSERT_TRUE(hierarchy_mount(SYSTEMD));
	for_cgroups_of(0, cgroup_make);
	text_write(CGROUPS "/unified/cgroup.subtree_control", "+pids");
	grouped = reader_begin(GROUPED);
	let_tenants_wait();
	EXPECT_EQ(IN_BOX, rows_waits(reader_json(reader_end(grouped)), "cgroup=" RUNTIME));
	EXPECT_SAYS(reader_run("info")->out, "^cgroups: +v2, at " CGROUPS "/unified$");
	text_write(CGROUPS "/unified/cgroup.subtree_control", "-pids");
}

static void churn_cgroups(void)
{
	enter("systemd" NGINX);
	enter(CPU "/limited/job");
	for (;; actor_step())
		REQUIRE(!mkdir(CGROUPS "/cpu/passing", 0700) && !rmdir(CGROUPS "/cpu/passing"));
}

static void ask_for_a_move(void)
{
	enter("systemd" DATABASE);
	cgroup_keep_asking("systemd" DATABASE);
}

/* The limit is in another hierarchy than the holder's service, and above its cgroup there. */
TEST_F(v1, a_holder_is_throttled)
{
	const char *lock;

	if (!kernel_has("throttles_holders"))
		SKIP(return, "this kernel throttles no task that holds a lock");
	lay_out(false);
	cgroup_make(CPU "/limited");
	text_write(CGROUPS "/cpu/limited/cpu.cfs_quota_us", "5000");
	actor_start("janitor", churn_cgroups);
	actor_start("monitor", ask_for_a_move);
	actors_await_ready(2);

	lock = screen_paragraph(screen_after(30, "-G " DATABASE),
				global_lock("cgroup_mutex", "cgroup_kn_lock_live"));
	EXPECT_SAYS(lock, WAITS("monitor"));
	EXPECT_SAYS(lock, HOLDS("janitor" SENTENCE " of cgroup " NGINX));
	EXPECT_SAYS(lock, "throttled[^/]* cpu:/limited([^/]|$)");
}

TEST_HARNESS_MAIN
