// SPDX-License-Identifier: GPL-2.0
/* Two threads that wake each other. They sleep as a lock's waiter does, but for no lock. */
#include <linux/slab.h>

#include "batches.h"
#include "crew.h"

#define BATCH_WAKE_UPS 32

struct rally {
	struct crew crew;
	struct batches batches;
};

static void wake_each_other(struct crew *crew)
{
	struct rally *rally = container_of(crew, struct rally, crew);
	struct task_struct *other = crew->threads[current == crew->threads[0]];

	while (batches_count_turn(&rally->batches)) {
		wake_up_process(other);
		crew_sleep();
	}
	if (!crew->finished)
		wake_up_process(other);
}

s64 measure_wake_ups(u64 (*meter)(void))
{
	struct rally *rally = kzalloc(sizeof(*rally), GFP_KERNEL);
	s64 ret;

	if (!rally)
		return -ENOMEM;
	rally->batches.meter = meter;
	rally->batches.size = BATCH_WAKE_UPS;
	ret = crew_run(&rally->crew, 2, wake_each_other);
	ret = ret ?: batches_median(rally->batches.ticks, BATCH_WAKE_UPS);
	kfree(rally);
	return ret;
}
