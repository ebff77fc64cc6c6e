// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/stats.h"
#include "util/list.h"
#include "util/transient.h"

static u64 average(const struct stats *stats)
{
	return stats->count ? stats->total_ns / stats->count : 0;
}

/* Time may be taken off a row after the one that showed it has been folded. */
static u64 with_open_time(u64 ended_ns, int64_t open_ns)
{
	return open_ns < 0 && ended_ns < (u64)-open_ns ? 0 : ended_ns + open_ns;
}

static u64 blame_total(const struct stats *stats)
{
	return with_open_time(stats->blame.ns, stats->blame.open_ns);
}

static u64 longest_hold(const struct stats *stats)
{
	return stats->blame.hold_max_ns;
}

static u64 spin_total(const struct stats *stats)
{
	return stats->spin.ns;
}

#define STORED(member) .offset = offsetof(struct stats, member)

const struct field fields[NR_FIELDS] = {
	[FIELD_CONTENDED] = { "contended", "contended", "contended", .is_sum = true,
			      STORED(count) },
	[FIELD_WAIT_TOTAL] = { "wait_total", "total wait", "wait_total_ns", .is_time = true,
			       .is_sum = true, STORED(total_ns) },
	[FIELD_WAIT_MAX] = { "wait_max", "max wait", "wait_max_ns", .is_time = true,
			     STORED(max_ns) },
	[FIELD_WAIT_MIN] = { "wait_min", "min wait", "wait_min_ns", .is_time = true,
			     STORED(min_ns) },
	[FIELD_AVG_WAIT] = { "avg_wait", "avg wait", NULL, .is_time = true, .derive = average },
	[FIELD_P50] = { "p50", "p50", "p50_ns", .is_time = true, .percentile = 50 },
	[FIELD_P90] = { "p90", "p90", "p90_ns", .is_time = true, .percentile = 90 },
	[FIELD_P99] = { "p99", "p99", "p99_ns", .is_time = true, .percentile = 99 },
	[FIELD_BLAME] = { "blame", "blame", "blame_ns", .is_time = true, .is_sum = true,
			  .needs_owner = true, .derive = blame_total },
	[FIELD_HOLD_MAX] = { "hold_max", "max hold", "hold_max_ns", .is_time = true,
			     .needs_owner = true, .derive = longest_hold },
	[FIELD_SPIN_TOTAL] = { "spin_total", "total spin", "spin_total_ns", .is_time = true,
			       .is_sum = true, .derive = spin_total },
};

const char *field_names(const struct field *table, size_t count)
{
	const char *text = "";

	for (size_t i = 0; i < count; i++)
		text = with_element(text, table[i].name);
	return text;
}

size_t parse_field(const char *option, const char *name, const struct field *table, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!strcmp(name, table[i].name))
			return i;
	}
	usage_error("%s: unknown field '%s'; choose from %s", option, name,
		    field_names(table, count));
}

u64 stats_field(const struct stats *stats, enum field_id id)
{
	const struct field *field = &fields[id];

	if (id == FIELD_WAIT_TOTAL)
		return with_open_time(stats->total_ns, stats->open_ns);
	if (field_is_stored(field))
		return STORED_FIELD(stats, field);
	return field->derive ? field->derive(stats) : stats_percentile(stats, field->percentile);
}

bool stats_field_is_known(const struct stats *stats, enum field_id id)
{
	if (id == FIELD_SPIN_TOTAL)
		return stats->spin.is_measured || !stats->spin.is_incomplete;
	if (id == FIELD_HOLD_MAX)
		return stats->blame.hold_max_ns;
	return true;
}

bool stats_field_is_lower_bound(const struct stats *stats, enum field_id id)
{
	return id == FIELD_SPIN_TOTAL && stats->spin.is_measured && stats->spin.is_incomplete;
}

double stats_rate(const struct stats *stats, enum field_id field, u64 duration_ns)
{
	double value = stats_field(stats, field);

	if (!fields[field].is_sum)
		return value;
	return duration_ns ? value * NSEC_PER_SEC / duration_ns : 0;
}

struct stats stats_pack(const struct lockstat_stats *full)
{
	struct bucket buckets[LOCKSTAT_NR_BUCKETS];
	size_t count = 0;

	for (int i = 0; i < LOCKSTAT_NR_BUCKETS; i++) {
		if (full->histogram[i])
			buckets[count++] = (struct bucket){ i, full->histogram[i] };
	}
	return (struct stats){
		.count = full->count,
		.total_ns = full->total_ns,
		.min_ns = full->min_ns,
		.max_ns = full->max_ns,
		.buckets = count ? transient_bytes(buckets, count * sizeof(*buckets)) : NULL,
		.nr_buckets = count,
	};
}

void spin_add(struct spin *sum, const struct spin *part)
{
	sum->ns += part->ns;
	sum->is_measured |= part->is_measured;
	sum->is_incomplete |= part->is_incomplete;
}

void stats_add(struct lockstat_stats *sum, const struct stats *part)
{
	const struct bucket *bucket;

	if (!part->count)
		return;
	sum->min_ns = sum->count ? min_u64(sum->min_ns, part->min_ns) : part->min_ns;
	sum->max_ns = max_u64(sum->max_ns, part->max_ns);
	sum->count += part->count;
	sum->total_ns += part->total_ns;
	for_each_bucket(bucket, part)
		sum->histogram[bucket->index] += bucket->count;
}

/* Estimates the wait that lies @fraction of the way through those of @bucket. */
static u64 interpolate(const struct stats *stats, int bucket, double fraction)
{
	u64 low = max_u64(LOCKSTAT_BUCKET_START_NS(bucket), stats->min_ns);
	u64 high = stats->max_ns, least, most, estimate;

	if (bucket + 1 < LOCKSTAT_NR_BUCKETS)
		high = min_u64(high, LOCKSTAT_BUCKET_START_NS(bucket + 1) - 1);
	if (high <= low)
		return high;
	estimate = low + (u64)((high - low) * fraction);

	/* The waits may all sit at one end of the bucket, so stay within 25% of both ends. */
	least = high - high / 4;
	most = low + low / 4;
	return least <= most ? min_u64(max_u64(estimate, least), most) : estimate;
}

u64 stats_percentile(const struct stats *stats, unsigned int percent)
{
	u64 rank = stats->count / 100 * percent + (stats->count % 100 * percent + 99) / 100;
	const struct bucket *bucket;

	if (rank >= stats->count)
		return stats->max_ns;
	if (rank <= 1)
		return stats->min_ns;
	for_each_bucket(bucket, stats) {
		if (rank <= bucket->count)
			return interpolate(stats, bucket->index, (rank - 0.5) / bucket->count);
		rank -= bucket->count;
	}
	return stats->max_ns;
}
