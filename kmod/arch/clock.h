/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock that times waits: the CPU's cycle counter where it can be trusted,
 * which is cheapest, and otherwise the NMI-safe monotonic clock.
 * local_clock() would not do: with an unstable counter it stands still while
 * interrupts are off, which is when spinlocks are waited for.
 */
#ifndef LOCKSTAT_ARCH_CLOCK_H
#define LOCKSTAT_ARCH_CLOCK_H

#include <linux/ktime.h>
#include <linux/math64.h>

/*
 * Defines lockstat_cycles(), lockstat_cycles_khz(), lockstat_cycles_trusted(),
 * LOCKSTAT_FEW_CYCLES and LOCKSTAT_CYCLES_INFO_FLAG.
 */
#ifdef CONFIG_X86_64
#include "arch/x86/tsc.h"
#endif

/* The kernel can lose its trust during a wait, so each one remembers its clock. */
struct lockstat_stamp {
	u64 ticks;
	bool in_cycles;
};

/* Nanoseconds per cycle, times 2^32; 0 if the frequency is not known. */
extern u64 lockstat_cycle_scale;

void lockstat_clock_init(void);
u64 lockstat_stamp_age_ns_slow(const struct lockstat_stamp *stamp);

/* A counter is mostly distrusted for differing between CPUs, which a @pinned wait cannot see. */
static __always_inline void lockstat_stamp_set(struct lockstat_stamp *stamp, bool pinned)
{
	if (likely(pinned ? lockstat_cycle_scale : lockstat_cycles_trusted()))
		*stamp = (struct lockstat_stamp){ lockstat_cycles(), true };
	else
		*stamp = (struct lockstat_stamp){ ktime_get_mono_fast_ns(), false };
}

static __always_inline u64 lockstat_stamp_age_ns(const struct lockstat_stamp *stamp)
{
	if (likely(stamp->in_cycles)) {
		u64 cycles = lockstat_cycles() - stamp->ticks;

		/* Short enough for the product to fit. */
		if (likely(cycles < LOCKSTAT_FEW_CYCLES))
			return cycles * lockstat_cycle_scale >> 32;
	}
	return lockstat_stamp_age_ns_slow(stamp);
}

/*
 * On the stamp's own clock, so only those with the same @in_cycles can be compared. For a
 * product of 128 bits the compiler may realign the caller's frame, where no walk can begin.
 */
static __always_inline u64 lockstat_stamp_ns(const struct lockstat_stamp *stamp)
{
	u64 ticks = stamp->ticks, scale = lockstat_cycle_scale;

	if (unlikely(!stamp->in_cycles))
		return ticks;
	return (ticks >> 32) * scale + (u32)ticks * (scale >> 32) +
	       (mul_u32_u32(ticks, scale) >> 32);
}

#endif
