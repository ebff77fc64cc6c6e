// SPDX-License-Identifier: GPL-2.0
/* What perf finds under /sys/bus/event_source/devices/. */
#include <linux/cpumask.h>
#include <linux/device.h>
#include <linux/mutex.h>

#include "pmu/pmu.h"

static struct device_attribute event_attributes[NR_COUNTERS];

static ssize_t event_number_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sprintf(buf, "event=0x%02tx\n", attr - event_attributes);
}

PMU_FORMAT_ATTR(event, "config:0-63");

static struct attribute *format_files[] = { &format_attr_event.attr, NULL };
static const struct attribute_group format_group = { .name = "format", .attrs = format_files };

/*
 * One CPU of each core or package, so that "perf stat -a" counts a shared counter once. Working it
 * out at each read keeps it right across hotplug.
 */
static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	enum lockstat_counter_scope scope = lockstat_pmu_scope(dev_get_drvdata(dev));
	/* Too large for the stack, and an allocation could fail or kill. */
	static struct cpumask readers;
	static DEFINE_MUTEX(readers_lock);
	unsigned int cpu;
	ssize_t length;

	mutex_lock(&readers_lock);
	cpumask_clear(&readers);
	for_each_online_cpu(cpu) {
		if (!cpumask_intersects(&readers, lockstat_counter_sharers(scope, cpu)))
			cpumask_set_cpu(cpu, &readers);
	}
	length = scnprintf(buf, PAGE_SIZE, "%*pbl\n", cpumask_pr_args(&readers));
	mutex_unlock(&readers_lock);
	return length;
}
static DEVICE_ATTR_RO(cpumask);

static struct attribute *cpumask_files[] = { &dev_attr_cpumask.attr, NULL };
static const struct attribute_group cpumask_group = { .attrs = cpumask_files };

unsigned int __init lockstat_pmu_describe(struct lockstat_pmu *pmu)
{
	unsigned int id, count = 0;

	for (id = 0; id < NR_COUNTERS; id++) {
		struct device_attribute *file = &event_attributes[id];

		if (!lockstat_counters[id].present || lockstat_counters[id].scope != pmu->scope)
			continue;
		sysfs_attr_init(&file->attr);
		file->attr.name = lockstat_counters[id].name;
		file->attr.mode = 0444;
		file->show = event_number_show;
		pmu->event_files[count++] = &file->attr;
	}
	pmu->events.name = "events";
	pmu->events.attrs = pmu->event_files;

	pmu->groups[0] = &pmu->events;
	pmu->groups[1] = &format_group;
	if (pmu->scope != SCOPE_THREAD)
		pmu->groups[2] = &cpumask_group;
	pmu->pmu.attr_groups = pmu->groups;
	return count;
}
