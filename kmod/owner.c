// SPDX-License-Identifier: GPL-2.0
/* Who holds a lock. */
#include <linux/mutex.h>
#include <linux/pid_namespace.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/uaccess.h>

#include "compat/compat.h"
#include "owner.h"

/* No lock keeps more than three flags in the low bits of its owner field. */
#define OWNER_FLAGS 7UL
#define RWSEM_READER_OWNED 1UL

static unsigned long rt_mutex_owner_field(struct rt_mutex_base *lock)
{
	return (unsigned long)READ_ONCE(lock->owner);
}

static unsigned long owner_field(void *lock, enum lockstat_type type)
{
	unsigned long owner __maybe_unused;

	switch (type) {
	case LOCKSTAT_TYPE_RT_MUTEX:
		return rt_mutex_owner_field(lock);
#ifdef CONFIG_PREEMPT_RT
	case LOCKSTAT_TYPE_RWLOCK_RT_READ:
		/* A writer holds the rt-mutex. It waits as RWLOCK_RT_WRITE only for readers. */
		return rt_mutex_owner_field(&((struct rwbase_rt *)lock)->rtmutex);
#else
	case LOCKSTAT_TYPE_MUTEX:
		return atomic_long_read(&((struct mutex *)lock)->owner);
	case LOCKSTAT_TYPE_RWSEM_READ:
	case LOCKSTAT_TYPE_RWSEM_WRITE:
		/* Readers leave only a hint of who was there once. */
		owner = atomic_long_read(&((struct rw_semaphore *)lock)->owner);
		return owner & RWSEM_READER_OWNED ? 0 : owner;
#endif
	default:
		return 0;
	}
}

/**
 * lockstat_owner() - find the task that holds a lock
 * @lock: the lock, which must stay in existence
 * @type: how it is being waited for
 *
 * Return: the holder, valid until the caller's rcu_read_unlock(), or NULL.
 */
struct task_struct *lockstat_owner(void *lock, enum lockstat_type type)
{
	struct task_struct *owner = (struct task_struct *)(owner_field(lock, type) & ~OWNER_FLAGS);
	pid_t pid;

	/*
	 * A task can exit and leave a lock for another to release, so the field
	 * may point at freed memory. Believe it only if the pid table agrees.
	 */
	if (!owner || copy_from_kernel_nofault(&pid, &owner->pid, sizeof(pid)))
		return NULL;
	return pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID) == owner ? owner : NULL;
}
