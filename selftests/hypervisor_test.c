// SPDX-License-Identifier: GPL-2.0
/* Spinlock waits are either seen or said to be hidden. guest/test boots a guest for each case. */
#include <cpuid.h>

#include "lib/harness.h"

#define CPUID_HYPERVISOR_BIT (1U << 31)
#define CPUID_HYPERVISOR_LEAF 0x40000000

/* Without the first, spinlocks always queue. Without the second, probes see them either way. */
#define KERNEL_CAN_HIDE                                  \
	"grep -qw virt_spin_lock_key /proc/kallsyms && " \
	"grep -qw __tracepoint_contention_begin /proc/kallsyms"

/* QEMU's emulator has no paravirtual spinlocks. Of other hypervisors only the kernel knows. */
static bool spinlocks_are_hidden(void)
{
	unsigned int eax, ebx, ecx, edx, vendor[3];

	__cpuid(1, eax, ebx, ecx, edx);
	if (!(ecx & CPUID_HYPERVISOR_BIT))
		return false;
	__cpuid(CPUID_HYPERVISOR_LEAF, eax, vendor[0], vendor[1], vendor[2]);
	if (!memcmp(vendor, "TCGTCGTCGTCG", sizeof(vendor)))
		return !system(KERNEL_CAN_HIDE);
	return device_info(device_open()).coverage[LOCKSTAT_TYPE_SPINLOCK] != LOCKSTAT_COVERED;
}

TEST(hidden_spinlocks_are_said_aloud)
{
	struct reader *report, *info;
	const char *unavailable;

	module_load("lockstat", "");
	report = reader_run("--json -a -- true");
	info = reader_run("info");
	unavailable = json_text(reader_json(report), "unavailable");

	if (spinlocks_are_hidden()) {
		EXPECT_TRUE(text_matches(report->err,
					 "spinlock waits are unavailable.*hypervisor"));
		EXPECT_TRUE(text_matches(unavailable, "\"spinlock\""));
		EXPECT_TRUE(text_matches(info->out, "^  spinlock +unavailable: .*hypervisor"));
	} else {
		EXPECT_EQ(NULL, strstr(report->err, "spinlock"));
		EXPECT_EQ(NULL, strstr(unavailable, "spinlock"));
		EXPECT_TRUE(text_matches(info->out, "^  spinlock +covered$"));
	}
	EXPECT_EQ(NULL, strstr(reader_run("-Y semaphore")->err, "spinlock"));
}

TEST_HARNESS_MAIN
