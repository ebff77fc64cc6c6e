// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>

#include "tests/helpers.h"
#include "util/run.h"

#define COMMAND(...) (&(struct scope){ .command = (char *[]){ __VA_ARGS__, NULL } })

static int run_to_end(const struct scope *scope)
{
	struct run run;

	run_prepare(&run, scope, true);
	run_release(&run);
	run_wait(&run, RUN_NO_TICK, NULL, 0);
	return run_finish(&run);
}

TEST(status_is_the_commands)
{
	EXPECT_EQ(0, run_to_end(COMMAND("true")));
	EXPECT_EQ(7, run_to_end(COMMAND("sh", "-c", "exit 7")));
	EXPECT_EQ(128 + SIGKILL, run_to_end(COMMAND("sh", "-c", "kill -9 $$")));
	EXPECT_REFUSAL(127, "cannot run no-such-command", run_to_end(COMMAND("no-such-command")));
	EXPECT_REFUSAL(126, "cannot run /", run_to_end(COMMAND("/")));
}

TEST(command_can_be_kept_off_standard_output)
{
	EXPECT_REFUSAL(0, "hello", run_to_end(COMMAND("echo", "hello")));
}

TEST(command_never_runs_unless_released)
{
	struct run run;

	EXPECT_REFUSAL(1, "no capture", run_prepare(&run, COMMAND("echo", "ran"), true),
		       die("no capture"));
}

static void resume_late(struct run *run)
{
	run->measured_ns = NSEC_PER_SEC;
	raise(SIGCONT);
}

TEST(suspension_just_before_the_end_is_remarked)
{
	struct scope scope = { .duration_ns = 1 };
	struct run run;

	EXPECT_REFUSAL(0, "the reader was suspended", run_prepare(&run, &scope, false),
		       run.stop = resume_late, run_release(&run),
		       run_wait(&run, RUN_NO_TICK, NULL, 0), run_finish(&run));
}

TEST(signal_ends_the_run_and_reaches_the_command)
{
	const struct scope *scope = COMMAND("sleep", "1000");
	struct run run;

	run_prepare(&run, scope, false);
	run_release(&run);
	raise(SIGTERM);
	EXPECT_EQ(RUN_OVER, run_wait(&run, RUN_NO_TICK, NULL, 0));
	EXPECT_EQ(128 + SIGTERM, run_finish(&run));
}

TEST(duration_ends_the_run)
{
	u64 start = monotonic_ns();

	EXPECT_EQ(0, run_to_end(&(struct scope){ .duration_ns = 20 * NSEC_PER_MSEC }));
	EXPECT_GE(monotonic_ns() - start, 20 * NSEC_PER_MSEC);
}

TEST(run_lasts_as_long_as_its_tasks)
{
	u32 child = fork();
	struct scope scope = { .processes = { &child, 1 } };
	struct run run;

	if (!child)
		_exit(pause());
	ASSERT_GT((pid_t)child, 0);
	run_prepare(&run, &scope, false);
	run_release(&run);
	EXPECT_EQ(RUN_TICK, run_wait(&run, monotonic_ns() + NSEC_PER_MSEC, NULL, 0));
	kill(child, SIGKILL);
	/* It is not reaped, so this also shows that a zombie has ended. */
	EXPECT_EQ(RUN_OVER, run_wait(&run, RUN_NO_TICK, NULL, 0));
}

TEST(ready_file_interrupts_the_wait)
{
	struct scope scope = { .all_cpus = true };
	struct pollfd writable = { .events = POLLOUT };
	struct run run;
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	writable.fd = ends[1];
	run_prepare(&run, &scope, false);
	run_release(&run);
	EXPECT_EQ(RUN_READY, run_wait(&run, RUN_NO_TICK, &writable, 1));
	EXPECT_EQ(POLLOUT, writable.revents);
	raise(SIGINT);
	EXPECT_EQ(RUN_OVER, run_wait(&run, RUN_NO_TICK, NULL, 0));
	EXPECT_EQ(0, run_finish(&run));
}

TEST(daemon_of_the_command_is_remarked)
{
	/* It ends with this test, which alone holds the other end of its input. */
	char *daemon = "cat <&9 >/dev/null 2>&1 &";
	int ends[2];

	ASSERT_EQ(0, pipe2(ends, O_CLOEXEC));
	dup2(ends[0], 9);
	EXPECT_REFUSAL(0, "descendants still run; to measure them, use -p ",
		       run_to_end(COMMAND("sh", "-c", daemon)));
	EXPECT_STREQ("", OUTCOME_OF(run_to_end(COMMAND("sh", "-c", "true | true"))).message);
}

static void suspend_past_the_end(void)
{
	struct scope scope = { .duration_ns = 10 * NSEC_PER_MSEC };
	struct run run;

	run_prepare(&run, &scope, false);
	run_release(&run);
	usleep(100000);
	raise(SIGCONT);
	run_wait(&run, RUN_NO_TICK, NULL, 0);
	run_finish(&run);
}

TEST(late_end_is_remarked)
{
	EXPECT_REFUSAL(0, "not the 0.01 s of -d: the reader was suspended", suspend_past_the_end());
}

static void fail_during(const struct scope *scope)
{
	struct run run;

	run_prepare(&run, scope, true);
	run_release(&run);
	die("the disk is full");
}

/* The outcome is known only once the command, too, has closed standard error. */
TEST(failure_ends_the_command)
{
	EXPECT_REFUSAL(1, "the disk is full", fail_during(COMMAND("sleep", "1000")));
}

TEST_HARNESS_MAIN
