// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/uaccess.h>

#include "key/task.h"

/* By its id in the first namespace. */
struct task_struct *lockstat_find_task(pid_t pid)
{
	return pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
}

/* For a pointer that may be to freed memory: returns it only if the pid table agrees. */
struct task_struct *lockstat_task_if_alive(struct task_struct *task)
{
	pid_t pid;

	/* What a freed lock has for an owner could even point at a device's registers. */
	if (!task || !virt_addr_valid(&task->pid) ||
	    copy_from_kernel_nofault(&pid, &task->pid, sizeof(pid)))
		return NULL;
	return lockstat_find_task(pid) == task ? task : NULL;
}
