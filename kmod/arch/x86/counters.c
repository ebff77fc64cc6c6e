// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/smp.h>
#include <linux/topology.h>
#include <asm/cpufeature.h>
#include <asm/msr.h>
#include <asm/tsc.h>

#include "arch/counters.h"
#include "arch/x86/models.h"
#include "compat/pmu.h"

#define APERF_MPERF (BIT(COUNTER_APERF) | BIT(COUNTER_MPERF))
#define CORE_RESIDENCIES GENMASK(COUNTER_CORE_C7, COUNTER_CORE_C1)
#define RESIDENCIES GENMASK(COUNTER_PKG_C10, COUNTER_CORE_C1)

static unsigned int counters_model;
module_param(counters_model, uint, 0444);
MODULE_PARM_DESC(counters_model, "Assume the counters of this Intel model, such as 0x8f");

struct lockstat_counter lockstat_counters[NR_COUNTERS] __ro_after_init = {
	[COUNTER_TSC] = { "tsc", SCOPE_THREAD, MSR_IA32_TSC, 64 },
	[COUNTER_APERF] = { "power-aperf", SCOPE_THREAD, MSR_IA32_APERF, 64 },
	[COUNTER_MPERF] = { "power-mperf", SCOPE_THREAD, MSR_IA32_MPERF, 64 },
	[COUNTER_PPERF] = { "power-pperf", SCOPE_THREAD, MSR_PPERF, 64 },
	[COUNTER_SMI] = { "smi-count", SCOPE_THREAD, MSR_SMI_COUNT, 32 },
	[COUNTER_CORE_C1] = { "c1-residency", SCOPE_CORE, MSR_CORE_C1_RES, 64 },
	[COUNTER_CORE_C3] = { "c3-residency", SCOPE_CORE, MSR_CORE_C3_RESIDENCY, 64 },
	[COUNTER_CORE_C6] = { "c6-residency", SCOPE_CORE, MSR_CORE_C6_RESIDENCY, 64 },
	[COUNTER_CORE_C7] = { "c7-residency", SCOPE_CORE, MSR_CORE_C7_RESIDENCY, 64 },
	[COUNTER_PKG_C2] = { "c2-residency", SCOPE_PACKAGE, MSR_PKG_C2_RESIDENCY, 64 },
	[COUNTER_PKG_C3] = { "c3-residency", SCOPE_PACKAGE, MSR_PKG_C3_RESIDENCY, 64 },
	[COUNTER_PKG_C6] = { "c6-residency", SCOPE_PACKAGE, MSR_PKG_C6_RESIDENCY, 64 },
	[COUNTER_PKG_C7] = { "c7-residency", SCOPE_PACKAGE, MSR_PKG_C7_RESIDENCY, 64 },
	[COUNTER_PKG_C8] = { "c8-residency", SCOPE_PACKAGE, MSR_PKG_C8_RESIDENCY, 64 },
	[COUNTER_PKG_C9] = { "c9-residency", SCOPE_PACKAGE, MSR_PKG_C9_RESIDENCY, 64 },
	[COUNTER_PKG_C10] = { "c10-residency", SCOPE_PACKAGE, MSR_PKG_C10_RESIDENCY, 64 },
};

bool lockstat_counter_read(enum lockstat_counter_id id, u64 *value)
{
	enum {
		EAX,
		ECX,
		EDX
	};
	u32 regs[8] = { [ECX] = lockstat_counters[id].reg };

	if (id == COUNTER_TSC) {
		*value = rdtsc_ordered();
		return true;
	}
	/* Of the reads that survive a fault, this one is the same on every kernel. */
	if (rdmsr_safe_regs(regs))
		return false;
	*value = (u64)regs[EDX] << 32 | regs[EAX];
	return true;
}

const struct cpumask *lockstat_counter_sharers(enum lockstat_counter_scope scope, unsigned int cpu)
{
	/* Where a package has several dies, each has its own "package" counters. */
	return scope == SCOPE_CORE ? topology_sibling_cpumask(cpu) : topology_die_cpumask(cpu);
}

static void __init apply_quirks(u32 quirks)
{
	if (quirks & QUIRK_SILVERMONT)
		lockstat_counters[COUNTER_PKG_C6].reg = MSR_PKG_C7_RESIDENCY;
	if (quirks & QUIRK_XEON_PHI) {
		lockstat_counters[COUNTER_CORE_C6].reg = MSR_KNL_CORE_C6_RESIDENCY;
		lockstat_counters[COUNTER_APERF].shift = 10;
		lockstat_counters[COUNTER_MPERF].shift = 10;
	}
}

static u32 __init counters_of_model(unsigned int number)
{
	const struct lockstat_model *model = lockstat_model_find(number);

	if (!model)
		return 0;
	apply_quirks(model->quirks);
	return model->counters | BIT(COUNTER_SMI);
}

/* Hypervisors and emulators answer a read of any register with zero, so zero proves nothing. */
static bool __init has_counted(enum lockstat_counter_id id)
{
	u64 value;

	return lockstat_counter_read(id, &value) && value;
}

static u32 __init detected_counters(void)
{
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;
	u32 counters = boot_cpu_has(X86_FEATURE_APERFMPERF) ? APERF_MPERF : 0;

	if (cpu->x86_vendor != X86_VENDOR_INTEL)
		return counters;
	counters |= counters_of_model(MODEL_NUMBER(cpu->x86, cpu->x86_model));
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
		counters &= ~RESIDENCIES;
	if (!boot_cpu_has(X86_FEATURE_APERFMPERF))
		counters &= ~BIT(COUNTER_PPERF);

	/* These two are in the same place on every model, so they can be tried on an unknown one. */
	if (has_counted(COUNTER_PPERF))
		counters |= BIT(COUNTER_PPERF);
	return counters | BIT(COUNTER_SMI);
}

/* On these CPUs the kernel's RAPL driver has a PMU called power_core, and may load after us. */
static bool __init kernel_owns_power_core(void)
{
	return boot_cpu_data.x86_vendor != X86_VENDOR_INTEL &&
	       boot_cpu_data.extended_cpuid_level >= 0x80000007 && cpuid_edx(0x80000007) & BIT(14);
}

static u32 __init expected_counters(void)
{
	u32 assumed = counters_of_model(counters_model);

	if (assumed && kernel_owns_power_core())
		assumed &= ~CORE_RESIDENCIES;
	if (assumed)
		return assumed | APERF_MPERF;
	if (counters_model)
		pr_warn("ignoring counters_model=%#x, which is no known model\n", counters_model);
	return detected_counters();
}

static void __init drop_unreadable(void *counters)
{
	unsigned int id;
	u64 value;

	for_each_set_bit(id, counters, NR_COUNTERS) {
		if (!lockstat_counter_read(id, &value) && test_and_clear_bit(id, counters))
			pr_info("leaving out %s: MSR %#x cannot be read\n",
				lockstat_counters[id].name, lockstat_counters[id].reg);
	}
}

void __init lockstat_counters_probe(void)
{
	unsigned long counters = BIT(COUNTER_TSC) | expected_counters();
	unsigned int id;

	/* The cores of a hybrid CPU may differ. */
	on_each_cpu(drop_unreadable, &counters, true);
	for_each_set_bit(id, &counters, NR_COUNTERS)
		lockstat_counters[id].present = true;
}
