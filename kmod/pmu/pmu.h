/* SPDX-License-Identifier: GPL-2.0 */
/* The free-running counters as perf PMUs, one for each scope. */
#ifndef LOCKSTAT_PMU_H
#define LOCKSTAT_PMU_H

#include <linux/perf_event.h>

#include "arch/counters.h"

/**
 * struct lockstat_pmu - the counters of one scope
 * @pmu: perf's part
 * @scope: of its counters
 * @registered: it has counters, and perf accepted it
 * @events: the sysfs directory that names them
 * @event_files: the files in it, up to a NULL
 * @groups: all that it has in sysfs, up to a NULL
 */
struct lockstat_pmu {
	struct pmu pmu;
	enum lockstat_counter_scope scope;
	bool registered;
	struct attribute_group events;
	struct attribute *event_files[NR_COUNTERS + 1];
	const struct attribute_group *groups[4];
};

static inline enum lockstat_counter_scope lockstat_pmu_scope(const struct pmu *pmu)
{
	return container_of(pmu, struct lockstat_pmu, pmu)->scope;
}

/* event.c: what every PMU starts as. */
extern const struct pmu lockstat_pmu_template;

/* sysfs.c: returns how many events @pmu has. */
unsigned int lockstat_pmu_describe(struct lockstat_pmu *pmu);

/* suspend.c: a read that does not jump when the machine sleeps. Preemption must be off. */
bool lockstat_counter_read_steady(enum lockstat_counter_id id, u64 *value);
void lockstat_suspend_init(void);
void lockstat_suspend_exit(void);

#endif
