/* SPDX-License-Identifier: GPL-2.0 */
/* Counts on each CPU, one interval after another, while CPUs come and go. */
#ifndef COUNTERS_METER_H
#define COUNTERS_METER_H

#include "counters/counts.h"
#include "util/parse.h"

struct metered_cpu;

struct meter {
	const struct id_list *chosen; /* empty for all CPUs */
	u32 counters; /* the set of those that are counted */
	struct perf_event_attr events[NR_COUNTERS];
	struct metered_cpu **cpus; /* by number; NULL if not counted */
	size_t nr_cpus;
};

/* The first interval begins at once. @chosen must outlive @meter. */
void meter_open(struct meter *meter, const struct id_list *chosen);
/*
 * Ends an interval and begins the next. Gives an allocated array, in order, of the CPUs that were
 * online throughout, and returns its length.
 */
size_t meter_read(struct meter *meter, struct cpu_counts **cpus);
void meter_close(struct meter *meter);

#endif /* COUNTERS_METER_H */
