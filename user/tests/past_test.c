// SPDX-License-Identifier: GPL-2.0
/* A span of a history in the views, why, waiters and metrics. */
#include "tests/history.h"

#define FIRST_MINUTE "--until 2024-03-01T03:01:00Z"
#define SECOND_MINUTE "--since 2024-03-01T03:01:00Z"

static const struct scene frozen = {
	"super_block.s_writers", NULL, "/data", "app", "pcpu-sem:R", "mnt_want_write", .tid = 101
};

/* The wait that @links begin with is seen after 5 s, and ends after 8. */
static void record_stall(double begin, u64 number, struct scene scene, const char *links)
{
	RECORD(begin, number, waits(scene, 1, 8), { stall_of(begin + 6, 1, links) });
}

static void record_two_stalls(void)
{
	record_stall(THREE + 50, 1, log_file, link_of(log_file, 5, "submit_bio_wait"));
	record_stall(THREE + 60, 2, routes, link_of(routes, 5, "synchronize_net"));
}

static const char *csv_of(const char *view)
{
	return output_of(intern_format("-q -i h -x , -F contended,wait_total %s", view));
}

TEST_F(history, every_view)
{
	RECORD(0, 1, waits(log_file, 2, 0.5), .folded = nameless("mutex", 4, 0.001));
	RECORD(10, 2, intern_format("%s,%s", waits(log_file, 1, 0.25), waits(routes, 5, 0.01)));
	EXPECT_STREQ("3, 1250000000, rwsem:W\n9, 54000000, mutex\n", csv_of("--by type"));
	EXPECT_HOLDS(csv_of(""),
		     "3, 1250000000, rwsem:W, file_write+0x2d\n5, 50000000, mutex, rtnl");
	EXPECT_HOLDS(csv_of(""), "\n4, 4000000, ");
	EXPECT_HOLDS(csv_of("-l"), intern_format("3, 1250000000, %llx, inode.i_rwsem, rwsem\n",
						 address_of(log_file)));
	EXPECT_HOLDS(csv_of("-t"), "3, 1250000000, 101, app\n5, 50000000, 202, netd\n");
	EXPECT_HOLDS(csv_of("-o"), "3, 1250000000, 412, backup\n5, 50000000, 77, ip\n");
	EXPECT_HOLDS(csv_of("--by name"), "5, 50000000, rtnl_mutex, mutex\n");
	EXPECT_HOLDS(csv_of("--by object"), "3, 1250000000, /data/app.log\n");
	EXPECT_HOLDS(csv_of("--by process"), "5, 50000000, 202, netd\n");
	EXPECT_HOLDS(csv_of("--by comm,owner-comm"), "5, 50000000, netd, ip\n");
	EXPECT_HOLDS(csv_of("--by cgroup,owner-cgroup"), "8, 1300000000, /cron, /web\n");
	EXPECT_HOLDS(output_of("-i h -v"), "ksys_write+0x6b");
	EXPECT_LACKS(output_of("-i h -v"), "0x0 ");
	EXPECT_HOLDS(output_of("-i h --folded"), "ksys_write;vfs_write;file_write;");
	EXPECT_HOLDS(output_of("-i h --flamegraph"), "inode.i_rwsem");
	EXPECT_HOLDS(output_of("-i h --hist"), "#");
	EXPECT_HOLDS(said_by("-i h"), "summed from 2024-03-01 00:00:00 to 00:00:20 UTC");
	EXPECT_HOLDS(said_by("-i h"), "(other) holds 4 waits");
	EXPECT_REFUSAL(EXIT_USAGE, "not by cpu", command("-i h --by cpu"));
	EXPECT_REFUSAL(EXIT_USAGE, "'waiters -v'", command("-i h -o -v"));
	EXPECT_REFUSAL(EXIT_USAGE, "of the past", command("-i h --since -1h -d 1"));
}

TEST_F(history, filters)
{
	record_two_stalls();
	EXPECT_EQ(2, count_in(""));
	EXPECT_STREQ("1, 8000000000, 77, ip\n", csv_of("-o -Y mutex"));
	EXPECT_STREQ("1, 8000000000, 412, backup\n", csv_of("-o -L inode.i_rwsem"));
	EXPECT_STREQ("1, 8000000000, 202, netd\n", csv_of("-t -S rtnl_lock"));
	EXPECT_STREQ("", csv_of("-L rtnl_mutex " FIRST_MINUTE));
}

TEST_F(history, why_names_the_stall_of_its_span_and_not_the_other)
{
	const char *first, *second;

	record_two_stalls();
	first = why_of(FIRST_MINUTE);
	second = why_of(SECOND_MINUTE);
	EXPECT_HOLDS(first, "Tasks were stuck on a lock: from 2024-03-01 03:00:50 to 03:01:00 UTC");
	EXPECT_HOLDS(first, JOINED("1. inode.i_rwsem of /data/app.log: 8.00 s in 1 wait. ",
				   "Its worst stall began at 2024-03-01 03:00:51."));
	EXPECT_HOLDS(first, "backup[412]");
	EXPECT_HOLDS(first, "asleep in submit_bio_wait");
	EXPECT_HOLDS(first, "waiters -v -i h " FIRST_MINUTE);
	EXPECT_LACKS(first, "rtnl");
	EXPECT_HOLDS(second, "1. rtnl_mutex");
	EXPECT_HOLDS(second, "ip[77]");
	EXPECT_LACKS(second, "backup");
}

TEST_F(history, why_without_a_stall)
{
	RECORD(THREE + 50, 1, waits(routes, 1, 0.001));
	RECORD(THREE + 60, 2, waits(routes, 1000, 0.005));
	EXPECT_HOLDS(why_of(FIRST_MINUTE), "No stall was recorded");
	EXPECT_HOLDS(why_of(SECOND_MINUTE), "Locks mattered");
	EXPECT_REFUSAL(0, "no wait was seen past the recorder's threshold",
		       command("waiters -i h"));
}

TEST_F(history, waiters_shows_each_stall_once_and_in_order)
{
	const char *text;

	RECORD(THREE + 40, 1, .more = { stall_of(THREE + 49, 3, link_of(log_file, 2, "early")) });
	RECORD(THREE + 50, 2, .more = { stall_of(THREE + 55, 2, link_of(log_file, 8, "late")) });
	record_stall(THREE + 60, 3, routes, link_of(routes, 5, "synchronize_net"));
	text = squeezed(output_of("waiters -v -i h"), " \t\n");
	EXPECT_HOLDS(text, "03:00:55 UTC: 3 tasks stuck like this, since 2024-03-01 03:00:47");
	EXPECT_HOLDS(text,
		     JOINED("file_write+0x2d vfs_write+0x9 ksys_write+0x6b where the owner slept: ",
			    "late+0x1 do_work+0x2 # 2024-03-01 03:01:06 UTC: 1 task"));
	EXPECT_LACKS(text, "early");
	EXPECT_HOLDS(output_of("waiters --json -i h " SECOND_MINUTE), "\"owner_comm\":\"ip\"");
}

/* The holder of the log waits for the routes. */
static const char *chain_to(const char *holder, int holder_tid)
{
	struct scene second = routes;

	second.comm = log_file.holder;
	second.tid = log_file.holder_tid;
	second.holder = holder;
	second.holder_tid = holder_tid;
	return intern_format("%s,%s", link_of(log_file, 5, "rtnl_lock"),
			     link_of(second, 4, "msleep"));
}

TEST_F(history, a_chain_and_a_deadlock)
{
	record_stall(THREE + 50, 1, log_file, chain_to("ip", 77));
	RECORD(THREE + 60, 2,
	       .more = { stuck_on(log_file, 1, 6), stall_of(THREE + 69, 1, chain_to("app", 101)) });
	EXPECT_HOLDS(why_of(FIRST_MINUTE), "waiting for rtnl_mutex");
	EXPECT_HOLDS(why_of(FIRST_MINUTE), "ip[77]");
	EXPECT_HOLDS(why_of(FIRST_MINUTE), "msleep");
	EXPECT_LACKS(why_of(FIRST_MINUTE), "eadlock");
	EXPECT_HOLDS(why_of(SECOND_MINUTE), "Stuck at the end: 1 task");
	EXPECT_HOLDS(why_of(SECOND_MINUTE), "eadlock");
	EXPECT_HOLDS(output_of("waiters -i h " SECOND_MINUTE), "eadlock");
}

static const struct scene map_writer = {
	"mmap_lock",
	NULL,
	"svc[9]",
	"svc",
	"rwsem:W",
	"vm_mmap_pgoff",
	9,
	.more = ",\"read_held\":true,\"guess_tid\":33,\"guess_comm\":\"monitor\",\"guess_state\":\"asleep\",\"guess_stack\":[\"smaps_walk+0x4\"]"
};

TEST_F(history, a_guess_at_a_reader_is_called_one)
{
	record_stall(THREE, 1, map_writer, link_of(map_writer, 5, NULL));
	EXPECT_HOLDS(why_of(""),
		     "Readers held it. A guess at one is the last to enter, monitor[33]");
	EXPECT_HOLDS(timeline_of(""), "mmap_lock readers; a guess: monitor (33) svc[9]");
	EXPECT_HOLDS(output_of("history -i h -x ,"), ", 33, monitor, guess, ");
	EXPECT_LACKS(csv_of("-o"), "monitor");
}

/* A wait is stamped a while after it joins the queue. */
TEST_F(history, a_reader_stays_behind_a_writer_that_looks_younger)
{
	struct scene reader = map_writer;

	reader.type = "rwsem:R";
	reader.comm = "ps";
	reader.tid = 10;
	record_stall(THREE, 1, reader,
		     intern_format("%s,%s", link_of(reader, 5, NULL),
				   link_of(map_writer, 4.9, NULL)));
	EXPECT_HOLDS(why_of(""), "behind");
	EXPECT_HOLDS(why_of(""), "svc[9]");
}

TEST_F(history, a_freeze_is_told_but_not_the_recorders_own_wait)
{
	struct scene writer = frozen;

	writer.comm = "lockstat-write";
	writer.tid = 50;
	record_stall(THREE + 50, 1, writer, link_of(writer, 5, NULL));
	RECORD(THREE + 60, 2, intern_format("%s,%s", waits(writer, 1, 9), waits(frozen, 1, 8)),
	       { stall_of(THREE + 66, 2, link_of(writer, 5, NULL)) });
	EXPECT_HOLDS(why_of(FIRST_MINUTE), "No stall was recorded");
	EXPECT_HOLDS(why_of(FIRST_MINUTE), "the recorder's own wait of 8 s, to write, is left out");
	EXPECT_HOLDS(why_of(SECOND_MINUTE), "s_writers of /data: 8.00 s in 1 wait.");
	EXPECT_HOLDS(why_of(SECOND_MINUTE), "That filesystem was frozen.");
	RECORD(THREE + 70, 3, intern_format("%s,%s", waits(writer, 1, 9), waits(routes, 1, 2)));
	EXPECT_HOLDS(timeline_of(""), "rtnl_mutex ip (77)");
}

/* It had lasted for a minute when the span began, and does so for 20 s more. */
static void record_hang(void)
{
	RECORD(THREE, 7, .more = { stuck_on(log_file, 3, 70), waited(30) });
	RECORD(THREE + 10, 8, .more = { stuck_on(log_file, 3, 80), waited(30) });
}

#define BROKE_OFF "3 tasks were still stuck when the record broke off at 2024-03-01 03:00:20"

TEST_F(history, a_hang_that_only_a_reboot_ends)
{
	record_hang();
	EXPECT_HOLDS(why_of(""), "Stuck at the end: 3 tasks");
	EXPECT_HOLDS(said_by("-l -i h"), "stuck: 3 tasks on inode.i_rwsem");
	EXPECT_HOLDS(said_by("waiters -i h"), "stuck: 3 tasks on inode.i_rwsem");

	RECORD(THREE + 120, 1, .more = { "\"uptime_ns\":20000000000," }, .seconds = 600);
	EXPECT_HOLDS(timeline_of(""),
		     JOINED(" 3 inode.i_rwsem backup (412) /data/app.log\n2024-03-01 ",
			    "03:00:20 -- no record for 1 min 40 s: the machine was rest"));
	EXPECT_HOLDS(why_of(""), "Tasks were stuck on a lock");
	EXPECT_HOLDS(why_of(""), "tasks waited 60.0 s for locks");
	EXPECT_HOLDS(why_of(""), "backup[412]");
	EXPECT_HOLDS(why_of(""), BROKE_OFF);
	EXPECT_HOLDS(said_by("-l -i h"), BROKE_OFF);
	EXPECT_HOLDS(said_by("-l -i h"), "3 tasks on inode.i_rwsem (rwsem:W) of /data/app.log");
	write_file("saved", output_of("-l -i h --json"));
	EXPECT_HOLDS(said_by("-l -i saved"), "as the record lacks its begin or its end");
}

TEST_F(history, a_hang_whose_last_line_is_lost)
{
	record_hang();
	RECORD(THREE + 30, 10);
	EXPECT_HOLDS(said_by("-l -i h"), BROKE_OFF);
}

TEST_F(history, a_hang_before_a_restart_whose_first_line_is_lost)
{
	record_hang();
	RECORD(THREE + 130, 2);
	EXPECT_HOLDS(said_by("-l -i h"), BROKE_OFF);
}

TEST_F(history, a_hang_that_goes_on_after_a_lost_line_is_counted_once)
{
	record_hang();
	RECORD(THREE + 30, 10, .more = { stuck_on(log_file, 3, 100) });
	RECORD(THREE + 50, 12, waits(log_file, 3, 115));
	EXPECT_LACKS(said_by("-l -i h"), "broke off");
	EXPECT_HOLDS(why_of(""), " in 3 waits.");
}

TEST_F(history, a_hang_that_a_line_had_no_room_to_name)
{
	RECORD(THREE, 1,
	       .more = {
		       "\"stuck\":{\"tasks\":4,\"locks\":1,\"keys\":[\"lock\"],\"groups\":[]}," });
	EXPECT_HOLDS(timeline_of(""), " 4 - -\n");
	EXPECT_HOLDS(why_of(""), "Tasks were stuck on a lock");
}

TEST_F(history, a_span_is_saved_and_opened_again)
{
	const char *view = "--by lock,caller,thread -v";

	record_two_stalls();
	RECORD(THREE + 70, 3, .seconds = HOUR);
	write_file("saved", output_of(intern_format("-i h --json %s " SECOND_MINUTE, view)));
	EXPECT_STREQ(output_of(intern_format("-i h %s " SECOND_MINUTE, view)),
		     output_of(intern_format("-i saved %s", view)));
	EXPECT_HOLDS(said_by("-i saved"), "summed from 2024-03-01 03:01:00 to 04:01:10 UTC");
	EXPECT_HOLDS(why_of("-i saved"), "Tasks were stuck on a lock");
	write_file("findings", output_of("why -i h --json"));
	EXPECT_STREQ(why_of(""), why_of("-i findings"));
}

TEST_F(history, metrics)
{
	const char *text;

	record_two_stalls();
	RECORD(THREE + 70, 3, .folded = nameless("mutex", 4, 0.25));
	text = output_of("metrics -i h");
	EXPECT_HOLDS(text, "\nlockstat_waits_total{type=\"mutex\"} 5\n");
	EXPECT_HOLDS(text, "\nlockstat_waits_total{type=\"rwsem:W\"} 1\n");
}

TEST_F(history, estimates_are_remarked)
{
	RECORD(0, 1, waits(routes, 400, 0.01), { "\"estimated_ns\":3000000000," });
	EXPECT_HOLDS(said_by("-t -i h"),
		     "for 75% of the time, the waiters, owners and objects are");
}

/* Every later release must read it. The figures are from jq. */
TEST_F(history, what_the_first_recorder_wrote)
{
	write_file("h/lockstat-2027-01-01.json", self->recorded);
	EXPECT_EQ(19, count_in(""));
	EXPECT_LACKS(said_by("-i h"), "damaged");
	EXPECT_HOLDS(csv_of("--by object,owner"), "3, 12543261457, 7, kworker/0:0, /tmp/app.log\n");
	EXPECT_HOLDS(timeline_of(""), " 3 inode.i_rwsem kworker/0:0 (7) /tmp/app.log\n");
	EXPECT_HOLDS(timeline_of(""), ": the module was not counting\n");
	EXPECT_HOLDS(timeline_of(""), "the clock was set back by 1 min\n");
	EXPECT_HOLDS(why_of(""), "The holder was seen asleep in hold.");
}

TEST_HARNESS_MAIN
