// SPDX-License-Identifier: GPL-2.0
/* Real waits on their way out: flame graphs, saved results and metrics. */
#include <fcntl.h>
#include <sys/stat.h>

#include "lib/accuracy.h"
#include "lib/mount.h"
#include "lib/scene.h"
#include "lib/text.h"

/* The kernel refuses a newline in the name of a cgroup. */
#define HOSTILE_THREAD "=,\";<b>\033[J\xff\n"
#define HOSTILE_CGROUP "/sys/fs/cgroup/=,\";<b>\033[J\xff"

FIXTURE(export)
{
	struct scene scene;
};

FIXTURE_SETUP(export)
{
	scene_start(&self->scene);
	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
}

FIXTURE_TEARDOWN(export)
{
	scene_stop(&self->scene);
}

TEST_F(export, saved_result_shows_as_the_capture_does)
{
	static const char *const views[] = { "", "-l -x ,", "-v --hist", "--folded",
					     "--flamegraph" };
	const char *only = self->scene.only;

	scene_record(&self->scene);
	ASSERT_EQ(0, reader_run("--by lock,caller -v --max-stack 8 --json --output /tmp/saved %s",
				only)
			     ->status);
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		char *live = reader_run("%s --max-stack 8 %s", views[i], only)->out;

		EXPECT_TRUE(text_matches(live, "known_.*semaphore"));
		EXPECT_STREQ(live, reader_run("%s -i /tmp/saved", views[i])->out);
	}
}

TEST_F(export, folded_stack_runs_from_the_system_call_to_the_lock)
{
	struct reader *reader = reader_begin("-a --folded %s", self->scene.only);

	scene_play(&self->scene);
	EXPECT_TRUE(text_matches(reader_end(reader)->out,
				 "sys_ioctl;.*known_take_semaphore;"
				 "known_semaphore \\(semaphore\\) [0-9]+$"));
}

static void wait_under_hostile_names(void)
{
	struct known known = { .waiter_name = HOSTILE_THREAD };

	text_write(HOSTILE_CGROUP "/cgroup.procs", "0");
	REQUIRE(!known_start(&known) && !known_run(&known, KNOWN_SEMAPHORE, 1));
	known_stop(&known);
	text_write("/sys/fs/cgroup/cgroup.procs", "0");
}

TEST_F(export, names_stay_text)
{
	/* A format, and how the cgroup's name and then the thread's must end in it. */
	static const char *const cases[][3] = {
		{ "--hist", "/=,\";<b>\\x1b[J\\xff", "<b>\\x1b[J\\xff\\x0a" },
		{ "-x ,", "/=\\x2c\\x22;<b>\\x1b[J\\xff", " \\x3d\\x2c\\x22;<b>\\x1b[J\\xff\\x0a" },
		{ "--json", "/=,\\\";<b>\\u001b[J\\\\xff", "\\\\xff\\n\"" },
		{ "--folded", "/=,\\x22\\x3b<b>\\x1b[J\\xff;", "\\xff\\x0a;" },
		{ "--flamegraph", "/=,&#34;;&#60;b&#62;\\x1b[J\\xff<", "\\xff\\x0a<" },
	};
	struct reader *readers[ARRAY_SIZE(cases)];

	ASSERT_TRUE(!mkdir(HOSTILE_CGROUP, 0755) || errno == EEXIST);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		readers[i] =
			reader_begin("-a --by thread,cgroup %s %s", cases[i][0], self->scene.only);
	wait_under_hostile_names();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *out = reader_end(readers[i])->out;

		EXPECT_TRUE(strstr(out, cases[i][1]) && strstr(out, cases[i][2]) &&
			    !strpbrk(out, "\033\xff"))
		TH_LOG("%s gave %s", cases[i][0], out);
	}
	rmdir(HOSTILE_CGROUP);
}

/* No sample of a counter or a histogram in @earlier is missing from @later, or smaller there. */
static void expect_no_fall(struct __test_metadata *_metadata, char *earlier, const char *later)
{
	char *line;

	while ((line = strtok_r(earlier, "\n", &earlier))) {
		const char *value = strrchr(line, ' ') + 1, *now;
		char series[256];

		if (*line == '#' || (!strstr(line, "_total") && !strstr(line, "_duration_")))
			continue;
		snprintf(series, sizeof(series), "\n%.*s", (int)(value - line), line);
		now = strstr(later, series);
		ASSERT_TRUE(now && atof(now + strlen(series)) >= atof(value))
		TH_LOG("fell: %s", line);
	}
}

static long semaphore_waits(const char *metrics)
{
	const char *name = "lockstat_waits_total{type=\"semaphore\"} ";

	REQUIRE(strstr(metrics, name));
	return atol(strstr(metrics, name) + strlen(name));
}

TEST_F(export, counters_never_fall_when_rows_are_folded)
{
	const long locks = 20000;
	char *earlier, *later;

	scene_play(&self->scene);
	later = reader_run("metrics")->out;
	for (int round = 0; round < 2; round++) {
		earlier = later;
		ASSERT_EQ(0, known_time_out_distinct(locks));
		later = reader_run("metrics")->out;
		EXPECT_GE(semaphore_waits(later), semaphore_waits(earlier) + locks);
		expect_no_fall(_metadata, earlier, later);
	}
	EXPECT_TRUE(text_matches(reader_run("-l -E 1")->err, "the table was full"));
}

TEST_HARNESS_MAIN
