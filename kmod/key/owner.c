// SPDX-License-Identifier: GPL-2.0
/* Who holds a lock. */
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/pid_namespace.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/uaccess.h>

#include "compat/compat.h"
#include "key/owner.h"

/* No lock keeps more than three flags in the low bits of its owner field. */
#define OWNER_FLAGS 7UL
#define RWSEM_READER_OWNED 1UL

/* Where a lock records its holder, or NULL. */
static void *owner_field(void *lock, enum lockstat_type type)
{
	switch (type) {
	case LOCKSTAT_TYPE_RT_MUTEX:
		return &((struct rt_mutex_base *)lock)->owner;
#ifdef CONFIG_PREEMPT_RT
	case LOCKSTAT_TYPE_RWLOCK_RT_READ:
		/* A writer holds the rt-mutex. It waits as RWLOCK_RT_WRITE only for readers. */
		return &((struct rwbase_rt *)lock)->rtmutex.owner;
#else
	case LOCKSTAT_TYPE_MUTEX:
		return &((struct mutex *)lock)->owner;
	case LOCKSTAT_TYPE_RWSEM_READ:
	case LOCKSTAT_TYPE_RWSEM_WRITE:
		return &((struct rw_semaphore *)lock)->owner;
#endif
	default:
		return NULL;
	}
}

/* For a pointer that may be to freed memory: returns it only if the pid table agrees. */
struct task_struct *lockstat_task_if_alive(struct task_struct *task)
{
	pid_t pid;

	/* What a freed lock has for an owner could even point at a device's registers. */
	if (!task || !virt_addr_valid(&task->pid) ||
	    copy_from_kernel_nofault(&pid, &task->pid, sizeof(pid)))
		return NULL;
	return pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID) == task ? task : NULL;
}

/**
 * lockstat_owner() - find the task that holds a lock
 * @lock: the lock; unless the caller is waiting for it, it may have been freed
 * @type: how it is being waited for
 *
 * Return: the holder, valid until the caller's rcu_read_unlock(), or NULL.
 */
struct task_struct *lockstat_owner(void *lock, enum lockstat_type type)
{
	void *field = owner_field(lock, type);
	unsigned long owner;

	if (!field || copy_from_kernel_nofault(&owner, field, sizeof(owner)))
		return NULL;
	/* Readers leave only a hint of who was there once. */
	if ((type == LOCKSTAT_TYPE_RWSEM_READ || type == LOCKSTAT_TYPE_RWSEM_WRITE) &&
	    owner & RWSEM_READER_OWNED)
		return NULL;
	/* A task can exit and leave its lock for another to release. */
	return lockstat_task_if_alive((struct task_struct *)(owner & ~OWNER_FLAGS));
}

/* Fills in what @owner is doing and, if it is off the CPU, where. */
void lockstat_owner_observe(struct lockstat_key *key, struct task_struct *owner)
{
	memset(key->owner_frames, 0, sizeof(key->owner_frames));
	key->owner_origin = LOCKSTAT_ORIGIN_NONE;

	if (!owner)
		key->owner_state = LOCKSTAT_OWNER_STATE_UNKNOWN;
	else if (READ_ONCE(owner->on_cpu))
		key->owner_state = LOCKSTAT_OWNER_RUNNING;
	else if (task_is_running(owner))
		key->owner_state = LOCKSTAT_OWNER_PREEMPTED;
	else
		key->owner_state = LOCKSTAT_OWNER_ASLEEP;

	if (!owner || !lockstat_sleeper_stack(owner, key->owner_frames, LOCKSTAT_MAX_FRAMES))
		return;

	/* It may have let go of the lock and gone to sleep since we found it. */
	if (lockstat_owner((void *)lockstat_lock_address(key->lock), key->type) == owner)
		key->owner_origin = LOCKSTAT_ORIGIN_SLEEP;
	else
		memset(key->owner_frames, 0, sizeof(key->owner_frames));
}
