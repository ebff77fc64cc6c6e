// SPDX-License-Identifier: GPL-2.0
/* The name of one of the kernel's global locks, with and without a file that has it. */
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "lib/facts.h"
#include "lib/mount.h"
#include "lib/parameter.h"
#include "vmlinux.h"

#define HAS_NAMES "this kernel has names for its variables"
#define TAKER "lock in rtnl_lock"

static void set_loopback_flags(void)
{
	struct ifreq request = { .ifr_name = "lo" };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	prctl(PR_SET_NAME, "setter");
	REQUIRE(!ioctl(fd, SIOCGIFFLAGS, &request) && !ioctl(fd, SIOCSIFFLAGS, &request));
}

static bool is_waiting(pid_t tid)
{
	return rows_count(reader_json(reader_run("waiters --json")), "tid=%d type=*mutex", tid);
}

/* Returns the row of one wait for rtnl_mutex. */
static json_object *wait_under(const char *options)
{
	struct reader *reader =
		reader_begin("-a --json -l --comm setter -Y mutex,rt-mutex %s", options);
	pid_t setter;

	text_write(LOCK_HOLDER("rtnl"), "1");
	setter = fork();
	REQUIRE(setter >= 0);
	if (!setter) {
		set_loopback_flags();
		_exit(0);
	}
	WAIT_UNTIL(is_waiting(setter));
	text_write(LOCK_HOLDER("release"), "1");
	REQUIRE(waitpid(setter, NULL, 0) == setter);
	return rows_one(reader_json(reader_end(reader)), "contended=1");
}

static const char *name_now(void)
{
	return json_text(wait_under(""), "symbol");
}

static char *for_release(const char *prefix)
{
	struct utsname system;
	char *path;

	REQUIRE(!uname(&system) && asprintf(&path, "%s%s", prefix, system.release) > 0);
	return path;
}

FIXTURE(globals)
{
	unsigned long long linked_lock;
};

FIXTURE_SETUP(globals)
{
	module_load("lockstat", "");
	module_load("lock_holder", "");
	self->linked_lock = linked(strtoull(json_text(wait_under(""), "address"), NULL, 16));
}

FIXTURE_TEARDOWN(globals)
{
}

TEST_F(globals, as_the_kernel_is_installed)
{
	const char *source =
		kernel_has("kallsyms_all") ? "from the kernel" : "from /boot/System.map-";

	if (!kernel_has("names_globals")) {
		source = "by their takers; .*CONFIG_KALLSYMS_ALL";
		EXPECT_STREQ(TAKER, name_now());
		EXPECT_STREQ(TAKER, json_text(wait_under("-L '" TAKER "'"), "symbol"));
		EXPECT_TRUE(reader_refused(reader_run("-L rtnl_mutex"), EXIT_USAGE, "System.map"));
	} else {
		EXPECT_STREQ("rtnl_mutex", json_text(wait_under("-L rtnl_mutex"), "symbol"));
	}
	EXPECT_SAYS(reader_run("info")->out, "^global names: +%s", source);
}

/* An upgrade can replace the file, and keep the release's name, long before the next boot. */
TEST_F(globals, only_a_map_of_this_build_counts)
{
	static const char map[] = "%llx T _stext\n%llx T schedule\n%llx d lock_from_file\n";
	unsigned long long schedule = linked(kernel_symbol("schedule"));
	const char *path = for_release("/boot/System.map-");

	if (kernel_has("kallsyms_all"))
		SKIP(return, HAS_NAMES);
	mount_privately("tmpfs", "/boot", "tmpfs", NULL);
	text_write(path, map, LINKED_TEXT, schedule, self->linked_lock);
	EXPECT_STREQ("lock_from_file", name_now());
	text_write(path, map, LINKED_TEXT, schedule + 4, self->linked_lock);
	EXPECT_STREQ(TAKER, name_now());
	text_write(path, "%llx T _stext\n%llx d lock_from_file\n", LINKED_TEXT, self->linked_lock);
	EXPECT_STREQ(TAKER, name_now());
	text_write(path, "no map\n");
	EXPECT_STREQ(TAKER, name_now());
}

TEST_F(globals, a_debug_image_names_it)
{
	const char *directory = for_release("/lib/modules/");
	char *build, *image;

	if (kernel_has("kallsyms_all"))
		SKIP(return, HAS_NAMES);
	mount_privately("tmpfs", "/boot", "tmpfs", NULL);
	mount_privately("tmpfs", directory, "tmpfs", NULL);
	REQUIRE(asprintf(&build, "%s/build", directory) > 0 && !mkdir(build, 0700));
	REQUIRE(asprintf(&image, "%s/vmlinux", build) > 0);
	write_vmlinux(image, self->linked_lock);
	EXPECT_STREQ("lock_from_file", json_text(wait_under("-L lock_from_file"), "symbol"));
}

TEST_HARNESS_MAIN
