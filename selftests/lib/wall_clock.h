/* SPDX-License-Identifier: GPL-2.0 */
/* For the dates and times that the reader shows. */
#ifndef SELFTESTS_WALL_CLOCK_H
#define SELFTESTS_WALL_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#include "clock.h"
#include "require.h"

/* For TZ, since a guest's own zone is UTC. */
#define WALL_CLOCK_ZONE "JST-9"
#define DATE_AND_TIME "[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2}"

static inline int64_t wall_clock_ns(void)
{
	return clock_ns(CLOCK_REALTIME);
}

/* Whether a local time follows @lead in @text, and is from the second of @since_ns until now. */
static inline bool shows_time_since(const char *text, const char *lead, int64_t since_ns)
{
	const char *at = strstr(text, lead);
	struct tm shown = {};

	return at && strptime(at + strlen(lead), "%F %T", &shown) &&
	       mktime(&shown) >= since_ns / 1000000000 &&
	       mktime(&shown) <= wall_clock_ns() / 1000000000;
}

#endif
