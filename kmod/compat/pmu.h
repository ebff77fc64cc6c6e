/* SPDX-License-Identifier: GPL-2.0 */
/* The shims that only the PMUs need. */
#ifndef LOCKSTAT_COMPAT_PMU_H
#define LOCKSTAT_COMPAT_PMU_H

#include <linux/perf_event.h>
#include <linux/syscore_ops.h>
#include <linux/topology.h>

#include "features.h"

/* 5.1: until then each PMU refused the exclusions by itself. */
#ifndef PERF_PMU_CAP_NO_EXCLUDE
#define PERF_PMU_CAP_NO_EXCLUDE 0
#endif

/* 5.3 */
#ifndef topology_die_cpumask
#define topology_die_cpumask topology_core_cpumask
#endif

/*
 * 6.2: until then a task's perf context points to the PMU of its first event for as long as the
 * task lives, and the task's exit follows that pointer even if the PMU's module is gone. So have
 * one of the kernel's own events be the first. A child's context copies its parent's pointer.
 */
static inline int perf_prepare_task_context(struct perf_event *event)
{
#ifndef HAVE_PERF_PMU_CONTEXT
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *first;

	if (event->parent)
		return 0;
	first = perf_event_create_kernel_counter(&attr, -1, event->hw.target, NULL, NULL);
	if (IS_ERR(first))
		return PTR_ERR(first);
	perf_event_release_kernel(first);
#endif
	return 0;
}

/* 6.15 added this header, and 7.3 declares cpuid_edx() nowhere else. */
#ifdef HAVE_CPUID_API_H
#include <asm/cpuid/api.h>
#endif

/* 6.19 */
#ifdef HAVE_REGISTER_SYSCORE
#define SYSCORE_PARAMETERS void *data
#else
#define SYSCORE_PARAMETERS void

struct syscore {
	struct syscore_ops *ops;
};

#define register_syscore(syscore) register_syscore_ops((syscore)->ops)
#define unregister_syscore(syscore) unregister_syscore_ops((syscore)->ops)
#endif

#endif
