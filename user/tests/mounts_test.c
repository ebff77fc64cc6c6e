// SPDX-License-Identifier: GPL-2.0
/* Mount tables as the kernel writes them, the paths that they give, and the texts of sockets. */
#include <arpa/inet.h>
#include <sys/sysmacros.h>

#include "symbols/mounts.h"
#include "symbols/sockets.h"
#include "tests/helpers.h"

#define ROOT "20 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define NONE "(none)"

static struct mount_table table;

static void parse(const char *text)
{
	mount_table_free(&table);
	mount_table_parse(&table, strdup(text), true);
}

static const char *found(unsigned int major, unsigned int minor, const char *path, bool is_deleted)
{
	struct mount_sites sites = mount_table_sites(&table, makedev(major, minor));
	char *text = mount_sites_path(&sites, path, is_deleted);

	mount_sites_free(&sites);
	return text ?: NONE;
}

#define EXPECT_PATH(expected, major, minor, path) \
	EXPECT_STREQ(expected, found(major, minor, path, false))

TEST(whole_filesystems)
{
	parse(ROOT "21 20 8:2 / /data rw shared:2 master:7 - xfs /dev/sda2 rw,attr2\n"
		   "22 20 0:30 / /empty rw - tmpfs  rw\n");
	EXPECT_PATH("/etc/passwd", 8, 1, "/etc/passwd");
	EXPECT_PATH("/", 8, 1, "/");
	EXPECT_PATH("/", 8, 1, NULL);
	EXPECT_PATH("/data/a/b", 8, 2, "/a/b");
	EXPECT_PATH("/data", 8, 2, "/");
	EXPECT_PATH("/data", 8, 2, NULL);
	EXPECT_PATH("/empty/x", 0, 30, "/x");
	EXPECT_PATH(NONE, 8, 3, "/a");
}

TEST(escapes)
{
	parse(ROOT
	      "21 20 8:2 /x\\040y /a\\040-\\040b\\011\\012\\134040 rw - ext4 /dev/a\\040b rw\n");
	EXPECT_PATH("/a - b\t\n\\040/f \\040", 8, 2, "/x y/f \\040");
}

TEST(binds_of_directories_and_files)
{
	parse(ROOT "21 20 8:2 /srv/www/static /static rw - ext4 /dev/sda2 rw\n"
		   "22 20 8:2 /srv /s rw - ext4 /dev/sda2 rw\n"
		   "23 20 8:2 /conf/hosts /etc/hosts rw - ext4 /dev/sda2 rw\n"
		   "24 20 8:2 /conf/old//deleted /etc/old rw - ext4 /dev/sda2 rw\n"
		   "25 20 8:1 /var/log /logs rw - ext4 /dev/sda1 rw\n");
	EXPECT_PATH("/s/www/static/a", 8, 2, "/srv/www/static/a");
	EXPECT_PATH("/s", 8, 2, "/srv");
	EXPECT_PATH(NONE, 8, 2, "/srv2/a");
	EXPECT_PATH(NONE, 8, 2, "/");
	EXPECT_PATH("/etc/hosts", 8, 2, "/conf/hosts");
	EXPECT_PATH(NONE, 8, 2, "/conf/hosts.new");
	EXPECT_STREQ(NONE, found(8, 2, "/conf/hosts", true));
	EXPECT_PATH(NONE, 8, 2, "/conf/old");
	EXPECT_PATH(NONE, 8, 1, "/etc/hosts");
	EXPECT_PATH("/var/log/a", 8, 1, "/var/log/a");
}

TEST(mounts_that_cover_others)
{
	parse(ROOT "21 20 0:31 / /mnt/deep rw - tmpfs t rw\n"
		   "22 21 0:32 / /mnt/deep/er rw - tmpfs t rw\n"
		   "23 20 0:33 / /mnt rw - tmpfs t rw\n"
		   "24 23 0:34 / /mnt rw - tmpfs t rw\n"
		   "25 20 8:1 /mnt /under rw - ext4 /dev/sda1 rw\n");
	EXPECT_PATH(NONE, 0, 31, "/f");
	EXPECT_PATH(NONE, 0, 32, "/f");
	EXPECT_PATH(NONE, 0, 33, "/f");
	EXPECT_PATH(NONE, 0, 33, NULL);
	EXPECT_PATH("/mnt/deep/f", 0, 34, "/deep/f");
	EXPECT_PATH("/under/f", 8, 1, "/mnt/f");
	EXPECT_PATH("/mnt2/f", 8, 1, "/mnt2/f");
}

TEST(a_mount_over_the_root_is_not_entered)
{
	parse(ROOT "21 20 0:31 / / rw - tmpfs t rw\n22 21 0:32 / /a rw - tmpfs t rw\n"
		   "23 20 0:33 / /a rw - tmpfs t rw\n");
	EXPECT_PATH("/f", 8, 1, "/f");
	EXPECT_PATH(NONE, 0, 31, "/f");
	EXPECT_PATH(NONE, 0, 32, "/f");
	EXPECT_PATH("/a/f", 0, 33, "/f");
}

TEST(subvolumes)
{
	parse("30 1 0:27 /@ / rw - btrfs /dev/sda2 rw,subvolid=256,subvol=/@\n"
	      "31 30 0:27 /@home/u /u rw - btrfs /dev/sda2 rw,subvolid=257,subvol=/@home\n"
	      "32 30 0:27 /@home /home rw - btrfs /dev/sda2 rw,subvolid=257,subvol=/@home\n"
	      "33 30 0:27 / /pool rw - btrfs /dev/sda2 rw,subvolid=5,subvol=/\n");
	EXPECT_PATH("/etc/f", 0, 27, "/@/etc/f");
	EXPECT_PATH("/home/u/f", 0, 27, "/@home/u/f");
	EXPECT_PATH("/pool/@snapshot/f", 0, 27, "/@snapshot/f");
	EXPECT_PATH("/", 0, 27, NULL);
}

/* The kernel leaves out the mount that the root is in, and its own parent is in no table. */
TEST(a_changed_root)
{
	parse("40 20 0:5 / /dev rw - devtmpfs udev rw\n41 40 0:6 / /dev/shm rw - tmpfs t rw\n");
	EXPECT_PATH("/dev/shm/f", 0, 6, "/f");
	EXPECT_PATH(NONE, 8, 1, "/jail/f");
	parse("1 1 0:2 / / rw - rootfs none rw\n");
	EXPECT_PATH("/init", 0, 2, "/init");
}

TEST(roots_that_the_kernel_does_not_tell)
{
	const char *text = ROOT "21 20 0:50 / /nfs rw - nfs4 server:/export/sub rw\n"
				"22 20 0:26 / /cg rw - cgroup2 cgroup2 rw\n";

	parse(text);
	EXPECT_PATH(NONE, 0, 50, "/sub/f");
	EXPECT_PATH("/nfs", 0, 50, NULL);
	EXPECT_PATH("/cg/pod/cpu.max", 0, 26, "/pod/cpu.max");
	mount_table_parse(&table, strdup(text), false);
	EXPECT_PATH(NONE, 0, 26, "/pod/cpu.max");
}

#define OVERLAY(id, point, upper)                                                        \
#id " 20 0:" #id " / " point " rw - overlay none rw,lowerdir=/l,upperdir=" upper \
	    ",workdir=/w\n"

TEST(upper_directories)
{
	parse(ROOT OVERLAY(61, "/a", "/var/lib/layers/7\\0547/diff/")
		      OVERLAY(62, "/b", "/var/lib/layers/8/diff"));
	EXPECT_STREQ("/a/etc/f",
		     mount_table_overlaid(&table, "/lib/layers/7,7/diff/etc/f") ?: NONE);
	EXPECT_STREQ("/b", mount_table_overlaid(&table, "/var/lib/layers/8/diff") ?: NONE);
	EXPECT_EQ(NULL, mount_table_overlaid(&table, "/lib/layers/9/diff/etc/f"));
	EXPECT_EQ(NULL, mount_table_overlaid(&table, "/diff/etc/f"));
}

TEST(damaged_tables)
{
	static const char bytes[] = "\n \\-/0,=";
	static const char sound[] =
		ROOT OVERLAY(61, "/a", "/u\\040") "22 61 8:1 /x /a/b rw - e d r\n";

	parse("\n - x\nx - y\n1 2 3:4 - a\n1 2 3:4 / - a\n5 6 0:9 / /a r - t\n6 5 0:8 / /b r - t\n");
	EXPECT_EQ(2, table.count);
	EXPECT_PATH(NONE, 0, 9, "/f");

	/* The sanitizers judge these. */
	for (size_t at = 0; at < sizeof(sound) - 1; at++) {
		for (size_t i = 0; i < sizeof(bytes); i++) {
			char text[sizeof(sound)];

			strcpy(text, sound);
			text[at] = bytes[i];
			parse(text);
			found(8, 1, "/x/f", false);
			free(mount_table_overlaid(&table, "/u /f"));
		}
	}
}

static bool is_mounted;

static bool ask_if_mounted(const struct mount_query *query)
{
	return is_mounted;
}

/* Of this machine's /proc, whose device the C library tells. */
static const char *find_in_proc(struct mounts *mounts, u64 filesystem, bool was_mounted)
{
	struct mount_query query = { .filesystem = filesystem,
				     .path = "/uptime",
				     .known_ns = monotonic_ns(),
				     .was_mounted = was_mounted,
				     .is_mounted = ask_if_mounted };
	struct stat status;
	const char *text;
	char *path;

	stat("/proc/self", &status);
	query.device = status.st_dev;
	path = mounts_find(mounts, &query);
	text = intern(path ?: NONE);
	free(path);
	return text;
}

TEST(a_table_counts_only_if_the_filesystem_outlasts_its_reading)
{
	struct mounts mounts = {};

	EXPECT_STREQ(NONE, find_in_proc(&mounts, 1, true));
	is_mounted = true;
	EXPECT_STREQ("/proc/uptime", find_in_proc(&mounts, 2, true));
	is_mounted = false;
	EXPECT_STREQ("/proc/uptime (unmounted)", find_in_proc(&mounts, 2, false));
	EXPECT_STREQ(NONE, find_in_proc(&mounts, 1, false));
	EXPECT_STREQ(NONE, find_in_proc(&mounts, 3, false));
	mounts_free(&mounts);
}

TEST(memory_is_bounded_however_many_filesystems_pass)
{
	size_t before = __sanitizer_get_current_allocated_bytes();
	struct mounts mounts = {};

	for (u64 filesystem = 1; filesystem < 10000; filesystem++)
		find_in_proc(&mounts, filesystem, false);
	EXPECT_LT(__sanitizer_get_current_allocated_bytes(), before + (400 << 10));
	mounts_free(&mounts);
}

TEST(the_process_that_reads_is_no_orphan_of_a_command)
{
	struct deputy reader = {};
	struct id_list children = {};
	pid_t orphan = fork();

	if (!orphan)
		_exit(pause());
	EXPECT_HOLDS(mount_reader_table(&reader, MOUNTS_OF_SELF) ?: NONE, " /proc ");
	proc_list_children(&children);
	kill(orphan, SIGKILL);
	ASSERT_EQ(1, children.count);
	EXPECT_EQ(orphan, children.ids[0]);
	deputy_close(&reader);
}

TEST(a_process_that_does_not_answer_is_replaced)
{
	struct deputy reader = {};
	const char *own = mount_reader_identity(&reader, MOUNTS_OF_SELF);

	ASSERT_NE(NULL, own);
	kill(reader.child, SIGSTOP);
	EXPECT_EQ(NULL, mount_reader_identity(&reader, MOUNTS_OF_SELF));
	EXPECT_EQ(1, reader.failures);
	while (reader.child)
		deputy_close(&reader);
	EXPECT_STREQ(own, mount_reader_identity(&reader, getpid()) ?: NONE);
	deputy_close(&reader);
}

TEST(sockets)
{
	struct lockstat_object socket = {
		.facts = { .family = AF_INET6, .type = "TCPv6", .number = 77 },
	};

	EXPECT_STREQ("tcp socket:[77]", socket_text(&socket));
	socket.facts.local_port = 443;
	EXPECT_STREQ("tcp [::]:443", socket_text(&socket));
	socket.facts.remote_port = 50000;
	inet_pton(AF_INET6, "2001:db8::1", socket.facts.local_address);
	inet_pton(AF_INET6, "2001:db8::2", socket.facts.remote_address);
	EXPECT_STREQ("tcp [2001:db8::1]:443 -> [2001:db8::2]:50000", socket_text(&socket));
	socket.facts = (struct lockstat_object_facts){ .family = AF_NETLINK, .type = "NETLINK" };
	EXPECT_STREQ("netlink socket", socket_text(&socket));
}

TEST_HARNESS_MAIN
