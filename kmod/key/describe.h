/* SPDX-License-Identifier: GPL-2.0 */
/* Filling in the key of a wait from the tasks in it. It is inline, since each begin runs it. */
#ifndef LOCKSTAT_KEY_DESCRIBE_H
#define LOCKSTAT_KEY_DESCRIBE_H

#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "arch/generation.h"
#include "compat/compat.h"
#include "key/context.h"
#include "key/owner.h"
#include "key/slab.h"
#include "key/task.h"
#include "key/types.h"

/* @lock is being waited for, which keeps its memory from changing hands. */
static __always_inline void lockstat_describe_lock(struct lockstat_key *key, void *lock)
{
	key->lock = (unsigned long)lock;
	if (lockstat_in_linear_map(lock))
		lockstat_slab_describe(key, lock);
	else
		key->site = lockstat_generation((unsigned long)lock);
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

/* The caller holds rcu_read_lock(). */
static inline void lockstat_make_id_local(struct lockstat_task *task, struct pid_namespace *ns)
{
	lockstat_set_local_id(task, lockstat_local_id(task->id, ns));
}

/* @task has its local id, and so no name that its namespace may not see. */
static inline void lockstat_describe_namesakes(struct lockstat_task *to,
					       const struct lockstat_task *task)
{
	*to = (struct lockstat_task){ task->id >= 0 ? LOCKSTAT_TASK_ANY : task->id,
				      task->reserved };
	/* Before 5.17 a name has the rest of an older one behind it. */
	memcpy(to->comm, task->comm, strnlen(task->comm, sizeof(to->comm) - 1));
}

/* Fills in the coarser forms of the lock and the waiter. */
static inline void lockstat_describe_coarsely(struct lockstat_key *key)
{
	u64 role = key->lock & LOCKSTAT_ROLE_MASK;
	bool of_one_type = lockstat_site_traits(key->site) & LOCKSTAT_SITE_OF_ONE_TYPE;

	key->name = role || of_one_type ? role : key->lock;
	lockstat_describe_namesakes(&key->comm, &key->thread);
}

/* @depth fills whole words. */
static __always_inline void lockstat_describe_no_stack(struct lockstat_key *key, u32 depth)
{
	u64 *word = (u64 *)key->frames, *end = (u64 *)(key->frames + depth);

	key->generation = 0;
	key->stack_serial = 0;
	/* Too few to be worth a call to memset(). */
	while (word < end)
		WRITE_ONCE(*word++, 0);
}

/* @held_by is from lockstat_held_by(). The caller has interrupts off, so no task is freed. */
static __always_inline void lockstat_describe_holder(struct lockstat_task *to,
						     unsigned long held_by)
{
	struct task_struct *task = (struct task_struct *)held_by;

	if (task != current && unlikely(!lockstat_task_is_listed(task))) {
		rcu_read_lock();
		task = held_by > LOCKSTAT_HELD_BY_READERS ? lockstat_task_if_alive(task) : NULL;
		rcu_read_unlock();
	}
	if (likely(task)) {
		lockstat_describe_task(to, task->pid, task);
		lockstat_set_basis(to, LOCKSTAT_BASIS_HELD);
	} else {
		lockstat_describe_nobody(to, LOCKSTAT_TASK_UNKNOWN);
	}
}

static __always_inline void lockstat_describe_waiter(struct lockstat_key *key,
						     struct task_struct *task, u32 parts)
{
	if (parts & LOCKSTAT_KEY_THREAD)
		lockstat_describe_task(&key->thread, task->pid, task);
	if (likely(!(parts & (LOCKSTAT_KEY_PROCESS | lockstat_waiter_keys()))))
		return;

	rcu_read_lock();
	lockstat_describe_task(&key->process, task->tgid, lockstat_leader_of(task));
#define FILL(name, member, form, value) \
	((parts) & (LOCKSTAT_KEY_##name) ? key->member = (value) : 0)
	LOCKSTAT_WAITER_FIELDS(FILL);
#undef FILL
	rcu_read_unlock();
}

static __always_inline void lockstat_describe_interrupt(struct lockstat_key *key)
{
	lockstat_describe_nobody(&key->thread, LOCKSTAT_TASK_INTERRUPT);
	lockstat_describe_nobody(&key->process, LOCKSTAT_TASK_INTERRUPT);
#define CLEAR(name, member, ...) (key->member = 0)
	LOCKSTAT_WAITER_FIELDS(CLEAR);
#undef CLEAR
}

/* Runs in the waiter, whose @key has its type and lock. Leaves stacks and holders to others. */
static __always_inline void lockstat_describe(struct lockstat_key *key, u32 parts,
					      enum lockstat_context context)
{
	if (parts & LOCKSTAT_KEY_CPU)
		key->cpu = smp_processor_id();
	if (parts & LOCKSTAT_KEY_OWNER)
		lockstat_describe_nobody(&key->owner, LOCKSTAT_TASK_UNKNOWN);
	if (context == LOCKSTAT_IN_TASK)
		lockstat_describe_waiter(key, current, parts);
	else
		lockstat_describe_interrupt(key);
}

#endif
