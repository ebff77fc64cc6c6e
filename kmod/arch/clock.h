/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock that times waits: the TSC where it can be trusted, which is
 * cheapest, and otherwise the NMI-safe monotonic clock.
 * local_clock() would not do: with an unstable TSC it stands still while
 * interrupts are off, which is when spinlocks are waited for.
 */
#ifndef LOCKSTAT_ARCH_CLOCK_H
#define LOCKSTAT_ARCH_CLOCK_H

#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/timex.h>

/* The kernel can lose its trust during a wait, so each one remembers its clock. */
struct lockstat_stamp {
	u64 ticks;
	bool tsc;
};

/* Nanoseconds per TSC cycle, times 2^32; 0 if the kernel could not calibrate it. */
extern u64 lockstat_tsc_scale;

void lockstat_clock_init(void);
u64 lockstat_stamp_age_ns_slow(const struct lockstat_stamp *stamp);

static inline bool lockstat_clock_is_tsc(void)
{
	/* The kernel marks a TSC that it could not calibrate as unstable, too. */
	return !check_tsc_unstable();
}

/* A TSC is mostly distrusted for differing between CPUs, which a @pinned wait cannot see. */
static __always_inline void lockstat_stamp_set(struct lockstat_stamp *stamp, bool pinned)
{
	if (likely(pinned ? lockstat_tsc_scale : lockstat_clock_is_tsc()))
		*stamp = (struct lockstat_stamp){ rdtsc(), true };
	else
		*stamp = (struct lockstat_stamp){ ktime_get_mono_fast_ns(), false };
}

static __always_inline u64 lockstat_stamp_age_ns(const struct lockstat_stamp *stamp)
{
	if (likely(stamp->tsc)) {
		u64 cycles = rdtsc() - stamp->ticks;

		/* Short enough for the product to fit, on any TSC above 63 MHz. */
		if (likely(cycles < BIT(28)))
			return cycles * lockstat_tsc_scale >> 32;
	}
	return lockstat_stamp_age_ns_slow(stamp);
}

#endif
