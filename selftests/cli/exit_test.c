// SPDX-License-Identifier: GPL-2.0
/* Exit statuses, and what a signal does to a capture. */
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>

#include "lib/harness.h"
#include "lib/scene.h"

FIXTURE(exit)
{
	struct scene scene;
};

FIXTURE_SETUP(exit)
{
	scene_start(&self->scene);
}

FIXTURE_TEARDOWN(exit)
{
	scene_stop(&self->scene);
}

/* The rows of a result that was printed whatever the exit status. */
static int64_t printed_waits(const struct reader *reader)
{
	json_object *result = json_tokener_parse(reader->out);

	REQUIRE(result);
	return rows_waits(result, "caller=known_take_*");
}

TEST_F(exit, status_is_that_of_the_command)
{
	struct reader *failed = reader_run("--json -- sh -c 'exit 42'");
	struct reader *killed = reader_run("--json -- sh -c 'kill -KILL $$'");

	EXPECT_EQ(42, failed->status);
	EXPECT_EQ(0, printed_waits(failed));
	EXPECT_EQ(128 + SIGKILL, killed->status);
	EXPECT_EQ(0, printed_waits(killed));
}

TEST_F(exit, command_that_cannot_run)
{
	EXPECT_TRUE(reader_refused(reader_run("-- no-such-command"), 127, "no-such-command"));
	EXPECT_TRUE(reader_refused(reader_run("-- /dev/null"), 126, "/dev/null"));
}

TEST_F(exit, signal_prints_what_was_collected)
{
	const int signals[] = { SIGINT, SIGTERM };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct reader *reader = reader_start("--json %s", i ? "-d 1h" : "-a");

		scene_play(&self->scene);
		ASSERT_EQ(0, kill(reader->pid, signals[i]));
		EXPECT_EQ(0, reader_wait(reader)->status);
		EXPECT_EQ(SCENE_WAITS, printed_waits(reader));
	}
}

static int terminal;

static void attach_to_terminal(void)
{
	/* A shell ignores it in what it starts in the background, which the tests may be. */
	signal(SIGINT, SIG_DFL);
	REQUIRE(setsid() > 0);
	REQUIRE(!ioctl(open(ptsname(terminal), O_RDWR | O_CLOEXEC), TIOCSCTTY, 0));
}

TEST_F(exit, ctrl_c_ends_the_command_and_prints)
{
	struct reader *reader;

	terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	ASSERT_EQ(0, unlockpt(terminal));
	/* With no file open on it, the terminal would forget its session at the exec. */
	ASSERT_LE(0, open(ptsname(terminal), O_RDWR | O_NOCTTY | O_CLOEXEC));
	reader_prepare = attach_to_terminal;
	reader = reader_begin("--json -a");
	scene_play(&self->scene);
	ASSERT_EQ(1, write(terminal, "\003", 1));
	EXPECT_EQ(128 + SIGINT, reader_wait(reader)->status);
	EXPECT_EQ(SCENE_WAITS, printed_waits(reader));
}

TEST_F(exit, signal_is_passed_on_to_the_command)
{
	struct reader *reader = reader_begin("--json -a");

	scene_play(&self->scene);
	ASSERT_EQ(0, kill(reader->pid, SIGTERM));
	EXPECT_EQ(128 + SIGTERM, reader_wait(reader)->status);
	EXPECT_EQ(SCENE_WAITS, printed_waits(reader));
}

TEST_F(exit, killed_reader_frees_its_capture_and_spares_the_others)
{
	struct reader *survivor = reader_begin("--json -a"), *victim = reader_begin("-a");
	unsigned int captures = device_captures();
	/* This keeps the command alive, so that it would show if it held the device open. */
	int command_input = dup(victim->input);

	ASSERT_EQ(0, known_begin(&self->scene.alice, KNOWN_SEMAPHORE));
	ASSERT_EQ(0, kill(victim->pid, SIGKILL));
	EXPECT_EQ(-SIGKILL, reader_wait(victim)->status);
	EXPECT_EQ(captures - 1, device_captures());
	ASSERT_EQ(0, known_end(&self->scene.alice));
	close(command_input);
	EXPECT_EQ(1, printed_waits(reader_end(survivor)));
}

TEST_HARNESS_MAIN
