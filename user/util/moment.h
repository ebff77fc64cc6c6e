/* SPDX-License-Identifier: GPL-2.0 */
/* Wall-clock times, as people type and read them. A moment is in nanoseconds since 1970. */
#ifndef UTIL_MOMENT_H
#define UTIL_MOMENT_H

#include "util/util.h"

/*
 * Takes the times of systemd.time(7), such as "03:00", "yesterday" and "-1h", and those of
 * RFC 3339. One before 1970 gives 0. A local time that the clocks show twice is the first, unless
 * its zone follows. One that they skip is read as if they had not been put forward yet.
 */
bool read_moment(const char *text, u64 now_ns, u64 *moment_ns);
/* "28d", "1h30min" or "2 weeks". Each number needs a unit. */
bool read_time_span(const char *text, u64 *ns);

/* The texts are transient. Of the second they have @decimals digits, cut and not rounded. */

/* In local time: "2026-03-01 03:00:00". */
const char *moment_text(u64 moment_ns, unsigned int decimals);
/* "CET" */
const char *moment_zone(u64 moment_ns);
/* "from 2026-03-01 03:00:00 to 03:10:00 CET", with the second date only if it differs. */
const char *moments_text(u64 begin_ns, u64 end_ns);
/* In UTC: "2026-03-01T02:00:00Z". */
const char *moment_rfc3339(u64 moment_ns, unsigned int decimals);
/* Rounded, for people: "250 ms", "12.5 s", "3 min 20 s" or "41 d 3 h". */
const char *time_span_text(u64 ns);

#endif /* UTIL_MOMENT_H */
