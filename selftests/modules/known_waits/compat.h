/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that the module is built for. */
#ifndef KNOWN_COMPAT_H
#define KNOWN_COMPAT_H

#include <linux/rbtree.h>
#include <linux/rtmutex.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>

/* It is the first member, but since 5.15 that of an embedded struct rt_mutex_base. */
static inline arch_spinlock_t *known_rt_mutex_inner(struct rt_mutex *lock)
{
	return &((raw_spinlock_t *)lock)->raw_lock;
}

/* What a task holds in exec, and what /proc takes to show that task's stack. */
#ifdef HAVE_EXEC_UPDATE_LOCK
#define known_exec_lock() down_write_killable(&current->signal->exec_update_lock)
#define known_exec_unlock() up_write(&current->signal->exec_update_lock)
#else
#define known_exec_lock() mutex_lock_killable(&current->signal->cred_guard_mutex)
#define known_exec_unlock() mutex_unlock(&current->signal->cred_guard_mutex)
#endif

#ifdef CONFIG_PREEMPT_RT

/* A rwlock is built on an rt-mutex, whose waiters may spin instead of sleeping. */
static inline bool known_rwlock_has_spinner(rwlock_t *lock)
{
	return !RB_EMPTY_ROOT(&lock->rwbase.rtmutex.waiters.rb_root);
}

static inline arch_spinlock_t *known_rwlock_queue(rwlock_t *lock)
{
	return NULL;
}

#else

static inline arch_spinlock_t *known_rwlock_queue(rwlock_t *lock)
{
	return &lock->raw_lock.wait_lock;
}

static inline bool known_rwlock_has_spinner(rwlock_t *lock)
{
	return arch_spin_is_locked(known_rwlock_queue(lock));
}

#endif

#endif
