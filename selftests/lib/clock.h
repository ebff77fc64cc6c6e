/* SPDX-License-Identifier: GPL-2.0 */
/* The clocks, in nanoseconds. */
#ifndef SELFTESTS_CLOCK_H
#define SELFTESTS_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "require.h"

static inline int64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	REQUIRE(!clock_gettime(clock, &now));
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline int64_t now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

#endif
