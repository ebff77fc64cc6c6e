/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_OWNER_H
#define LOCKSTAT_OWNER_H

#include <linux/sched.h>
#include <uapi/lockstat.h>

struct task_struct *lockstat_owner(void *lock, enum lockstat_type type);

#endif
