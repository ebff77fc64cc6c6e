// SPDX-License-Identifier: GPL-2.0
/* Blame with more holds in one wait, and more locks at once, than a small record has room for. */
#include "handovers.h"
#include "lib/affinity.h"

#define QUEUE 12
#define PILE 512
#define LOCKS 1024

static int capture_by(const struct turns *turns, __u32 keys)
{
	struct lockstat_config config = blame_config(turns);

	/* The players are then born on their CPU. Moving one takes long on a busy host. */
	pin_to(0);
	config.tables[0].keys = keys;
	return device_start(&config);
}

static void expect_pile_blames_the_first(struct __test_metadata *_metadata,
					 const struct turns *turns, const struct snapshot *snapshot)
{
	const struct player *slow = turns->players;
	struct verdict verdict = blame_sum(snapshot, slow->tid, ANYONE);
	__u64 waited_ns = account_waited_ns(turns);
	double share = percent(account_held_ns(turns, slow), waited_ns);
	double error = distance(percent(verdict.blame_ns, waited_ns), share);

	TH_LOG("%.1f points off its %.0f%%", error, share);
	EXPECT_TRUE(error <= MAX_ERROR_POINTS);
	EXPECT_EQ(PILE, verdict.count);
	expect_blame_adds_up(_metadata, snapshot);
}

static void pile_up(struct turns *turns, enum turns_type type, struct snapshot *private)
{
	int fd;

	set_stage(turns, type, 1 + PILE);
	device_control_standing(LOCKSTAT_IOC_RESET);
	fd = capture_by(turns, LOCKSTAT_KEY_OWNER);
	turns_hold(turns, PART("slow", { .gate = 1, .hold_us = 800 * MS }));
	for (int i = 0; i < PILE; i++)
		turns_enter(turns, PART("quick", .lingers = true));
	WAIT_UNTIL(turns_progress(turns).sleepers == PILE);
	turns_open_gate(turns, 1);
	usleep(800 * MS);
	WAIT_UNTIL(turns_progress(turns).takes == 1 + PILE);
	turns_finish(turns);
	*private = blame_end(fd);
}

/* Then it has the largest share of each, even if all the rest of that is unknown. */
static bool first_held_most_of_each_wait(const struct turns *turns)
{
	for_each_player(waiter, turns) {
		if (waiter != turns->players && account_part_ns(waiter->turns, turns->players) <
							turn_wait_ns(waiter->turns) * 0.52)
			return false;
	}
	return true;
}

static void expect_pile_up(struct __test_metadata *_metadata, enum turns_type type)
{
	struct snapshot snapshot;
	struct turns turns = {};

	load_turns();
	PLAY_UNTIL(pile_up(&turns, type, &snapshot), first_held_most_of_each_wait(&turns),
		   "the queue took longer to drain than the slow hold");
	expect_pile_blames_the_first(_metadata, &turns, &snapshot);
	if (type == TURNS_SEMAPHORE)
		return;
	snapshot = blame_standing();
	expect_pile_blames_the_first(_metadata, &turns, &snapshot);
}

TEST(pile_up_on_a_mutex)
{
	expect_pile_up(_metadata, TURNS_MUTEX);
}

TEST(pile_up_on_a_semaphore)
{
	expect_pile_up(_metadata, TURNS_SEMAPHORE);
}

/* In a long queue each wait is shared out later, which the last to leave has to see to. */
TEST(last_waiter_that_is_too_quick_to_count_costs_no_other_its_holders)
{
	const struct player *slow, *patient;
	struct lockstat_config config;
	struct snapshot snapshot;
	struct turns turns = {};
	int fd;

	load_turns();
	set_stage(&turns, TURNS_MUTEX, QUEUE + 4);
	config = blame_config(&turns);
	config.min_wait_ns = 200 * MS * 1000ULL;
	fd = device_start(&config);
	slow = turns_hold(&turns, PART("slow", { .gate = 1, .hold_us = 300 * MS }));
	for (int i = 0; i < QUEUE; i++)
		turns_queue(&turns, PART("quick"));
	turns_queue(&turns, PART("doorman", { .gate = 2 }));
	patient = turns_queue(&turns, PART("patient"));
	turns_open_gate(&turns, 1);
	WAIT_UNTIL(turns_progress(&turns).takes == QUEUE + 2);
	turns_queue(&turns, PART("latecomer"));
	turns_finish(&turns);
	snapshot = blame_end(fd);

	EXPECT_GE(blame_sum(&snapshot, slow->tid, patient->tid).blame_ns,
		  account_part_ns(patient->turns, slow) * 95 / 100);
	expect_blame_adds_up(_metadata, &snapshot);
	turns_close(&turns);
}

TEST(each_of_many_locks_has_its_own_holder)
{
	/* On PREEMPT_RT a mutex has the type of every spinlock that the players meet besides. */
	bool reads = kernel_has("preempt_rt");
	struct snapshot private, standing;
	unsigned int named = 0;
	struct turns turns;
	int fd;

	load_turns();
	turns_open(&turns, reads ? TURNS_RWSEM : TURNS_MUTEX, LOCKS, 2 * LOCKS);
	device_control_standing(LOCKSTAT_IOC_RESET);
	fd = capture_by(&turns, LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_THREAD);
	for (int i = 0; i < LOCKS; i++)
		turns_enter(&turns, PART("holder", { .lock = i, .gate = 1 }, .lingers = true));
	WAIT_UNTIL(turns_progress(&turns).takes == LOCKS);
	for (int i = 0; i < LOCKS; i++)
		turns_enter(&turns, PART("waiter", { i, reads ? TURN_READS : 0 }, .lingers = true));
	WAIT_UNTIL(turns_progress(&turns).sleepers == LOCKS);
	turns_open_gate(&turns, 1);
	WAIT_UNTIL(turns_progress(&turns).takes == 2 * LOCKS);
	/* Threads that exit together wait for mutexes of the kernel's own. */
	standing = blame_standing();
	turns_finish(&turns);
	private = blame_end(fd);

	EXPECT_EQ(LOCKS, private.records.count);
	for_each_snapshot_row(row, &private) {
		const struct player *waiter = turns_player(&turns, row->wait.thread.id);

		ASSERT_TRUE(waiter && waiter->turns->slept);
		ASSERT_EQ(waiter[-LOCKS].tid, row->wait.owner.id);
		ASSERT_EQ(1, row->stats.count);
		ASSERT_EQ(row->stats.total_ns, blame_row(&private, row).blame_ns);
	}

	/* This one has room for fewer locks. Past that it may give no name, but no wrong one. */
	for_each_snapshot_row(row, &standing) {
		const struct player *holder = turns_player(&turns, row->wait.owner.id);

		if (!holder || row->wait.type != snapshot_row(&private, 0)->wait.type)
			continue;
		ASSERT_STREQ("holder", holder->part.name);
		ASSERT_EQ(1, row->stats.count);
		ASSERT_LE(row->stats.total_ns, turn_wait_ns(holder[LOCKS].turns) * 101 / 100);
		named++;
	}
	TH_LOG("the standing capture named %u of %u", named, LOCKS);
	EXPECT_GE(named, LOCKS * 95 / 100);
	EXPECT_GE(named + blame_sum(&standing, LOCKSTAT_TASK_UNKNOWN, ANYONE).count, LOCKS);
	expect_blame_adds_up(_metadata, &standing);
}

TEST_HARNESS_MAIN
