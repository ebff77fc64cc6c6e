/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of a row, and the fields that -F and -k choose among. */
#ifndef MODEL_STATS_H
#define MODEL_STATS_H

#include <lockstat.h>
#include <stdint.h>

#include "model/blame.h"

struct bucket {
	u64 index;
	u64 count;
};

/* The part of some waits that burnt a CPU. With both flags it is a lower bound. */
struct spin {
	u64 ns;
	bool is_measured; /* for at least one of the waits */
	bool is_incomplete; /* at least one may have spun for longer */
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
	/* Where top and diff mix unfinished waits into a row. Those also raise @max_ns. */
	u64 nr_stuck;
	int64_t open_ns; /* to add to @total_ns; below 0 if some of that was shown as it accrued */
	struct blame blame; /* only in a result by owner */
	struct spin spin;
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
	FIELD_BLAME,
	FIELD_HOLD_MAX,
	FIELD_SPIN_TOTAL,
	NR_FIELDS,
};

/* A column of figures. Tables, CSV, JSON, sorting and --help follow these. */
struct field {
	const char *name; /* for -F and -k */
	const char *heading;
	const char *json_name; /* NULL to leave it out */
	size_t offset; /* in struct stats; such a field is also loaded from JSON */
	u64 (*derive)(const struct stats *stats); /* in place of an offset */
	unsigned int percentile; /* likewise */
	bool is_time;
	bool is_sum; /* so it can be given per second */
	bool needs_owner;
};

extern const struct field fields[NR_FIELDS];

#define STORED_FIELD(stats, field) (*(u64 *)((char *)(stats) + (field)->offset))

static inline bool field_is_stored(const struct field *field)
{
	return !field->derive && !field->percentile;
}

/* Those of a @table of @count fields, between commas. */
const char *field_names(const struct field *table, size_t count);
/* The index of one of them. An unknown name is a usage error that names @option. */
size_t parse_field(const char *option, const char *name, const struct field *table, size_t count);

u64 stats_field(const struct stats *stats, enum field_id id);
/* If not, stats_field() gives a 0 that means nothing. */
bool stats_field_is_known(const struct stats *stats, enum field_id id);
bool stats_field_is_lower_bound(const struct stats *stats, enum field_id id);
/* Like stats_field(), but a sum is given per second of @duration_ns. */
double stats_rate(const struct stats *stats, enum field_id field, u64 duration_ns);

struct stats stats_pack(const struct lockstat_stats *full);
void spin_add(struct spin *sum, const struct spin *part);
void stats_add(struct lockstat_stats *sum, const struct stats *part);
/* The shortest time that @percent of the waits do not exceed, to within 25%. */
u64 stats_percentile(const struct stats *stats, unsigned int percent);

#endif /* MODEL_STATS_H */
