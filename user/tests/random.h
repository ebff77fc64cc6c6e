/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of properties, which try many random cases. LOCKSTAT_TEST_SEED chooses other ones. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <limits.h>

#include "tests/helpers.h"
#include "util/parse.h"

static inline void seed_random(void)
{
	const char *text = getenv("LOCKSTAT_TEST_SEED") ?: "1";

	srandom(parse_number("LOCKSTAT_TEST_SEED", text, 0, UINT_MAX));
	fprintf(stderr, "# LOCKSTAT_TEST_SEED=%s\n", text);
}

#define for_each_case(cases) \
	for (int case_number = (seed_random(), 0); case_number < (cases); case_number++)

static inline u64 random_below(u64 limit)
{
	u64 high = random();

	return (high << 31 | random()) % limit;
}

/* Low numbers are much the likeliest, as a few locks have most of the waits. */
static inline u64 random_skewed(u64 limit)
{
	return random_below(1 + random_below(1 + random_below(limit)));
}

/* Of any magnitude, up to past the last bucket, and often at the edge of one. */
static inline u64 random_wait_ns(void)
{
	int bucket = 1 + random_below(LOCKSTAT_NR_BUCKETS + 1);
	u64 edge = LOCKSTAT_BUCKET_START_NS(bucket);

	return random_below(2) ? random_below(edge) : edge - random_below(2);
}

#define SHUFFLE(array, count)                              \
	for (size_t left = (count); left > 1; left--) {    \
		size_t chosen = random_below(left);        \
		typeof(*(array)) last = (array)[left - 1]; \
		(array)[left - 1] = (array)[chosen];       \
		(array)[chosen] = last;                    \
	}

#define ASSERT_SAME_STATS(expected, seen)                                                     \
	do {                                                                                  \
		const struct lockstat_stats wanted = (expected), got = (seen);                \
		ASSERT_EQ(wanted.count, got.count);                                           \
		ASSERT_EQ(wanted.total_ns, got.total_ns);                                     \
		ASSERT_EQ(wanted.min_ns, got.min_ns);                                         \
		ASSERT_EQ(wanted.max_ns, got.max_ns);                                         \
		ASSERT_EQ(0, memcmp(wanted.histogram, got.histogram, sizeof(got.histogram))); \
	} while (0)

#endif /* TESTS_RANDOM_H */
