/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_SHELVES_H
#define LOCKSTAT_CAPTURE_SHELVES_H

#include "capture/ration.h"
#include "capture/tally.h"

#define LOCKSTAT_NR_SHELVES 3

/*
 * A CPU's tallies. A handler takes the first set that is there with xchg(), and
 * puts it back when it is done, and the flush borrows one at a time. So neither
 * ever waits for an IPI or a grace period, which a CPU that is stuck on a lock
 * would hold up. The third is for an NMI that finds the other two in use.
 */
struct lockstat_capture_cpu {
	struct lockstat_tallies *shelves[LOCKSTAT_NR_SHELVES];
	u64 cpu_ns; /* with LOCKSTAT_CONFIG_SLEEPS; only its own CPU adds to it */
	struct lockstat_ration ration; /* with LOCKSTAT_CONFIG_SAMPLED */
	bool stocked; /* from when the CPU first comes online */
};

/* Returns a set for the caller's use alone, and its @shelf; or NULL if all of this CPU's are taken. */
static __always_inline struct lockstat_tallies *
lockstat_take_tallies(struct lockstat_capture_cpu __percpu *cpus, struct lockstat_tallies ***shelf)
{
	struct lockstat_tallies *tallies;
	unsigned int left = LOCKSTAT_NR_SHELVES;

	*shelf = this_cpu_ptr(cpus)->shelves;
	while (unlikely(!(tallies = xchg(*shelf, NULL))) && --left)
		++*shelf;
	return tallies;
}

static __always_inline void lockstat_shelve(struct lockstat_tallies **shelf,
					    struct lockstat_tallies *tallies)
{
	/* Our use of them comes before the xchg() of their next user. */
	smp_store_release(shelf, tallies);
}

#endif
