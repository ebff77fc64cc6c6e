/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of a row, and the fields that -F and -k choose among. */
#ifndef REPORT_STATS_H
#define REPORT_STATS_H

#include <lockstat.h>

#include "util/util.h"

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
u64 stats_field(const struct lockstat_stats *stats, enum field_id field);
/* Like stats_field(), but a sum is given per second of @duration_ns. */
double stats_rate(const struct lockstat_stats *stats, enum field_id field, u64 duration_ns);

static inline bool field_is_sum(enum field_id field)
{
	return field == FIELD_CONTENDED || field == FIELD_WAIT_TOTAL;
}

void stats_add(struct lockstat_stats *sum, const struct lockstat_stats *part);
/* The shortest time that @percent of the waits do not exceed, to within 25%. */
u64 stats_percentile(const struct lockstat_stats *stats, unsigned int percent);

#endif /* REPORT_STATS_H */
