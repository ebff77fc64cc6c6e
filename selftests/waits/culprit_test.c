// SPDX-License-Identifier: GPL-2.0
/* Four tasks take turns on a mutex, and one of them is slow: what the reader makes of that. */
#include "handovers.h"

#define ROUNDS 2

static double blame_percent(json_object *result, const struct player *holder, double all_ns)
{
	return percent(rows_sum(result, "blame_ns", "owner_tid=%d", holder->tid), all_ns);
}

static void expect_shares(struct __test_metadata *_metadata, const struct turns *turns,
			  json_object *result, __u64 all_ns)
{
	const struct player *slow = turns->players;
	double worst = 0;

	for_each_player(holder, turns) {
		double share = percent(account_held_ns(turns, holder), account_all_held_ns(turns));

		worst = MAX(worst, distance(blame_percent(result, holder, all_ns), share));
	}
	TH_LOG("the slow one has %.0f%%; %.1f points off", blame_percent(result, slow, all_ns),
	       worst);
	EXPECT_TRUE(worst <= MAX_ERROR_POINTS);
	EXPECT_EQ(slow->tid, json_number(result, "rows/0/owner_tid"));
	EXPECT_GE(json_number(result, "rows/0/hold_max_ns"), slow->part.plan.hold_us * 990);
	EXPECT_EQ(rows_sum(result, "wait_total_ns", ""), rows_sum(result, "blame_ns", ""));
}

/* Its first wait spans one hold of each of the others. */
static void expect_holders_of_the_last(struct __test_metadata *_metadata, const struct turns *turns,
				       json_object *events)
{
	const struct player *slow = turns->players, *last = slow + 3;
	json_object *rows = json_at(events, "rows"), *event = NULL;

	for (size_t i = 0; !event && i < json_object_array_length(rows); i++)
		if (json_number(json_object_array_get_idx(rows, i), "tid") == last->tid)
			event = json_object_array_get_idx(rows, i);
	ASSERT_NE(NULL, event);

	EXPECT_EQ(slow->tid, json_number(event, "owner_tid"));
	EXPECT_EQ(3, json_object_array_length(json_at(event, "holders")));
	EXPECT_EQ(slow->tid, json_number(event, "holders/0/tid"));
	EXPECT_STREQ("slow", json_text(event, "holders/0/comm"));
	EXPECT_STREQ("held", json_text(event, "holders/0/basis"));
	EXPECT_GE(json_number(event, "holders/0/hold_max_ns"), slow->part.plan.hold_us * 990);
	EXPECT_TRUE(percent(distance(json_number(event, "holders/0/blame_ns"),
				     account_part_ns(last->turns, slow)),
			    turn_wait_ns(last->turns)) <= MAX_ERROR_POINTS);
	EXPECT_STREQ("quick", json_text(event, "holders/1/comm"));
}

static void play(struct turns *turns, json_object **private, json_object **events)
{
	struct reader *owners = reader_begin("-p %d --json -o -Y mutex,rt-mutex", getpid());
	struct reader *watch =
		reader_begin("watch -p %d --json --min-wait 1ms -Y mutex,rt-mutex", getpid());

	device_control_standing(LOCKSTAT_IOC_RESET);
	set_stage(turns, TURNS_MUTEX, 4);
	turns_hold(turns,
		   PART("slow", { .gate = 1, .hold_us = 300 * MS }, ROUNDS, .cpu = TURNS_ANY_CPU));
	for (int i = 0; i < 3; i++)
		turns_queue(turns,
			    PART("quick", { .hold_us = 10 * MS }, ROUNDS, .cpu = TURNS_ANY_CPU));
	turns_finish(turns);
	*private = capture_result(owners);
	*events = reader_events(watch);
}

TEST(slow_holder_comes_first_with_its_share)
{
	json_object *private, *events;
	struct turns turns = {};

	load_turns();
	PLAY_UNTIL(play(&turns, &private, &events),
		   percent(account_held_ns(&turns, turns.players), account_waited_ns(&turns)) > 80,
		   "a stall made the quick ones slow");
	expect_shares(_metadata, &turns, private, rows_sum(private, "blame_ns", ""));
	expect_shares(_metadata, &turns, reader_json(reader_run("--json -o")),
		      account_waited_ns(&turns));
	expect_holders_of_the_last(_metadata, &turns, events);
}

TEST_HARNESS_MAIN
