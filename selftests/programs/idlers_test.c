// SPDX-License-Identifier: GPL-2.0
/* One contended mutex among ten thousand threads that keep going back to wait for work. */
#include "programs.h"

TEST(idlers_do_not_crowd_out_a_mutex)
{
	struct reader *reader;
	json_object *result;
	struct shop shop;
	struct duel duel;

	set_up_programs();
	shop = shop_start(SHOP, "among", "10000");
	reader = reader_begin("-a -Y user -u --json --by lock,caller,thread,owner -M 64");
	duel = shop_duel(&shop);
	result = capture_result(reader);
	EXPECT_STREQ("closed\n", shop_play(&shop));
	shop_end(&shop);

	EXPECT_EQ(duel.waits,
		  rows_waits(result,
			     "symbol=ledger_lock comm=cashier-mutex owner_comm=auditor-mutex"));
	EXPECT_EQ(0, rows_count(result, "type=@(condvar|futex)"));
	EXPECT_EQ(0, rows_count(result, "other=true"));
	EXPECT_EQ(0, lost_waits(result));
}

TEST_HARNESS_MAIN
