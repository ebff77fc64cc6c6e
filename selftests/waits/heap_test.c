// SPDX-License-Identifier: GPL-2.0
/* Names of locks in slab objects, and -L with every name that -l prints. */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/affinity.h"
#include "lib/facts.h"
#include "lib/harness.h"
#include "lib/mount.h"

#define DIRECTORY "/tmp/heap_test"
#define IMAGE DIRECTORY ".ext4"
#define CREATORS 4
#define ENOUGH_WAITS 200
#define I_RWSEM "symbol=inode.i_rwsem type=rwsem"
/*
 * A spinlock can be slower still: while two virtual CPUs share a real one, each hand-over takes a
 * time slice of the host. On a debug kernel, so can kmemleak's lock.
 */
#define SLOWEST_RWSEM "-l -E 1 -Y rwsem"

static __attribute__((noreturn)) void create_files(int number)
{
	char path[64];

	/* On more virtual CPUs than the host has real ones, spinlocks would dwarf all else. */
	try_pin(0, number % 2, number % 2);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	snprintf(path, sizeof(path), DIRECTORY "/%d", getpid());
	for (;;) {
		REQUIRE(!close(open(path, O_CREAT | O_WRONLY, 0600)));
		REQUIRE(!unlink(path));
	}
}

static uint64_t waits_so_far(void)
{
	return rows_waits(reader_json(reader_run("--json --by type -Y rwsem")), "");
}

/* Leaves the standing capture stopped, so that every reading is the same. */
static void crowd_directory(void)
{
	pid_t creators[CREATORS];

	REQUIRE(!reader_run("start")->status && !reader_run("reset")->status);
	for (int i = 0; i < CREATORS; i++) {
		creators[i] = fork();
		REQUIRE(creators[i] >= 0);
		if (!creators[i])
			create_files(i);
	}
	WAIT_UNTIL(waits_so_far() >= ENOUGH_WAITS);
	REQUIRE(!reader_run("stop")->status);
	for (int i = 0; i < CREATORS; i++)
		REQUIRE(!kill(creators[i], SIGKILL) && waitpid(creators[i], NULL, 0) > 0);
}

FIXTURE(heap)
{
	bool has_types;
	bool is_rt;
};

/* The mount is private, so it ends with the test. */
FIXTURE_SETUP(heap)
{
	self->has_types = kernel_has("btf");
	self->is_rt = kernel_has("preempt_rt");
	module_load("lockstat", "");
	mkdir(DIRECTORY, 0700);
	mount_privately("tmpfs", DIRECTORY, "tmpfs", NULL);
}

FIXTURE_TEARDOWN(heap)
{
	unlink(IMAGE);
}

static json_object *slowest_rwsem(void)
{
	return reader_json(reader_run("--json " SLOWEST_RWSEM));
}

TEST_F(heap, directory_on_tmpfs)
{
	if (!self->has_types)
		SKIP(return, NO_TYPES);
	if (self->is_rt)
		SKIP(return, NO_RWSEM);
	crowd_directory();
	EXPECT_EQ(1, rows_count(slowest_rwsem(), I_RWSEM " slab=&shmem_inode_cache+0x*"));
	EXPECT_TRUE(text_matches(reader_run(SLOWEST_RWSEM)->out, " inode\\.i_rwsem \\(rwsem\\)$"));
}

TEST_F(heap, directory_on_ext4)
{
	if (!self->has_types)
		SKIP(return, NO_TYPES);
	if (self->is_rt)
		SKIP(return, NO_RWSEM);
	ASSERT_EQ(0, system("truncate -s 8M " IMAGE " && mkfs.ext4 -q " IMAGE));
	ASSERT_EQ(0, system("modprobe loop && mount -t ext4 -o loop " IMAGE " " DIRECTORY));
	crowd_directory();
	EXPECT_EQ(1, rows_count(slowest_rwsem(), I_RWSEM " slab=&ext4_inode_cache+0x*"));
}

static json_object *filtered(const char *locks)
{
	return reader_json(reader_run("--json -l -L '%s'", locks));
}

TEST_F(heap, filter_takes_each_name_that_is_printed)
{
	json_object *all, *rows, *by_field, *by_cache;
	char *names = "inode.i_rwsem";
	int named = 0;

	if (!self->has_types)
		SKIP(return, NO_TYPES);
	if (self->is_rt)
		SKIP(return, NO_RWSEM);
	crowd_directory();
	all = reader_json(reader_run("--json -l"));
	rows = json_at(all, "rows");
	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		const char *name = json_text(json_object_array_get_idx(rows, i), "symbol");

		if (*name) {
			ASSERT_LT(0, asprintf(&names, "%s,%s", names, name));
			named++;
		}
	}
	TH_LOG("names: %s", names);
	EXPECT_LE(named, rows_count(filtered(names), "symbol=?*"));

	by_field = filtered("inode.i_rwsem");
	EXPECT_LT(0, rows_waits(all, I_RWSEM));
	EXPECT_EQ(rows_waits(all, I_RWSEM), rows_waits(by_field, I_RWSEM));
	EXPECT_EQ(rows_count(by_field, ""), rows_count(by_field, "symbol=inode.i_rwsem*"));

	by_cache = filtered("&shmem_inode_cache");
	EXPECT_LT(0, rows_count(by_cache, I_RWSEM));
	EXPECT_EQ(rows_count(by_cache, ""), rows_count(by_cache, "slab=&shmem_inode_cache+*"));
	EXPECT_EQ(0, rows_count(filtered("&dentry"), I_RWSEM));
}

TEST_F(heap, filter_in_a_private_capture)
{
	struct reader *reader;
	json_object *result;

	if (!self->has_types)
		SKIP(return, NO_TYPES);
	if (self->is_rt)
		SKIP(return, NO_RWSEM);
	reader = reader_begin("--json -a -L inode.i_rwsem -Y rwsem");
	crowd_directory();
	result = reader_json(reader_end(reader));
	EXPECT_LT(0, rows_count(result, "caller=*unlink*"));
}

TEST_F(heap, unknown_names_are_refused)
{
	if (!self->has_types)
		SKIP(return, NO_TYPES);
	EXPECT_TRUE(reader_refused(reader_run("-L inode.i_nosuch"), EXIT_USAGE, "unknown lock"));
	EXPECT_TRUE(reader_refused(reader_run("-L nosuch.lock"), EXIT_USAGE, "unknown lock"));
	EXPECT_TRUE(reader_refused(reader_run("-L '&nosuch'"), EXIT_USAGE, "unknown slab cache"));
}

TEST_F(heap, names_need_no_kcore)
{
	if (!self->has_types)
		SKIP(return, NO_TYPES);
	if (self->is_rt)
		SKIP(return, NO_RWSEM);
	crowd_directory();
	mount_privately("/dev/null", "/proc/kcore", NULL, NULL);
	EXPECT_EQ(1, rows_count(slowest_rwsem(), I_RWSEM));
	EXPECT_TRUE(text_matches(reader_run("info")->out, "^heap lock names: +members$"));
}

TEST_F(heap, caches_have_names_without_types)
{
	json_object *row;

	if (self->is_rt)
		SKIP(return, NO_RWSEM);
	crowd_directory();
	row = rows_one(slowest_rwsem(), "");
	mount_privately("tmpfs", "/sys/kernel", "tmpfs", NULL);
	EXPECT_EQ(json_number(row, "contended"),
		  rows_waits(filtered("&shmem_inode_cache"),
			     "symbol=&shmem_inode_cache+0x* type=rwsem address=%s",
			     json_text(row, "address")));
	EXPECT_TRUE(reader_refused(reader_run("-L inode.i_rwsem"), 1, "/sys/kernel/btf"));
	EXPECT_TRUE(text_matches(reader_run("info")->out, "^heap lock names: +caches; .*/btf"));
}

TEST_HARNESS_MAIN
