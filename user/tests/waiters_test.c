// SPDX-License-Identifier: GPL-2.0
#include "capture/guesses.h"
#include "render/waiters.h"
#include "symbols/lock_functions.h"
#include "tests/helpers.h"

#define ASLEEP LOCKSTAT_OWNER_ASLEEP
#define PREEMPTED LOCKSTAT_OWNER_PREEMPTED
#define READER LOCKSTAT_TYPE_RWSEM_READ
#define WRITER LOCKSTAT_TYPE_RWSEM_WRITE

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

/* On the lock "sem", which readers hold. */
static void add_rwsem_wait(struct waiters *waiters, int tid, u8 type, int guess, u8 state)
{
	static const struct frame frame = { 0xabc, "reads+0x1", NULL };
	struct row row = {
		.type = type,
		.address = 0x5e0,
		.symbol = "sem",
		.caller = "f+0x1",
		.thread = { tid, "t" },
		.process = { tid, "t" },
		.owner = { guess, guess < 0 ? "Unknown" : "t" },
		.owner_state = state,
		.owner_origin = LOCKSTAT_ORIGIN_SLEEP,
		.owner_stack = { &frame, 1 },
	};

	waiters_add_read_held(waiters, &row, 100 - tid);
	waiters_link(waiters);
}

/* The member @name of the row at @index, as JSON. */
static const char *member_of(const struct waiters *waiters, size_t index, const char *name)
{
	const struct result summary = { .host = "", .kernel = "", .source = "" };
	char *text = PRINTED(out, render_waiters_json(out, waiters, &summary, true));
	struct json_object *rows = json_object_object_get(json_tokener_parse(text), "rows");

	return json_object_to_json_string_ext(
		json_object_object_get(json_object_array_get_idx(rows, index), name),
		JSON_C_TO_STRING_PLAIN);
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

TEST(readers_are_behind_the_first_writer_and_that_behind_a_guess)
{
	struct waiters waiters = {};

	add_rwsem_wait(&waiters, 1, WRITER, 9, LOCKSTAT_OWNER_RUNNING);
	add_rwsem_wait(&waiters, 2, READER, 9, LOCKSTAT_OWNER_RUNNING);
	add_rwsem_wait(&waiters, 3, WRITER, 9, LOCKSTAT_OWNER_RUNNING);
	add_rwsem_wait(&waiters, 4, READER, 8, ASLEEP);
	EXPECT_STREQ("\n\nchain: t (2), like 1 more,\n"
		     "    waits for sem behind the queued writer t (1),\n"
		     "    who waits for sem behind its readers,\n"
		     "    among them, at a guess, t (9),\n    who is running\n",
		     chains_of(&waiters));
	EXPECT_STREQ("[{\"tid\":9,\"role\":\"guessed_reader\"}]", member_of(&waiters, 2, "behind"));
	EXPECT_STREQ("9", member_of(&waiters, 3, "guess_tid"));
}

TEST(a_reader_is_not_behind_a_later_writer_or_that_of_another_lock)
{
	struct waiters waiters = {};

	add_rwsem_wait(&waiters, 1, WRITER, -1, 0);
	waiters.all[0].row.address++;
	add_rwsem_wait(&waiters, 2, READER, -1, 0);
	add_rwsem_wait(&waiters, 3, WRITER, -1, 0);
	EXPECT_STREQ("", chains_of(&waiters));
}

TEST(a_reader_that_still_sleeps_is_behind_a_writer_whatever_their_ages)
{
	struct waiters waiters = {};

	add_rwsem_wait(&waiters, 1, READER, -1, 0);
	waiters.all[0].seen_asleep = true;
	add_rwsem_wait(&waiters, 2, WRITER, -1, 0);
	EXPECT_STREQ("[{\"tid\":2,\"role\":\"queued_writer\"}]", member_of(&waiters, 0, "behind"));
}

TEST(a_guess_is_never_given_as_the_owner)
{
	struct waiters waiters = {};
	char *table;

	add_rwsem_wait(&waiters, 1, WRITER, 9, ASLEEP);
	add_wait(&waiters, 2, 1, ASLEEP);
	table = PRINTED(out, render_waiters(out, &waiters, true));
	EXPECT_TRUE(strstr(table, "   readers; a guess: t (9)   asleep\n"
				  "\t\t\twhere the guessed reader slept:\n"
				  "\t\t\t0xabc  reads+0x1\n"));
	EXPECT_STREQ("-1", member_of(&waiters, 0, "owner_tid"));
	EXPECT_STREQ("\"unknown\"", member_of(&waiters, 0, "owner_state"));
	EXPECT_STREQ("[]", member_of(&waiters, 0, "owner_stack"));
	EXPECT_STREQ("[]", member_of(&waiters, 0, "chain"));
	EXPECT_STREQ("true", member_of(&waiters, 0, "read_held"));
	EXPECT_STREQ("9", member_of(&waiters, 0, "guess_tid"));
	EXPECT_STREQ("null", member_of(&waiters, 1, "guess_tid"));
	EXPECT_STREQ("[1]", member_of(&waiters, 1, "chain"));
	EXPECT_STREQ("[{\"tid\":1,\"role\":\"owner\"},{\"tid\":9,\"role\":\"guessed_reader\"}]",
		     member_of(&waiters, 1, "behind"));
}

TEST(a_guess_that_waits_for_the_same_lock_is_dropped)
{
	struct waiters waiters = {};

	add_rwsem_wait(&waiters, 1, WRITER, 2, ASLEEP);
	add_rwsem_wait(&waiters, 2, READER, 2, ASLEEP);
	EXPECT_STREQ("\n\nchain: t (2)\n    waits for sem behind the queued writer t (1),\n"
		     "    who waits for sem behind its readers,\n    who are unknown\n",
		     chains_of(&waiters));
	EXPECT_STREQ("null", member_of(&waiters, 1, "guess_tid"));
	EXPECT_FALSE(waiters_have_deadlock(&waiters));
}

static bool guess_stands(u8 state, const char *innermost, const char *next)
{
	const struct frame frames[] = { { 1, innermost, NULL }, { 2, next, NULL } };
	struct waiters waiters = {};

	add_rwsem_wait(&waiters, 1, WRITER, 9, state);
	waiters.all[0].guess.stack = (struct stack){ frames, !!innermost + !!next };
	guesses_drop_wrong(&waiters);
	return waiters.all[0].has_guess;
}

TEST(a_guess_that_can_hold_no_lock_is_dropped)
{
	EXPECT_FALSE(guess_stands(ASLEEP, "do_nanosleep+0x5", "hrtimer_nanosleep+0x9"));
	EXPECT_FALSE(guess_stands(ASLEEP, "poll_schedule_timeout.constprop.0+0x4", "f+0x1"));
	EXPECT_FALSE(guess_stands(ASLEEP, "worker_thread+0x5", "kthread+0x9"));
	EXPECT_FALSE(guess_stands(ASLEEP, "do_signal_stop+0x5", "get_signal+0x9"));
	EXPECT_FALSE(guess_stands(PREEMPTED, "exit_to_user_mode_prepare+0x5", "f+0x1"));
	EXPECT_FALSE(guess_stands(PREEMPTED, "asm_sysvec_apic_timer_interrupt+0x16", NULL));

	EXPECT_TRUE(guess_stands(ASLEEP, NULL, NULL));
	EXPECT_TRUE(guess_stands(ASLEEP, "io_schedule+0x5", "do_poll+0x9"));
	EXPECT_TRUE(guess_stands(PREEMPTED, "asm_exc_page_fault+0x22", "copy_to_user+0x9"));
	EXPECT_TRUE(guess_stands(PREEMPTED, "__get_user_pages+0x5", "__mm_populate+0x9"));
}

static void add_cycle_through_guess(struct waiters *waiters, u8 state)
{
	add_rwsem_wait(waiters, 1, WRITER, 3, state);
	add_rwsem_wait(waiters, 2, READER, 3, state);
	add_wait(waiters, 3, 2, ASLEEP);
}

TEST(a_deadlock_that_rests_on_a_guess_says_so)
{
	struct waiters waiters = {}, awake = {};

	add_cycle_through_guess(&waiters, ASLEEP);
	add_wait(&waiters, 4, 3, ASLEEP);
	EXPECT_STREQ("\n\npossible deadlock, if the guess is right: t (1)\n"
		     "    waits for sem behind its readers,\n    among them, at a guess, t (3),\n"
		     "    who waits for f02 behind t (2),\n"
		     "    who waits for sem behind the queued writer t (1)\n"
		     "\nchain: t (4)\n    waits for f03 behind t (3),\n"
		     "    who waits for f02 behind t (2),\n"
		     "    who waits for sem behind the queued writer t (1),\n"
		     "    who waits for sem behind its readers,\n"
		     "    among them, at a guess, t (3),\n    who is perhaps deadlocked\n",
		     chains_of(&waiters));
	for (size_t i = 0; i < 3; i++) {
		EXPECT_STREQ("false", member_of(&waiters, i, "deadlock"));
		EXPECT_STREQ("true", member_of(&waiters, i, "possible_deadlock"));
	}
	EXPECT_STREQ("false", member_of(&waiters, 3, "possible_deadlock"));

	add_cycle_through_guess(&awake, PREEMPTED);
	EXPECT_FALSE(waiters_have_deadlock(&awake));
}

TEST(a_possible_deadlock_must_last)
{
	struct waiters before = {}, after = {};

	add_cycle_through_guess(&before, ASLEEP);
	add_cycle_through_guess(&after, ASLEEP);
	waiters_confirm_deadlocks(&after, &before);
	EXPECT_TRUE(waiters_have_deadlock(&after));

	before.all[0].guess.task.id = 7;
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
