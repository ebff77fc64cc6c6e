// SPDX-License-Identifier: GPL-2.0
/* The seconds since 1970 are from date(1), and the forms from systemd.time(7) and RFC 3339. */
#include <time.h>

#include "tests/helpers.h"
#include "util/moment.h"

#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"
#define SANTIAGO "<-04>4<-03>,M9.1.6/24,M4.1.6/24"

#define SECONDS(n) ((n)*NSEC_PER_SEC)
#define MINUTES(n) SECONDS((n)*60ULL)
#define HOURS(n) MINUTES((n)*60ULL)
#define DAYS(n) HOURS((n)*24ULL)

#define MARCH_1 SECONDS(1772323200) /* 2026-03-01, a Sunday; each at 00:00 UTC */
#define MARCH_29 SECONDS(1774742400) /* at 01:00 UTC, Berlin goes from 02:00 to 03:00 */
#define SEPTEMBER_6 SECONDS(1788652800) /* at 04:00 UTC, Santiago goes from 00:00 to 01:00 */
#define OCTOBER_25 SECONDS(1792886400) /* at 01:00 UTC, Berlin goes from 03:00 to 02:00 */
#define REFUSED 4711

static u64 now_ns = MARCH_1 + HOURS(11) + 5;

static void live_in(const char *zone)
{
	setenv("TZ", zone, true);
}

static u64 moment(const char *text)
{
	u64 ns;

	return read_moment(text, now_ns, &ns) ? ns : REFUSED;
}

static u64 span(const char *text)
{
	u64 ns;

	return read_time_span(text, &ns) ? ns : REFUSED;
}

TEST(the_clock_is_the_wall_clock)
{
	time_t before = time(NULL);
	u64 ns = realtime_ns();

	EXPECT_LE(SECONDS(before), ns);
	/* time() lags by up to a tick. */
	EXPECT_GT(SECONDS(time(NULL) + 2), ns);
}

TEST(dates_and_times_are_local)
{
	live_in(BERLIN);
	EXPECT_EQ(MARCH_1 + HOURS(2), moment("03:00"));
	EXPECT_EQ(MARCH_1 + HOURS(2), moment("3:00"));
	EXPECT_EQ(MARCH_1 + HOURS(2) + SECONDS(10), moment("03:00:10"));
	EXPECT_EQ(MARCH_1 + HOURS(22) + MINUTES(59), moment("23:59"));
	EXPECT_EQ(MARCH_1 - HOURS(1), moment("2026-03-01"));
	EXPECT_EQ(MARCH_1 - HOURS(1), moment("26-03-01"));
	EXPECT_EQ(MARCH_1 + HOURS(2), moment("2026-03-01 03:00"));
	EXPECT_EQ(MARCH_1 + HOURS(2), moment("2026-03-01 03:00:00"));
	EXPECT_EQ(MARCH_1 + HOURS(2), moment("2026-03-01T03:00:00"));
	EXPECT_EQ(MARCH_1 + HOURS(2) + 250000000, moment("2026-03-01 03:00:00.25"));
	EXPECT_EQ(MARCH_1 + HOURS(2) + 123456789, moment("2026-03-01 03:00:00.1234567899"));
	EXPECT_EQ(SECONDS(1709161200), moment("2024-02-29"));
}

TEST(a_weekday_must_be_the_right_one)
{
	live_in(BERLIN);
	EXPECT_EQ(MARCH_1 + HOURS(2), moment("Sun 2026-03-01 03:00:00 CET"));
	EXPECT_EQ(MARCH_1 - HOURS(1), moment("sunday 2026-03-01"));
	EXPECT_EQ(MARCH_1 + HOURS(2), moment("Sun 03:00"));
	EXPECT_EQ(REFUSED, moment("Mon 2026-03-01"));
	EXPECT_EQ(REFUSED, moment("Sat 03:00"));
	EXPECT_EQ(REFUSED, moment("Sun"));
}

TEST(a_zone_overrides_the_local_one)
{
	live_in(BERLIN);
	EXPECT_EQ(MARCH_1 + HOURS(3), moment("2026-03-01 03:00 UTC"));
	EXPECT_EQ(MARCH_1, moment("2026-03-01 UTC"));
	EXPECT_EQ(MARCH_1 + HOURS(3), moment("2026-03-01T03:00:00Z"));
	EXPECT_EQ(MARCH_1 + HOURS(3), moment("2026-03-01t03:00:00z"));
	EXPECT_EQ(MARCH_1 + HOURS(3) + 500000000, moment("2026-03-01 03:00:00.5Z"));
	EXPECT_EQ(MARCH_1 + HOURS(2), moment("2026-03-01T03:00:00+01:00"));
	EXPECT_EQ(MARCH_1 + HOURS(2), moment("2026-03-01 03:00:00 +0100"));
	EXPECT_EQ(MARCH_1 + HOURS(6) + MINUTES(30), moment("2026-03-01T03:00:00-03:30"));
	EXPECT_EQ(MARCH_1 - HOURS(11), moment("2026-03-01T03:00:00+14:00"));
	EXPECT_EQ(REFUSED, moment("2026-03-01 03:00 EST"));
	EXPECT_EQ(REFUSED, moment("2026-03-01 03:00 CEST"));
}

TEST(today_is_that_of_the_zone)
{
	live_in(BERLIN);
	now_ns = MARCH_1 - MINUTES(30);
	EXPECT_EQ(MARCH_1 - HOURS(1), moment("today"));
	EXPECT_EQ(MARCH_1 - HOURS(25), moment("yesterday"));
	EXPECT_EQ(MARCH_1 + HOURS(23), moment("tomorrow"));
	EXPECT_EQ(MARCH_1 - HOURS(22), moment("yesterday 03:00"));
	EXPECT_EQ(MARCH_1 - HOURS(24), moment("today UTC"));
	EXPECT_EQ(MARCH_1 - HOURS(21), moment("03:00 UTC"));
	EXPECT_EQ(MARCH_1 + HOURS(1), moment("03:00+02:00"));
}

TEST(the_clocks_go_forward)
{
	live_in(BERLIN);
	now_ns = MARCH_29 + DAYS(1);
	EXPECT_EQ(MARCH_29 - HOURS(1), moment("yesterday"));
	EXPECT_EQ(MARCH_29 + HOURS(22), moment("today"));
	EXPECT_EQ(MARCH_29 + MINUTES(59), moment("yesterday 01:59"));
	EXPECT_EQ(MARCH_29 + HOURS(1), moment("yesterday 03:00"));
	EXPECT_EQ(MARCH_29 + MINUTES(90), moment("yesterday 02:30"));
	EXPECT_EQ(MARCH_29, moment("-1d"));

	live_in(SANTIAGO);
	EXPECT_EQ(SEPTEMBER_6 + HOURS(4), moment("2026-09-06"));
	EXPECT_EQ(SEPTEMBER_6 + HOURS(5), moment("2026-09-06 02:00 -03"));
}

TEST(the_clocks_go_back)
{
	live_in(BERLIN);
	EXPECT_EQ(OCTOBER_25 + HOURS(2), moment("2026-10-25 03:00"));
	EXPECT_EQ(OCTOBER_25 + MINUTES(30), moment("2026-10-25 02:30"));
	EXPECT_EQ(OCTOBER_25 + MINUTES(30), moment("2026-10-25 02:30 CEST"));
	EXPECT_EQ(OCTOBER_25 + MINUTES(90), moment("2026-10-25 02:30 CET"));
	now_ns = OCTOBER_25 + HOURS(12);
	EXPECT_EQ(OCTOBER_25 - HOURS(2), moment("today"));
	EXPECT_EQ(OCTOBER_25 + HOURS(23), moment("tomorrow"));
}

TEST(relative_times_count_from_now)
{
	EXPECT_EQ(now_ns, moment("now"));
	EXPECT_EQ(now_ns - HOURS(1), moment("-1h"));
	EXPECT_EQ(now_ns + MINUTES(5), moment("+5min"));
	EXPECT_EQ(now_ns - MINUTES(90), moment("-1h30m"));
	EXPECT_EQ(now_ns - DAYS(2), moment("-2 days"));
	EXPECT_EQ(now_ns - HOURS(1), moment("1 hour ago"));
	EXPECT_EQ(now_ns + MINUTES(11), moment("11min left"));
	EXPECT_EQ(SECONDS(1772334000), moment("@1772334000"));
	EXPECT_EQ(SECONDS(1772334000) + 500000001, moment("@1772334000.500000001"));
}

TEST(the_range_is_that_of_64_bits)
{
	live_in(BERLIN);
	EXPECT_EQ(0, moment("1969-12-31 23:59:59.5 UTC"));
	EXPECT_EQ(0, moment("1970-01-01"));
	EXPECT_EQ(0, moment("0001-01-01"));
	EXPECT_EQ(0, moment("-100y"));
	EXPECT_EQ(~0ULL, moment("@18446744073.709551615"));
	EXPECT_EQ(~0ULL, moment("2554-07-21T23:34:33.709551615Z"));
	EXPECT_EQ(REFUSED, moment("@18446744073.709551616"));
	EXPECT_EQ(REFUSED, moment("2554-07-21T23:34:33.709551616Z"));
	EXPECT_EQ(REFUSED, moment("@18446744073709551617"));
	EXPECT_EQ(REFUSED, moment("9999-01-01"));
	EXPECT_EQ(REFUSED, moment("+550y"));
	EXPECT_EQ(REFUSED, moment("-600y"));
}

/* @texts are between bars. */
static const char *first_accepted(const char *texts)
{
	char *unread = strdup(texts), *text;

	while ((text = strsep(&unread, "|"))) {
		if (moment(text) != REFUSED)
			return text;
	}
	return "none";
}

#define EXPECT_ALL_REFUSED(texts) EXPECT_STREQ("none", first_accepted(texts))

TEST(what_is_no_time_is_refused)
{
	live_in(BERLIN);
	EXPECT_ALL_REFUSED("| |soon|3|0300|UTC|CET|todays|today3:00|now 03:00");
	EXPECT_ALL_REFUSED("25:00|24:00|03:60|03:00:60|03:00:61");
	EXPECT_ALL_REFUSED("03:|03:00:|03:00.5|03:00:00.|03:00 x|03:00pm");
	EXPECT_ALL_REFUSED("2026-02-30|2026-02-29|2026-04-31|2026-13-01|2026-03-00|2026-03-32");
	EXPECT_ALL_REFUSED("2026-03-45|2026-03|2026-03-01T|2026-03-01 03|2026-03-0103:00");
	EXPECT_ALL_REFUSED("2026-03-01-05|2026-03-01 03:00Zx|03:00 UTC+1|03:00 -1h");
	EXPECT_ALL_REFUSED("03:00+1|03:00+01:|03:00+24:00|03:00+01:60");
	EXPECT_ALL_REFUSED("-|+|-1|1h|--1h|-1 fortnight|-03:00");
	EXPECT_ALL_REFUSED("-1h ago|+1h ago|-1h left|+1h left|1h agog|ago");
	EXPECT_ALL_REFUSED("@|@-1|@1.|@1x|@0x10");
}

TEST(spans_add_up_their_parts)
{
	EXPECT_EQ(DAYS(28), span("28d"));
	EXPECT_EQ(MINUTES(90), span("1h30min"));
	EXPECT_EQ(MINUTES(90), span("1.5 hours"));
	EXPECT_EQ(DAYS(14), span("2 weeks"));
	EXPECT_EQ(HOURS(48), span("48hr"));
	EXPECT_EQ(DAYS(730) + HOURS(12), span("1y 12month"));
	EXPECT_EQ(DAYS(5) + SECONDS(20) + 300000000, span("300ms20s 5day"));
	EXPECT_EQ(3004, span("1us 2µs 4ns"));
	EXPECT_EQ(0, span("0s"));
	EXPECT_EQ(REFUSED, span(""));
	EXPECT_EQ(REFUSED, span("28"));
	EXPECT_EQ(REFUSED, span("1h30"));
	EXPECT_EQ(REFUSED, span("d"));
	EXPECT_EQ(REFUSED, span("-1d"));
	EXPECT_EQ(REFUSED, span("1.2.3s"));
	EXPECT_EQ(REFUSED, span("1e3s"));
	EXPECT_EQ(REFUSED, span("1d ago"));
	EXPECT_EQ(REFUSED, span("300y 300y"));
}

TEST(moments_are_cut_not_rounded)
{
	u64 ns = MARCH_1 + HOURS(2) - 1;

	live_in(BERLIN);
	EXPECT_STREQ("2026-03-01 02:59:59", moment_text(ns, 0));
	EXPECT_STREQ("2026-03-01 02:59:59.999", moment_text(ns, 3));
	EXPECT_STREQ("2026-03-01 03:00:00.000000001", moment_text(ns + 2, 9));
	EXPECT_STREQ("2026-03-01T02:00:00Z", moment_rfc3339(ns + 1, 0));
	EXPECT_STREQ("2026-03-01T01:59:59.999999Z", moment_rfc3339(ns, 6));
	EXPECT_STREQ("2554-07-21T23:34:33.709551615Z", moment_rfc3339(~0ULL, 9));
	EXPECT_STREQ("CEST", moment_zone(OCTOBER_25 + HOURS(1) - 1));
	EXPECT_STREQ("CET", moment_zone(OCTOBER_25 + HOURS(1)));
}

TEST(spans_are_shown_in_two_units_at_most)
{
	EXPECT_STREQ("0 s", time_span_text(0));
	EXPECT_STREQ("999 ns", time_span_text(999));
	EXPECT_STREQ("1.5 us", time_span_text(1500));
	EXPECT_STREQ("250 ms", time_span_text(250000000));
	EXPECT_STREQ("1 s", time_span_text(SECONDS(1) - 1));
	EXPECT_STREQ("10 s", time_span_text(SECONDS(10) - 200000));
	EXPECT_STREQ("12.5 s", time_span_text(12500000000));
	EXPECT_STREQ("59.9 s", time_span_text(59949999999));
	EXPECT_STREQ("1 min", time_span_text(59950000000));
	EXPECT_STREQ("3 min 20 s", time_span_text(SECONDS(200)));
	EXPECT_STREQ("5 h 2 min", time_span_text(MINUTES(302) + SECONDS(29)));
	EXPECT_STREQ("1 d", time_span_text(DAYS(1) - SECONDS(1)));
	EXPECT_STREQ("41 d 3 h", time_span_text(DAYS(41) + HOURS(3)));
	EXPECT_STREQ("213504 d", time_span_text(~0ULL));
}

TEST_HARNESS_MAIN
