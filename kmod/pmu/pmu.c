// SPDX-License-Identifier: GPL-2.0
#include "pmu/pmu.h"
#include "pmu/pmus.h"

static const char *const names[NR_SCOPES] = {
	[SCOPE_THREAD] = "core_misc",
	[SCOPE_CORE] = "power_core",
	[SCOPE_PACKAGE] = "power_pkg",
};

static struct lockstat_pmu pmus[NR_SCOPES];

static void __init register_pmu(enum lockstat_counter_scope scope)
{
	struct lockstat_pmu *pmu = &pmus[scope];
	int ret;

	pmu->pmu = lockstat_pmu_template;
	pmu->scope = scope;
	if (!lockstat_pmu_describe(pmu))
		return;
	ret = perf_pmu_register(&pmu->pmu, names[scope], -1);
	if (ret)
		pr_warn("going on without the PMU %s: error %d\n", names[scope], ret);
	pmu->registered = !ret;
}

void __init lockstat_pmus_init(void)
{
	unsigned int scope;

	lockstat_counters_probe();
	lockstat_suspend_init();
	for (scope = 0; scope < NR_SCOPES; scope++)
		register_pmu(scope);
}

void lockstat_pmus_exit(void)
{
	unsigned int scope;

	for (scope = 0; scope < NR_SCOPES; scope++) {
		if (pmus[scope].registered)
			perf_pmu_unregister(&pmus[scope].pmu);
	}
	lockstat_suspend_exit();
}
