/* SPDX-License-Identifier: GPL-2.0 */
/* Finding perf events in sysfs, and opening them. */
#ifndef PERF_EVENT_H
#define PERF_EVENT_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "util/list.h"

#define EVENT_ANY (-1) /* as a task or a CPU */
#define PMU_DIRECTORY "/sys/bus/event_source/devices"

/* The first line of a PMU's file, such as "cpumask", interned; NULL if there is none. */
const char *pmu_attribute(const char *pmu, const char *name);
/* These start @attr afresh, and return false if there is no such PMU or event. */
bool pmu_find(const char *pmu, struct perf_event_attr *attr);
bool pmu_find_event(const char *pmu, const char *event, struct perf_event_attr *attr);

/* Returns a file descriptor, or -errno. @leader is -1 for an event on its own. */
int event_open(const struct perf_event_attr *attr, pid_t task, int cpu, int leader);
/* Opens all of @attrs into @fds as a group, the first leading, or none. Returns 0 or -errno. */
int event_open_group(const struct perf_event_attr *attrs, size_t count, pid_t task, int cpu,
		     int *fds);
/* What the -errno from one of those means, and what may be done about it. */
const char *event_strerror(int error);

void online_cpus(struct id_list *cpus);

#endif /* PERF_EVENT_H */
