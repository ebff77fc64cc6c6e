// SPDX-License-Identifier: GPL-2.0
/* What arm64 has in place of x86's counters, and what is said of the rest. */
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "lib/affinity.h"
#include "recovery.h"

#define X86_ONLY "only x86 CPUs have such counters"
/* ARM_CPU_FREQ in QEMU's target/arm. Its cycles do not stop while the CPU is idle. */
#define EMULATED_MHZ 1000

static bool tells_busy_from_idle(void)
{
	json_object *result = reader_json(reader_run("cpu --json -d 2"));

	return within_3_percent(rows_one(result, "cpu=1"), "busy_percent", 100) &&
	       within_3_percent(rows_one(result, "cpu=1"), "avg_mhz", EMULATED_MHZ) &&
	       figure(rows_one(result, "cpu=2"), "busy_percent") < 10 &&
	       within_3_percent(result, "total/avg_mhz", EMULATED_MHZ);
}

TEST(cpu_shows_the_load_and_the_clock_rate)
{
	pid_t spinner;

	module_load("lockstat", "");
	pin_to(1);
	spinner = fork();
	REQUIRE(spinner >= 0);
	if (!spinner) {
		for (;;)
			;
	}
	pin_to(0);
	EXPECT_RECOVERED(tells_busy_from_idle());
	kill(spinner, SIGKILL);
	waitpid(spinner, NULL, 0);
}

TEST(cpu_names_what_it_cannot_show)
{
	struct reader *reader;

	module_load("lockstat", "");
	reader = reader_run("cpu -d 0.1");
	EXPECT_EQ(0, reader->status);
	EXPECT_SAYS(reader->out, "^all +[0-9.]+ +[0-9]+ +- +- +- +[>= ]*[0-9.]+ +- +- +-$");
	EXPECT_SAYS(reader->err,
		    "TSC MHz, Util%%, SMIs and residencies are unavailable: " X86_ONLY);
}

TEST(the_others_are_named_as_unavailable)
{
	module_load("lockstat", "");
	EXPECT_NE(0, access("/sys/bus/event_source/devices/core_misc", F_OK));
	EXPECT_SAYS(reader_run("info")->out, "^  core_misc, .* and IBS are unavailable: " X86_ONLY);
	EXPECT_SAYS(reader_run("info")->out, "^clock: +arch-timer$");
	EXPECT_TRUE(reader_refused(reader_run("freq -d 0.1"), 1,
				   "core_misc is unavailable: " X86_ONLY));
	EXPECT_TRUE(reader_refused(reader_run("ibs op -d 0.1"), 1,
				   "only AMD CPUs have it.* is arm64"));
}

TEST_HARNESS_MAIN
