/* SPDX-License-Identifier: GPL-2.0 */
/* How long each CPU spins on locks, from a private capture. */
#ifndef COUNTERS_SPIN_H
#define COUNTERS_SPIN_H

#include "capture/capture.h"
#include "counters/counts.h"

struct spin_meter {
	const char *absence; /* why nothing is measured, or NULL */
	struct capture_request request;
	struct capture capture;
};

/* The first interval begins at once. */
void spin_open(struct spin_meter *spin);
/* Ends an interval and begins the next. Sets the spin of @cpus, and returns the waits lost. */
u64 spin_read(struct spin_meter *spin, struct cpu_counts *cpus, size_t nr_cpus);
void spin_close(struct spin_meter *spin);

#endif /* COUNTERS_SPIN_H */
