// SPDX-License-Identifier: GPL-2.0
#include <linux/errno.h>

#include "base/workqueue.h"

struct workqueue_struct *lockstat_workqueue;

int lockstat_workqueue_init(void)
{
	/* Unbound, because the CPU that asks for the work is the one with no time to do it. */
	lockstat_workqueue = alloc_workqueue("lockstat", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return lockstat_workqueue ? 0 : -ENOMEM;
}

void lockstat_workqueue_exit(void)
{
	destroy_workqueue(lockstat_workqueue);
}
