// SPDX-License-Identifier: GPL-2.0
/* lockstat-read cpu, on known spinning. */
#include "lib/accuracy.h"
#include "recovery.h"

/*
 * The spinning of a CPU is at least the known waits, and at most what a longer capture saw, less
 * the time for which the mutex's holder slept.
 */
static bool recovers_spinning(struct known *known, enum known_kind kind)
{
	struct reader *longer = reader_begin("-a --json --by cpu -Y spinlock,rwlock,mutex");
	struct reader *reader = reader_begin("cpu --json");
	double least_ns = known->measures[kind].least_ns, most_ns, ns;
	json_object *result;

	REQUIRE(!known_run(known, kind, 5) && !known_run(known, KNOWN_MUTEX, 5));
	least_ns = known->measures[kind].least_ns - least_ns;
	result = capture_result(reader);
	most_ns = rows_sum(capture_result(longer), "wait_total_ns", "cpu=%d", known->waiter_cpu);
	most_ns -= 5 * 1000.0 * known->hold_us;

	ns = figure(rows_one(result, "cpu=%d", known->waiter_cpu), "spin_percent") / 100 *
	     json_number(result, "duration_ns");
	printf("# spun %.0f ns, for %.0f to %.0f\n", ns, least_ns, most_ns);
	fflush(stdout);
	return ns >= 0.97 * least_ns && ns <= 1.03 * most_ns;
}

TEST(spin_percent_counts_spinning_and_not_sleeping)
{
	struct known known = { .hold_us = 50000 };

	load_modules("");
	SKIP_UNLESS_POSSIBLE(return, KNOWN_SPINLOCK);
	ASSERT_EQ(0, known_start(&known));
	EXPECT_RECOVERED(recovers_spinning(&known, KNOWN_SPINLOCK));
	known_stop(&known);
}

TEST_HARNESS_MAIN
