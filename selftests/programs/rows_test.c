// SPDX-License-Identifier: GPL-2.0
/* User locks as rows like any other, and idle waits as none. */
#include "programs.h"

#define DUEL(lock) " -- /bin/sh -c '" SHOP " duel " lock " </dev/null >&2'"
#define TWO_DUELS \
	" -- /bin/sh -c 'for lock in mutex flock; do " SHOP " duel $lock; done </dev/null >&2'"
#define SAVED "/mnt/saved.json"
#define WAITS 5

/* clang-format off */
FIXTURE(rows) { };
/* clang-format on */

FIXTURE_SETUP(rows)
{
	set_up_programs();
}

FIXTURE_TEARDOWN(rows)
{
}

TEST_F(rows, nothing_of_a_program_unless_it_is_asked_for)
{
	json_object *result = reader_json(reader_run("-v --json" DUEL("mutex")));

	EXPECT_EQ(0, rows_count(result, USER_LOCK));
	EXPECT_EQ(0, rows_count(result, "user_stack=*"));
	EXPECT_EQ(1, json_number(result, "format"));
}

TEST_F(rows, a_saved_result_gives_every_view_and_filter)
{
	ASSERT_EQ(0, reader_run(BOTH_SIDES " --output " SAVED TWO_DUELS)->status);

	EXPECT_SAYS(reader_run("-i " SAVED " --by caller")->out,
		    "^ +%d .* pthread-mutex +update_ledger\\+0x[0-9a-f]+$", WAITS);
	EXPECT_SAYS(reader_run("-i " SAVED " -l -o")->out,
		    "^ +%d .* " LEDGER_FILE " \\(file-lock\\) +[0-9]+ +auditor-flock ", WAITS);
	EXPECT_SAYS(
		reader_run("-i " SAVED " -u -Y pthread-mutex")->out,
		"^\t+0x[0-9a-f]+  shop::Till::sell\\(int\\)\\+0x[0-9a-f]+ \\(shop-pie\\) at .*duel\\.c:[0-9]+$");
	EXPECT_SAYS(reader_run("-i " SAVED " -x , -l -L ledger_lock")->out, "^%d,.*ledger_lock",
		    WAITS);
	EXPECT_SAYS(
		reader_run("-i " SAVED " -u --folded -Y file-lock")->out,
		";run_cashier;shop::Till::sell\\(int\\);update_ledger;.*\\(file-lock\\) [0-9]+$");
	EXPECT_EQ(2 * WAITS,
		  rows_waits(reader_json(reader_run("-i " SAVED " -S run_cashier -Y user --json")),
			     ""));
}

TEST_F(rows, filters_of_a_capture)
{
	static const struct {
		const char *filter, *type;
	} cases[] = {
		{ "-Y file-lock", "file-lock" },
		{ "-U -L ledger_lock", "pthread-mutex" },
		{ "-U -L " LEDGER_FILE, "file-lock" },
		{ "-Y user --comm cashier-mutex", "pthread-mutex" },
		{ "-Y pthread-mutex -S run_cashier --min-wait 10ms", "pthread-mutex" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_object *result =
			reader_json(reader_run("--json %s" TWO_DUELS, cases[i].filter));

		EXPECT_EQ(WAITS, rows_waits(result, "type=%s", cases[i].type))
		TH_LOG("%s", cases[i].filter);
		EXPECT_EQ(WAITS, rows_waits(result, "")) TH_LOG("%s", cases[i].filter);
	}
}

TEST_F(rows, watch_tells_each_wait_with_both_sides)
{
	struct shop shop = shop_start(SHOP, "duel", "mutex");
	struct reader *reader = reader_begin("watch -p %d -Y user -u --json", shop.pid);
	struct duel duel = shop_duel(&shop);
	json_object *events = reader_events(reader);

	ASSERT_EQ(duel.waits, rows_count(events, ""));
	EXPECT_EQ(duel.waits,
		  rows_count(events,
			     "type=pthread-mutex symbol=ledger_lock owner_comm=auditor-mutex"));
	EXPECT_SAYS(functions_at(events, "rows/0/user_stack"), "^update_ledger < ");
	EXPECT_SAYS(functions_at(events, "rows/0/owner_user_stack"), "^audit_ledger < ");
}

TEST_F(rows, idle_waits_are_left_out_unless_asked_for)
{
	struct shop shop = shop_start(SHOP, "idlers", "20");
	json_object *result;

	shop_play(&shop);
	result = reader_json(reader_run("-p %d -U --by caller,thread -d 0.5 --json", shop.pid));
	EXPECT_EQ(0, rows_count(result, "type=@(condvar|futex|posix-sem)"));
	EXPECT_EQ(0, json_number(result, "stuck/tasks"));
	EXPECT_FALSE(strstr(reader_run("waiters -U")->out, "idler"));

	result = reader_json(reader_run("-p %d -Y condvar -t -d 0.5 --json", shop.pid));
	EXPECT_EQ(20, rows_count(result, "comm=idler"));
}

/* This shop is a simulated JVM: only the name of its file makes it one. */
TEST_F(rows, a_runtime_that_parks_is_said_to)
{
	struct reader *reader;
	struct shop shop;

	shop_copy(SHOP, "/mnt/libjvm.so");
	shop = shop_start("/mnt/libjvm.so", "duel", "futex");
	reader = reader_begin("-p %d -U --json", shop.pid);
	shop_duel(&shop);
	EXPECT_EQ(0, rows_count(capture_result(reader), USER_LOCK));
	EXPECT_SAYS(reader->err, "idling cannot be told from contention, as the JVM parks");
}

TEST_HARNESS_MAIN
