// SPDX-License-Identifier: GPL-2.0
/* What "waiters -U" and why tell of programs that are stuck, or damaged. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "programs.h"
#include "lib/disk.h"
#include "lib/frozen.h"
#include "why/why.h"

FIXTURE(chains)
{
	struct frozen frozen;
};

FIXTURE_SETUP(chains)
{
	set_up_programs();
}

FIXTURE_TEARDOWN(chains)
{
	frozen_end(&self->frozen);
	actors_end();
}

TEST_F(chains, two_mutexes_in_a_deadlock)
{
	struct shop shop = shop_start(SHOP, "deadlock", NULL);
	json_object *waiters;
	int cashier, buyer;

	ASSERT_EQ(2, sscanf(shop_play(&shop), "%d %d", &cashier, &buyer));
	waiters = list_waiters();
	EXPECT_EQ(1, rows_count(waiters, "tid=%d symbol=stock_lock owner_tid=%d", cashier, buyer));
	EXPECT_EQ(1, rows_count(waiters, "tid=%d symbol=ledger_lock owner_tid=%d", buyer, cashier));
	EXPECT_SAYS(reader_run("waiters -U")->out, "^deadlock: (cashier|buyer) ");
	EXPECT_SAYS(screen_of(reader_run("why -d 1")), "is deadlocked on stock_lock");
	EXPECT_SAYS(reader_run("-U -d 0.2")->err, "waiters -U");
}

TEST_F(chains, a_chain_from_a_mutex_through_a_file_to_the_kernel)
{
	int cashier, saver, backup;
	struct shop shop;

	if (frozen_obstacle())
		SKIP(return, "%s", frozen_obstacle());
	setenv("TMPDIR", "/tmp", 1);
	frozen_start(&self->frozen);
	frozen_freeze(&self->frozen);
	shop = shop_start(SHOP, "chain", DISK_ROOT "/backup");
	ASSERT_EQ(3, sscanf(shop_play(&shop), "%d %d %d", &cashier, &saver, &backup));
	await_state(backup, 'D');

	EXPECT_SAYS(reader_run("waiters -U")->out,
		    "cashier \\(%d\\)\n +waits for ledger_lock .*behind saver \\(%d\\),\n"
		    " +who waits for /tmp/ledger.lock behind backup \\(%d\\),\n +who waits for ",
		    cashier, saver, backup);
}

static void run_flock(void)
{
	if (actor_number)
		execlp("flock", "flock", LEDGER_FILE, "true", NULL);
	execlp("flock", "flock", LEDGER_FILE, "timeout", "60", "cat", "/mnt/cue", NULL);
}

TEST_F(chains, three_behind_flock)
{
	json_object *waiters;
	const char *screen;
	pid_t holder;

	ASSERT_EQ(0, mkfifo("/mnt/cue", 0600));
	holder = actor_start("flock", run_flock);
	WAIT_UNTIL(number_from("grep -c FLOCK /proc/locks"));
	for (actor_number = 1; actor_number <= 3; actor_number++) {
		pid_t waiter = actor_start("flock", run_flock);

		WAIT_UNTIL(number_from("cat /proc/%d/syscall", waiter) == SYS_flock);
	}

	waiters = list_waiters();
	EXPECT_EQ(3, rows_count(waiters, "type=file-lock symbol=" LEDGER_FILE " owner_tid=%d",
				holder));
	/* It says so only of an empty list, and any task may be waiting for a moment. */
	EXPECT_TRUE(EVENTUALLY(strstr(reader_run("waiters")->err, "-U also lists")));
	screen = screen_of(reader_run("why -d 1"));
	EXPECT_SAYS(screen, STUCK " now: 3 tasks, " SENTENCE "the file lock on " LEDGER_FILE);
	EXPECT_SAYS(screen, "flock\\[%d\\] holds it", holder);
	close(open("/mnt/cue", O_WRONLY));
}

/* The owners are init, a kernel thread, and no task at all. */
TEST_F(chains, a_damaged_lock_names_no_holder)
{
	static const char *const damages[] = { "1", "2", "0x3ffffffe", "-7", "unmapped" };
	int tids[ARRAY_SIZE(damages)];
	json_object *waiters;

	for (size_t i = 0; i < ARRAY_SIZE(damages); i++) {
		struct shop shop = shop_start(SHOP, "damage", damages[i]);

		tids[i] = atoi(shop_play(&shop));
	}
	waiters = list_waiters();
	for (size_t i = 0; i < ARRAY_SIZE(damages); i++)
		EXPECT_EQ(-1, json_number(rows_one(waiters, "tid=%d type=pthread-mutex", tids[i]),
					  "owner_tid"));
}

TEST_F(chains, a_damaged_stack_ends_at_the_damage)
{
	struct shop shop = shop_start(SHOP, "damage", "stack");
	int tid = atoi(shop_play(&shop));
	json_object *row = rows_one(list_waiters(), "tid=%d", tid);

	EXPECT_STREQ("smash_stack", functions_at(row, "user_stack"));
	EXPECT_STREQ("ledger_lock", json_text(row, "symbol"));
	EXPECT_EQ(shop.pid, json_number(row, "owner_tid"));
}

TEST_HARNESS_MAIN
