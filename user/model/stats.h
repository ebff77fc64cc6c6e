/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of a row, and the fields that -F and -k choose among. */
#ifndef MODEL_STATS_H
#define MODEL_STATS_H

#include <lockstat.h>

#include "util/util.h"

struct bucket {
	u64 index;
	u64 count;
};

/*
 * A struct lockstat_stats with only the buckets that are not empty, in order and transient. That
 * makes a row a quarter of the size. Sums are made in the full form, and then packed.
 */
struct stats {
	u64 count;
	u64 total_ns;
	u64 min_ns;
	u64 max_ns;
	const struct bucket *buckets;
	size_t nr_buckets;
};

#define for_each_bucket(bucket, stats)                                                         \
	for (size_t nth = 0; nth < (stats)->nr_buckets && ((bucket) = &(stats)->buckets[nth]); \
	     nth++)

enum field_id {
	FIELD_CONTENDED,
	FIELD_WAIT_TOTAL,
	FIELD_WAIT_MAX,
	FIELD_WAIT_MIN,
	FIELD_AVG_WAIT,
	FIELD_P50,
	FIELD_P90,
	FIELD_P99,
	NR_FIELDS,
};

struct field {
	const char *name;
	const char *heading;
	bool is_time;
};

extern const struct field fields[NR_FIELDS];

/* NR_FIELDS if there is none. */
enum field_id field_from_name(const char *name);
u64 stats_field(const struct stats *stats, enum field_id field);
/* Like stats_field(), but a sum is given per second of @duration_ns. */
double stats_rate(const struct stats *stats, enum field_id field, u64 duration_ns);

static inline bool field_is_sum(enum field_id field)
{
	return field == FIELD_CONTENDED || field == FIELD_WAIT_TOTAL;
}

struct stats stats_pack(const struct lockstat_stats *full);
void stats_add(struct lockstat_stats *sum, const struct stats *part);
/* The shortest time that @percent of the waits do not exceed, to within 25%. */
u64 stats_percentile(const struct stats *stats, unsigned int percent);

#endif /* MODEL_STATS_H */
