/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One capture's user stacks. Only user space can unwind them, and a copy for each wait would cost
 * more than all else. So the module notes the words of a new stack that point at code, its *marks*.
 * The return addresses are among them, so a stack with the same marks in the same places is the
 * same stack. One sample goes to the unwinder, whose verdict strikes off the marks that were only
 * left over, and says what kind of lock the stack waits for.
 */
#ifndef LOCKSTAT_APP_USER_STACKS_H
#define LOCKSTAT_APP_USER_STACKS_H

#include "app/stack_ring.h"
#include "app/view.h"

struct lockstat_user_stacks *lockstat_user_stacks_create(bool are_long, struct pid_namespace *ns);
void lockstat_user_stacks_destroy(struct lockstat_user_stacks *stacks);
size_t lockstat_user_stacks_bytes(const struct lockstat_user_stacks *stacks);
void lockstat_user_stacks_resample(struct lockstat_user_stacks *stacks);
int lockstat_user_stacks_judge(struct lockstat_user_stacks *stacks,
			       const struct lockstat_verdict *verdict);

/* These return an id, or 0 if the task has no stack that we may or can read. */
u32 lockstat_user_stack_of(struct lockstat_user_stacks *stacks, const struct lockstat_view *view,
			   const struct lockstat_request *request);
u32 lockstat_own_user_stack(struct lockstat_user_stacks *stacks, enum lockstat_occasion occasion);
u32 lockstat_user_stack_of_task(struct lockstat_user_stacks *stacks, struct task_struct *task);

#endif
