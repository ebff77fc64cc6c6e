/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_REQUIRE_H
#define SELFTESTS_REQUIRE_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

/* Fails the running test from a helper or a thread, where the harness's ASSERTs cannot be used. */
#define REQUIRE(condition)                                                                       \
	do {                                                                                     \
		if (!(condition)) {                                                              \
			fprintf(stderr, "# %s:%d: failed: %s (errno: %s)\n", __FILE__, __LINE__, \
				#condition, strerror(errno));                                    \
			abort();                                                                 \
		}                                                                                \
	} while (0)

/* The closing tally counts these lines. */
static inline void log_retry(const char *why)
{
	fprintf(stderr, "# RETRY %s\n", why);
}

/* The harness's timeout fails a test whose condition never comes true. */
#define WAIT_UNTIL(condition)         \
	do {                          \
		while (!(condition))  \
			usleep(2000); \
	} while (0)

#define EVENTUAL_TRIES 3000

/* Whether @condition comes true within a time that only a fault can exceed. */
#define EVENTUALLY(condition)                                   \
	({                                                      \
		int _try = 0;                                   \
		while (!(condition) && ++_try < EVENTUAL_TRIES) \
			usleep(10000);                          \
		_try < EVENTUAL_TRIES;                          \
	})

#endif
