/* SPDX-License-Identifier: GPL-2.0 */
/* For the programs that test counters with modules/simulated_counters.ko. */
#ifndef SELFTESTS_SIMULATED_H
#define SELFTESTS_SIMULATED_H

#include "lib/affinity.h"
#include "lib/harness.h"
#include "lib/text.h"

#define MSR_SMI_COUNT 0x34
#define MSR_MPERF 0xe7
#define MSR_APERF 0xe8
#define MSR_PKG_C6 0x3f9
#define MSR_PKG_C7 0x3fa
#define MSR_CORE_C6 0x3fd
#define MSR_PHI_CORE_C6 0x3ff
#define MSR_PKG_C2 0x60d
#define MSR_PPERF 0x64e
#define MSR_CORE_C1 0x660

/* It has core C1 and C6, and package C2 and C6. */
#define SAPPHIRE_RAPIDS "counters_model=0x8f"

#define SIMULATE(what, ...) \
	text_write("/sys/module/simulated_counters/parameters/" what, __VA_ARGS__)

static inline int last_cpu(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN) - 1;
}

static inline bool has_own_power_core(void)
{
	return !access("/sys/bus/event_source/devices/power_core/events/c6-residency", F_OK);
}

/* From now on it advances by @permille thousandths of the TSC. */
static inline void simulate_rate(int cpu, unsigned int msr, unsigned int permille)
{
	SIMULATE("rate", "%d %x %u", cpu, msr, permille);
}

static inline void simulate_value(int cpu, unsigned int msr, unsigned long long value)
{
	SIMULATE("value", "%d %x %llx", cpu, msr, value);
}

/* Forgets earlier rules. All these registers then stand at zero, whatever the machine has. */
static inline void simulation_begin(void)
{
	static const unsigned int msrs[] = { MSR_SMI_COUNT,   MSR_MPERF,  MSR_APERF,
					     MSR_PKG_C6,      MSR_PKG_C7, MSR_CORE_C6,
					     MSR_PHI_CORE_C6, MSR_PKG_C2, MSR_PPERF,
					     MSR_CORE_C1 };

	REQUIRE(!module_try_load("simulated_counters", ""));
	for (int cpu = 0; cpu <= last_cpu(); cpu++) {
		for (size_t i = 0; i < ARRAY_SIZE(msrs); i++)
			simulate_value(cpu, msrs[i], 0);
	}
}

#endif
