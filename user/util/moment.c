// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/moment.h"
#include "util/transient.h"

#define SEC_PER_DAY 86400L
#define NSEC_PER_MINUTE (60 * NSEC_PER_SEC)
#define NSEC_PER_HOUR (60 * NSEC_PER_MINUTE)
#define NSEC_PER_YEAR (365 * NSEC_PER_DAY + 6 * NSEC_PER_HOUR)

/* A date and a time of day as they were typed, with any part left out. */
struct typed_time {
	struct tm fields;
	u64 fraction_ns;
	bool has_date;
	int days_from_today; /* without a date */
	int weekday; /* -1 for any */
	bool has_offset;
	long offset; /* in seconds east of UTC */
	const char *local_zone; /* without an offset: its abbreviation, or empty */
};

static struct tm local_fields(time_t seconds)
{
	struct tm fields = {};

	tzset();
	localtime_r(&seconds, &fields);
	return fields;
}

static struct tm utc_fields(time_t seconds)
{
	struct tm fields = {};

	gmtime_r(&seconds, &fields);
	return fields;
}

/* Each take_*() moves @at past what it has read, and leaves it if that is not there. */

static bool take_spaces(const char **at)
{
	size_t length = strspn(*at, " ");

	*at += length;
	return length;
}

static bool take_word(const char **at, const char *word)
{
	size_t length = strlen(word);

	if (strncmp(*at, word, length) != 0 || isalpha((u8)(*at)[length]))
		return false;
	*at += length;
	return true;
}

static bool take_fields(const char **at, const char *format, struct tm *fields)
{
	struct tm parsed = *fields;
	const char *rest = strptime(*at, format, &parsed);

	if (!rest)
		return false;
	*at = rest;
	*fields = parsed;
	return true;
}

/* ".25" gives a quarter of @unit_ns. A double would lose a moment's last digits. */
static u64 take_fraction(const char **at, u64 unit_ns)
{
	u64 ns = 0;

	if (**at != '.' || !isdigit((u8)(*at)[1]))
		return 0;
	while (isdigit((u8)(*++*at))) {
		unit_ns /= 10;
		ns += (**at - '0') * unit_ns;
	}
	return ns;
}

static bool take_amount(const char **at, u64 unit_ns, u64 *ns)
{
	const char *rest = *at;
	u64 whole = 0;

	for (; isdigit((u8)*rest); rest++) {
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, *rest - '0', &whole))
			return false;
	}
	if (rest == *at || __builtin_mul_overflow(whole, unit_ns, ns) ||
	    __builtin_add_overflow(*ns, take_fraction(&rest, unit_ns), ns))
		return false;
	*at = rest;
	return true;
}

/* 0 for none. */
static u64 take_unit(const char **at)
{
	static const struct {
		u64 ns;
		const char *names[5];
	} units[] = {
		{ 1, { "ns", "nsec" } },
		{ NSEC_PER_USEC, { "us", "usec", "\xc2\xb5s", "\xce\xbcs" } },
		{ NSEC_PER_MSEC, { "ms", "msec" } },
		{ NSEC_PER_SEC, { "s", "sec", "second", "seconds" } },
		{ NSEC_PER_MINUTE, { "m", "min", "minute", "minutes" } },
		{ NSEC_PER_HOUR, { "h", "hr", "hour", "hours" } },
		{ NSEC_PER_DAY, { "d", "day", "days" } },
		{ 7 * NSEC_PER_DAY, { "w", "week", "weeks" } },
		{ NSEC_PER_YEAR / 12, { "M", "month", "months" } },
		{ NSEC_PER_YEAR, { "y", "year", "years" } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		for (const char *const *name = units[i].names; *name; name++) {
			if (take_word(at, *name))
				return units[i].ns;
		}
	}
	return 0;
}

/* With the spaces around it. */
static bool take_span(const char **at, u64 *ns)
{
	const char *rest = *at;

	*ns = 0;
	take_spaces(&rest);
	do {
		const char *number = rest, *number_end = rest + strspn(rest, "0123456789.");
		u64 unit_ns, part_ns;

		rest = number_end;
		take_spaces(&rest);
		unit_ns = take_unit(&rest);
		if (!unit_ns || !take_amount(&number, unit_ns, &part_ns) || number != number_end ||
		    __builtin_add_overflow(*ns, part_ns, ns))
			return false;
		take_spaces(&rest);
	} while (isdigit((u8)*rest));
	*at = rest;
	return true;
}

bool read_time_span(const char *text, u64 *ns)
{
	return take_span(&text, ns) && !*text;
}

static bool take_day(const char **at, struct typed_time *typed)
{
	static const char *const days[] = { "yesterday", "today", "tomorrow" };

	for (int i = 0; i < (int)ARRAY_SIZE(days); i++) {
		if (take_word(at, days[i])) {
			typed->days_from_today = i - 1;
			return true;
		}
	}
	typed->has_date = take_fields(at, "%y-%m-%d", &typed->fields) ||
			  take_fields(at, "%Y-%m-%d", &typed->fields);
	return typed->has_date;
}

/* Unless @lead is empty, one of its characters must come first. */
static bool take_clock(const char **at, const char *lead, struct typed_time *typed)
{
	const char *rest = *at;

	if (*lead && (!*rest || !strchr(lead, *rest++)))
		return false;
	if (!take_fields(&rest, "%H:%M", &typed->fields))
		return false;
	if (take_fields(&rest, ":%S", &typed->fields))
		typed->fraction_ns = take_fraction(&rest, NSEC_PER_SEC);
	*at = rest;
	return true;
}

/* What follows the time and is no offset must turn out to be the local zone's abbreviation. */
static bool read_typed_time(const char *text, struct typed_time *typed)
{
	struct tm other = {};
	bool has_day, has_clock;

	*typed = (struct typed_time){ .weekday = -1 };
	if (take_fields(&text, "%a ", &other))
		typed->weekday = other.tm_wday;
	has_day = take_day(&text, typed);
	has_clock = take_clock(&text, has_day ? " Tt" : "", typed);
	if (!take_spaces(&text) && !has_clock && *text)
		return false;
	typed->has_offset = take_word(&text, "UTC") || take_word(&text, "z") ||
			    take_fields(&text, "%z", &other);
	typed->offset = other.tm_gmtoff;
	typed->local_zone = text;
	if (typed->has_offset && (*text || text[-1] == ':' || labs(typed->offset) >= SEC_PER_DAY))
		return false;
	return has_day || has_clock;
}

/* The seconds since 1970 that it would be in UTC. False if the calendar has no such time. */
static bool count_seconds(const struct typed_time *typed, time_t now, time_t *seconds)
{
	struct tm today = typed->has_offset ? utc_fields(now + typed->offset) : local_fields(now);
	struct tm fields = typed->fields;

	if (!typed->has_date) {
		fields.tm_year = today.tm_year;
		fields.tm_mon = today.tm_mon;
		fields.tm_mday = today.tm_mday + typed->days_from_today;
	}
	*seconds = timegm(&fields);
	return fields.tm_sec == typed->fields.tm_sec &&
	       (!typed->has_date || fields.tm_mday == typed->fields.tm_mday) &&
	       (typed->weekday < 0 || fields.tm_wday == typed->weekday);
}

/* For a time that the clocks show twice, mktime()'s choice depends on its earlier calls. */
static bool take_off_local_offset(time_t *seconds, const char *zone)
{
	const long offsets[] = { local_fields(*seconds - SEC_PER_DAY).tm_gmtoff,
				 local_fields(*seconds + SEC_PER_DAY).tm_gmtoff };

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		struct tm then = local_fields(*seconds - offsets[i]);

		if (then.tm_gmtoff == offsets[i] && (!*zone || !strcmp(zone, then.tm_zone))) {
			*seconds -= offsets[i];
			return true;
		}
	}
	*seconds -= offsets[0];
	return !*zone;
}

static bool read_calendar_time(const char *text, u64 now_ns, u64 *moment_ns)
{
	struct typed_time typed;
	time_t seconds;

	if (!read_typed_time(text, &typed) ||
	    !count_seconds(&typed, now_ns / NSEC_PER_SEC, &seconds))
		return false;
	if (typed.has_offset)
		seconds -= typed.offset;
	else if (!take_off_local_offset(&seconds, typed.local_zone))
		return false;
	*moment_ns = 0;
	return seconds < 0 || (!__builtin_mul_overflow(seconds, NSEC_PER_SEC, moment_ns) &&
			       !__builtin_add_overflow(*moment_ns, typed.fraction_ns, moment_ns));
}

bool read_moment(const char *text, u64 now_ns, u64 *moment_ns)
{
	const char *rest = text + (*text && strchr("@+-", *text));
	bool has_sign = rest != text;
	u64 span_ns = 0;

	if (*text == '@')
		return take_amount(&rest, NSEC_PER_SEC, moment_ns) && !*rest;
	if (!strcmp(text, "now")) {
		*moment_ns = now_ns;
		return true;
	}
	if (!take_span(&rest, &span_ns))
		return read_calendar_time(text, now_ns, moment_ns);
	if (has_sign ? *text == '+' && !*rest : !strcmp(rest, "left"))
		return !__builtin_add_overflow(now_ns, span_ns, moment_ns);
	*moment_ns = now_ns - min_u64(now_ns, span_ns);
	return !strcmp(rest, has_sign ? "" : "ago");
}

static const char *format_moment(const char *format, struct tm fields, u64 moment_ns,
				 unsigned int decimals, const char *zone)
{
	char whole[sizeof("2000-01-01 00:00:00")];
	char fraction[sizeof(".123456789")];

	strftime(whole, sizeof(whole), format, &fields);
	snprintf(fraction, sizeof(fraction), ".%09llu", moment_ns % NSEC_PER_SEC);
	return transient_format("%s%.*s%s", whole, decimals ? (int)decimals + 1 : 0, fraction,
				zone);
}

const char *moment_text(u64 moment_ns, unsigned int decimals)
{
	return format_moment("%F %T", local_fields(moment_ns / NSEC_PER_SEC), moment_ns, decimals,
			     "");
}

const char *moment_zone(u64 moment_ns)
{
	return transient(local_fields(moment_ns / NSEC_PER_SEC).tm_zone);
}

const char *moment_rfc3339(u64 moment_ns, unsigned int decimals)
{
	return format_moment("%FT%T", utc_fields(moment_ns / NSEC_PER_SEC), moment_ns, decimals,
			     "Z");
}

const char *time_span_text(u64 ns)
{
	/* Each unit is shown in whole parts, which are tenths where they have no name. */
	static const struct scale {
		const char *unit, *part;
		u64 unit_ns, part_ns;
	} scales[] = {
		{ "ns", NULL, 1, 1 },
		{ "us", NULL, NSEC_PER_USEC, NSEC_PER_USEC / 10 },
		{ "ms", NULL, NSEC_PER_MSEC, NSEC_PER_MSEC / 10 },
		{ "s", NULL, NSEC_PER_SEC, NSEC_PER_SEC / 10 },
		{ "min", "s", NSEC_PER_MINUTE, NSEC_PER_SEC },
		{ "h", "min", NSEC_PER_HOUR, NSEC_PER_MINUTE },
		{ "d", "h", NSEC_PER_DAY, NSEC_PER_HOUR },
	};
	const struct scale *scale = scales;
	u64 parts, parts_per_unit, whole;

	if (!ns)
		return "0 s";
	while (scale < scales + ARRAY_SIZE(scales) - 1 &&
	       ns >= scale[1].unit_ns - scale->part_ns / 2)
		scale++;
	parts = ns / scale->part_ns + (2 * (ns % scale->part_ns) >= scale->part_ns);
	parts_per_unit = scale->unit_ns / scale->part_ns;
	whole = parts / parts_per_unit;
	parts %= parts_per_unit;
	if (!parts)
		return transient_format("%llu %s", whole, scale->unit);
	if (!scale->part)
		return transient_format("%llu.%llu %s", whole, parts, scale->unit);
	return transient_format("%llu %s %llu %s", whole, scale->unit, parts, scale->part);
}

const char *moments_text(u64 begin_ns, u64 end_ns)
{
	const char *begin = moment_text(begin_ns, 0), *end = moment_text(end_ns, 0);
	size_t date_length = strcspn(end, " ") + 1;

	if (moment_zone(begin_ns) != moment_zone(end_ns))
		begin = transient_format("%s %s", begin, moment_zone(begin_ns));
	return transient_format("from %s to %s %s", begin,
				strncmp(begin, end, date_length) ? end : end + date_length,
				moment_zone(end_ns));
}
