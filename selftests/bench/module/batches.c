// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sort.h>

#include "batches.h"

/* Returns false once all are metered. One more goes before them, in which the threads start. */
bool batches_count_turn(struct batches *batches)
{
	unsigned int turns = ++batches->turns, finished = turns / batches->size;

	if (turns % batches->size == 0 && finished <= BATCHES + 1) {
		u64 reading = batches->meter();

		if (finished > 1)
			batches->ticks[finished - 2] = reading - batches->last_reading;
		batches->last_reading = reading;
	}
	return finished <= BATCHES;
}

static int compare_ticks(const void *a, const void *b)
{
	const u64 *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

/* Returns the ticks for each of the @size turns of the median batch. */
u64 batches_median(u64 ticks[BATCHES], unsigned int size)
{
	sort(ticks, BATCHES, sizeof(*ticks), compare_ticks, NULL);
	return DIV_ROUND_CLOSEST(ticks[BATCHES / 2], size);
}
