/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_KEY_OWNER_H
#define LOCKSTAT_KEY_OWNER_H

#include <linux/sched.h>

#include "key/key.h"

struct task_struct *lockstat_owner(void *lock, enum lockstat_type type);
void lockstat_owner_observe(struct lockstat_key *key, struct task_struct *owner);
struct task_struct *lockstat_task_if_alive(struct task_struct *task);

#endif
