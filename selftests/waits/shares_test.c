// SPDX-License-Identifier: GPL-2.0
/*
 * Each holder's share of the blame is its share of the holding, in a private capture and in the
 * standing one. A hold counts once for each task that waited meanwhile.
 */
#include "handovers.h"

#define LONG_QUEUE 64
/* Of the time waited. Nobody holds a lock while it changes hands, and yet somebody is blamed. */
#define MAX_HANDOVER_PERCENT 12

#define TURNS(who, ms, times, ...) PART(who, { .hold_us = (ms)*MS }, times, __VA_ARGS__)

FIXTURE(shares)
{
	struct turns turns;
	struct snapshot private, standing;
};

FIXTURE_VARIANT(shares)
{
	enum turns_type type;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(shares, mutex) { TURNS_MUTEX };
FIXTURE_VARIANT_ADD(shares, rt_mutex) { TURNS_RT_MUTEX };
FIXTURE_VARIANT_ADD(shares, rwsem) { TURNS_RWSEM };
FIXTURE_VARIANT_ADD(shares, semaphore) { TURNS_SEMAPHORE };
/* clang-format on */

FIXTURE_SETUP(shares)
{
	load_turns();
}

FIXTURE_TEARDOWN(shares)
{
	turns_close(&self->turns);
}

/* A scene starts a private capture and the players, and returns the capture's file. */
typedef int scene_t(struct turns *turns);

static void play(FIXTURE_DATA(shares) * self, enum turns_type type, scene_t *scene)
{
	int fd;

	set_stage(&self->turns, type, LONG_QUEUE + 1);
	fd = scene(&self->turns);
	turns_finish(&self->turns);
	self->private = blame_end(fd);
	self->standing = blame_standing();
}

static bool was_mostly_held(const struct turns *turns)
{
	return percent(account_all_held_ns(turns), account_waited_ns(turns)) >=
	       100 - MAX_HANDOVER_PERCENT;
}

/* In points: of any one player, or of all that have one name. */
static double worst_error(const struct turns *turns, const struct snapshot *snapshot,
			  __u64 all_blame_ns)
{
	__u64 all_held_ns = account_all_held_ns(turns);
	double excess[LONG_QUEUE + 1], worst = 0;

	for_each_player(player, turns)
		excess[player - turns->players] =
			percent(blame_sum(snapshot, player->tid, ANYONE).blame_ns, all_blame_ns) -
			percent(account_held_ns(turns, player), all_held_ns);

	for (unsigned int i = 0; i < turns->nr_players; i++) {
		double of_name = 0;

		for (unsigned int j = 0; j < turns->nr_players; j++)
			if (!strcmp(turns->players[i].part.name, turns->players[j].part.name))
				of_name += excess[j];
		worst = MAX(worst, MAX(distance(excess[i], 0), distance(of_name, 0)));
	}
	return worst;
}

static void expect_private_shares(struct __test_metadata *_metadata, FIXTURE_DATA(shares) * self)
{
	const struct turns *turns = &self->turns;
	struct verdict all = blame_sum(&self->private, ANYONE, ANYONE);
	double error = worst_error(turns, &self->private, all.blame_ns);

	TH_LOG("private: %.1f points off; %s did %.0f%% of the holding", error,
	       turns->players->part.name,
	       percent(account_held_ns(turns, turns->players), account_all_held_ns(turns)));
	EXPECT_TRUE(error <= MAX_ERROR_POINTS)
	blame_log(&self->private);
	expect_blame_adds_up(_metadata, &self->private);

	for_each_snapshot_row(row, &self->private) {
		const struct player *waiter = turns_player(turns, row->wait.thread.id);
		const struct player *owner = turns_player(turns, row->wait.owner.id);

		ASSERT_TRUE(waiter && !waiter->part.is_outside);
		EXPECT_TRUE(owner != waiter);
		EXPECT_TRUE(owner || row->wait.owner.id == LOCKSTAT_TASK_UNKNOWN);
		EXPECT_STREQ(owner ? owner->part.name : "", row->wait.owner.comm);
	}
}

/* It has no scope, and it has other locks' waits too, so the whole comes from the account. */
static void expect_standing_shares(struct __test_metadata *_metadata, FIXTURE_DATA(shares) * self)
{
	double error;

	for_each_player(player, &self->turns)
		player->part.is_outside = false;
	error = worst_error(&self->turns, &self->standing, account_waited_ns(&self->turns));
	TH_LOG("standing: %.1f points off", error);
	EXPECT_TRUE(error <= MAX_ERROR_POINTS);
}

static void expect_shares(struct __test_metadata *_metadata, FIXTURE_DATA(shares) * self,
			  enum turns_type type, scene_t *scene)
{
	PLAY_UNTIL(play(self, type, scene), was_mostly_held(&self->turns),
		   "the lock spent long between two holders");
	expect_private_shares(_metadata, self);
	expect_blame_adds_up(_metadata, &self->standing);
	if (type != TURNS_SEMAPHORE)
		expect_standing_shares(_metadata, self);
}

/* The first keeps the lock until the others, who are alike, have all queued. */
static void line_up(struct turns *turns, struct part first, struct part other, unsigned int others)
{
	first.plan.gate = 1;
	turns_hold(turns, first);
	for (unsigned int i = 0; i < others; i++)
		turns_enter(turns, other);
	WAIT_UNTIL(turns_progress(turns).sleepers == others);
}

static int one_slow_holder(struct turns *turns)
{
	int fd = capture_turns(turns);

	line_up(turns, TURNS("slow", 60, 3), TURNS("quick", 2, 3), 3);
	return fd;
}

TEST_F(shares, one_slow_holder)
{
	expect_shares(_metadata, self, variant->type, one_slow_holder);
}

static int one_slow_holder_on_all_cpus(struct turns *turns)
{
	int fd = capture_turns(turns);

	line_up(turns, TURNS("slow", 120, 2, .cpu = TURNS_ANY_CPU),
		TURNS("quick", 10, 2, .cpu = TURNS_ANY_CPU), 3);
	return fd;
}

TEST_F(shares, one_slow_holder_on_all_cpus)
{
	expect_shares(_metadata, self, variant->type, one_slow_holder_on_all_cpus);
}

static int quick_holders_outweigh_it(struct turns *turns)
{
	int fd = capture_turns(turns);

	line_up(turns, TURNS("slow", 20, 3), TURNS("quick", 8, 3), 8);
	return fd;
}

TEST_F(shares, quick_holders_outweigh_it)
{
	expect_shares(_metadata, self, variant->type, quick_holders_outweigh_it);
}

static int long_queue(struct turns *turns)
{
	int fd = capture_turns(turns);

	line_up(turns, TURNS("slow", 30, 2), TURNS("quick", 4, 2), LONG_QUEUE);
	return fd;
}

TEST_F(shares, long_queue)
{
	expect_shares(_metadata, self, variant->type, long_queue);
}

static int holder_in_another_process(struct turns *turns)
{
	struct lockstat_config config = blame_config(turns);
	pid_t pid = getpid();
	int fd;

	config.processes = DEVICE_LIST(&pid, 1);
	fd = device_start(&config);
	line_up(turns, TURNS("slow", 45, 3, .is_process = true, .is_outside = true),
		TURNS("quick", 5, 3), 3);
	return fd;
}

TEST_F(shares, holder_in_another_process)
{
	expect_shares(_metadata, self, variant->type, holder_in_another_process);
}

/* No wait in the scope shows a hand-over from one of the others to the next. */
static int all_holders_outside_the_scope(struct turns *turns)
{
	struct lockstat_config config = blame_config(turns);
	struct player *waiter;
	int fd;

	turns_hold(turns, PART("first", { .gate = 1, .hold_us = 15 * MS }, 2, .is_outside = true));
	waiter = turns_cast(turns, TURNS("waiter", 1, 2));
	config.threads = DEVICE_LIST(&waiter->tid, 1);
	fd = device_start(&config);
	turns_queue(turns, TURNS("slow", 60, 2, .is_outside = true));
	turns_queue(turns, TURNS("last", 15, 2, .is_outside = true));
	turns_cue(waiter);
	WAIT_UNTIL(turns_progress(turns).sleepers == 3);
	return fd;
}

TEST_F(shares, all_holders_outside_the_scope)
{
	expect_shares(_metadata, self, variant->type, all_holders_outside_the_scope);
}

/* The killed one is first in the queue, and the holder of that time has had to wait itself. */
static int killed_waiter(struct turns *turns)
{
	int fd = capture_turns(turns);
	struct player *victim;

	turns_hold(turns, PART("first", { .gate = 1, .hold_us = 10 * MS }));
	turns_queue(turns, PART("slow", { .gate = 2, .hold_us = 120 * MS }));
	victim = turns_queue(turns, PART("killed", .is_process = true));
	turns_queue(turns, TURNS("quick", 20, 1));
	turns_queue(turns, TURNS("quick", 20, 1));
	turns_open_gate(turns, 1);
	WAIT_UNTIL(turns_progress(turns).takes == 2);
	usleep(40 * MS);
	turns_kill(victim);
	REQUIRE(victim->turns->failed);
	return fd;
}

TEST_F(shares, killed_waiter)
{
	expect_shares(_metadata, self, variant->type, killed_waiter);
}

/* Each task that it robs comes back to the queue while it has the lock. */
static int thief_among_others(struct turns *turns)
{
	int fd = capture_turns(turns);
	struct player *thief =
		turns_lurk(turns, PART("thief", { .flags = TURN_POUNCES, .hold_us = 40 * MS }, 4,
				       .rest_us = 12 * MS, .priority = 1, .is_process = true));

	line_up(turns, TURNS("quick", 5, 6), TURNS("quick", 5, 6), 2);
	turns_open_gate(turns, 1);
	for_each_player(player, turns) {
		if (player != thief)
			turns_join(player);
	}
	/* It may be waiting for one more release. */
	turns_kill(thief);
	return fd;
}

/* No wait begins or ends while it has the lock, so only its release gives it away. */
static int lone_thief(struct turns *turns)
{
	int fd = capture_turns(turns);

	turns_lurk(turns, PART("thief", { .flags = TURN_POUNCES | TURN_TRIES, .hold_us = 100 * MS },
			       .priority = 1));
	line_up(turns, TURNS("first", 30, 1), PART("waiter"), 1);
	return fd;
}

/* A semaphore goes straight to its first waiter, so there the thief has to queue. */
static bool has_stolen(const struct turns *turns, unsigned int times)
{
	return was_mostly_held(turns) && (turns->locks.type == TURNS_SEMAPHORE ||
					  account_steals(turns, turns->players) >= times);
}

TEST_F(shares, thief_among_others)
{
	PLAY_UNTIL(play(self, variant->type, thief_among_others), has_stolen(&self->turns, 2),
		   "the thief seldom beat the waiters");
	expect_private_shares(_metadata, self);
	expect_blame_adds_up(_metadata, &self->standing);
	if (variant->type == TURNS_MUTEX || variant->type == TURNS_RT_MUTEX)
		expect_standing_shares(_metadata, self);
}

TEST_F(shares, lone_thief)
{
	PLAY_UNTIL(play(self, variant->type, lone_thief), has_stolen(&self->turns, 1),
		   "the thief did not beat the waiter");
	expect_private_shares(_metadata, self);
	expect_blame_adds_up(_metadata, &self->standing);
}

TEST_HARNESS_MAIN
