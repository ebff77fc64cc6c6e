/* SPDX-License-Identifier: GPL-2.0 */
/* How far the counters moved over some time, and the figures that follow from that. */
#ifndef COUNTERS_COUNTS_H
#define COUNTERS_COUNTS_H

#include "counters/counter.h"

/* What was not measured is NAN, and so then is every figure that needs it. */
struct counts {
	double ns;
	double idle_ns; /* by the kernel's account */
	double spin_ns;
	bool spin_is_lower_bound;
	double of[NR_COUNTERS];
};

/* The counts of one CPU. @sharers are as from counter_sharers(), for a core and a package. */
struct cpu_counts {
	u32 cpu;
	const char *core_sharers;
	const char *pkg_sharers;
	struct counts counts;
};

/* Zero for the time, and NAN for the rest. */
struct counts counts_empty(void);
/* The figures of the sum are averages over CPUs, cores or packages, but SMIs add up. */
struct counts counts_total(const struct cpu_counts *cpus, size_t nr_cpus);

double counts_mhz(const struct counts *counts, enum counter counter);
double counts_busy_percent(const struct counts *counts);
double counts_average_mhz(const struct counts *counts);
/* The average clock rate while not halted. */
double counts_busy_mhz(const struct counts *counts);
double counts_percent_of_tsc(const struct counts *counts, enum counter counter);
double counts_spin_percent(const struct counts *counts);

#endif /* COUNTERS_COUNTS_H */
