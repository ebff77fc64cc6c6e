/* SPDX-License-Identifier: GPL-2.0 */
/* What a test program includes in place of kselftest_harness.h. */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include <kselftest_harness.h>
#include <linux/capability.h>
#include <sys/prctl.h>

#include "device.h"
#include "module.h"
#include "reader.h"
#include "require.h"

/* The limit is only there to end a hang, and an emulator on a busy host can be very slow. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

/* After a SKIP() that only returns from a fixture's setup, the harness runs the test all the same. */
#define SKIP_IN_SETUP(...) SKIP(longjmp(_metadata->env, 1), __VA_ARGS__)

#define EXPECT_SAYS(text, ...) EXPECT_TRUE(text_matches(text, __VA_ARGS__))

#define NO_CAP_PERFMON "this kernel has no CAP_PERFMON"

static inline bool has_cap_perfmon(void)
{
	return prctl(PR_CAPBSET_READ, CAP_PERFMON) >= 0;
}

#define MAX_PLAYS 5

/* Plays a scene again, a few times at most, while its own account shows that chance spoilt it. */
#define PLAY_UNTIL(play, is_as_meant, why)                     \
	do {                                                   \
		play;                                          \
		for (int plays = 1; !(is_as_meant); plays++) { \
			ASSERT_LT(plays, MAX_PLAYS);           \
			log_retry(why);                        \
			play;                                  \
		}                                              \
	} while (0)

/*
 * One such chance: on 5.10, readers of an rwsem spin past its queue until a writer has spun for
 * its whole time, and a writer that is due to be rescheduled does not.
 */
#define OVERTAKEN "a reader overtook the queued writer"

#endif
