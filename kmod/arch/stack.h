/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_STACK_H
#define LOCKSTAT_ARCH_STACK_H

#include <linux/sched.h>

/* All kernel text lies in the top 2 GiB, so a return address sign-extends from this. */
typedef s32 lockstat_frame_t;

static inline unsigned long lockstat_frame_address(lockstat_frame_t frame)
{
	return (long)frame;
}

int lockstat_stack_init(void);
void lockstat_stack_exit(void);
bool lockstat_stack_is_cached(void);
size_t lockstat_stack_bytes(void);
void lockstat_stack_save(unsigned long *origin, lockstat_frame_t *frames, unsigned int depth);
bool lockstat_sleeper_stack(struct task_struct *task, lockstat_frame_t *frames, unsigned int depth);

#endif
