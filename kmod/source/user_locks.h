/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_SOURCE_USER_LOCKS_H
#define LOCKSTAT_SOURCE_USER_LOCKS_H

#include <linux/sched.h>

/* For the handler of context switches; see DEFINE_SWITCH_HANDLER(). */
void lockstat_user_locks_switch(bool was_interruptible, bool preempted,
				struct task_struct *previous, struct task_struct *next);

#endif
