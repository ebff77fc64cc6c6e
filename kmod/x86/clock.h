/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock that times waits: the TSC while the kernel trusts it, which saves
 * a third of the cost of a wait, and otherwise the NMI-safe monotonic clock.
 * local_clock() would not do: with an unstable TSC it stands still while
 * interrupts are off, which is when spinlocks are waited for.
 */
#ifndef LOCKSTAT_X86_CLOCK_H
#define LOCKSTAT_X86_CLOCK_H

#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/timex.h>

/* The kernel can lose its trust during a wait, so each one remembers its clock. */
struct lockstat_stamp {
	u64 ticks;
	bool tsc;
};

/* Nanoseconds per TSC cycle, times 2^32. */
extern u64 lockstat_tsc_scale;

void lockstat_clock_init(void);

static inline bool lockstat_clock_is_tsc(void)
{
	/* The kernel marks a TSC that it could not calibrate as unstable, too. */
	return !check_tsc_unstable();
}

static __always_inline void lockstat_stamp_set(struct lockstat_stamp *stamp)
{
	stamp->tsc = lockstat_clock_is_tsc();
	stamp->ticks = likely(stamp->tsc) ? rdtsc() : ktime_get_mono_fast_ns();
}

static __always_inline u64 lockstat_stamp_age_ns(const struct lockstat_stamp *stamp)
{
	s64 age;

	if (likely(stamp->tsc)) {
		age = rdtsc() - stamp->ticks;
		if (likely(age >= 0))
			return mul_u64_u64_shr(age, lockstat_tsc_scale, 32);
	} else {
		age = ktime_get_mono_fast_ns() - stamp->ticks;
	}

	/* Either clock can step back a little between CPUs, and the TSC over a suspend. */
	return max_t(s64, age, 0);
}

#endif
