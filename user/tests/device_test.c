// SPDX-License-Identifier: GPL-2.0
/* What the reader does when a snapshot is refused, against this file's ioctl() and sleep(). */
#include "device/device.h"
#include "tests/helpers.h"

static int refusal, refusals_left;
static unsigned int slept_seconds;

int ioctl(int fd, unsigned long command, ...)
{
	errno = refusal;
	return refusals_left-- > 0 ? -1 : 0;
}

unsigned int sleep(unsigned int seconds)
{
	slept_seconds += seconds;
	return 0;
}

static void take_snapshot(enum lockstat_capture_id capture, int error, int times)
{
	refusal = error;
	refusals_left = times;
	device_snapshot(&(struct device){}, &(struct lockstat_snapshot){ .capture = capture },
			&(struct records){});
}

TEST(private_capture_waits_for_memory)
{
	struct outcome outcome = OUTCOME_OF(take_snapshot(LOCKSTAT_CAPTURE_PRIVATE, ENOMEM, 10),
					    _exit(slept_seconds));

	EXPECT_EQ(10, outcome.status);
	EXPECT_STREQ("\n", strchrnul(outcome.message, '\n'));
	EXPECT_NE(NULL, strstr(outcome.message, "keeping it for 10 seconds"));
}

TEST(the_wait_has_an_end)
{
	struct outcome outcome = OUTCOME_OF(take_snapshot(LOCKSTAT_CAPTURE_PRIVATE, ENOMEM, 11));

	EXPECT_EQ(1, outcome.status);
	EXPECT_NE(NULL, strstr(outcome.message, "still short of memory"));
}

TEST(other_refusals_name_their_cure)
{
	EXPECT_REFUSAL(1, "short of memory; free some and try again",
		       take_snapshot(LOCKSTAT_CAPTURE_STANDING, ENOMEM, 1));
	EXPECT_REFUSAL(1, "max_memory_mb", take_snapshot(LOCKSTAT_CAPTURE_STANDING, EDQUOT, 1));
	EXPECT_REFUSAL(1, "max_memory_mb", take_snapshot(LOCKSTAT_CAPTURE_PRIVATE, EDQUOT, 1));
}

static int list_waiters(int error)
{
	refusal = error;
	refusals_left = 1;
	return device_waiters(&(struct device){}, 0, &(struct records){});
}

TEST(open_waits_may_fail_for_want_of_memory_alone)
{
	EXPECT_EQ(ENOMEM, list_waiters(ENOMEM));
	EXPECT_EQ(EDQUOT, list_waiters(EDQUOT));
	EXPECT_REFUSAL(1, "do not match", list_waiters(ENOTTY));
}

TEST_HARNESS_MAIN
