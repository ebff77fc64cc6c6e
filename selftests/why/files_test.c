// SPDX-License-Identifier: GPL-2.0
/* What why says of files, directories, mounts and the devices below them. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "why.h"
#include "lib/disk.h"
#include "lib/frozen.h"
#include "lib/links.h"
#include "lib/slow_fuse.h"

#define RIVALS 3
#define JOURNAL DISK_ROOT "/journal.log"
#define TABLE DISK_ROOT "/table.db"
#define SPOOL DISK_ROOT "/spool"
/* Where a reader sleeps until a page has been read, by the names of any kernel. */
#define PAGE_WAIT "(folio_wait|wait_on_page|lock_page|filemap_|generic_file_buffered_read)"

static const char *path;
static char block[MIB];

FIXTURE(files)
{
	struct frozen frozen;
};

FIXTURE_SETUP(files)
{
	module_load("lockstat", "");
}

FIXTURE_TEARDOWN(files)
{
	frozen_end(&self->frozen);
	disk_end();
	actors_end();
}

static void overwrite(void)
{
	int fd = open(path, O_WRONLY | O_CREAT, 0600);

	for (;;) {
		REQUIRE(pwrite(fd, block, sizeof(block), 0) == sizeof(block));
		actor_step();
	}
}

static void create_and_remove(void)
{
	char name[64];

	snprintf(name, sizeof(name), SPOOL "/%u", actor_number);
	for (;;) {
		REQUIRE(!mknod(name, S_IFREG | 0600, 0) && !unlink(name));
		actor_step();
	}
}

TEST_F(files, two_files_and_a_directory_each_have_their_path)
{
	const char *lock = kernel_has("btf") ? "i_rwsem" : "&ext4_inode_cache";
	const char *screen;

	if (disk_obstacle())
		SKIP(return, "%s", disk_obstacle());
	disk_mount(16);
	ASSERT_EQ(0, mkdir(SPOOL, 0700));
	path = JOURNAL;
	share_cpu(0);
	actors_start(RIVALS, "logger", overwrite);
	path = TABLE;
	share_cpu(1);
	actors_start(RIVALS, "updater", overwrite);
	share_cpu(2);
	actors_start(RIVALS, "spooler", create_and_remove);
	share_cpu(3);
	actors_await_ready(3 * RIVALS);

	screen = screen_after(20, "-a");
	/* Each is followed by those who use it, before the next path begins. */
	EXPECT_SAYS(screen, "%s.*" JOURNAL "[^/]*logger", lock);
	EXPECT_SAYS(screen, "%s.*" TABLE "[^/]*updater", lock);
	EXPECT_SAYS(screen, "%s.*" SPOOL "[^/]*spooler", lock);
}

static void read_table(void)
{
	REQUIRE(read(open(TABLE, O_RDONLY), block, getpagesize()) > 0);
}

static void write_uncached_table(void)
{
	int fd;

	disk_mount_stallable(8);
	fd = open(TABLE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	REQUIRE(write(fd, block, sizeof(block)) == sizeof(block) && !fsync(fd));
	REQUIRE(!posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	close(fd);
}

static void stall_readers(void)
{
	disk_stall();
	for (int i = 0; i < RIVALS; i++) {
		pid_t reader = actor_start("scanner", read_table);

		await_state(reader, 'D');
		links_await_sleep(reader);
	}
}

static void expect_stalled_readers(struct __test_metadata *_metadata, const char *screen)
{
	const char *sleep = screen_paragraph(screen, PAGE_WAIT);

	EXPECT_SAYS(sleep, "scanner");
	EXPECT_SAYS(sleep, DURATION);
	EXPECT_EQ(0, screen_count(screen, NO_MATTER));
}

TEST_F(files, a_device_stalled_before_the_capture)
{
	if (disk_obstacle())
		SKIP(return, "%s", disk_obstacle());
	write_uncached_table();
	stall_readers();
	expect_stalled_readers(_metadata, screen_after(0, "-a"));
}

TEST_F(files, a_device_stalls_during_the_capture)
{
	struct reader *why;

	if (disk_obstacle())
		SKIP(return, "%s", disk_obstacle());
	write_uncached_table();
	why = screen_begin("-a");
	stall_readers();
	expect_stalled_readers(_metadata, screen_end(why, 0));
}

static void expect_frozen_mount(struct __test_metadata *_metadata, const char *screen)
{
	const char *stuck = screen_paragraph(screen, STUCK);

	EXPECT_SAYS(stuck, DISK_ROOT "([^/]|$)");
	EXPECT_SAYS(stuck, "%d tasks.*" WAITS(FROZEN_WRITER_NAME), FROZEN_WRITERS);
	EXPECT_SAYS(stuck, DURATION);
	EXPECT_EQ(0, screen_count(screen, NO_MATTER));
}

TEST_F(files, a_filesystem_frozen_before_the_capture)
{
	if (disk_obstacle())
		SKIP(return, "%s", disk_obstacle());
	frozen_start(&self->frozen);
	frozen_freeze(&self->frozen);
	expect_frozen_mount(_metadata, screen_after(0, "-a"));
}

TEST_F(files, a_filesystem_frozen_during_the_capture)
{
	struct reader *why;

	if (disk_obstacle())
		SKIP(return, "%s", disk_obstacle());
	frozen_start(&self->frozen);
	why = screen_begin("-a");
	frozen_freeze(&self->frozen);
	expect_frozen_mount(_metadata, screen_end(why, 0));
}

static void look_up(void)
{
	char name[64];

	snprintf(name, sizeof(name), SLOW_FUSE_DIRECTORY "/%u", actor_number);
	for (;;) {
		REQUIRE(access(name, F_OK));
		actor_step();
	}
}

static void expect_fuse_directory(struct __test_metadata *_metadata, const char *screen)
{
	const char *lock = screen_paragraph(screen, SLOW_FUSE_DIRECTORY);

	EXPECT_SAYS(lock,
		    HOLDS("finder") ".*" ASLEEP_IN "(request_wait_answer|fuse_simple_request)");
	EXPECT_SAYS(lock, kernel_has("module_btf") ? "fuse_inode\\.mutex" : "fuse_");
}

TEST_F(files, lookups_in_a_slow_fuse_directory)
{
	if (!kernel_has("fuse"))
		SKIP(return, "this kernel has no FUSE");
	slow_fuse_mount();
	actors_start(RIVALS, "finder", look_up);
	actors_await_ready(RIVALS);
	expect_fuse_directory(_metadata, screen_after(10, "-a"));
}

/* Whatever asked this filesystem for the path would hang too. */
TEST_F(files, a_fuse_server_that_has_stopped_answering)
{
	pid_t server;

	if (!kernel_has("fuse"))
		SKIP(return, "this kernel has no FUSE");
	server = slow_fuse_mount();
	actors_start(RIVALS, "finder", look_up);
	actors_await_ready(RIVALS);
	ASSERT_EQ(0, kill(server, SIGSTOP));
	await_state(server, 'T');
	expect_fuse_directory(_metadata, screen_after(0, "-a"));
}

TEST_HARNESS_MAIN
