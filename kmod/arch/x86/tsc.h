/* SPDX-License-Identifier: GPL-2.0 */
/* The cycle counter behind arch/clock.h. */
#ifndef LOCKSTAT_ARCH_X86_TSC_H
#define LOCKSTAT_ARCH_X86_TSC_H

#include <linux/timex.h>
#include <uapi/lockstat.h>

/* Tells user space that waits are timed with it. */
#define LOCKSTAT_CYCLES_INFO_FLAG LOCKSTAT_INFO_TSC_CLOCK
/* Fewer cycles than this are under 2^32 ns, on any TSC above 63 MHz. */
#define LOCKSTAT_FEW_CYCLES BIT(28)

#define lockstat_pause() cpu_relax()

static __always_inline u64 lockstat_cycles(void)
{
	return rdtsc();
}

/* Returns 0 if the kernel could not calibrate it. */
static inline unsigned int lockstat_cycles_khz(void)
{
	return tsc_khz;
}

/* Whether it can time a wait that changes CPU. Never true without a frequency. */
static inline bool lockstat_cycles_trusted(void)
{
	/* The kernel marks a TSC that it could not calibrate as unstable, too. */
	return !check_tsc_unstable();
}

#endif
