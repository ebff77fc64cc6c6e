// SPDX-License-Identifier: GPL-2.0
/* Spinlock waits are either seen or said to be hidden. guest/suite boots a guest for each case. */
#include "lib/facts.h"
#include "lib/harness.h"

TEST(hidden_spinlocks_are_said_aloud)
{
	struct reader *report, *info;
	const char *unavailable;

	module_load("lockstat", "");
	report = reader_run("--json -a -- true");
	info = reader_run("info");
	unavailable = json_text(reader_json(report), "unavailable");

	/* The probes see a spinlock however it spins. */
	if (kernel_has("tracepoints") && !spinlocks_queue()) {
		EXPECT_TRUE(text_matches(report->err,
					 "spinlock waits are unavailable.*hypervisor"));
		EXPECT_TRUE(text_matches(unavailable, "\"spinlock\""));
		EXPECT_TRUE(text_matches(info->out, "^  spinlock +unavailable: .*hypervisor"));
	} else {
		EXPECT_EQ(NULL, strstr(report->err, "spinlock"));
		EXPECT_EQ(NULL, strstr(unavailable, "spinlock"));
		EXPECT_TRUE(text_matches(info->out, "^  spinlock +%s",
					 kernel_has("tracepoints") ? "partial: " : "covered$"));
	}
	EXPECT_EQ(NULL, strstr(reader_run("-Y semaphore")->err, "spinlock"));
}

TEST_HARNESS_MAIN
