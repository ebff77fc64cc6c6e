// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "arch/arch.h"
#include "counters/meter.h"
#include "perf/event.h"
#include "util/proc.h"

#define READ_FORMAT (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* One group for each PMU, as the kernel's own cannot share one. The TSC or the clock leads the first. */
enum {
	GROUP_THREAD,
	GROUP_HARDWARE,
	GROUP_CORE,
	GROUP_PKG,
	NR_GROUPS
};

static const u32 group_counters[NR_GROUPS] = {
	[GROUP_THREAD] = BIT(COUNTER_TSC) | APERF_AND_MPERF | BIT(COUNTER_SMI) | BIT(COUNTER_CLOCK),
	[GROUP_HARDWARE] = BIT(COUNTER_REF_CYCLES) | BIT(COUNTER_CYCLES),
	[GROUP_CORE] = CORE_COUNTERS,
	[GROUP_PKG] = PKG_COUNTERS,
};

/* As READ_FORMAT lays it out. */
struct reading {
	u64 count;
	u64 running_ns;
	u64 values[NR_COUNTERS];
};

struct group {
	size_t count;
	enum counter counters[NR_COUNTERS];
	int fds[NR_COUNTERS];
	struct reading last;
};

struct metered_cpu {
	struct cpu_counts latest;
	u64 idle_ns;
	struct group groups[NR_GROUPS];
};

/* Returns 0, or -errno and an empty group. */
static int open_group(struct group *group, const struct meter *meter, u32 counters, u32 cpu)
{
	struct perf_event_attr events[NR_COUNTERS];
	size_t count = 0;
	int error;

	for (enum counter counter = 0; counter < NR_COUNTERS; counter++) {
		if (!(counters & meter->counters & BIT(counter)))
			continue;
		group->counters[count] = counter;
		events[count++] = meter->events[counter];
	}
	if (!count)
		return 0;
	events[0].read_format = READ_FORMAT;
	events[0].disabled = true;
	error = event_open_group(events, count, EVENT_ANY, cpu, group->fds);
	if (!error)
		group->count = count;
	return error;
}

static void close_cpu(struct meter *meter, u32 id)
{
	struct metered_cpu *cpu = meter->cpus[id];

	for (size_t i = 0; cpu && i < NR_GROUPS; i++) {
		while (cpu->groups[i].count)
			close(cpu->groups[i].fds[--cpu->groups[i].count]);
	}
	free(cpu);
	meter->cpus[id] = NULL;
}

/* A CPU that goes offline takes its groups apart, and stops their time for good. */
static bool read_group(struct group *group, struct counts *counts, double *running_ns)
{
	struct reading now = {};

	if (!group->count || read(group->fds[0], &now, sizeof(now)) <= 0 ||
	    now.count != group->count)
		return false;
	*running_ns = now.running_ns - group->last.running_ns;
	for (size_t i = 0; i < group->count; i++)
		counts->of[group->counters[i]] = now.values[i] - group->last.values[i];
	group->last = now;
	return *running_ns > 0;
}

static char *read_stat(void)
{
	return IS_X86 ? NULL : read_whole("/proc/stat");
}

/* Where no counter stands still while the CPU is halted, the kernel's account must do. */
static void read_idle_time(struct metered_cpu *cpu, struct counts *counts, const char *stat)
{
	u64 idle_ns = proc_cpu_idle_ns(stat, cpu->latest.cpu);

	/* A container may hide the CPU. */
	if (idle_ns)
		counts->idle_ns = fmin(idle_ns - min_u64(cpu->idle_ns, idle_ns), counts->ns);
	cpu->idle_ns = idle_ns;
}

/* Groups are read at different moments, and ref-cycles may be multiplexed: scale to one time. */
static bool read_cpu(struct metered_cpu *cpu, struct counts *counts, const char *stat)
{
	*counts = counts_empty();
	if (!read_group(&cpu->groups[0], counts, &counts->ns))
		return false;
	for (struct group *group = &cpu->groups[1]; group < cpu->groups + NR_GROUPS; group++) {
		double ns, scale = read_group(group, counts, &ns) ? counts->ns / ns : NAN;

		for (size_t i = 0; i < group->count; i++)
			counts->of[group->counters[i]] *= scale;
	}
	if (stat)
		read_idle_time(cpu, counts, stat);
	return true;
}

static void open_cpu(struct meter *meter, u32 id, const char *stat)
{
	struct metered_cpu *cpu = zalloc(sizeof(*cpu));

	meter->cpus[id] = cpu;
	cpu->latest.cpu = id;
	cpu->idle_ns = proc_cpu_idle_ns(stat, id);
	cpu->latest.core_sharers = counter_sharers(COUNTER_CORE_C6, id);
	cpu->latest.pkg_sharers = counter_sharers(COUNTER_PKG_C6, id);
	for (size_t i = 0; i < NR_GROUPS; i++) {
		struct group *group = &cpu->groups[i];
		int error = open_group(group, meter, group_counters[i], id);

		/* One kind of core may lack ref-cycles, and the CPU may just have gone offline. */
		if (error && error != -ENODEV && i != GROUP_HARDWARE)
			die("cannot count %s on CPU %u: %s", counter_name(group->counters[0]), id,
			    event_strerror(error));
		if (group->count)
			ioctl(group->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	}
}

static void open_new_cpus(struct meter *meter)
{
	struct id_list online;
	char *stat = NULL;

	online_cpus(&online);
	for (size_t i = 0; i < online.count; i++) {
		u32 id = online.ids[i];

		while (meter->nr_cpus <= id)
			APPEND(meter->cpus, meter->nr_cpus, NULL);
		if (meter->cpus[id] || (meter->chosen->count && !has_id(meter->chosen, id)))
			continue;
		stat = stat ?: read_stat();
		open_cpu(meter, id, stat);
	}
	free(stat);
	free(online.ids);
}

void meter_open(struct meter *meter, const struct id_list *chosen)
{
	bool has_hardware = false;
	char *stat;

	*meter = (struct meter){ .chosen = chosen };
	meter->counters = IS_X86 ? counters_required() | BIT(COUNTER_REF_CYCLES) :
				   BIT(COUNTER_CLOCK) | BIT(COUNTER_CYCLES);
	for (enum counter counter = 0; counter < NR_COUNTERS; counter++)
		counter_find(counter, &meter->events[counter]);
	open_new_cpus(meter);
	for (size_t i = 0; i < chosen->count; i++) {
		if (chosen->ids[i] >= meter->nr_cpus || !meter->cpus[chosen->ids[i]])
			usage_error("-C: CPU %u is offline", chosen->ids[i]);
	}

	/* Opening takes far longer than reading, and all CPUs should begin together. */
	stat = read_stat();
	for (u32 id = 0; id < meter->nr_cpus; id++) {
		struct metered_cpu *cpu = meter->cpus[id];

		if (!cpu)
			continue;
		read_cpu(cpu, &cpu->latest.counts, stat);
		has_hardware |= cpu->groups[GROUP_HARDWARE].count;
	}
	free(stat);
	if (!has_hardware)
		meter->counters &= ~group_counters[GROUP_HARDWARE];
}

size_t meter_read(struct meter *meter, struct cpu_counts **cpus)
{
	char *stat = read_stat();
	size_t count = 0;

	*cpus = NULL;
	for (u32 id = 0; id < meter->nr_cpus; id++) {
		struct metered_cpu *cpu = meter->cpus[id];

		if (!cpu)
			continue;
		if (read_cpu(cpu, &cpu->latest.counts, stat)) {
			APPEND(*cpus, count, cpu->latest);
		} else {
			note("CPU %u went offline, and is left out", id);
			close_cpu(meter, id);
		}
	}
	free(stat);
	open_new_cpus(meter);
	return count;
}

void meter_close(struct meter *meter)
{
	for (u32 id = 0; id < meter->nr_cpus; id++)
		close_cpu(meter, id);
	free(meter->cpus);
}
