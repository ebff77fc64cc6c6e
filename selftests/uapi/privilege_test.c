// SPDX-License-Identifier: GPL-2.0
/* Who may open the device, and what they see of addresses and of other pid namespaces. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/kallsyms.h"
#include "lib/netlink.h"
#include "lib/scene.h"

#define KPTR_RESTRICT "/proc/sys/kernel/kptr_restrict"
#define NOBODY 65534

static char *original_kptr_restrict;
static __u64 kernel_text;

/* In the harness's own process, because a test that has dropped its privileges cannot undo it. */
static void __attribute__((constructor)) save_kptr_restrict(void)
{
	original_kptr_restrict = text_read(open(KPTR_RESTRICT, O_RDONLY));
}

static void __attribute__((destructor)) restore_kptr_restrict(void)
{
	if (original_kptr_restrict && !geteuid())
		text_write(KPTR_RESTRICT, "%s", original_kptr_restrict);
}

/* For this thread, and for what it executes as root. */
static void keep_capabilities(__u64 kept)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2];

	for (int capability = 0; prctl(PR_CAPBSET_READ, capability) >= 0; capability++)
		REQUIRE(kept >> capability & 1 || !prctl(PR_CAPBSET_DROP, capability));
	REQUIRE(!syscall(SYS_capget, &header, data));
	for (int i = 0; i < 2; i++) {
		data[i].permitted &= kept >> 32 * i;
		data[i].effective = data[i].permitted;
		data[i].inheritable = 0;
	}
	REQUIRE(!syscall(SYS_capset, &header, data));
}

static int open_error(void)
{
	return open(LOCKSTAT_DEVICE, O_RDWR | O_CLOEXEC) < 0 ? errno : 0;
}

static void become_nobody(void)
{
	REQUIRE(!setresgid(NOBODY, NOBODY, NOBODY) && !setresuid(NOBODY, NOBODY, NOBODY));
}

TEST(ordinary_user)
{
	struct stat device;

	module_load("lockstat", "");
	ASSERT_EQ(0, stat(LOCKSTAT_DEVICE, &device));
	EXPECT_EQ(S_IFCHR | 0600, device.st_mode);
	EXPECT_EQ(0, device.st_uid);
	reader_prepare = become_nobody;
	EXPECT_TRUE(reader_refused(reader_run("-l"), EXIT_FAILURE,
				   "no permission.*root.*CAP_PERFMON"));
}

TEST(root_with_every_other_capability)
{
	module_load("lockstat", "");
	keep_capabilities(~(1ULL << CAP_PERFMON | 1ULL << CAP_SYS_ADMIN));
	EXPECT_EQ(EPERM, open_error());
	EXPECT_TRUE(reader_refused(reader_run("stop"), EXIT_FAILURE, "no permission.*CAP_PERFMON"));
}

TEST(root_of_a_user_namespace)
{
	module_load("lockstat", "");
	/* It has every capability there, and is still the device's owner. */
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	EXPECT_EQ(EPERM, open_error());
}

TEST(cap_sys_admin_alone)
{
	module_load("lockstat", "");
	keep_capabilities(1ULL << CAP_SYS_ADMIN);
	EXPECT_EQ(0, open_error());
}

FIXTURE(seeing)
{
	struct scene scene;
};

FIXTURE_SETUP(seeing)
{
	text_write(KPTR_RESTRICT, "1");
	kernel_text = kernel_symbol("_stext");
	scene_start(&self->scene);
}

FIXTURE_TEARDOWN(seeing)
{
	scene_stop(&self->scene);
}

/* Modules are there too. An opaque id is random, and falls in it once in four billion times. */
static bool is_near_kernel(__u64 address)
{
	return address - (kernel_text - (1ULL << 31)) < 1ULL << 32;
}

static bool is_in_kernel_image(const char *text)
{
	return is_near_kernel(strtoull(text, NULL, 16));
}

/* Whether the reader is shown real addresses. The kernel's own names come either way. */
static bool reader_sees_addresses(struct scene *scene)
{
	struct reader *reader = reader_begin("--json -a -l -v");
	json_object *row;
	bool real;

	scene_play(scene);
	row = rows_one(reader_json(reader_end(reader)),
		       "caller=known_take_semaphore+0x* contended=%d", ALICE_SEMAPHORE);
	real = strtoull(json_text(row, "address"), NULL, 16) == scene->semaphore_address;
	/* A file's names are of use only with the addresses. */
	REQUIRE(!strcmp(json_text(row, "symbol"), real || kernel_has("kallsyms_all") ?
							  "known_semaphore" :
							  "lock in known_take_semaphore"));
	REQUIRE(real == is_in_kernel_image(json_text(row, "address")));
	REQUIRE(real == is_in_kernel_image(json_text(row, "stack/0/address")));
	REQUIRE(real == is_in_kernel_image(json_text(row, "stack/1/address")));
	return real;
}

static void keep_perfmon(void)
{
	keep_capabilities(1ULL << CAP_PERFMON);
}

static void keep_perfmon_and_syslog(void)
{
	keep_capabilities(1ULL << CAP_PERFMON | 1ULL << CAP_SYSLOG);
}

TEST_F(seeing, cap_perfmon_alone_gets_names_but_no_addresses)
{
	if (!has_cap_perfmon())
		SKIP(return, NO_CAP_PERFMON);
	reader_prepare = keep_perfmon;
	EXPECT_FALSE(reader_sees_addresses(&self->scene));
	reader_prepare = keep_perfmon_and_syslog;
	EXPECT_TRUE(reader_sees_addresses(&self->scene));
}

static void drop_ptrace(void)
{
	keep_capabilities(~(1ULL << CAP_SYS_PTRACE));
}

/* A user stack is another process's memory. */
TEST_F(seeing, programs_take_cap_sys_ptrace)
{
	struct lockstat_config config = device_config(LOCKSTAT_KEY_LOCK, 16);

	reader_prepare = drop_ptrace;
	EXPECT_TRUE(reader_refused(reader_run("-U -d 0.1"), EXIT_FAILURE, "CAP_SYS_PTRACE"));
	EXPECT_TRUE(reader_refused(reader_run("waiters -u"), EXIT_FAILURE, "CAP_SYS_PTRACE"));
	EXPECT_SAYS(reader_run("info")->out, "^user locks: .*CAP_SYS_PTRACE");
	EXPECT_SAYS(reader_run("why -d 0.2")->out, "Not seen:([^.]|\n)*user-space[[:space:]]locks");

	drop_ptrace();
	config.flags = LOCKSTAT_CONFIG_USER_STACKS;
	EXPECT_EQ(-EPERM, device_ioctl(device_open(), LOCKSTAT_IOC_CONFIGURE, &config));
}

TEST_F(seeing, kptr_restrict_2_hides_addresses_from_root)
{
	text_write(KPTR_RESTRICT, "2");
	EXPECT_FALSE(reader_sees_addresses(&self->scene));
	EXPECT_TRUE(text_matches(reader_run("info")->out, "^addresses: +hidden$"));
}

TEST_F(seeing, filters_take_names_and_ids_while_addresses_are_hidden)
{
	struct reader *by_name, *by_id;
	json_object *row;

	if (!kernel_has("kallsyms_all"))
		SKIP(return, NO_KALLSYMS_ALL);
	text_write(KPTR_RESTRICT, "2");
	row = rows_one(reader_json(reader_run("--json -l")), "symbol=known_rt_mutex");
	by_id = reader_begin("--json -a -t -L %s", json_text(row, "address"));
	by_name = reader_begin("--json -a -t -L known_semaphore");
	scene_play(&self->scene);
	EXPECT_EQ(RT_MUTEX_WAITS, rows_waits(reader_json(reader_end(by_id)), ""));
	EXPECT_EQ(ALICE_SEMAPHORE, rows_waits(reader_json(reader_end(by_name)), ""));
}

/* Otherwise a guess at the kernel's placement could be confirmed. */
TEST_F(seeing, real_address_means_nothing_while_addresses_are_hidden)
{
	struct reader *reader;

	text_write(KPTR_RESTRICT, "2");
	EXPECT_STREQ("", device_symbol(device_open(), self->scene.semaphore_address).name);
	reader = reader_begin("--json -a %s", self->scene.only);
	scene_play(&self->scene);
	EXPECT_EQ(0, rows_count(reader_json(reader_end(reader)), ""));
}

static void check_hidden(int fd, const struct lockstat_wait *wait, const __u64 *frames)
{
	REQUIRE(wait->nr_frames && !is_near_kernel(wait->lock));
	for (int i = 0; i < wait->nr_frames + wait->nr_owner_frames; i++)
		REQUIRE(!is_near_kernel(frames[i]));
	REQUIRE(!strcmp(device_symbol(fd, wait->lock).name, in_kallsyms("known_semaphore")));
}

TEST_F(seeing, open_waits_and_streams_hide_addresses_too)
{
	int socket = netlink_open(NETLINK_GENERIC, 0), fd, found = 0;
	struct lockstat_config config = stream_config(netlink_port(socket));
	__u64 frames[LOCKSTAT_MAX_FRAMES];
	struct lockstat_wait wait;
	struct snapshot waiters;
	struct message message;

	text_write(KPTR_RESTRICT, "2");
	fd = device_start(&config);
	ASSERT_EQ(0, known_begin(&self->scene.alice, KNOWN_SEMAPHORE));
	waiters = snapshot_waiters(fd);
	ASSERT_EQ(0, known_end(&self->scene.alice));
	for (size_t at = 0; at < waiters.records.length; at += waiters.records.stride) {
		const struct lockstat_waiter *waiter = waiters.memory + at;

		if (waiter->wait.thread.id != self->scene.alice.waiter_tid)
			continue;
		check_hidden(fd, &waiter->wait, (void *)waiter + waiters.records.frames_offset);
		found++;
	}
	EXPECT_EQ(1, found);

	WAIT_UNTIL(netlink_receive(socket, &message));
	message_get(&message, LOCKSTAT_ATTR_WAIT, &wait, sizeof(wait));
	message_get(&message, LOCKSTAT_ATTR_FRAMES, frames, wait.nr_frames * sizeof(*frames));
	check_hidden(fd, &wait, frames);
}

static void look_from_inside(struct scene *outside)
{
	struct known inside = {};
	struct reader *all, *scoped;
	json_object *result;

	REQUIRE(!known_start(&inside));
	all = reader_begin("--json -a --by thread,process,owner %s", outside->only);
	scoped = reader_begin("--json -p 1 %s", outside->only);
	REQUIRE(!known_run(&inside, KNOWN_RT_MUTEX, 8));
	scene_play(outside);

	result = reader_json(reader_end(all));
	REQUIRE(rows_waits(result, "pid=1 tid=%d owner_tid=%d", inside.waiter_tid,
			   inside.holder_tid) == 8);
	REQUIRE(rows_waits(result, "pid=%d tid=%d", LOCKSTAT_TASK_FOREIGN, LOCKSTAT_TASK_FOREIGN) ==
		SCENE_WAITS);
	REQUIRE(!strstr(all->out, "alice"));
	REQUIRE(rows_waits(reader_json(reader_end(scoped)), "") == 8);

	REQUIRE(reader_refused(reader_run("-t"), EXIT_FAILURE, "first pid namespace; add -d"));
	REQUIRE(reader_refused(reader_run("-o"), EXIT_FAILURE, "first pid namespace; add -d"));
	REQUIRE(rows_waits(reader_json(reader_run("--json -l")), "symbol=known_rt_mutex") >= 8);
	known_stop(&inside);
}

TEST_F(seeing, pid_namespace)
{
	int status;
	pid_t init;

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	init = fork();
	if (!init) {
		look_from_inside(&self->scene);
		_exit(0);
	}
	ASSERT_EQ(init, waitpid(init, &status, 0));
	EXPECT_EQ(0, status);
}

TEST_HARNESS_MAIN
