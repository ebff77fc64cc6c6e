// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "counters/counts.h"

struct counts counts_empty(void)
{
	struct counts counts = { .idle_ns = NAN, .spin_ns = NAN };

	for (enum counter counter = 0; counter < NR_COUNTERS; counter++)
		counts.of[counter] = NAN;
	return counts;
}

static bool repeats_a_sharer(const struct cpu_counts *cpus, size_t index, enum counter counter)
{
	const struct cpu_counts *cpu = &cpus[index];

	for (size_t i = 0; i < index; i++) {
		if (BIT(counter) & CORE_COUNTERS && cpus[i].core_sharers == cpu->core_sharers)
			return true;
		if (BIT(counter) & PKG_COUNTERS && cpus[i].pkg_sharers == cpu->pkg_sharers)
			return true;
	}
	return false;
}

/* What @counter would add up to if it moved on all @cpus as on those that speak for it. */
static double total_of(const struct cpu_counts *cpus, size_t nr_cpus, enum counter counter)
{
	double sum = 0, its_time = 0, all_time = 0;

	for (size_t i = 0; i < nr_cpus; i++) {
		const double *of = cpus[i].counts.of;
		double time = isnan(of[COUNTER_TSC]) ? cpus[i].counts.ns : of[COUNTER_TSC];

		all_time += time;
		if (isnan(of[counter]) || repeats_a_sharer(cpus, i, counter))
			continue;
		sum += of[counter];
		its_time += time;
	}
	return its_time ? sum * (all_time / its_time) : NAN;
}

struct counts counts_total(const struct cpu_counts *cpus, size_t nr_cpus)
{
	struct counts total = {};

	for (size_t i = 0; i < nr_cpus; i++) {
		total.ns += cpus[i].counts.ns;
		total.idle_ns += cpus[i].counts.idle_ns;
		total.spin_ns += cpus[i].counts.spin_ns;
		total.spin_is_lower_bound |= cpus[i].counts.spin_is_lower_bound;
	}
	for (enum counter counter = 0; counter < NR_COUNTERS; counter++)
		total.of[counter] = total_of(cpus, nr_cpus, counter);
	return total;
}

double counts_mhz(const struct counts *counts, enum counter counter)
{
	return counts->of[counter] / counts->ns * NSEC_PER_USEC;
}

double counts_busy_percent(const struct counts *counts)
{
	if (isnan(counts->of[COUNTER_MPERF]))
		return 100 - 100 * counts->idle_ns / counts->ns;
	return counts_percent_of_tsc(counts, COUNTER_MPERF);
}

double counts_average_mhz(const struct counts *counts)
{
	return counts_mhz(counts,
			  isnan(counts->of[COUNTER_APERF]) ? COUNTER_CYCLES : COUNTER_APERF);
}

double counts_busy_mhz(const struct counts *counts)
{
	return counts_mhz(counts, COUNTER_TSC) * counts->of[COUNTER_APERF] /
	       counts->of[COUNTER_MPERF];
}

double counts_percent_of_tsc(const struct counts *counts, enum counter counter)
{
	return 100 * counts->of[counter] / counts->of[COUNTER_TSC];
}

double counts_spin_percent(const struct counts *counts)
{
	return 100 * counts->spin_ns / counts->ns;
}
