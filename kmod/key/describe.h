/* SPDX-License-Identifier: GPL-2.0 */
/* Filling in the key of a wait as it begins. This is part of the hot path in wait.c. */
#ifndef LOCKSTAT_KEY_DESCRIBE_H
#define LOCKSTAT_KEY_DESCRIBE_H

#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "compat/compat.h"
#include "control/control.h"
#include "key/owner.h"
#include "key/types.h"

/* Returns the lock's address with its role. */
static __always_inline u64 lockstat_describe_lock(void *lock)
{
	/* These only work out addresses, so a NULL mm or sighand does no harm. */
	if (unlikely(lock - offsetof(struct mm_struct, mmap_lock) == current->mm))
		return (unsigned long)lock | LOCKSTAT_ROLE_MMAP_LOCK;
	if (unlikely(lock - offsetof(struct sighand_struct, siglock) ==
		     rcu_access_pointer(current->sighand)))
		return (unsigned long)lock | LOCKSTAT_ROLE_SIGLOCK;
	return (unsigned long)lock;
}

/* Turns a global id into @ns's. The caller holds rcu_read_lock(). */
static inline s32 lockstat_local_id(s32 id, struct pid_namespace *ns)
{
	if (id <= 0 || ns == &init_pid_ns)
		return id;
	return pid_nr_ns(find_pid_ns(id, &init_pid_ns), ns) ?: LOCKSTAT_TASK_FOREIGN;
}

static __always_inline void lockstat_describe_task(struct lockstat_task *to, pid_t id,
						   const struct task_struct *task)
{
	to->id = id;
	memcpy(to->comm, task->comm, sizeof(to->comm));
}

static __always_inline void lockstat_describe_nobody(struct lockstat_task *to, s32 why)
{
	*to = (struct lockstat_task){ .id = why };
}

/* A task from outside the namespace keeps its name to itself, too. */
static inline void lockstat_set_local_id(struct lockstat_task *task, s32 id)
{
	if (id == LOCKSTAT_TASK_FOREIGN)
		lockstat_describe_nobody(task, id);
	task->id = id;
}

static __always_inline void lockstat_describe_owner(struct lockstat_slot *slot)
{
	struct task_struct *owner;

	lockstat_describe_nobody(&slot->key.owner, LOCKSTAT_TASK_UNKNOWN);
	if (!lockstat_type_is(slot->key.type, LOCKSTAT_RECORDS_OWNER))
		return;

	rcu_read_lock();
	owner = lockstat_owner(slot->lock, slot->key.type);
	if (owner)
		lockstat_describe_task(&slot->key.owner, owner->pid, owner);
	rcu_read_unlock();
}

static __always_inline void lockstat_describe_waiter(struct lockstat_key *key, u32 parts)
{
	if (parts & LOCKSTAT_KEY_THREAD)
		lockstat_describe_task(&key->thread, current->pid, current);
	if (likely(!(parts & (LOCKSTAT_KEY_PROCESS | LOCKSTAT_KEY_CGROUP))))
		return;

	rcu_read_lock();
	/* A thread that is past release_task() may have outlived its leader. */
	lockstat_describe_task(&key->process, current->tgid,
			       pid_alive(current) ? current->group_leader : current);
	key->cgroup = cgroup_id(task_dfl_cgroup(current));
	rcu_read_unlock();
}

static __always_inline void lockstat_describe_interrupt(struct lockstat_key *key)
{
	lockstat_describe_nobody(&key->thread, LOCKSTAT_TASK_INTERRUPT);
	lockstat_describe_nobody(&key->process, LOCKSTAT_TASK_INTERRUPT);
	key->cgroup = 0;
}

static __always_inline void lockstat_describe_stack(struct lockstat_slot *slot, u32 depth)
{
	/* Deep enough for the other captures too, so that it is walked once. */
	slot->stack_depth = max(depth, READ_ONCE(lockstat_running.stack_depth));
	lockstat_stack_save(slot->origin, slot->key.frames, slot->stack_depth);
}

/* Fills in what @capture needs of the key, unless an earlier capture needed it too. */
static __always_inline void lockstat_describe(struct lockstat_slot *slot,
					      const struct lockstat_capture *capture,
					      enum lockstat_context context)
{
	u32 parts = capture->needs & ~slot->described;

	if (!parts)
		return;

	/* The stack may yet prove too short, and the owner's is left to the caller. */
	slot->described |= parts & ~LOCKSTAT_STACK_KEYS;
	if (parts & LOCKSTAT_KEY_STACK && capture->stack_depth > slot->stack_depth)
		lockstat_describe_stack(slot, capture->stack_depth);
	if (parts & LOCKSTAT_KEY_CPU)
		slot->key.cpu = smp_processor_id();
	if (parts & LOCKSTAT_KEY_OWNER)
		lockstat_describe_owner(slot);
	if (context == LOCKSTAT_IN_TASK)
		lockstat_describe_waiter(&slot->key, parts);
	else
		lockstat_describe_interrupt(&slot->key);
}

#endif
