/* SPDX-License-Identifier: GPL-2.0 */
/* Arithmetic on struct lockstat_stats. */
#ifndef LOCKSTAT_CAPTURE_STATS_H
#define LOCKSTAT_CAPTURE_STATS_H

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <uapi/lockstat.h>

/* The inverse of LOCKSTAT_BUCKET_START_NS(). */
static inline unsigned int lockstat_bucket(u64 ns)
{
	unsigned int top;

	if (unlikely(ns < LOCKSTAT_BUCKET_START_NS(1)))
		return 0;
	if (unlikely(ns >= LOCKSTAT_BUCKET_START_NS(LOCKSTAT_NR_BUCKETS - 1)))
		return LOCKSTAT_NR_BUCKETS - 1;

	/* The two leading bits read 2 in the lower half of a doubling, 3 in the upper. */
	top = __fls(ns);
	return 2 * top + (ns >> (top - 1)) - 9;
}

/* Adds all but the histogram of @count waits, of which there is at least one. */
static inline void lockstat_stats_add(struct lockstat_stats *stats, u64 count, u64 total_ns,
				      u64 min_ns, u64 max_ns)
{
	if (!stats->count || min_ns < stats->min_ns)
		stats->min_ns = min_ns;
	stats->max_ns = max(stats->max_ns, max_ns);
	stats->count += count;
	stats->total_ns += total_ns;
}

static inline void lockstat_stats_merge(struct lockstat_stats *to,
					const struct lockstat_stats *from)
{
	unsigned int bucket, last = lockstat_bucket(from->max_ns);

	if (!from->count)
		return;

	lockstat_stats_add(to, from->count, from->total_ns, from->min_ns, from->max_ns);
	for (bucket = lockstat_bucket(from->min_ns); bucket <= last; bucket++)
		to->histogram[bucket] += from->histogram[bucket];
}

#endif
