/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a task waits, or an interrupt that landed on it. */
#ifndef LOCKSTAT_KEY_CONTEXT_H
#define LOCKSTAT_KEY_CONTEXT_H

#include <linux/preempt.h>
#include <linux/sched.h>

enum lockstat_context {
	LOCKSTAT_IN_TASK,
	LOCKSTAT_IN_SOFTIRQ,
	LOCKSTAT_IN_HARDIRQ,
	LOCKSTAT_IN_NMI,
	LOCKSTAT_NR_CONTEXTS,
};

/* Under PREEMPT_RT a softirq can sleep, is not in this count, and passes for its task. */
static __always_inline enum lockstat_context lockstat_context(void)
{
	unsigned int count = preempt_count();

	if (likely(!(count & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET))))
		return LOCKSTAT_IN_TASK;
	if (count & NMI_MASK)
		return LOCKSTAT_IN_NMI;
	return count & HARDIRQ_MASK ? LOCKSTAT_IN_HARDIRQ : LOCKSTAT_IN_SOFTIRQ;
}

/* Returns NULL for an interrupt. */
static __always_inline struct task_struct *lockstat_waiting_task(enum lockstat_context context)
{
	return context == LOCKSTAT_IN_TASK ? current : NULL;
}

#endif
