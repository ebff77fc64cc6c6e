/* SPDX-License-Identifier: GPL-2.0 */
/* Arithmetic on the figures of some waits. */
#ifndef LOCKSTAT_CAPTURE_STATS_H
#define LOCKSTAT_CAPTURE_STATS_H

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <uapi/lockstat.h>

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

struct lockstat_times {
	u64 total_ns;
	u64 min_ns;
	u64 max_ns;
};

#define LOCKSTAT_NO_TIMES ((struct lockstat_times){ .min_ns = U64_MAX })

/* The buckets that may be in use, by @times or a struct lockstat_stats. There must be a wait. */
#define lockstat_for_each_bucket(bucket, last, times)                                           \
	for (bucket = lockstat_bucket((times)->min_ns),                                         \
	    last = (times)->max_ns == (times)->min_ns ? bucket : lockstat_bucket((times)->max_ns); \
	     bucket <= last; bucket++)

static __always_inline void lockstat_times_add(struct lockstat_times *times, u64 total_ns,
					       u64 min_ns, u64 max_ns)
{
	times->total_ns += total_ns;
	/* Without WRITE_ONCE(), the compiler would store them each time. */
	if (unlikely(min_ns < times->min_ns))
		WRITE_ONCE(times->min_ns, min_ns);
	if (unlikely(max_ns > times->max_ns))
		WRITE_ONCE(times->max_ns, max_ns);
}

/* Adds all but the histogram of @count waits, of which there is at least one. */
static inline void lockstat_stats_add(struct lockstat_stats *stats, u64 count,
				      const struct lockstat_times *times)
{
	if (!stats->count || times->min_ns < stats->min_ns)
		stats->min_ns = times->min_ns;
	stats->max_ns = max(stats->max_ns, times->max_ns);
	stats->count += count;
	stats->total_ns += times->total_ns;
}

/* Leaves @from empty. */
static inline void lockstat_stats_move(struct lockstat_stats *to, struct lockstat_stats *from)
{
	const struct lockstat_times times = { from->total_ns, from->min_ns, from->max_ns };
	size_t bucket, last;

	if (!from->count)
		return;

	lockstat_stats_add(to, from->count, &times);
	lockstat_for_each_bucket(bucket, last, from)
		to->histogram[bucket] += from->histogram[bucket];
	memset(from, 0, sizeof(*from));
}

#endif
