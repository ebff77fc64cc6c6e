// SPDX-License-Identifier: GPL-2.0
/* A wait with several holders: which of them has its count, their longest holds, and the sums. */
#include <sched.h>
#include <sys/wait.h>

#include "handovers.h"
#include "lib/netlink.h"

#define PRIVATE LOCKSTAT_CAPTURE_PRIVATE
#define HOLDS(who, ms, ...) PART(who, { .hold_us = (ms)*MS }, __VA_ARGS__)
#define FIRST_HOLDS(ms, ...) PART("first", { .gate = 1, .hold_us = (ms)*MS }, __VA_ARGS__)

FIXTURE(blame)
{
	struct turns turns;
	struct snapshot private, standing;
};

FIXTURE_VARIANT(blame)
{
	enum turns_type type;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(blame, mutex) { TURNS_MUTEX };
FIXTURE_VARIANT_ADD(blame, rt_mutex) { TURNS_RT_MUTEX };
FIXTURE_VARIANT_ADD(blame, rwsem) { TURNS_RWSEM };
FIXTURE_VARIANT_ADD(blame, semaphore) { TURNS_SEMAPHORE };
/* clang-format on */

FIXTURE_SETUP(blame)
{
	load_turns();
}

FIXTURE_TEARDOWN(blame)
{
	turns_close(&self->turns);
}

/* NULL unless it would have the largest share whoever were given the time between the holds. */
static const struct player *clear_owner(const struct turns *turns, const struct turn *wait)
{
	__u64 largest = 0, second = 0, unheld = turn_wait_ns(wait);
	const struct player *owner = NULL;

	for_each_player(holder, turns) {
		__u64 ns = account_part_ns(wait, holder);

		unheld -= ns;
		second = MAX(second, MIN(ns, largest));
		if (ns > largest) {
			largest = ns;
			owner = holder;
		}
	}
	return largest * 0.95 > second + unheld ? owner : NULL;
}

static bool owners_are_clear(const struct turns *turns)
{
	for_each_player(waiter, turns) {
		for_each_turn(wait, waiter) {
			if (wait->slept && !clear_owner(turns, wait))
				return false;
		}
	}
	return true;
}

static unsigned int waits_behind(const struct turns *turns, const struct player *owner,
				 const struct player *waiter)
{
	unsigned int count = 0;

	for_each_turn(wait, waiter)
		count += wait->slept && clear_owner(turns, wait) == owner;
	return count;
}

static void expect_owners(struct __test_metadata *_metadata, const struct turns *turns,
			  const struct snapshot *private, const struct snapshot *standing)
{
	for_each_player(owner, turns) {
		unsigned int all = 0;

		for_each_player(waiter, turns) {
			unsigned int count = waits_behind(turns, owner, waiter);

			EXPECT_EQ(count, blame_sum(private, owner->tid, waiter->tid).count)
			blame_log(private);
			all += count;
		}
		if (turns->locks.type != TURNS_SEMAPHORE)
			EXPECT_EQ(all, blame_sum(standing, owner->tid, ANYONE).count);
	}
}

static bool another_lock_had_waits(const struct turns *turns)
{
	const __u32 with_owners = 1 << LOCKSTAT_TYPE_MUTEX | 1 << LOCKSTAT_TYPE_RT_MUTEX |
				  1 << LOCKSTAT_TYPE_RWSEM_READ | 1 << LOCKSTAT_TYPE_RWSEM_WRITE;
	struct snapshot locks = blame_standing_by(LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_STACK);

	for_each_snapshot_row(row, &locks) {
		if (with_owners >> row->wait.type & 1 &&
		    row->wait.lock - turns->locks.address >=
			    turns->locks.count * turns->locks.stride)
			return true;
	}
	return false;
}

/*
 * The standing table by owner cannot tell the stage's lock from any other that a player holds in
 * passing, such as mmap_lock. With no such lock, a wait too many is a fault.
 */
static bool has_stray_waits(const struct turns *turns, const struct snapshot *standing)
{
	__u64 counted = 0, slept = 0;

	for_each_player(player, turns) {
		counted += blame_sum(standing, player->tid, ANYONE).count;
		for_each_turn(wait, player)
			slept += wait->slept;
	}
	return counted > slept && another_lock_had_waits(turns);
}

/* Each has one turn, in this order. The last waits longest behind neither the first nor the last. */
static void queue_five(struct turns *turns)
{
	turns_hold(turns, FIRST_HOLDS(15));
	turns_queue(turns, HOLDS("slow", 150));
	turns_queue(turns, HOLDS("middling", 50));
	turns_queue(turns, HOLDS("quick", 20));
	turns_queue(turns, PART("last"));
	turns_finish(turns);
}

static void play_five(FIXTURE_DATA(blame) * self, enum turns_type type)
{
	int fd;

	set_stage(&self->turns, type, 5);
	fd = capture_turns(&self->turns);
	queue_five(&self->turns);
	self->private = blame_end(fd);
	self->standing = blame_standing();
}

/* The first hold counts from the first wait. The two clocks may differ by 1%. */
static void expect_longest_holds(struct __test_metadata *_metadata, const struct turns *turns,
				 const struct snapshot *snapshot)
{
	for (unsigned int i = 0; i + 1 < turns->nr_players; i++) {
		const struct player *holder = &turns->players[i];
		const struct turn *next = holder[1].turns;
		__u64 least_ns = i ? turn_hold_ns(holder->turns) : holder->part.plan.hold_us * 1000;
		__u64 from_ns = i ? holder[-1].turns->released_ns : next->asked_ns;
		__u64 ns = blame_sum(snapshot, holder->tid, ANYONE).hold_max_ns;

		EXPECT_GE(ns, least_ns * 99 / 100);
		EXPECT_LE(ns, (next->answered_ns - from_ns) * 101 / 100);
	}
}

TEST_F(blame, owner_has_the_largest_share_and_each_its_longest_hold)
{
	PLAY_UNTIL(play_five(self, variant->type),
		   owners_are_clear(&self->turns) &&
			   !has_stray_waits(&self->turns, &self->standing),
		   "two holders had like shares of a wait, or one held another lock");
	expect_owners(_metadata, &self->turns, &self->private, &self->standing);
	expect_longest_holds(_metadata, &self->turns, &self->private);
	if (variant->type != TURNS_SEMAPHORE)
		expect_longest_holds(_metadata, &self->turns, &self->standing);
}

/* Returns the sum of a table's lengths. */
static __u64 expect_only_whole_waits(struct __test_metadata *_metadata, int fd,
				     enum lockstat_capture_id capture, __u32 table)
{
	struct snapshot snapshot = snapshot_take(fd, capture, table, 0);
	__u64 total_ns = 0;

	for_each_snapshot_row(row, &snapshot) {
		EXPECT_GT(row->stats.count, 0);
		EXPECT_LE(row->stats.min_ns * row->stats.count, row->stats.total_ns);
		EXPECT_GE(row->stats.max_ns * row->stats.count, row->stats.total_ns);
		total_ns += row->stats.total_ns;
	}
	EXPECT_EQ(device_status(fd, capture).waits, snapshot_waits(&snapshot));
	return total_ns;
}

TEST_F(blame, program_that_asks_for_none_sees_whole_waits)
{
	const enum lockstat_capture_id standing = LOCKSTAT_CAPTURE_STANDING;
	struct lockstat_config config;
	__u64 total_ns;
	int fd;

	set_stage(&self->turns, variant->type, 5);
	config = blame_config(&self->turns);
	config.flags = config.attributes = 0;
	config.tables[1] = (struct lockstat_table_config){ LOCKSTAT_KEY_LOCK, 16 };
	fd = device_start(&config);
	queue_five(&self->turns);
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_STOP, PRIVATE));

	total_ns = expect_only_whole_waits(_metadata, fd, PRIVATE, 0);
	EXPECT_EQ(total_ns, expect_only_whole_waits(_metadata, fd, PRIVATE, 1));
	EXPECT_EQ(4, device_waits(fd, 0, 0));
	EXPECT_LE(total_ns, account_waited_ns(&self->turns) * 101 / 100);

	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_STOP, standing));
	total_ns = expect_only_whole_waits(_metadata, fd, standing, 0);
	for (int table = 1; table < LOCKSTAT_MAX_TABLES; table++)
		EXPECT_EQ(total_ns, expect_only_whole_waits(_metadata, fd, standing, table));
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_START, standing));
}

/* Returns how many waits were open at the stop. The capture begins amid the queue, too. */
static __u64 stop_amid_a_queue(FIXTURE_DATA(blame) * self, enum turns_type type)
{
	struct turns *turns = &self->turns;
	__u64 open_waits;
	int fd;

	set_stage(turns, type, 12);
	turns_hold(turns, FIRST_HOLDS(1));
	for (int i = 1; i < 12; i++)
		turns_enter(turns, PART("player", { .flags = i % 3 ? 0 : TURN_BUSY, .hold_us = MS },
					12, .cpu = TURNS_ANY_CPU));
	WAIT_UNTIL(turns_progress(turns).sleepers == 11);
	fd = capture_turns(turns);
	turns_open_gate(turns, 1);
	WAIT_UNTIL(turns_progress(turns).takes > 50);
	REQUIRE(!device_control(fd, LOCKSTAT_IOC_STOP, PRIVATE));
	open_waits = device_status(fd, PRIVATE).open_waits;
	self->private = blame_end(fd);
	turns_finish(turns);
	self->standing = blame_standing();
	return open_waits;
}

TEST_F(blame, adds_up_when_the_capture_ends_amid_a_queue)
{
	__u64 open_waits;

	PLAY_UNTIL(open_waits = stop_amid_a_queue(self, variant->type), open_waits,
		   "the queue had drained before the stop");
	expect_blame_adds_up(_metadata, &self->private);
	expect_blame_adds_up(_metadata, &self->standing);
	for_each_snapshot_row(row, &self->private)
		EXPECT_NE(row->wait.thread.id, row->wait.owner.id);
}

/* Queues three behind the holder of gate 1. Returns once the first of them is gone for good. */
static const struct player *outlive_a_holder(struct turns *turns)
{
	struct player *gone = turns_queue(turns, HOLDS("gone", 40, .is_process = true));

	turns_queue(turns, PART("later", { .gate = 2 }));
	turns_queue(turns, PART("last"));
	turns_open_gate(turns, 1);
	turns_join(gone);
	return gone;
}

static bool is_blamed_by_name(const struct turns *turns, const struct snapshot *snapshot,
			      const struct player *holder, pid_t id, const char *comm)
{
	__u64 ns = 0;

	for_each_snapshot_row(row, snapshot) {
		if (row->wait.owner.id == id && !strcmp(row->wait.owner.comm, comm))
			ns += blame_row(snapshot, row).blame_ns;
	}
	if (ns >= account_held_ns(turns, holder) * 0.9)
		return true;
	blame_log(snapshot);
	return false;
}

TEST_F(blame, stays_with_a_holder_that_exits_meanwhile)
{
	struct turns *turns = &self->turns;
	const struct player *gone;
	int fd;

	set_stage(turns, variant->type, 4);
	fd = capture_turns(turns);
	turns_hold(turns, FIRST_HOLDS(1));
	gone = outlive_a_holder(turns);
	turns_finish(turns);
	self->private = blame_end(fd);
	self->standing = blame_standing();

	EXPECT_TRUE(is_blamed_by_name(turns, &self->private, gone, gone->tid, "gone"));
	if (variant->type != TURNS_SEMAPHORE)
		EXPECT_TRUE(is_blamed_by_name(turns, &self->standing, gone, gone->tid, "gone"));
}

static void look_from_inside(struct turns *turns)
{
	int fd = capture_turns(turns);
	const struct player *gone = outlive_a_holder(turns);
	struct snapshot snapshot;

	turns_finish(turns);
	snapshot = blame_end(fd);
	REQUIRE(is_blamed_by_name(turns, &snapshot, gone, gone->tid, "gone"));
	REQUIRE(blame_sum(&snapshot, LOCKSTAT_TASK_FOREIGN, ANYONE).blame_ns >=
		3 * 0.99 * turns->players->part.plan.hold_us * 1000);
	for_each_snapshot_row(row, &snapshot) {
		REQUIRE(row->wait.owner.id <= turns->players[3].tid);
		REQUIRE(strcmp(row->wait.owner.comm, "first"));
	}
}

TEST_F(blame, names_holders_as_the_pid_namespace_does)
{
	int status;
	pid_t init;

	set_stage(&self->turns, variant->type, 4);
	turns_hold(&self->turns, FIRST_HOLDS(20));
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	init = fork();
	if (!init) {
		look_from_inside(&self->turns);
		_exit(0);
	}
	ASSERT_EQ(init, waitpid(init, &status, 0));
	EXPECT_EQ(0, status);
}

/* By their priority, two tasks pass an rt-mutex there and back over the head of a third. */
static void hold_twice(struct turns *turns, struct snapshot *private, struct snapshot *standing)
{
	int fd;

	set_stage(turns, TURNS_RT_MUTEX, 3);
	fd = capture_turns(turns);
	turns_hold(turns, PART("twice", { .gate = 1, .hold_us = 80 * MS }, 2, .priority = 1));
	turns_queue(turns, PART("once", { .queue = 2, .hold_us = 120 * MS }, .priority = 1));
	turns_queue(turns, PART("waiter"));
	turns_finish(turns);
	*private = blame_end(fd);
	*standing = blame_standing();
}

static bool two_holds_outweigh_a_longer(const struct turns *turns)
{
	const struct player *twice = turns->players, *once = twice + 1, *waiter = twice + 2;
	__u64 second_ns = turn_hold_ns(&twice->turns[1]);
	__u64 first_ns = account_part_ns(waiter->turns, twice) - second_ns;

	return owners_are_clear(turns) && clear_owner(turns, waiter->turns) == twice &&
	       MAX(first_ns, second_ns) < turn_hold_ns(once->turns);
}

TEST(holds_of_one_task_count_together)
{
	struct snapshot private, standing;
	struct turns turns = {};
	const struct player *twice;

	load_turns();
	PLAY_UNTIL(hold_twice(&turns, &private, &standing),
		   two_holds_outweigh_a_longer(&turns) && !has_stray_waits(&turns, &standing),
		   "a stall changed which holds were the longer, or a player held another lock");
	expect_owners(_metadata, &turns, &private, &standing);

	twice = turns.players;
	EXPECT_LT(blame_sum(&private, twice->tid, twice[2].tid).hold_max_ns,
		  account_part_ns(twice[2].turns, twice));
}

static void expect_message(struct __test_metadata *_metadata, const struct turns *turns,
			   const struct message *message)
{
	struct lockstat_share shares[LOCKSTAT_MAX_SHARES];
	const struct player *waiter;
	struct lockstat_wait wait;
	__u64 wait_ns, sum_ns = 0, unheld_ns;
	unsigned int holders, count;

	message_get(message, LOCKSTAT_ATTR_WAIT, &wait, sizeof(wait));
	message_get(message, LOCKSTAT_ATTR_WAIT_NS, &wait_ns, sizeof(wait_ns));
	waiter = turns_player(turns, wait.thread.id);
	ASSERT_NE(NULL, waiter);
	holders = waiter - turns->players;
	count = MIN(holders, LOCKSTAT_MAX_SHARES);
	message_get(message, LOCKSTAT_ATTR_SHARES, shares, count * sizeof(*shares));
	EXPECT_EQ(wait.owner.id, shares->holder.id);

	unheld_ns = turn_wait_ns(waiter->turns);
	for_each_player(holder, turns)
		unheld_ns -= account_part_ns(waiter->turns, holder);

	for (const struct lockstat_share *share = shares; share < shares + count; share++) {
		const struct player *holder = turns_player(turns, share->holder.id);
		/* What passed before the wait's begin is off the first holder's share. */
		double slack_ns =
			unheld_ns + distance(turn_wait_ns(waiter->turns), wait_ns) + wait_ns * 0.01;

		ASSERT_TRUE(holder && holder < waiter);
		EXPECT_STREQ(holder->part.name, share->holder.comm);
		EXPECT_EQ(LOCKSTAT_BASIS_HELD, share->basis);
		EXPECT_TRUE(distance(share->blame.blame_ns,
				     account_part_ns(waiter->turns, holder)) <= slack_ns);
		EXPECT_GE(share->blame.hold_max_ns, holder->part.plan.hold_us * 990);
		if (share > shares)
			EXPECT_LE(share->blame.blame_ns, share[-1].blame.blame_ns);
		sum_ns += share->blame.blame_ns;
	}
	EXPECT_LE(sum_ns, wait_ns);
	EXPECT_EQ(holders == count, sum_ns == wait_ns);
}

TEST(stream_lists_the_largest_shares_of_each_wait)
{
	static const int holds_ms[LOCKSTAT_MAX_SHARES + 2] = { 12, 3, 40, 6, 25, 9, 18, 2, 30 };
	int socket = netlink_open(NETLINK_GENERIC, 0), fd, count = 0;
	struct lockstat_config config;
	struct turns turns = {};
	struct message message;

	load_turns();
	set_stage(&turns, TURNS_MUTEX, ARRAY_SIZE(holds_ms) + 1);
	config = blame_config(&turns);
	config.flags |= LOCKSTAT_CONFIG_STREAM;
	config.tables[0] = (struct lockstat_table_config){};
	config.stack_depth = 16;
	config.stream_port = netlink_port(socket);
	config.stream_rate = LOCKSTAT_MAX_RATE;
	config.attributes = ATTRIBUTE(SHARES);
	fd = device_start(&config);

	turns_hold(&turns, FIRST_HOLDS(5));
	for (size_t i = 0; i < ARRAY_SIZE(holds_ms); i++)
		turns_queue(&turns, HOLDS("player", holds_ms[i]));
	turns_finish(&turns);
	ASSERT_EQ(0, device_control(fd, LOCKSTAT_IOC_STOP, PRIVATE));
	for (; netlink_receive(socket, &message); count++)
		expect_message(_metadata, &turns, &message);
	EXPECT_EQ(ARRAY_SIZE(holds_ms), count);
}

TEST_HARNESS_MAIN
