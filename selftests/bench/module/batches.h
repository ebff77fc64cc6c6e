/* SPDX-License-Identifier: GPL-2.0 */
/* Metering in batches. Each is far shorter than a timer tick, so the median one met no interrupt. */
#ifndef BENCH_BATCHES_H
#define BENCH_BATCHES_H

#include <linux/types.h>

#define BATCHES 63

/* For threads that take turns, and so have no loop to put the meter around. */
struct batches {
	u64 (*meter)(void);
	unsigned int size; /* in turns */
	unsigned int turns;
	u64 last_reading;
	u64 ticks[BATCHES];
};

bool batches_count_turn(struct batches *batches);
u64 batches_median(u64 ticks[BATCHES], unsigned int size);

#endif
