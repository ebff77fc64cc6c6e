/* SPDX-License-Identifier: GPL-2.0 */
/* For the programs that compare a report with known waits. */
#ifndef SELFTESTS_ACCURACY_H
#define SELFTESTS_ACCURACY_H

#include "facts.h"
#include "harness.h"
#include "known.h"

#define SKIP_UNLESS_POSSIBLE(statement, kind)                \
	do {                                                 \
		const char *obstacle = known_obstacle(kind); \
		if (obstacle)                                \
			SKIP(statement, "%s", obstacle);     \
	} while (0)

/* Ends a capture that reader_begin() started with --json. */
static inline json_object *capture_result(struct reader *reader)
{
	return reader_json(reader_end(reader));
}

static inline int64_t lost_waits(json_object *result)
{
	int64_t sum = 0;

	json_object_object_foreach(json_at(result, "losses"), reason, count)
		sum += json_number(json_at(result, "losses"), reason);
	if (sum)
		fprintf(stderr, "# losses: %s\n", json_text(result, "losses"));
	return sum;
}

/*
 * The true time lies between the module's two measures, and the two clocks may differ by 1%. After
 * known_run_timed(), that puts the row within 10% of either measure.
 */
static inline void expect_measure(struct __test_metadata *_metadata, json_object *row,
				  const struct known_measure *measure)
{
	__u64 total_ns = json_number(row, "wait_total_ns");
	__u64 min_ns = json_number(row, "wait_min_ns");
	__u64 max_ns = json_number(row, "wait_max_ns");

	EXPECT_EQ(measure->count, json_number(row, "contended"));
	EXPECT_GE(total_ns, measure->least_ns * 99 / 100);
	EXPECT_LE(total_ns, measure->total_ns * 101 / 100);
	EXPECT_LE(min_ns, measure->min_ns * 101 / 100);
	EXPECT_LE(max_ns, measure->max_ns * 101 / 100);
	EXPECT_LE(min_ns * measure->count, total_ns);
	EXPECT_GE(max_ns * measure->count, total_ns);
}

#endif
