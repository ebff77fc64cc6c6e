/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU's free-running counters: which ones it has, and how to read them. */
#ifndef LOCKSTAT_ARCH_COUNTERS_H
#define LOCKSTAT_ARCH_COUNTERS_H

#include <linux/types.h>

/* Defines enum lockstat_counter_id, which ends with NR_COUNTERS. */
#ifdef CONFIG_X86_64
#include "arch/x86/counter_ids.h"
#endif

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
 * @reg: its register, in the architecture's own numbering
 * @bits: after which it wraps
 * @shift: one tick of the register stands for 2^@shift
 * @present: this CPU has it, and it can be read
 */
struct lockstat_counter {
	const char *name;
	enum lockstat_counter_scope scope;
	u32 reg;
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
