/* SPDX-License-Identifier: GPL-2.0 */
/* For the programs that compare a figure of cpu or freq with what they know it to be. */
#ifndef SELFTESTS_RECOVERY_H
#define SELFTESTS_RECOVERY_H

#include "lib/harness.h"

/*
 * A host that stalls the guest between the reads of two counters spoils a measurement, which no
 * CPU does to itself. So one is made up to three times, and must be right in full once.
 */
#define EXPECT_RECOVERED(measurement)                                   \
	do {                                                            \
		bool recovered = (measurement);                         \
		for (int again = 0; !recovered && again < 2; again++) { \
			log_retry(#measurement " was off");             \
			recovered = (measurement);                      \
		}                                                       \
		EXPECT_TRUE(recovered);                                 \
	} while (0)

static inline double figure(json_object *row, const char *key)
{
	REQUIRE(json_at(row, key));
	return json_object_get_double(json_at(row, key));
}

static inline bool within_3_percent(json_object *row, const char *key, double expected)
{
	double found = figure(row, key);

	printf("# %s: %.2f for %.2f\n", key, found, expected);
	fflush(stdout);
	return found >= 0.97 * expected && found <= 1.03 * expected;
}

#endif
