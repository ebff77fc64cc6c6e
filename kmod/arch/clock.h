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
 * LOCKSTAT_FEW_CYCLES and LOCKSTAT_CYCLES_INFO_FLAG. Also lockstat_pause(), a
 * cpu_relax() that takes some tens of cycles, for a loop that counts its tries.
 */
#ifdef CONFIG_X86_64
#include "arch/x86/tsc.h"
#else
#include "arch/arm64/timer.h"
#endif

#define LOCKSTAT_OWN_CYCLES_BITS 56

/* The kernel can lose its trust during a wait, so each one remembers its clock. */
struct lockstat_stamp {
	u64 ticks;
	bool in_cycles;
	/* Unless @in_cycles: 0, or the low bits of the counter of a CPU that the wait cannot leave. */
	u64 own_cycles : LOCKSTAT_OWN_CYCLES_BITS;
};

/* Nanoseconds per cycle, times 2^32; 0 if the frequency is not known. */
extern u64 lockstat_cycle_scale;

void lockstat_clock_init(void);
void lockstat_stamp_set_slow(struct lockstat_stamp *stamp, bool pinned);
u64 lockstat_stamp_age_ns_slow(const struct lockstat_stamp *stamp, bool is_own);

/*
 * A counter is mostly distrusted for differing between CPUs, which a @pinned wait cannot see. So
 * its end, which delays others, is spared the slower clock. Any other CPU must use that.
 */
static __always_inline void lockstat_stamp_set(struct lockstat_stamp *stamp, bool pinned)
{
	if (likely(lockstat_cycles_trusted())) {
		stamp->ticks = lockstat_cycles();
		stamp->in_cycles = true;
	} else {
		lockstat_stamp_set_slow(stamp, pinned);
	}
}

static __always_inline u64 lockstat_stamp_measure(const struct lockstat_stamp *stamp, bool is_own)
{
	if (likely(stamp->in_cycles)) {
		u64 cycles = lockstat_cycles() - stamp->ticks;

		/* Short enough for the product to fit. */
		if (likely(cycles < LOCKSTAT_FEW_CYCLES))
			return cycles * lockstat_cycle_scale >> 32;
	}
	return lockstat_stamp_age_ns_slow(stamp, is_own);
}

#define lockstat_stamp_age_ns(stamp) lockstat_stamp_measure(stamp, false)
/* Only for the waiter itself. */
#define lockstat_own_stamp_age_ns(stamp) lockstat_stamp_measure(stamp, true)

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
