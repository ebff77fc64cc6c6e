// SPDX-License-Identifier: GPL-2.0
/* The recorder on a machine that does not work: its disk, its clock, its module and itself. */
#include "history.h"

#define NOBODY 65534
#define DAY 86400
#define FILLER DISK_ROOT "/filler"

FIXTURE(survival)
{
	struct frozen frozen;
	double clock_ahead; /* by what the test has set it */
};

FIXTURE_SETUP(survival)
{
	load_modules("");
}

static void step_clock(double *ahead, double seconds)
{
	double then = time_now() + seconds;

	REQUIRE(!clock_settime(CLOCK_REALTIME,
			       &(struct timespec){ then, (then - (time_t)then) * NSEC_PER_SEC }));
	*ahead += seconds;
}

FIXTURE_TEARDOWN(survival)
{
	frozen_end(&self->frozen);
	if (self->clock_ahead)
		step_clock(&self->clock_ahead, -self->clock_ahead);
}

static int64_t known_waits(void)
{
	return KNOWN_SEMAPHORE_WAITS(history_view("--by type"));
}

static void wait_for_a_while(int rounds, unsigned long waits_each)
{
	while (rounds--) {
		REQUIRE(!known_time_out(waits_each));
		usleep(100000);
	}
}

static off_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

static off_t log_bytes(void)
{
	glob_t files = log_files();
	off_t bytes = 0;

	for (size_t i = 0; i < files.gl_pathc; i++)
		bytes += size_of(files.gl_pathv[i]);
	globfree(&files);
	return bytes;
}

static void fill_disk(void)
{
	static const char block[1024];
	int fd = open(FILLER, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);

	while (write(fd, block, sizeof(block)) > 0)
		;
	REQUIRE(errno == ENOSPC && !close(fd));
}

static struct reader *start_on_full_disk(const char *options)
{
	struct reader *recorder;

	mount_privately("tmpfs", "/mnt", "tmpfs", "size=1m");
	REQUIRE(!mkdir(DISK_ROOT, 0755));
	recorder = recorder_start("%s", options);
	fill_disk();
	WAIT_UNTIL(reader_has_said(recorder, "No space left on device"));
	return recorder;
}

TEST_F(survival, a_full_disk_costs_nothing_while_there_is_memory)
{
	struct reader *recorder = start_on_full_disk("-I 0.05");
	off_t bytes = log_bytes();

	wait_for_a_while(10, 7);
	EXPECT_GE(bytes + getpagesize(), log_bytes());
	ASSERT_EQ(0, unlink(FILLER));
	await_record();
	EXPECT_SAYS(recorder_stop(recorder)->err, "writing to " LOG " again");

	EXPECT_EQ(70, known_waits());
	EXPECT_EQ(0, rows_count(timeline(""), "state=gap"));
	EXPECT_EQ(0, rows_count(timeline(""), "note=*disk*"));
	EXPECT_STREQ("", reader_run("history -i " LOG)->err);
}

TEST_F(survival, past_its_memory_it_keeps_the_totals_and_says_so)
{
	struct reader *recorder = start_on_full_disk("-I 0.02 --buffer 4K");

	wait_for_a_while(30, 7);
	ASSERT_EQ(0, unlink(FILLER));
	await_record();
	recorder_stop(recorder);

	EXPECT_EQ(210, known_waits());
	EXPECT_EQ(0, rows_count(timeline(""), "state=gap"));
	EXPECT_SAYS(timeline_table(),
		    "the totals of [0-9]{2,} intervals that the disk did not take");
	EXPECT_SAYS(reader_run("-l -i " LOG)->err, "of [0-9]+ intervals only the totals were kept");
}

TEST_F(survival, a_reload_past_its_memory_is_still_a_gap)
{
	struct reader *recorder = start_on_full_disk("-I 0.02 --buffer 4K");

	wait_for_a_while(20, 1);
	sleep(1);
	module_unload("lockstat");
	module_load("lockstat", "");
	WAIT_UNTIL(device_captures() == 2);
	wait_for_a_while(2, 50);
	/* However slow the machine, an interval has then ended while the disk was full. */
	ASSERT_EQ(0, kill(recorder->pid, SIGTERM));
	WAIT_UNTIL(device_captures() == 1);
	ASSERT_EQ(0, unlink(FILLER));
	reader_wait(recorder);

	EXPECT_TRUE(EVENTUALLY(known_waits() == 120));
	EXPECT_SAYS(timeline_table(),
		    "did not take]\n.* the module was not counting\n.*did not take]");
}

TEST_F(survival, a_kill_and_a_start_on_a_frozen_disk)
{
	struct reader *recorder;

	if (frozen_obstacle())
		SKIP(return, "%s", frozen_obstacle());
	frozen_mount(&self->frozen);
	recorder = recorder_start("-I 0.2");
	frozen_freeze(&self->frozen);
	wait_for_a_while(3, 5);
	sleep(2);
	recorder_kill(recorder);

	WAIT_UNTIL(device_captures() == 1);
	recorder = reader_start("record --dir " LOG " -I 0.2");
	wait_for_a_while(3, 100);
	ASSERT_EQ(0, kill(recorder->pid, SIGTERM));
	EXPECT_EQ(EXIT_FAILURE, reader_wait(recorder)->status);
	EXPECT_SAYS(recorder->err, "has yet to take the last intervals");

	frozen_thaw(&self->frozen);
	EXPECT_TRUE(EVENTUALLY(known_waits() == 315));
	EXPECT_STREQ("", reader_run("history -i " LOG)->err);
}

TEST_F(survival, a_torn_line_costs_only_itself)
{
	struct reader *recorder, *history;
	const char *path;
	int before;

	mount_memory();
	recorder = recorder_start("-I 0.1");
	wait_for_a_while(1, 5);
	await_record();
	await_record();
	recorder_stop(recorder);
	before = rows_count(timeline(""), "state=[!g]*");
	path = log_files().gl_pathv[log_files().gl_pathc - 1];
	ASSERT_EQ(0, truncate(path, size_of(path) - 12));
	EXPECT_EQ(before - 1, rows_count(timeline(""), "state=[!g]*"));

	recorder = recorder_start("-I 0.1");
	wait_for_a_while(1, 100);
	recorder_stop(recorder);
	history = reader_run("history -i " LOG);
	EXPECT_SAYS(history->err,
		    "\\`lockstat-read: 1 damaged line is left out; see line [0-9]+ of %s", path);
	EXPECT_SAYS(history->out, "no record for .*the recorder was not running");
	EXPECT_EQ(105, known_waits());
}

TEST_F(survival, the_module_can_be_reloaded_under_it)
{
	struct reader *recorder;

	mount_memory();
	module_unload("lockstat");
	recorder = recorder_spawn("-I 0.5");
	WAIT_UNTIL(reader_has_said(recorder, "module is not loaded"));
	for (int i = 0; i < 2; i++) {
		module_load("lockstat", "");
		await_record();
		wait_for_a_while(1, 11);
		await_record();
		module_unload("lockstat");
		sleep(i ? 0 : 2);
	}
	module_load("lockstat", "");
	await_record();
	recorder_stop(recorder);

	EXPECT_EQ(22, known_waits());
	EXPECT_EQ(2, rows_count(timeline(""), "state=gap note=*module*"));
	EXPECT_TRUE(EVENTUALLY(device_captures() == 1));
}

static void become_nobody(void)
{
	REQUIRE(!setresuid(NOBODY, NOBODY, NOBODY));
}

TEST_F(survival, it_is_private_and_alone_and_a_copy_needs_no_root)
{
	struct reader *recorder;
	struct stat status;

	mount_memory();
	umask(0);
	recorder = recorder_start("-I 0.1");
	EXPECT_TRUE(reader_refused(reader_run("record --dir " LOG), EXIT_FAILURE,
				   "another recorder is using " LOG));
	wait_for_a_while(1, 9);
	recorder_stop(recorder);
	EXPECT_TRUE(!stat(LOG, &status) && status.st_mode == (S_IFDIR | 0700));
	EXPECT_TRUE(!stat(log_files().gl_pathv[0], &status) && status.st_mode == (S_IFREG | 0600));

	reader_prepare = become_nobody;
	EXPECT_TRUE(reader_refused(reader_run("record --dir /mnt/own"), EXIT_FAILURE,
				   "no permission"));
	EXPECT_TRUE(reader_refused(reader_run("history -i " LOG), EXIT_FAILURE,
				   "Permission denied"));
	module_unload("lockstat");
	ASSERT_EQ(0, system("chown -R 65534 " LOG));
	EXPECT_EQ(9, known_waits());
	EXPECT_LE(1, rows_count(timeline(""), ""));
}

static const char *day_file(time_t when)
{
	char *path = calloc(1, 64);

	strftime(path, 64, LOG "/lockstat-%F.json", gmtime(&when));
	return path;
}

TEST_F(survival, midnight_begins_a_file)
{
	time_t midnight = (time(NULL) / DAY + 1) * DAY;
	struct reader *recorder;

	mount_memory();
	step_clock(&self->clock_ahead, midnight - 3600 - time_now());
	recorder = recorder_start("-I 0.5");
	wait_for_a_while(1, 3);
	await_record();
	step_clock(&self->clock_ahead, midnight - 1.2 - time_now());
	WAIT_UNTIL(time_now() > midnight + 1);
	await_record();
	wait_for_a_while(1, 40);
	recorder_stop(recorder);

	EXPECT_EQ(2, log_files().gl_pathc);
	EXPECT_EQ(3, KNOWN_SEMAPHORE_WAITS(reader_json(reader_run("--by type --json -i %s",
								  day_file(midnight - 1)))));
	EXPECT_EQ(40, KNOWN_SEMAPHORE_WAITS(reader_json(reader_run("--by type --json -i %s",
								   day_file(midnight)))));
	EXPECT_EQ(3,
		  KNOWN_SEMAPHORE_WAITS(history_view("--by type --since yesterday --until today")));
	EXPECT_EQ(40, KNOWN_SEMAPHORE_WAITS(history_view("--by type --since 00:00")));
	EXPECT_EQ(0, rows_count(timeline(""), "state=gap"));
	EXPECT_SAYS(timeline_table(), "the clock was set forward by (59 min|1 h)");
}

TEST_F(survival, a_clock_that_steps_back)
{
	time_t noon = time(NULL) / DAY * DAY + DAY / 2;
	struct reader *recorder;

	mount_memory();
	step_clock(&self->clock_ahead, noon - time_now());
	recorder = recorder_start("-I 0.2");
	wait_for_a_while(1, 3);
	await_record();
	step_clock(&self->clock_ahead, -600);
	WAIT_UNTIL(recorded_until() < noon);
	wait_for_a_while(1, 40);
	recorder_stop(recorder);

	EXPECT_EQ(43, known_waits());
	EXPECT_EQ(40, KNOWN_SEMAPHORE_WAITS(history_view("--by type --since 11:45 --until 11:59")));
	EXPECT_EQ(3, KNOWN_SEMAPHORE_WAITS(history_view("--by type --since 12:00")));
	EXPECT_SAYS(timeline_table(),
		    " 12:00:.*\n +-- the clock was set back by 10 min\n.* 11:50:");
	EXPECT_EQ(0, rows_count(timeline(""), "state=gap"));
}

TEST_F(survival, rotation_keeps_the_caps_and_the_newest)
{
	const char *ancient = day_file(time(NULL) - 5 * DAY), *recent = day_file(time(NULL) - DAY);
	struct reader *recorder;
	double began;

	mount_memory();
	ASSERT_EQ(0, mkdir(LOG, 0700));
	text_write(ancient, "\n");
	text_write(recent, "\n");
	text_write(LOG "/notes.txt", "mine\n");
	recorder = recorder_start("-I 0.01 --max-size 64K --max-age 3d");
	began = time_now();
	EXPECT_EQ(0, size_of(ancient));
	EXPECT_EQ(1, size_of(recent));

	while (size_of(recent) || size_of(day_file(began))) {
		ASSERT_GE(64 << 10, log_bytes());
		usleep(20000);
	}
	wait_for_a_while(1, 13);
	recorder_stop(recorder);
	EXPECT_GE(64 << 10, log_bytes());
	EXPECT_LE(48 << 10, log_bytes());
	EXPECT_EQ(13, known_waits());
	EXPECT_EQ(5, size_of(LOG "/notes.txt"));
	EXPECT_EQ(0, rows_count(timeline(""), "state=gap"));
}

TEST_F(survival, a_clock_that_leaps_ahead_deletes_nothing)
{
	struct reader *recorder;

	mount_memory();
	recorder = recorder_start("-I 0.1");
	wait_for_a_while(1, 3);
	await_record();
	step_clock(&self->clock_ahead, 400.0 * DAY);
	await_record();
	await_record();
	recorder_stop(recorder);
	EXPECT_EQ(3, KNOWN_SEMAPHORE_WAITS(history_view("--by type --until -300d")));
}

TEST_F(survival, bad_options_are_refused_before_anything_is_made)
{
	static const char *const cases[][2] = {
		{ "--max-size 1x", "--max-size takes a size" },
		{ "--max-size 1K", "from 64K" },
		{ "--max-age 7", "such as 7d" },
		{ "--threshold 1ms", "at least 10ms" },
		{ "-I 2h", "at most an hour" },
		{ "--buffer -1", "--buffer takes a size" },
	};

	mount_memory();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(reader_refused(reader_run("record --dir " LOG " %s", cases[i][0]),
					   EXIT_USAGE, cases[i][1]));
	EXPECT_NE(0, access(LOG, F_OK));
	EXPECT_TRUE(reader_refused(reader_run("record --dir " LOG "/a/b"), EXIT_FAILURE,
				   "cannot record in " LOG "/a/b: No such file"));
}

TEST_HARNESS_MAIN
