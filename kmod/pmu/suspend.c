// SPDX-License-Identifier: GPL-2.0
/*
 * Suspend to RAM and hibernation reset the counters. Only the last CPU online has events scheduled
 * across that, so its readings get an offset that makes them go on from where they were.
 * Suspend-to-idle runs neither hook: there all CPUs stay online, and count on as when idle.
 */
#include <linux/percpu.h>

#include "compat/pmu.h"
#include "pmu/pmu.h"

static DEFINE_PER_CPU(u64[NR_COUNTERS], offsets);
static u64 at_suspend[NR_COUNTERS];

bool lockstat_counter_read_steady(enum lockstat_counter_id id, u64 *value)
{
	if (!lockstat_counter_read(id, value))
		return false;
	*value += __this_cpu_read(offsets[id]);
	return true;
}

static int counters_suspend(SYSCORE_PARAMETERS)
{
	unsigned int id;

	for (id = 0; id < NR_COUNTERS; id++) {
		if (lockstat_counters[id].present)
			lockstat_counter_read(id, &at_suspend[id]);
	}
	return 0;
}

static void counters_resume(SYSCORE_PARAMETERS)
{
	unsigned int id;
	u64 now;

	for (id = 0; id < NR_COUNTERS; id++) {
		if (lockstat_counters[id].present && lockstat_counter_read(id, &now))
			__this_cpu_add(offsets[id], at_suspend[id] - now);
	}
}

static struct syscore_ops syscore_ops = { .suspend = counters_suspend, .resume = counters_resume };
static struct syscore syscore = { .ops = &syscore_ops };

void __init lockstat_suspend_init(void)
{
	register_syscore(&syscore);
}

void lockstat_suspend_exit(void)
{
	unregister_syscore(&syscore);
}
