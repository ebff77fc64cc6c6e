// SPDX-License-Identifier: GPL-2.0
/* Names of real locks in kmalloc() memory, in modules' structs and in no slab; and -L with them. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/facts.h"
#include "lib/frozen.h"
#include "lib/harness.h"
#include "lib/mount.h"

#define THREADS 4
#define DIRECTORY "/mnt"
#define SAVED DIRECTORY "/saved"
#define ROOT DIRECTORY "/root"
#define DECOY "lock in decoy_take"
/* A space would end a condition on rows. */
#define DECOY_ROW "symbol=lock?in?decoy_take"
#define PAGES 64
/* Kernels differ in which of these is a function of its own. */
#define OF_PAGE_TABLE "caller=@(do_anonymous_page|*handle_@(pte|mm)_fault|*pte_offset_map_lock)+*"

static void (*deed)(long thread);
static bool is_over;
static int epoll_fd, pipe_ends[2];
static char *pages;

static void *repeat(void *thread)
{
	while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED))
		deed((long)thread);
	return NULL;
}

static json_object *standing(const char *options)
{
	return reader_json(reader_run("--json %s", options));
}

/* Does @what in several threads until a row by lock and caller is @awaited. The capture is then stopped. */
static void crowd(void (*what)(long thread), const char *awaited)
{
	pthread_t threads[THREADS];

	deed = what;
	is_over = false;
	REQUIRE(!reader_run("start")->status);
	for (long i = 0; i < THREADS; i++)
		REQUIRE(!pthread_create(&threads[i], NULL, repeat, (void *)i));
	WAIT_UNTIL(rows_count(standing("--by lock,caller"), "%s", awaited));
	__atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
	for (int i = 0; i < THREADS; i++)
		REQUIRE(!pthread_join(threads[i], NULL));
	REQUIRE(!reader_run("stop")->status);
}

/* How many waits of the rows by lock and caller that match @rows have another name than @name. */
static int64_t misnamed(json_object *result, const char *rows, const char *name)
{
	REQUIRE(rows_waits(result, "%s", rows));
	return rows_waits(result, "%s", rows) - rows_waits(result, "%s symbol=%s", rows, name);
}

FIXTURE(takers)
{
	struct frozen frozen;
	const char *mutex;
};

FIXTURE_SETUP(takers)
{
	self->mutex = kernel_has("preempt_rt") ? "type=rt-mutex" : "type=mutex";
	module_load("lockstat", "");
	REQUIRE(!reader_run("start")->status && !reader_run("reset")->status);
	mount_privately("tmpfs", DIRECTORY, "tmpfs", NULL);
}

FIXTURE_TEARDOWN(takers)
{
	frozen_end(&self->frozen);
}

static const char *both(const char *first, const char *second)
{
	char *text;

	REQUIRE(asprintf(&text, "%s %s", first, second) > 0);
	return text;
}

static void poll_an_event(long thread)
{
	struct epoll_event event = { .events = EPOLLIN };
	int fd = eventfd(1, 0);

	REQUIRE(!epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event));
	epoll_wait(epoll_fd, &event, 1, 0);
	REQUIRE(!close(fd));
}

static void use_the_pipe(long thread)
{
	char bytes[4096] = {};

	REQUIRE(write(pipe_ends[1], bytes, sizeof(bytes)) > 0);
	REQUIRE(read(pipe_ends[0], bytes, sizeof(bytes)) > 0);
}

/* Both structs are of one size, and begin with their mutex. */
TEST_F(takers, epoll_and_pipe_are_told_apart)
{
	const char *of_epoll = both("caller=eventpoll_release_file* slab=*kmalloc*", self->mutex);
	const char *of_pipe = both("caller=*pipe_[rw]*", self->mutex);
	struct reader *filtered;
	json_object *result;
	int64_t waits;

	if (!kernel_has("btf"))
		SKIP(return, NO_TYPES);
	epoll_fd = epoll_create1(0);
	ASSERT_EQ(0, pipe(pipe_ends));
	filtered = reader_begin("--json -a -L eventpoll.mtx");
	crowd(poll_an_event, of_epoll);
	crowd(use_the_pipe, of_pipe);
	result = standing("--by lock,caller");
	EXPECT_EQ(0, misnamed(result, of_epoll, "eventpoll.mtx"));
	EXPECT_EQ(0, misnamed(result, of_pipe, "pipe_inode_info.mutex"));
	EXPECT_EQ(0, rows_count(result, "symbol=&kmalloc*"));
	EXPECT_EQ(rows_waits(result, "symbol=eventpoll.mtx*"),
		  rows_waits(standing("-l -L eventpoll.mtx"), ""));
	waits = rows_waits(result, "%s", of_epoll);
	result = reader_json(reader_end(filtered));
	EXPECT_LE(waits, rows_waits(result, "caller=eventpoll_release_file*"));
	EXPECT_EQ(0, rows_count(result, "%s", of_pipe));
}

static void fault_pages(long thread)
{
	char *own = pages + thread * PAGES * 4096;

	for (int i = 0; i < PAGES; i++)
		own[i * 4096] = 1;
	REQUIRE(!madvise(own, PAGES * 4096, MADV_DONTNEED));
}

/* The lock of a page table is in its struct page. */
TEST_F(takers, no_lock_is_a_bare_address)
{
	json_object *result;

	if (kernel_has("preempt_rt") || kernel_has("lock_stat"))
		SKIP(return, "this kernel keeps the locks of page tables in a cache");
	pages = aligned_alloc(2 << 20, 2 << 20);
	/* A kernel without huge pages does not know the advice. */
	ASSERT_TRUE(!madvise(pages, 2 << 20, MADV_NOHUGEPAGE) || errno == EINVAL);
	crowd(fault_pages, OF_PAGE_TABLE);
	result = standing("--by lock,caller");
	EXPECT_LT(0, rows_count(result, OF_PAGE_TABLE " symbol=lock?in?*"));
	EXPECT_EQ(0, rows_count(standing("-l"), "symbol="));
}

TEST_F(takers, frozen_filesystem)
{
	const char *screen;

	if (frozen_obstacle())
		SKIP(return, "%s", frozen_obstacle());
	frozen_start(&self->frozen);
	frozen_freeze(&self->frozen);
	screen = reader_run("waiters")->out;
	/* SB_FREEZE_WRITE is the first level. */
	EXPECT_TRUE(text_matches(screen, kernel_has("btf") ?
						 "super_block\\.s_writers\\.rw_sem\\[0\\]" :
						 "lock in "));
	/* It is held for writing, by no task. */
	EXPECT_FALSE(strstr(screen, "readers"));
}

static void orphan_a_file(long thread)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), ROOT "/%ld", thread);
	fd = open(path, O_CREAT | O_WRONLY, 0600);
	REQUIRE(fd >= 0 && !unlink(path) && !close(fd));
}

TEST_F(takers, struct_of_a_module)
{
	const char *rows = both("caller=ext4_orphan_*", self->mutex);
	struct reader *reader;

	if (frozen_obstacle())
		SKIP(return, "%s", frozen_obstacle());
	/* With all features of ext4, newer kernels need no lock for orphans. */
	ASSERT_EQ(0, system("cd " DIRECTORY " && mkdir root && mkfs.ext3 -q image 8M >/dev/null"));
	ASSERT_EQ(0, system("modprobe loop && mount -t ext4 -o loop " DIRECTORY "/image " ROOT));
	crowd(orphan_a_file, rows);
	reader = reader_run("--json --by lock,caller -Y %s -S ext4_orphan_",
			    strchr(self->mutex, '=') + 1);
	/* Ubuntu has ext4 built in. */
	if (kernel_has(access("/sys/module/ext4/initstate", F_OK) ? "btf" : "module_btf")) {
		EXPECT_EQ(0, misnamed(reader_json(reader), rows, "ext4_sb_info.s_orphan_lock"));
		EXPECT_LT(0, rows_count(standing("-l -L ext4_sb_info.s_orphan_lock"), ""));
	} else {
		EXPECT_EQ(0, misnamed(reader_json(reader), rows, "lock?in?ext4_orphan_*"));
		EXPECT_TRUE(text_matches(reader->err, kernel_has("btf") ?
							      "the module (ext4|jbd2) has no BTF" :
							      "no usable types"));
	}
}

static void hold_decoy(void)
{
	int fd = open("/sys/module/decoy/parameters/hold", O_WRONLY);

	for (int i = 0; i < 5; i++)
		REQUIRE(write(fd, "1", 1) == 1);
	close(fd);
}

TEST_F(takers, decoy_is_named_by_its_taker_in_every_view)
{
	static const char *const views[] = { "-l", "--by name", "-l -L '" DECOY "'" };
	struct reader *readers[ARRAY_SIZE(views)], *reader;
	json_object *row;

	module_load("decoy", "");
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		readers[i] = reader_begin("--json -a %s", views[i]);
	hold_decoy();
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		EXPECT_EQ(1, rows_count(reader_json(reader_end(readers[i])), DECOY_ROW));
		EXPECT_EQ(1, rows_count(standing(views[i]), DECOY_ROW));
	}

	ASSERT_EQ(0, reader_run("--json -l --output " SAVED)->status);
	row = rows_one(standing("-i " SAVED " -l -L '" DECOY " (mutex)'"), "slab=&kmalloc*");
	reader = reader_run("-l -L '%s'", json_text(row, "slab"));
	EXPECT_TRUE(text_matches(reader->out, " " DECOY " \\(.*mutex\\)$"));
	/* The test modules have BTF only where the kernel's headers come with a vmlinux. */
	EXPECT_EQ(access("/sys/kernel/btf/decoy", F_OK) != 0,
		  !!strstr(reader->err,
			   kernel_has("btf") ? "decoy has no BTF" : "no usable types"));
	EXPECT_TRUE(reader_refused(reader_run("-L 'lock in nosuch'"), EXIT_USAGE, "unknown lock"));
}

TEST_HARNESS_MAIN
