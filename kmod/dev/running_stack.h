/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_DEV_RUNNING_STACK_H
#define LOCKSTAT_DEV_RUNNING_STACK_H

#include "key/key.h"

struct lockstat_interrupts;

/* An owner that was running when we looked. */
struct lockstat_runner {
	pid_t pid; /* 0 for none */
	unsigned int cpu;
};

struct lockstat_interrupts *lockstat_interrupts_create(void);
bool lockstat_made_way_for_us(struct task_struct *owner,
			      const struct lockstat_interrupts *interrupts);
void lockstat_interrupt_owner(struct lockstat_key *key, struct lockstat_runner runner,
			      struct lockstat_interrupts *interrupts);
void lockstat_running_stacks_exit(void);

#endif
