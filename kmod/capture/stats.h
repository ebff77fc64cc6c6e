/* SPDX-License-Identifier: GPL-2.0 */
/* Arithmetic on the figures of some waits. */
#ifndef LOCKSTAT_CAPTURE_STATS_H
#define LOCKSTAT_CAPTURE_STATS_H

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "key/key.h"

/* The inverse of LOCKSTAT_BUCKET_START_NS(). */
static __always_inline size_t lockstat_bucket(u64 ns)
{
	size_t top;

	/* One comparison for both ends, with a bound that fits in the instruction. */
	if (unlikely(ns - LOCKSTAT_BUCKET_START_NS(1) >= BIT(30))) {
		if (ns < LOCKSTAT_BUCKET_START_NS(1))
			return 0;
		if (ns >= LOCKSTAT_BUCKET_START_NS(LOCKSTAT_NR_BUCKETS - 1))
			return LOCKSTAT_NR_BUCKETS - 1;
	}

	/* The two leading bits read 2 in the lower half of a doubling, 3 in the upper. */
	top = __fls(ns);
	return 2 * top + (ns >> (top - 1)) - 9;
}

/* What one wait adds to a row. */
struct lockstat_cost {
	u64 ns;
	u64 spin_ns; /* 0 for a type that only spins */
	struct lockstat_blame blame; /* on its owner */
};

struct lockstat_times {
	u64 total_ns;
	u64 spin_ns;
	u64 min_ns;
	u64 max_ns;
	u32 min_bucket;
	u32 max_bucket;
};

static __always_inline struct lockstat_times lockstat_one_time(u64 ns, u64 spin_ns, size_t bucket)
{
	return (struct lockstat_times){ ns, spin_ns, ns, ns, bucket, bucket };
}

/* Of a holder that has blame, but is the owner of no wait. */
#define LOCKSTAT_NO_TIMES \
	((struct lockstat_times){ .min_ns = U64_MAX, .min_bucket = LOCKSTAT_NR_BUCKETS - 1 })

/* Runs @statement with each @bucket that @times may have waits in, and at least once. */
#define lockstat_each_bucket(bucket, times, statement)                           \
	do {                                                                     \
		size_t bucket = (times)->min_bucket, last = (times)->max_bucket; \
		do {                                                             \
			statement;                                               \
		} while (unlikely(++bucket <= last));                            \
	} while (0)

static __always_inline void lockstat_times_add(struct lockstat_times *to,
					       const struct lockstat_times *from)
{
	to->total_ns += from->total_ns;
	to->spin_ns += from->spin_ns;
	if (unlikely(from->min_ns < to->min_ns)) {
		to->min_ns = from->min_ns;
		to->min_bucket = from->min_bucket;
	}
	if (unlikely(from->max_ns > to->max_ns)) {
		to->max_ns = from->max_ns;
		to->max_bucket = from->max_bucket;
	}
}

/* Adds all but the histogram of @count waits. While there is none, the minimum means nothing. */
static __always_inline void lockstat_stats_add(struct lockstat_stats *stats, u64 count,
					       const struct lockstat_times *times)
{
	if (!stats->count || times->min_ns < stats->min_ns)
		stats->min_ns = times->min_ns;
	stats->max_ns = max(stats->max_ns, times->max_ns);
	stats->count += count;
	stats->total_ns += times->total_ns;
}

/* All the figures of the waits that have no row. */
struct lockstat_sums {
	struct lockstat_stats stats;
	u64 spin_ns;
	struct lockstat_blame blame;
};

static inline bool lockstat_sums_are_empty(const struct lockstat_sums *sums)
{
	return !sums->stats.count && !sums->blame.blame_ns;
}

/* Leaves @from empty. */
static inline void lockstat_sums_move(struct lockstat_sums *to, struct lockstat_sums *from)
{
	const struct lockstat_times times = {
		.total_ns = from->stats.total_ns,
		.min_ns = from->stats.min_ns,
		.max_ns = from->stats.max_ns,
	};
	size_t bucket;

	if (lockstat_sums_are_empty(from))
		return;

	lockstat_stats_add(&to->stats, from->stats.count, &times);
	for (bucket = 0; bucket < LOCKSTAT_NR_BUCKETS; bucket++)
		to->stats.histogram[bucket] += from->stats.histogram[bucket];
	to->spin_ns += from->spin_ns;
	lockstat_blame_add(&to->blame, &from->blame);
	memset(from, 0, sizeof(*from));
}

#endif
