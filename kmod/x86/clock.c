// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>

#include "clock.h"

u64 lockstat_tsc_scale __read_mostly;

void lockstat_clock_init(void)
{
	if (tsc_khz)
		lockstat_tsc_scale = div_u64((u64)NSEC_PER_MSEC << 32, tsc_khz);
}
