/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a task by its id or by a doubtful pointer. It is valid until rcu_read_unlock(). */
#ifndef LOCKSTAT_KEY_TASK_H
#define LOCKSTAT_KEY_TASK_H

#include <linux/sched/signal.h>

#include "arch/image.h"
#include "compat/compat.h"

struct task_struct *lockstat_find_task(pid_t pid);
struct task_struct *lockstat_task_if_alive(struct task_struct *task);

/* A thread that is past release_task() may have outlived its leader. */
static __always_inline struct task_struct *lockstat_leader_of(struct task_struct *task)
{
	return pid_alive(task) ? task->group_leader : task;
}

/*
 * A quicker lockstat_task_if_alive(), for memory that a task has had. Until it is released, a
 * task is on its process's list of threads. That list may be changing, so a no is not certain.
 */
static __always_inline bool lockstat_task_is_listed(struct task_struct *task)
{
	unsigned long before, back;

	return lockstat_in_linear_map(task) &&
	       read_word_nofault(&before, &task->thread_node.prev) &&
	       lockstat_in_linear_map((void *)before) &&
	       before != (unsigned long)&task->thread_node &&
	       read_word_nofault(&back, &((struct list_head *)before)->next) &&
	       back == (unsigned long)&task->thread_node;
}

#endif
