/* SPDX-License-Identifier: GPL-2.0 */
/* The cycle counter behind arch/clock.h: the generic timer, which all CPUs share. */
#ifndef LOCKSTAT_ARCH_ARM64_TIMER_H
#define LOCKSTAT_ARCH_ARM64_TIMER_H

#include <linux/delay.h>
#include <linux/timex.h>
#include <uapi/lockstat.h>

#define LOCKSTAT_CYCLES_INFO_FLAG LOCKSTAT_INFO_ARCH_TIMER_CLOCK
/* Fewer cycles than this are under 2^32 ns, from 1 MHz up. */
#define LOCKSTAT_FEW_CYCLES BIT(22)

/* cpu_relax() takes no time on a core that runs one thread. */
static __always_inline void lockstat_pause(void)
{
	isb();
}

/* The kernel's own way to read it knows the errata. */
#define lockstat_cycles() get_cycles()
#define lockstat_cycles_trusted() (lockstat_cycle_scale != 0)

/* Returns 0 if a device tree has corrected the firmware, as the kernel's delay loop then shows. */
static inline unsigned int lockstat_cycles_khz(void)
{
	u32 hz = arch_timer_get_cntfrq();

	return hz / HZ == loops_per_jiffy && hz >= USEC_PER_SEC ? hz / MSEC_PER_SEC : 0;
}

#endif
