// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>

#include "arch/clock.h"

u64 lockstat_cycle_scale __read_mostly;

void lockstat_clock_init(void)
{
	if (lockstat_cycles_khz())
		lockstat_cycle_scale = div_u64((u64)NSEC_PER_MSEC << 32, lockstat_cycles_khz());
}

u64 lockstat_stamp_age_ns_slow(const struct lockstat_stamp *stamp)
{
	s64 age = (stamp->in_cycles ? lockstat_cycles() : ktime_get_mono_fast_ns()) - stamp->ticks;

	/* Either clock can step back a little between CPUs, and the counter over a suspend. */
	if (age < 0)
		return 0;
	return stamp->in_cycles ? mul_u64_u64_shr(age, lockstat_cycle_scale, 32) : age;
}
