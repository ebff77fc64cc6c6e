/* SPDX-License-Identifier: GPL-2.0 */
/* Workloads on the locks of real files, which the caller has open from descriptor 100 on. */
#ifndef BENCH_MINGLE_H
#define BENCH_MINGLE_H

#include <linux/types.h>

struct pace {
	u32 hold_us; /* at most */
	u32 period_ms; /* all callers take a turn at each multiple of this; 0 for no pause */
};

int mingle(const struct pace *pace);
s64 measure_sparse_waits(u64 (*meter)(void), u64 *waits);

#endif
