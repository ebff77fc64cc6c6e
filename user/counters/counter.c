// SPDX-License-Identifier: GPL-2.0
#include "arch/arch.h"
#include "counters/counter.h"
#include "perf/event.h"
#include "util/proc.h"

#define TOPOLOGY "/sys/devices/system/cpu/cpu%u/topology/%s"

static const struct {
	const char *event;
	const char *stock_event; /* if the kernel's PMU has another name for it */
} names[NR_COUNTERS] = {
	[COUNTER_TSC] = { "tsc", NULL },
	[COUNTER_APERF] = { "power-aperf", "aperf" },
	[COUNTER_MPERF] = { "power-mperf", "mperf" },
	[COUNTER_SMI] = { "smi-count", "smi" },
	[COUNTER_REF_CYCLES] = { "ref-cycles", NULL },
	[COUNTER_CLOCK] = { "cpu-clock", NULL },
	[COUNTER_CYCLES] = { "cycles", NULL },
	[COUNTER_CORE_C1] = { "c1-residency", NULL },
	[COUNTER_CORE_C3] = { "c3-residency", NULL },
	[COUNTER_CORE_C6] = { "c6-residency", NULL },
	[COUNTER_CORE_C7] = { "c7-residency", NULL },
	[COUNTER_PKG_C2] = { "c2-residency", NULL },
	[COUNTER_PKG_C3] = { "c3-residency", NULL },
	[COUNTER_PKG_C6] = { "c6-residency", NULL },
	[COUNTER_PKG_C7] = { "c7-residency", NULL },
	[COUNTER_PKG_C8] = { "c8-residency", NULL },
	[COUNTER_PKG_C9] = { "c9-residency", NULL },
	[COUNTER_PKG_C10] = { "c10-residency", NULL },
};

static bool module_counts(void)
{
	return pmu_attribute("core_misc", "type");
}

/* Being there is not enough: on AMD's CPUs the kernel has a power_core that counts energy. */
static bool has_residencies(const char *pmu)
{
	for (enum counter counter = COUNTER_CORE_C1; counter < NR_COUNTERS; counter++) {
		if (pmu_attribute(pmu, intern_format("events/%s", names[counter].event)))
			return true;
	}
	return false;
}

/* The kernel may know a model that the module does not. */
static const char *residency_pmu(const char *own, const char *stock)
{
	if (module_counts() && (has_residencies(own) || !has_residencies(stock)))
		return own;
	return stock;
}

const char *counter_pmu(enum counter counter)
{
	if (!IS_X86)
		return "cpu";
	if (BIT(counter) & CORE_COUNTERS)
		return residency_pmu("power_core", "cstate_core");
	if (BIT(counter) & PKG_COUNTERS)
		return residency_pmu("power_pkg",
				     has_residencies("cstate_die") ? "cstate_die" : "cstate_pkg");
	return module_counts() ? "core_misc" : "msr";
}

static const char *counter_event(enum counter counter)
{
	if (names[counter].stock_event && !module_counts())
		return names[counter].stock_event;
	return names[counter].event;
}

const char *counter_name(enum counter counter)
{
	return intern_format("%s/%s", counter_pmu(counter), counter_event(counter));
}

bool counter_find(enum counter counter, struct perf_event_attr *attr)
{
	static const struct perf_event_attr generic[NR_COUNTERS] = {
		[COUNTER_REF_CYCLES] = { PERF_TYPE_HARDWARE,
					 .config = PERF_COUNT_HW_REF_CPU_CYCLES },
		[COUNTER_CLOCK] = { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK },
		[COUNTER_CYCLES] = { PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES },
	};

	if (!(BIT(counter) & GENERIC_COUNTERS))
		return pmu_find_event(counter_pmu(counter), counter_event(counter), attr);
	*attr = generic[counter];
	return true;
}

u32 counters_listed(void)
{
	struct perf_event_attr attr;
	u32 listed = 0;

	for (enum counter counter = 0; counter < NR_COUNTERS; counter++) {
		if (!(BIT(counter) & GENERIC_COUNTERS) && counter_find(counter, &attr))
			listed |= BIT(counter);
	}
	return listed;
}

u32 counters_required(void)
{
	u32 listed;

	if (!IS_X86)
		die("core_misc is unavailable: %s", ONLY_ON_X86);
	listed = counters_listed();
	if (!(listed & BIT(COUNTER_TSC)))
		die("%s lists neither core_misc nor msr; run 'modprobe lockstat'", PMU_DIRECTORY);
	return listed;
}

const char *counter_absence(enum counter counter)
{
	if (counter == COUNTER_CYCLES)
		return "this CPU or hypervisor offers no cycles event";
	if (!IS_X86)
		return ONLY_ON_X86;
	switch (counter) {
	case COUNTER_APERF:
	case COUNTER_MPERF:
		return "this CPU or hypervisor offers no APERF and MPERF";
	case COUNTER_REF_CYCLES:
		return "this CPU or hypervisor offers no ref-cycles event";
	default:
		break;
	}
	if (!module_counts())
		return intern_format("the lockstat module is not loaded, and the kernel has no %s",
				     counter_name(counter));
	if (counter == COUNTER_SMI)
		return "this CPU or hypervisor offers no SMI count";
	return "this is a guest, or no Intel model known to count it";
}

static const char *topology(u32 cpu, const char *name)
{
	return first_line(intern_format(TOPOLOGY, cpu, name));
}

const char *counter_sharers(enum counter counter, u32 cpu)
{
	const char *sharers = NULL;

	if (BIT(counter) & CORE_COUNTERS)
		sharers = topology(cpu, "thread_siblings_list");
	else if (BIT(counter) & PKG_COUNTERS)
		sharers = topology(cpu, "die_cpus_list") ?: topology(cpu, "core_siblings_list");
	return sharers ?: intern_format("%u", cpu);
}
