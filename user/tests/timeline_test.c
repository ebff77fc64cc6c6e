// SPDX-License-Identifier: GPL-2.0
/* What history shows, in each of its formats. */
#include <ctype.h>

#include "formats/scan.h"
#include "tests/history.h"

#define UP_FOR(seconds) "\"uptime_ns\":" #seconds "000000000,"

/* Two tasks are stuck for 15 s from 03:00:25, and after a gap another lock is busy. */
static void record_night(void)
{
	RECORD(THREE, 1, .folded = nameless("spinlock", 3, 0.001));
	RECORD(THREE + 10, 2, waits(routes, 1, 0.002));
	RECORD(THREE + 20, 3, .more = { stuck_on(log_file, 2, 5), waited(10) });
	RECORD(THREE + 30, 4, waits(log_file, 2, 15), { waited(20), "\"stalled_tasks\":2," });
	RECORD(THREE + 100, 1, waits(routes, 100, 0.025), { UP_FOR(9000) });
}

TEST_F(history, table)
{
	record_night();
	EXPECT_STREQ(
		"# db1, until 2024-03-01 03:01:50 UTC. A full bar is 2.0 tasks waiting all the time.\n"
		"time waited stuck worst lock holder object\n\n"
		"2024-03-01 03:00:00 5.00 ms quiet for 20 s\n"
		"2024-03-01 03:00:20 10.00 s ######## 2 inode.i_rwsem backup (412) /data/app.log\n"
		"2024-03-01 03:00:30 20.00 s ################ 2 inode.i_rwsem backup (412) /data/app.log\n"
		"2024-03-01 03:00:40 -- no record for 1 min: the recorder was not running\n"
		"2024-03-01 03:01:40 2.50 s ## - rtnl_mutex ip (77) -\n",
		squeezed(output_of("history -i h"), " "));
	EXPECT_HOLDS(timeline_of("-v"), "2024-03-01 03:00:10 2.00 ms quiet for 10 s\n");
}

TEST_F(history, csv_and_json_have_no_figures_for_a_gap)
{
	const char *json;

	record_night();
	set_zone(BERLIN);
	EXPECT_STREQ(
		JOINED("2024-03-01T03:00:30.000Z, 10000000000, stuck, 2, 20000000000, 2, inode.i_rwsem, ",
		       "/data/app.log, 412, backup, held, 0.000, -\n",
		       "2024-03-01T03:00:40.000Z, 60000000000, gap, -, -, -, -, -, -, -, -, 0.000, ",
		       "the recorder was not running\n",
		       "2024-03-01T03:01:40.000Z, 10000000000, waiting, 100, 2500000000, 0, rtnl_mutex, ",
		       "-, 77, ip, held, 0.000, -\n"),
		output_of("history -q -i h -x , --since 2024-03-01T03:00:30Z"));
	json = output_of("history -i h --json");
	EXPECT_EQ(6, json_object_array_length(json_in(json, "/intervals")));
	EXPECT_EQ(3, json_object_get_int(json_in(json, "/intervals/0/contended")));
	EXPECT_EQ(412, json_object_get_int(json_in(json, "/intervals/2/holder_tid")));
	EXPECT_STREQ("gap", json_object_get_string(json_in(json, "/intervals/4/state")));
	EXPECT_EQ(NULL, json_in(json, "/intervals/4/waited_ns"));
	EXPECT_REFUSAL(EXIT_USAGE, "another separator", command("history -i h -x :"));
	EXPECT_REFUSAL(EXIT_USAGE, "--svg", command("history -i h --json --svg"));
}

TEST_F(history, each_gap_has_its_cause)
{
	RECORD(0, 1, .more = { UP_FOR(500) });
	RECORD(130, 1, .more = { UP_FOR(30) });
	RECORD(200, 1, .more = { UP_FOR(100) }, .seconds = 100);
	RECORD(330, 1, .more = { UP_FOR(230), "\"follows_module\":true," });
	RECORD(360, 4);
	EXPECT_HOLDS(timeline_of(""),
		     "00:00:10 -- no record for 2 min: the machine was restarted\n");
	EXPECT_HOLDS(timeline_of(""), "00:02:20 -- no record for 1 min: the recorder was not run");
	EXPECT_HOLDS(timeline_of(""),
		     "00:05:00 -- no record for 30 s: the module was not counting");
	EXPECT_HOLDS(timeline_of(""), "00:05:40 -- no record for 20 s: lines are missing or dam");
}

TEST_F(history, the_edges_of_a_span_are_gaps_too)
{
	const char *span = "--since 2024-03-01T02:00Z --until 2024-03-01T03:30:10Z";

	RECORD(THREE, 1);
	EXPECT_STREQ("2024-03-01 02:00:00 -- no record for 1 h\n"
		     "2024-03-01 03:00:00 0 ns quiet for 10 s\n"
		     "2024-03-01 03:00:10 -- no record for 30 min\n",
		     timeline_of(span));
	EXPECT_HOLDS(why_of(span),
		     "no record before 2024-03-01 03:00:00 or after 2024-03-01 03:00:10");
}

TEST_F(history, what_an_interval_lacks_is_not_folded_into_calm)
{
	RECORD(0, 1);
	RECORD(10, 2, .more = { "\"losses\":{\"no_slot\":9}," });
	RECORD(20, 3, .more = { "\"stuck_unknown\":true," });
	RECORD(30, 4, .more = { "\"coverage\":{\"spinlock\":\"hidden_by_hypervisor\"}," });
	EXPECT_HOLDS(timeline_of(""), "00:00:10 0 ns quiet for 10 s [9 waits lost]\n");
	EXPECT_HOLDS(timeline_of(""), "quiet for 10 s [stuck tasks could not be listed]\n");
	EXPECT_REFUSAL(0, "spinlock waits were unavailable: under this", command("history -i h"));
	EXPECT_HOLDS(said_by("-i h"), "spinlock waits are unavailable");
	EXPECT_HOLDS(said_by("-i h"), "lost 9 waits");
}

TEST_F(history, dropped_intervals_keep_their_totals_and_stalls)
{
	RECORD(0, 1, .folded = nameless("rwsem:W", 2, 30), .seconds = 60,
	       .more = { "\"dropped_intervals\":6,",
			 stall_of(35, 2, link_of(log_file, 29, "io")) });
	EXPECT_HOLDS(timeline_of(""),
		     JOINED(" 2 inode.i_rwsem backup (412) /data/app.log ",
			    "[the totals of 6 intervals that the disk did not take]\n"));
	EXPECT_EQ(2, count_in(""));
	EXPECT_HOLDS(why_of(""), "of 6 intervals only the totals were kept");
	EXPECT_HOLDS(why_of(""), "tasks waited 60.0 s for locks");
	EXPECT_HOLDS(why_of(""), "backup[412] of cgroup /cron held it");
}

/* The lock is the worst by the sum of its rows, none of which is the heaviest. */
TEST_F(history, a_holder_or_an_object_is_named_only_for_a_large_share)
{
	const char *many = waits(routes, 1, 0.9), *pool = many;

	for (int i = 0; i < 5; i++) {
		struct scene scene = log_file;

		scene.holder_tid = 500 + i;
		pool = intern_format("%s,%s", pool, waits(scene, 1, 0.2));
		scene.holder = intern_format("job%d", i);
		scene.object = intern_format("/%d", i);
		many = intern_format("%s,%s", many, waits(scene, 1, 0.2));
	}
	RECORD(0, 1, many);
	RECORD(10, 2, pool);
	EXPECT_STREQ("2024-03-01 00:00:00 1.90 s #### - inode.i_rwsem - -\n"
		     "2024-03-01 00:00:10 1.90 s #### - inode.i_rwsem backup /data/app.log\n",
		     timeline_of(""));
}

#define HOSTILE "=a,\\\"<b>&]]>\\u001b[2J\\n\\uffff\\u202e\xff"

static void record_hostile_names(void)
{
	const struct scene scene = { HOSTILE, HOSTILE, HOSTILE, HOSTILE,
				     "mutex", HOSTILE, 5,	.holder_tid = 6 };

	RECORD(0, 1, waits(scene, 1, 3),
	       { stuck_on(scene, 1, 2), stall_of(9, 1, link_of(scene, 2, HOSTILE)) },
	       .host = HOSTILE);
}

static bool is_plain(const char *text)
{
	for (; *text; text++) {
		if (!isprint((u8)*text) && !strchr("\t\n", *text))
			return false;
	}
	return true;
}

TEST_F(history, names_stay_text)
{
	static const char *const lines[] = {
		"history",	 "history -x ,", "history --json",
		"history --svg", "why -v",	 "waiters -v",
	};
	const char *text;

	record_hostile_names();
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		text = output_of(intern_format("%s -i h", lines[i]));
		EXPECT_HOLDS(text, "[2J");
		EXPECT_TRUE(is_plain(text)) TH_LOG("%s", lines[i]);
	}
	text = output_of("history -q -i h -x ,");
	EXPECT_EQ(12, count_bytes(text, strchr(text, '\0'), ','));
	EXPECT_EQ(1, count_bytes(text, strchr(text, '\0'), '\n'));
	EXPECT_LACKS(text, " =");
	EXPECT_LACKS(text, "\"");
	EXPECT_HOLDS(json_object_get_string(json_in(output_of("history -i h --json"),
						    "/intervals/0/object")),
		     "=a,\"<b>&]]>\033[2J\n");
}

/* Returns what follows the element at @at, or NULL if that is not well-formed. */
static const char *after_element(const char *at)
{
	size_t name_length = strcspn(++at, " />");
	const char *closing = intern_format("</%.*s>", (int)name_length, at);
	int length;

	for (at += name_length; isspace(*at); at += length) {
		length = 0;
		sscanf(at, " %*[a-zA-Z0-9-]=\"%*[^\"<&]\"%n", &length);
		length = length ?: 1;
	}
	if (*at != '>')
		return strncmp(at, "/>", 2) ? NULL : at + 2;
	for (at++; at && strncmp(at, closing, strlen(closing));) {
		length = 0;
		sscanf(at, "&#%*u;%n", &length);
		if (*at == '<' && isalpha(at[1]))
			at = after_element(at);
		else
			at = length || !strchr("<>&", *at) ? at + (length ?: 1) : NULL;
	}
	return at ? at + strlen(closing) : NULL;
}

static const char *after_picture(const char *text)
{
	return after_element(must(strstr(text, "<svg"))) ?: "(not well-formed)";
}

TEST_F(history, chart)
{
	const char *svg;

	record_night();
	RECORD(THREE + 50, 2, .more = { stepped(-60) });
	svg = output_of("history -i h --svg");
	EXPECT_STREQ("\n", after_picture(svg));
	EXPECT_HOLDS(svg, "db1 (Linux 6.1), from 2024-03-01 03:00:00 to 03:01:50 UTC");
	EXPECT_HOLDS(svg, JOINED("2024-03-01 03:00:20, for 20 s: 30 s waited, 2 tasks stuck; ",
				 "inode.i_rwsem of /data/app.log, held by backup (412)"));
	EXPECT_HOLDS(svg, "no record for 1 min: the recorder was not running");
	EXPECT_HOLDS(svg, "the clock was set back by 1 min");
	EXPECT_LACKS(svg, "nan");
	EXPECT_LACKS(svg, "=\"-");
	unlink(FIRST_DAY);
	record_hostile_names();
	EXPECT_STREQ("\n", after_picture(output_of("history -i h --svg")));
	EXPECT_STREQ("(not well-formed)", after_picture("<svg><a>&</a></svg>"));
	EXPECT_STREQ("(not well-formed)", after_picture("<svg><a></svg>"));
}

TEST_HARNESS_MAIN
