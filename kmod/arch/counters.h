/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU's free-running counters: which ones it has, and how to read them. */
#ifndef LOCKSTAT_ARCH_COUNTERS_H
#define LOCKSTAT_ARCH_COUNTERS_H

#include <linux/types.h>

/* These are also the event numbers that perf is given, so add at the end. */
enum lockstat_counter_id {
	COUNTER_TSC,
	COUNTER_APERF,
	COUNTER_MPERF,
	COUNTER_PPERF,
	COUNTER_SMI,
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

/* Which CPUs see the same value. */
enum lockstat_counter_scope {
	SCOPE_THREAD,
	SCOPE_CORE,
	SCOPE_PACKAGE,
	NR_SCOPES,
};

/**
 * struct lockstat_counter - constant once lockstat_counters_probe() has returned
 * @name: of its perf event
 * @scope: which CPUs share it
 * @msr: its register
 * @bits: after which it wraps
 * @shift: one tick of the register stands for 2^@shift
 * @present: this CPU has it, and it can be read
 */
struct lockstat_counter {
	const char *name;
	enum lockstat_counter_scope scope;
	u32 msr;
	u8 bits;
	u8 shift;
	bool present;
};

extern struct lockstat_counter lockstat_counters[NR_COUNTERS];

void lockstat_counters_probe(void);
/* Reads the register of the calling CPU, in any context. */
bool lockstat_counter_read(enum lockstat_counter_id id, u64 *value);
/* The online CPUs that share a counter of @scope with @cpu. */
const struct cpumask *lockstat_counter_sharers(enum lockstat_counter_scope scope, unsigned int cpu);

#endif
