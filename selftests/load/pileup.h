/* SPDX-License-Identifier: GPL-2.0 */
/* For the programs that put thousands of tasks to sleep on known_mutex. */
#ifndef SELFTESTS_PILEUP_H
#define SELFTESTS_PILEUP_H

#include "lib/accuracy.h"
#include "lib/affinity.h"

/* Slots never shrink, so each test needs a module that has seen no crowd. */
static inline void load_afresh(const char *parameters)
{
	module_load("known_waits", "");
	REQUIRE(!module_try_load("lockstat", parameters));
}

static inline json_object *standing_callers(void)
{
	return reader_json(reader_run("--json"));
}

/* @result is by caller. */
static inline void expect_pile(struct __test_metadata *_metadata, const struct known *crowd,
			       json_object *result)
{
	struct known_names names = known_names(KNOWN_MUTEX);
	json_object *row = rows_one(result, "caller=%s+* type=%s", names.caller, names.type);

	ASSERT_EQ(crowd->waiters, crowd->measures[KNOWN_MUTEX].count);
	expect_measure(_metadata, row, &crowd->measures[KNOWN_MUTEX]);
	EXPECT_EQ(0, lost_waits(result));
}

#endif
