/* SPDX-License-Identifier: GPL-2.0 */
/* Where the work runs that handlers cannot do, such as adding slots and sending streams. */
#ifndef LOCKSTAT_BASE_WORKQUEUE_H
#define LOCKSTAT_BASE_WORKQUEUE_H

#include <linux/workqueue.h>

extern struct workqueue_struct *lockstat_workqueue;

int lockstat_workqueue_init(void);
void lockstat_workqueue_exit(void);

#endif
