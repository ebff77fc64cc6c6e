// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "model/interval.h"
#include "model/sample.h"
#include "model/thinning.h"

/* The module samples every wait that is this long, so no other row can stand for one. */
#define ALWAYS_SAMPLED_NS (100 * NSEC_PER_MSEC)

/* The waits of a group that no row has yet. Its extremes are those of the whole group. */
struct rest {
	struct lockstat_stats full;
	struct spin spin;
};

static int by_place(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = row_compare(a, b, KEY_CALLER | KEY_STACK);

	if (order || a->other)
		return order ?: a->type - b->type;
	return strcmp(a->slab ?: "", b->slab ?: "") ?:
		       (a->slab ? 0 : compare_u64(a->address, b->address));
}

static void sort_by_place(struct result *result)
{
	if (result->nr_rows)
		qsort(result->rows, result->nr_rows, sizeof(*result->rows), by_place);
}

/* It fails for a wait that ended between the two snapshots, which an earlier result has. */
static bool take_out(struct rest *rest, const struct stats *part)
{
	const struct bucket *bucket;

	for_each_bucket(bucket, part) {
		if (bucket->count > rest->full.histogram[bucket->index])
			return false;
	}
	if (part->total_ns > rest->full.total_ns || part->spin.ns > rest->spin.ns ||
	    (part->count == rest->full.count && part->total_ns != rest->full.total_ns))
		return false;
	for_each_bucket(bucket, part)
		rest->full.histogram[bucket->index] -= bucket->count;
	rest->full.count -= part->count;
	rest->full.total_ns -= part->total_ns;
	rest->spin.ns -= part->spin.ns;
	return true;
}

/* Its extremes are known only to within their buckets. */
static struct stats stats_of(const struct rest *rest)
{
	struct stats stats = stats_pack(&rest->full);
	u64 last = stats.buckets[stats.nr_buckets - 1].index;

	stats.min_ns = max_u64(stats.min_ns, LOCKSTAT_BUCKET_START_NS(stats.buckets->index));
	if (last + 1 < LOCKSTAT_NR_BUCKETS)
		stats.max_ns = min_u64(stats.max_ns, LOCKSTAT_BUCKET_START_NS(last + 1) - 1);
	stats.spin = rest->spin;
	return stats;
}

static u64 part_of(u64 whole, double fraction)
{
	if (fraction <= 0)
		return 0;
	return fraction < 1 ? min_u64(round(whole * fraction), whole) : whole;
}

/* What a wait in that bucket counts for, against those in others. */
static double bucket_weight(int bucket)
{
	return LOCKSTAT_BUCKET_START_NS(bucket) + 1;
}

static double weight_of(const struct rest *rest)
{
	double weight = 0;

	for (int i = 0; i < LOCKSTAT_NR_BUCKETS; i++)
		weight += bucket_weight(i) * rest->full.histogram[i];
	return weight;
}

/*
 * Takes about that @fraction of each bucket, and the time that goes with those waits. Shorter waits
 * make up for the rounding of longer ones.
 */
static struct rest split_off(struct rest *rest, double fraction)
{
	struct rest part = { { .min_ns = rest->full.min_ns, .max_ns = rest->full.max_ns },
			     rest->spin };
	double whole = weight_of(rest), owed = 0;

	for (int i = LOCKSTAT_NR_BUCKETS; i--;) {
		u64 *left = &rest->full.histogram[i], count;
		double weight = bucket_weight(i) * *left;

		if (!*left)
			continue;
		owed += fraction * weight;
		count = part_of(*left, fraction < 1 ? owed / weight : 1);
		owed -= bucket_weight(i) * count;
		part.full.histogram[i] = count;
		part.full.count += count;
		*left -= count;
	}
	rest->full.count -= part.full.count;
	fraction = rest->full.count ? weight_of(&part) / whole : 1;
	part.full.total_ns = part_of(rest->full.total_ns, fraction);
	part.spin.ns = part_of(rest->spin.ns, fraction);
	rest->full.total_ns -= part.full.total_ns;
	rest->spin.ns -= part.spin.ns;
	return part;
}

/* The time that a row stands for beyond its own. Where rows were folded, each stands for some. */
static u64 claim_ns(const struct row *row, bool was_folded)
{
	const struct stats *stats = &row->stats;

	return was_folded ? stats->blame.ns :
			    stats->blame.ns - min_u64(stats->total_ns, stats->blame.ns);
}

static int smallest_claim_first(const void *a, const void *b, void *was_folded)
{
	return compare_u64(claim_ns(a, *(bool *)was_folded), claim_ns(b, *(bool *)was_folded));
}

/*
 * Each row takes what brings the rows so far up to their share, so that roundings do not add up.
 * The largest comes last, and so gets a lone long wait if it has most of the claims.
 */
static void share_out(struct rest *rest, struct row *rows, size_t count, bool was_folded)
{
	double whole = weight_of(rest);
	u64 claims_ns = 0, later_ns;

	for (size_t i = 0; i < count; i++)
		claims_ns += claim_ns(&rows[i], was_folded);
	qsort_r(rows, count, sizeof(*rows), smallest_claim_first, &was_folded);
	later_ns = claims_ns;
	for (struct row *row = rows; later_ns && rest->full.count; row++) {
		struct rest part;

		later_ns -= claim_ns(row, was_folded);
		part = split_off(rest, 1 - whole * later_ns / claims_ns / weight_of(rest));
		if (part.full.count)
			row->stats =
				rows_sum((struct row[]){ *row, { .stats = stats_of(&part) } }, 2);
	}
}

static bool has_only_short_waits(const struct rest *rest)
{
	for (int i = 0; i < LOCKSTAT_NR_BUCKETS; i++) {
		if (rest->full.histogram[i] && LOCKSTAT_BUCKET_START_NS(i) >= ALWAYS_SAMPLED_NS)
			return false;
	}
	return true;
}

/* @sampled are the sample's rows from this group on. Returns the time that was shared out. */
static u64 refine_group(struct result *refined, struct row group, const struct row *sampled,
			const struct row *end, bool was_folded)
{
	struct rest rest = { .spin = group.stats.spin };
	size_t first = refined->nr_rows;
	u64 unsampled_ns;

	stats_add(&rest.full, &group.stats);
	for (; !group.other && sampled < end && !by_place(sampled, &group); sampled++) {
		if (take_out(&rest, &sampled->stats))
			result_add(refined, sampled);
	}
	unsampled_ns = rest.full.total_ns;
	if (refined->nr_rows > first && has_only_short_waits(&rest))
		share_out(&rest, &refined->rows[first], refined->nr_rows - first, was_folded);
	if (!rest.full.count)
		return unsampled_ns;

	row_blur_tasks(&group);
	group.stats = stats_of(&rest);
	result_add(refined, &group);
	return 0;
}

u64 result_refine(struct result *all, struct result *sample)
{
	const struct row *sampled = sample->rows, *end = sampled + sample->nr_rows;
	struct result refined = {};
	u64 estimated_ns = 0;

	sort_by_place(all);
	sort_by_place(sample);
	for (size_t first = 0, next = 0; first < all->nr_rows; first = next) {
		struct row group = all->rows[first];

		while (++next < all->nr_rows && !by_place(&group, &all->rows[next]))
			;
		group.stats = rows_sum(&all->rows[first], next - first);
		while (sampled < end && by_place(sampled, &group) < 0)
			sampled++;
		estimated_ns +=
			refine_group(&refined, group, sampled, end, result_other_row(sample));
	}
	for (size_t i = 0; i < refined.nr_rows; i++)
		refined.rows[i].stats.blame =
			(struct blame){ .ns = refined.rows[i].stats.total_ns };
	free(all->rows);
	all->rows = refined.rows;
	all->nr_rows = refined.nr_rows;
	all->keys = HISTORY_KEYS;
	return estimated_ns;
}
