/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU's counters as perf events: the module's, or failing those the kernel's own. */
#ifndef COUNTERS_COUNTER_H
#define COUNTERS_COUNTER_H

#include <linux/perf_event.h>

#include "util/util.h"

enum counter {
	COUNTER_TSC,
	COUNTER_APERF,
	COUNTER_MPERF,
	COUNTER_SMI,
	/* These three are perf's own. The last two stand in where x86's are not to be had. */
	COUNTER_REF_CYCLES,
	COUNTER_CLOCK,
	COUNTER_CYCLES,
	COUNTER_CORE_C1,
	COUNTER_CORE_C3,
	COUNTER_CORE_C6,
	COUNTER_CORE_C7,
	COUNTER_PKG_C2,
	COUNTER_PKG_C3,
	COUNTER_PKG_C6,
	COUNTER_PKG_C7,
	COUNTER_PKG_C8,
	COUNTER_PKG_C9,
	COUNTER_PKG_C10,
	NR_COUNTERS,
};

/* Sets of counters have bit N for counter N. */
#define CORE_COUNTERS (BIT(COUNTER_PKG_C2) - BIT(COUNTER_CORE_C1))
#define PKG_COUNTERS (BIT(NR_COUNTERS) - BIT(COUNTER_PKG_C2))
#define APERF_AND_MPERF (BIT(COUNTER_APERF) | BIT(COUNTER_MPERF))
#define GENERIC_COUNTERS (BIT(COUNTER_CORE_C1) - BIT(COUNTER_REF_CYCLES))
/* Nearly every CPU that has residencies has these. */
#define C6_COUNTERS (BIT(COUNTER_CORE_C6) | BIT(COUNTER_PKG_C6))
#define USUAL_COUNTERS (APERF_AND_MPERF | BIT(COUNTER_SMI) | C6_COUNTERS)

#define ONLY_ON_X86 "only x86 CPUs have such counters"

/* The PMU that has it here, or would have. */
const char *counter_pmu(enum counter counter);
/* As "PMU/event". */
const char *counter_name(enum counter counter);
/* Returns false if it is not listed. No list has a generic one: only opening it can tell. */
bool counter_find(enum counter counter, struct perf_event_attr *attr);
/* The set of those that are listed. The second exits if not even the TSC is. */
u32 counters_listed(void);
u32 counters_required(void);
/* Why a counter is not to be had. */
const char *counter_absence(enum counter counter);

/* A name that is the same for all CPUs that share @counter, and for no other; interned. */
const char *counter_sharers(enum counter counter, u32 cpu);

#endif /* COUNTERS_COUNTER_H */
