// SPDX-License-Identifier: GPL-2.0
/* User stacks where the program, its file or the unwinder is not as one would like. */
#include <fnmatch.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "programs.h"
#include "lib/actors.h"
#include "lib/populator.h"

#define COPY "/mnt/shop"
#define WITNESS "/sys/kernel/tracing/instances/porter/"
#define SWITCHES WITNESS "events/sched/sched_switch/"
/* What the types of an rwsem begin with. */
#define RWSEM (kernel_has("preempt_rt") ? "rwlock-rt" : "rwsem")
#define DUEL_ROW "comm=cashier-mutex owner_comm=auditor-mutex symbol=ledger_lock"

/* clang-format off */
FIXTURE(stacks) { };
/* clang-format on */

FIXTURE_SETUP(stacks)
{
	set_up_programs();
}

FIXTURE_TEARDOWN(stacks)
{
	actors_end();
}

static pid_t unwinder_of(const struct reader *reader)
{
	pid_t pid;

	WAIT_UNTIL((pid = number_from("pgrep -P %d -x lockstat-unwind", reader->pid)));
	return pid;
}

TEST_F(stacks, of_a_program_whose_file_was_replaced)
{
	struct reader *reader;
	struct shop shop;
	struct duel duel;

	shop_copy(SHOP, COPY);
	shop = shop_start(COPY, "clocked", "mutex");
	shop_copy("/bin/true", COPY ".new");
	ASSERT_EQ(0, rename(COPY ".new", COPY));
	reader = reader_begin("-p %d " BOTH_SIDES, shop.pid);
	duel = shop_duel(&shop);
	expect_duel(_metadata, rows_one(capture_result(reader), DUEL_ROW), &duel);
}

TEST_F(stacks, of_two_programs_that_one_file_has_held)
{
	static const char *const programs[] = { SHOP, SHOP_DIRECTORY "/shop-fixed" };
	static const char *const locks[] = { "mutex", "timed" };
	struct reader *reader = reader_begin("-a " BOTH_SIDES);
	struct duel duels[2];
	json_object *result;

	for (int i = 0; i < 2; i++) {
		struct shop shop;

		shop_copy(programs[i], COPY);
		shop = shop_start(COPY, "clocked", locks[i]);
		duels[i] = shop_duel(&shop);
		shop_end(&shop);
		await_state(unwinder_of(reader), 'S');
	}
	result = capture_result(reader);
	for (int i = 0; i < 2; i++)
		expect_duel(_metadata,
			    rows_one(result,
				     "comm=cashier-%s owner_comm=auditor-* symbol=ledger_lock",
				     locks[i]),
			    &duels[i]);
}

TEST_F(stacks, of_a_program_that_is_gone_before_it_is_unwound)
{
	struct reader *reader = reader_begin("-a " BOTH_SIDES);
	pid_t unwinder = unwinder_of(reader);
	json_object *result;
	struct shop shop;
	struct duel duel;

	ASSERT_EQ(0, kill(unwinder, SIGSTOP));
	await_state(unwinder, 'T');
	shop_copy(SHOP, COPY);
	shop = shop_start(COPY, "clocked", "mutex");
	duel = shop_duel(&shop);
	shop_end(&shop);
	ASSERT_EQ(0, unlink(COPY));
	kill(unwinder, SIGCONT);

	result = capture_result(reader);
	expect_duel(_metadata, rows_one(result, DUEL_ROW " type=pthread-mutex"), &duel);
	EXPECT_EQ(0, rows_count(result, "comm=shop " USER_LOCK));
}

TEST_F(stacks, outlast_an_unwinder_that_dies)
{
	struct reader *reader = reader_begin("-a " BOTH_SIDES);
	struct shop shop = shop_start(SHOP, "clocked", "mutex");
	pid_t unwinder = unwinder_of(reader);
	struct duel duel;

	ASSERT_EQ(0, kill(unwinder, SIGKILL));
	WAIT_UNTIL(kill(unwinder, 0));
	duel = shop_duel(&shop);
	expect_duel(_metadata, rows_one(capture_result(reader), DUEL_ROW), &duel);
}

TEST_F(stacks, keep_no_filesystem_busy)
{
	struct reader *reader = reader_begin("-a " BOTH_SIDES);
	struct shop shop;
	struct duel duel;

	shop_copy(SHOP, COPY);
	shop = shop_start(COPY, "clocked", "mutex");
	duel = shop_duel(&shop);
	shop_end(&shop);
	EXPECT_TRUE(EVENTUALLY(!umount("/mnt") || errno == EINVAL));
	expect_duel(_metadata, rows_one(capture_result(reader), DUEL_ROW), &duel);
}

/* Its process's mmap_lock is held, and a writer is queued, until the test ends. */
TEST_F(stacks, never_wait_for_the_lock_under_study)
{
	struct populator populator = populator_stall();
	struct reader *reader = reader_begin("-a " BOTH_SIDES);
	struct shop shop = shop_start(SHOP, "clocked", "mutex");
	struct duel duel;
	json_object *waiters;

	populator_queue_mapper();
	duel = shop_duel(&shop);
	waiters = list_waiters();
	expect_duel(_metadata, rows_one(capture_result(reader), DUEL_ROW), &duel);
	EXPECT_EQ(1, rows_count(waiters, "tid=%d type=%s:W", populator.mapper, RWSEM));
	EXPECT_TRUE(is_in_state(populator.mapper, 'D'));
}

/* glibc has no frame pointers, so each frame up to use_buffer() takes its tables. */
TEST_F(stacks, go_on_below_those_of_the_kernel)
{
	struct shop shop = shop_start(SHOP, "buffers", NULL);
	json_object *result, *rows;
	int matched = 0;

	shop_play(&shop);
	result = reader_json(reader_run("-p %d -u --max-stack 12 -d 1 --json", shop.pid));
	rows = json_at(result, "rows");
	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		json_object *row = json_object_array_get_idx(rows, i);
		const char *kernel = functions_at(row, "stack");
		const char *user = functions_at(row, "user_stack");
		bool unmaps = strstr(kernel, "sys_munmap");

		if (fnmatch("@(rwsem:?|rt-mutex)", json_text(row, "type"), FNM_EXTMATCH) ||
		    !(unmaps || strstr(kernel, "mmap_pgoff")))
			continue;
		EXPECT_SAYS(user, "^_*%suse_buffer < run_printer",
			    unmaps ? "munmap < (.* < )?" : "mmap(64)? < .*malloc < ");
		matched++;
	}
	EXPECT_GT(matched, 0) TH_LOG("%s", json_text(result, "rows"));
}

static int trace_entries(const char *path)
{
	FILE *trace = fopen(path, "re");
	char line[512];
	int count = 0;

	REQUIRE(trace);
	while (fgets(line, sizeof(line), trace))
		count += *line != '#';
	fclose(trace);
	return count;
}

/* The wake-up that mmap_lock owed a call may come late, and make it sleep for its futex twice. */
TEST_F(stacks, a_user_lock_keeps_the_kernel_locks_inside_it)
{
	struct shop shop = shop_start(SHOP, "faults", NULL);
	struct reader *reader = reader_begin("-p %d -U --by type,thread --json", shop.pid);
	json_object *result;
	int calls, sleeps;

	ASSERT_EQ(0, mkdir(WITNESS, 0700));
	text_write(SWITCHES "filter", "prev_comm == \"porter\" && prev_state == %d",
		   1 << kernel_has("shifts_states"));
	text_write(SWITCHES "enable", "1");
	calls = atoi(shop_play(&shop));
	result = capture_result(reader);
	sleeps = trace_entries(WITNESS "trace");
	rmdir(WITNESS);

	TH_LOG("%d calls slept %d times", calls, sleeps);
	EXPECT_GE(sleeps, calls);
	EXPECT_EQ(sleeps, rows_waits(result, "comm=porter type=futex"));
	EXPECT_GT(rows_waits(result, "comm=porter type=%s:R", RWSEM), 0);
}

TEST_F(stacks, a_32_bit_program_is_named_as_unseen)
{
	struct shop shop = shop_start(SHOP_DIRECTORY "/shop-32", "duel", "flock");
	struct reader *reader = reader_begin("-p %d --children -U --json", shop.pid);
	struct duel duel = shop_duel(&shop);
	json_object *result = capture_result(reader);

	EXPECT_EQ(0, rows_count(result, USER_LOCK));
	EXPECT_EQ(duel.waits, json_number(result, "losses/in_32_bit"));
	EXPECT_SAYS(reader->err, "lost %d waits: the user locks of 32-bit programs are not seen",
		    duel.waits);
}

TEST_HARNESS_MAIN
