/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Return probes and the graph tracer replace a return address with a hook of their own. The
 * kernel's unwinder undoes that only in part, and never for us in another task's stack.
 */
#ifndef LOCKSTAT_ARCH_RETURN_HOOKS_H
#define LOCKSTAT_ARCH_RETURN_HOOKS_H

#include <linux/sched.h>

#include "compat/compat.h"

void lockstat_return_hooks_init(void);
/* @task is the current one, or is off the CPU and kept from being freed. */
bool lockstat_may_be_hooked(struct task_struct *task);
/* Returns the true address, or 0. @frame is what the architecture's tracers know a call by. */
unsigned long lockstat_hooked_return(struct task_struct *task, unsigned long frame);

/* Returns 0 on a fault. A list's poison is no address at all, and would draw a warning. */
static inline unsigned long lockstat_try_word(const void *address)
{
	unsigned long word;

	if ((unsigned long)address < PAGE_OFFSET || !read_word_nofault(&word, address))
		return 0;
	return word;
}

#endif
