// SPDX-License-Identifier: GPL-2.0
#include "render/waiters.h"
#include "symbols/lock_functions.h"
#include "tests/helpers.h"

#define ASLEEP LOCKSTAT_OWNER_ASLEEP

/* Lower thread ids have waited longer. */
static void add_wait(struct waiters *waiters, int tid, int owner, u8 state)
{
	struct row row = {
		.type = LOCKSTAT_TYPE_MUTEX,
		.address = 0xf00 + owner,
		.symbol = "",
		.caller = "f+0x1",
		.thread = { tid, "t" },
		.process = { tid, "t" },
		.owner = { owner, owner < 0 ? "Unknown" : "t" },
		.owner_state = state,
	};

	waiters_add(waiters, &row, 100 - tid);
	waiters_link(waiters);
}

static const char *chains_of(const struct waiters *waiters)
{
	char *text = PRINTED(out, render_waiters(out, waiters, false));

	return strstr(strstr(text, "\n\n") + 2, "\n\n") ?: "";
}

TEST(a_lone_wait_is_no_chain)
{
	struct waiters waiters = {};

	EXPECT_STREQ("", chains_of(&waiters));
	add_wait(&waiters, 1, 2, ASLEEP);
	EXPECT_STREQ("", chains_of(&waiters));
}

TEST(waiters_behind_one_owner_share_a_chain)
{
	struct waiters waiters = {};

	add_wait(&waiters, 4, 1, ASLEEP);
	add_wait(&waiters, 3, 1, ASLEEP);
	add_wait(&waiters, 1, 2, LOCKSTAT_OWNER_RUNNING);
	EXPECT_STREQ("\n\nchain: t (3), like 1 more,\n    waits for f01 behind t (1),\n"
		     "    who waits for f02 behind t (2),\n    who is running\n",
		     chains_of(&waiters));
}

TEST(a_few_lines_keep_the_root_whatever_the_filter)
{
	struct filter only_victims = {};
	const struct waiter *chosen[3];
	struct waiters waiters = {};

	for (int victim = 1; victim <= 4; victim++)
		add_wait(&waiters, victim, 5, ASLEEP);
	add_wait(&waiters, 5, 6, ASLEEP);
	add_wait(&waiters, 6, 7, ASLEEP);
	filter_add_locks(&only_victims, "0xf05");
	ASSERT_EQ(3, waiters_choose(&waiters, &only_victims, chosen, 3));
	EXPECT_EQ(1, chosen[0]->row.thread.id);
	EXPECT_EQ(2, chosen[1]->row.thread.id);
	EXPECT_EQ(6, chosen[2]->row.thread.id);
}

TEST(a_chain_may_end_at_a_lock_with_no_owner)
{
	struct waiters waiters = {};

	add_wait(&waiters, 1, 2, ASLEEP);
	add_wait(&waiters, 2, LOCKSTAT_TASK_UNKNOWN, LOCKSTAT_OWNER_STATE_UNKNOWN);
	EXPECT_STREQ("\n\nchain: t (1)\n    waits for f02 behind t (2),\n"
		     "    who waits for eff,\n    whose owner is unknown\n",
		     chains_of(&waiters));

	/* A wait from before the capture has only a type. */
	waiters.all[1].row.address = 0;
	EXPECT_STREQ("\n\nchain: t (1)\n    waits for f02 behind t (2),\n"
		     "    who waits for some mutex,\n    whose owner is unknown\n",
		     chains_of(&waiters));
}

TEST(a_task_can_deadlock_alone)
{
	struct waiters waiters = {};

	add_wait(&waiters, 1, 1, ASLEEP);
	EXPECT_STREQ("\n\ndeadlock: t (1)\n    waits for f01 behind t (1)\n", chains_of(&waiters));
}

TEST(a_lock_just_handed_over_is_no_deadlock)
{
	struct waiters waiters = {};

	add_wait(&waiters, 1, 1, LOCKSTAT_OWNER_PREEMPTED);
	EXPECT_FALSE(waiters_have_deadlock(&waiters));
}

TEST(a_deadlock_must_last)
{
	struct waiters before = {}, after = {};

	add_wait(&before, 1, 2, ASLEEP);
	add_wait(&before, 2, 1, ASLEEP);
	add_wait(&after, 1, 2, ASLEEP);
	add_wait(&after, 2, 1, ASLEEP);
	waiters_confirm_deadlocks(&after, &before);
	EXPECT_TRUE(after.all[0].deadlocked && after.all[1].deadlocked);

	after.all[1].age_ns = 1;
	waiters_confirm_deadlocks(&after, &before);
	EXPECT_FALSE(waiters_have_deadlock(&after));
}

TEST(only_plumbing_is_cut_from_owners_stacks)
{
	EXPECT_TRUE(is_owner_plumbing("__mutex_unlock_slowpath.constprop.0"));
	EXPECT_TRUE(is_owner_plumbing("asm_sysvec_apic_timer_interrupt"));
	EXPECT_FALSE(is_owner_plumbing("io_schedule"));
	EXPECT_FALSE(is_owner_plumbing("update_curr"));
	EXPECT_FALSE(is_owner_plumbing("schedule_on_each_cpu"));
}

TEST_HARNESS_MAIN
