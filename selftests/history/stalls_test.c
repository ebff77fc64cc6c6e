// SPDX-License-Identifier: GPL-2.0
/* What a history tells afterwards of stalls whose locks and holders are known. */
#include "history.h"
#include "lib/parameter.h"

#define STALL_SECONDS 3
#define WRITERS 3
#define FILE_PATH "/mnt/app.log"
#define CGROUP "/mnt/cgroup"

struct stall {
	const char *lock, *holder_name, *waiter_name;
	enum known_link_lock link;
	pid_t holder;
	double began, ended; /* it lasted at least from the one to the other */
};

FIXTURE(stalls)
{
	struct links links;
	struct frozen frozen;
	struct known known;
};

FIXTURE_SETUP(stalls)
{
	load_modules("");
}

FIXTURE_TEARDOWN(stalls)
{
	links_end(&self->links);
	frozen_end(&self->frozen);
	known_stop(&self->known);
	actors_end();
}

static void begin_stall(struct links *links, struct stall *stall)
{
	stall->holder = links_add(links, stall->holder_name, (struct known_link){ stall->link });
	links_await_steps(links, 1);
	links_add(links, stall->waiter_name, (struct known_link){ .wants = stall->link });
	links_await_steps(links, 2);
	links_await_sleep(links->pids[1]);
	stall->began = time_now();
}

static void play_stall(struct links *links, struct stall *stall)
{
	begin_stall(links, stall);
	sleep(STALL_SECONDS);
	stall->ended = time_now();
	links_hand_over_and_end(links);
}

static const char *why_between(double since, double until)
{
	return screen_of(reader_run("why -i " LOG " --since @%.3f --until @%.3f", since, until));
}

static void expect_told(struct __test_metadata *_metadata, const struct stall *stall,
			const struct stall *other)
{
	/* Whole intervals that lie within it, and that are not its first. */
	json_object *during =
		timeline("--since @%.3f --until @%.3f", stall->began + 1, stall->ended - 1);
	const char *screens[2] = { why_between(stall->began - 0.5, stall->ended + 0.5),
				   why_between(stall->began + 1.2, stall->ended - 1) };
	int count = rows_count(during, "");

	EXPECT_LE(1, count);
	EXPECT_EQ(count, rows_count(during, "state=stuck lock=%s holder_comm=%s holder_tid=%d",
				    stall->lock, stall->holder_name, stall->holder));
	/* Its time is shown as it passed, and not only when it ended. */
	EXPECT_LE(rows_sum(during, "duration_ns", "") * 8 / 10, rows_sum(during, "waited_ns", ""));
	EXPECT_SAYS(timeline_table(),
		    "^[-0-9]{10} [:.0-9]+ +" DURATION " +#+ +[1-9] +%s +%s \\(%d\\)", stall->lock,
		    stall->holder_name, stall->holder);

	for (size_t i = 0; i < ARRAY_SIZE(screens); i++) {
		const char *story = screen_paragraph(screens[i], stall->lock);

		EXPECT_SAYS(screens[i], "^Tasks were stuck");
		EXPECT_SAYS(story, WAITS("%s"), stall->waiter_name);
		EXPECT_SAYS(story, HOLDS("%s\\[%d]") ".*" ASLEEP_IN "known_link_sleeps",
			    stall->holder_name, stall->holder);
		EXPECT_FALSE(strstr(screens[i], other->lock));
		EXPECT_FALSE(strstr(screens[i], other->holder_name));
	}
}

TEST_F(stalls, two_of_which_one_on_a_frozen_disk)
{
	struct stall first = { "known_link_mutex", "backup", "web", KNOWN_LINK_MUTEX };
	struct stall second = { "known_link_rwsem", "indexer", "db", KNOWN_LINK_RWSEM };
	struct reader *recorder;
	double frozen_at;

	if (frozen_obstacle())
		SKIP(return, "%s", frozen_obstacle());
	frozen_mount(&self->frozen);
	recorder = recorder_start("-I 0.5");
	play_stall(&self->links, &first);
	sleep(2);

	frozen_freeze(&self->frozen);
	frozen_at = time_now();
	sleep(1);
	play_stall(&self->links, &second);
	sleep(1);
	ASSERT_TRUE(recorded_until() <= frozen_at);
	frozen_thaw(&self->frozen);
	await_record();
	recorder_kill(recorder);
	module_unload("lockstat");

	expect_told(_metadata, &first, &second);
	expect_told(_metadata, &second, &first);
	EXPECT_EQ(0, rows_count(timeline(""), "state=gap"));
	EXPECT_EQ(0, rows_count(timeline("--since @%.3f --until @%.3f", first.ended + 1,
					 frozen_at - 0.5),
				"lock=known_*"));
}

/* No interval ends while it lasts, so only the threshold can have caught it. */
TEST_F(stalls, a_chain_within_one_interval)
{
	struct links *links = &self->links;
	struct reader *recorder;
	pid_t root, middle;
	const char *text;

	mount_memory();
	recorder = reader_start("record --dir " LOG " -I 1h");
	root = links_add(links, "root", (struct known_link){ KNOWN_LINK_MUTEX });
	middle = links_add(links, "middle",
			   (struct known_link){ KNOWN_LINK_RWSEM, KNOWN_LINK_MUTEX });
	links_add(links, "leaf", (struct known_link){ .wants = KNOWN_LINK_RWSEM });
	links_await_steps(links, 3);
	sleep(STALL_SECONDS);
	links_kill(links, links->pids[2]);
	links_kill(links, middle);
	links_end(links);
	recorder_stop(recorder);

	text = reader_run("waiters -v -i " LOG)->out;
	EXPECT_SAYS(text,
		    "^chain: leaf .*\n +waits for known_link_rwsem behind middle \\(%d\\),\n"
		    " +who waits for known_link_mutex behind root \\(%d\\),\n +who is asleep",
		    middle, root);
	EXPECT_SAYS(text, "^\t+known_link_takes[+.]");
	EXPECT_SAYS(text, "where the owner slept:\n(\t.*\n)*\t+known_link_sleeps[+.]");
	EXPECT_SAYS(screen_of(reader_run("why -i " LOG)), "behind root\\[%d], which was asleep",
		    root);
	EXPECT_LE(1, rows_count(timeline(""), "state=stuck stuck_tasks=2 lock=known_link_*"));
}

/* As when the machine is reset: the wait never ends, and so is in no row. */
TEST_F(stalls, a_hang_that_outlasts_the_record)
{
	struct stall hang = { "known_link_mutex", "backup", "web", KNOWN_LINK_MUTEX };
	struct reader *recorder;
	const char *screen;

	mount_memory();
	recorder = recorder_start("-I 0.5");
	begin_stall(&self->links, &hang);
	sleep(2);
	await_record();
	recorder_kill(recorder);
	links_end(&self->links);
	sleep(1);
	recorder_stop(recorder_start("-I 0.5"));

	EXPECT_SAYS(timeline_table(), "known_link_mutex +backup.*\n.* -- no record for .*recorder");
	screen = screen_of(reader_run("why -i " LOG));
	EXPECT_SAYS(screen_paragraph(screen, hang.lock), HOLDS("backup\\[%d]"), hang.holder);
	EXPECT_SAYS(screen, "still stuck when the record broke off");
	EXPECT_SAYS(reader_run("-l -i " LOG)->err, "1 task on known_link_mutex");
}

static void append_to_file(void)
{
	text_write(CGROUP "/web/cgroup.procs", "0");
	actor_step();
	REQUIRE(write(open(FILE_PATH, O_WRONLY | O_APPEND), "x", 1) == 1);
	actor_step();
}

TEST_F(stalls, one_behind_a_reader_has_a_guess)
{
	const char *lock = known_names(KNOWN_RWSEM_BEHIND_READER).lock;
	struct reader *recorder;

	mount_memory();
	recorder = recorder_start("-I 0.5 --threshold 0.3");
	ASSERT_EQ(0, known_start(&self->known));
	ASSERT_EQ(0, known_begin(&self->known, KNOWN_RWSEM_BEHIND_READER));
	sleep(2);
	ASSERT_EQ(0, known_end(&self->known));
	recorder_stop(recorder);

	EXPECT_LE(1, rows_count(timeline(""), "state=stuck lock=%s", lock));
	EXPECT_EQ(0, rows_count(timeline(""), "lock=%s holder_basis=held", lock));
	if (!kernel_has("last_reader"))
		return;
	EXPECT_LE(1, rows_count(timeline(""), "lock=%s holder_basis=guess holder_tid=%d", lock,
				self->known.holder_tid));
	EXPECT_SAYS(screen_paragraph(screen_of(reader_run("why -i " LOG)), lock),
		    "Readers held it. A guess .* " KNOWN_HOLDER_NAME "\\[%d]",
		    self->known.holder_tid);
}

TEST_F(stalls, a_row_has_its_file_and_cgroup_when_both_are_gone)
{
	struct reader *recorder;
	pid_t writers[WRITERS];
	json_object *view;

	mount_memory();
	module_load("lock_holder", "");
	REQUIRE(!mkdir(CGROUP, 0755) && !mount("none", CGROUP, "cgroup2", 0, NULL));
	recorder = reader_start("record --dir " LOG " -I 1h");
	REQUIRE(!mkdir(CGROUP "/web", 0755));
	text_write(LOCK_HOLDER("inode"), "%d", open(FILE_PATH, O_CREAT | O_RDWR, 0600));
	for (int i = 0; i < WRITERS; i++)
		writers[i] = actor_start("appender", append_to_file);
	actors_await_ready(WRITERS);
	for (int i = 0; i < WRITERS; i++)
		await_state(writers[i], 'D');
	usleep(500000);
	text_write(LOCK_HOLDER("release"), "1");
	for (int i = 0; i < WRITERS; i++)
		await_state(writers[i], 'S');
	actors_end();
	REQUIRE(!unlink(FILE_PATH));
	WAIT_UNTIL(!rmdir(CGROUP "/web"));
	recorder_stop(recorder);

	view = history_view("--by lock,caller,thread,owner,cgroup");
	for (int i = 0; i < WRITERS; i++)
		EXPECT_EQ(1, rows_waits(view,
					"type=rwsem:W object=" FILE_PATH
					" tid=%d comm=appender cgroup=/web owner_comm=kworker/*",
					writers[i]));
}

static void make_cgroup(void)
{
	text_write(CGROUP "/janitor/cgroup.procs", "0");
	actor_step();
	/* Until the test has the lock. */
	WAIT_UNTIL(!access(FILE_PATH, F_OK));
	REQUIRE(!mkdir(CGROUP "/made", 0755) && !rmdir(CGROUP "/made"));
}

/* A mkdir that waits for cgroup_mutex holds this lock, and so hangs whoever lists the cgroups. */
TEST_F(stalls, one_in_the_cgroup_filesystem_does_not_stop_the_recorder)
{
	struct reader *recorder;
	pid_t janitor;

	mount_memory();
	module_load("lock_holder", "");
	REQUIRE(!mkdir(CGROUP, 0755) && !mount("none", CGROUP, "cgroup2", 0, NULL));
	recorder = recorder_start("-I 0.3 --threshold 0.3");
	REQUIRE(!mkdir(CGROUP "/janitor", 0755));
	janitor = actor_start("janitor", make_cgroup);
	actors_await_ready(1);
	text_write(LOCK_HOLDER("inode"), "%d", open(CGROUP, O_RDONLY));
	text_write(FILE_PATH, "go");
	await_state(janitor, 'D');
	sleep(1);
	EXPECT_TRUE(EVENTUALLY(strstr(text_read(open(log_files().gl_pathv[0], O_RDONLY)),
				      "\"cgroup\":\"/janitor\"")));
	text_write(LOCK_HOLDER("release"), "1");
	await_state(janitor, 'S');
	recorder_stop(recorder);
	actors_end();
	WAIT_UNTIL(!rmdir(CGROUP "/janitor"));
	EXPECT_LE(1, rows_count(timeline(""), "state=stuck holder_comm=kworker/*"));
}

TEST_HARNESS_MAIN
