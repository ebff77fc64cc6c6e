/* SPDX-License-Identifier: GPL-2.0 */
/* What the module knows of each type of lock. */
#ifndef LOCKSTAT_KEY_TYPES_H
#define LOCKSTAT_KEY_TYPES_H

#include <linux/log2.h>
#include <linux/module.h> /* not every rtmutex.h stands alone */
#include <linux/mutex.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <uapi/lockstat.h>

#include "compat/compat.h"

/* Its waiter cannot leave the CPU. */
#define LOCKSTAT_SPINS BIT(0)
/* It keeps a pointer to its holder, with up to three flags in the low bits. */
#define LOCKSTAT_RECORDS_OWNER BIT(1)
/* The lowest of those flags says that readers hold it, and the pointer is only a hint. */
#define LOCKSTAT_MARKS_READERS BIT(2)
/* The third flag says that the lock is kept for that task, which has yet to wake up and take it. */
#define LOCKSTAT_MARKS_HANDOFF BIT(3)
/* Its waiter will share the lock with others. */
#define LOCKSTAT_SHARES BIT(4)

#define LOCKSTAT_KERNEL_TYPES GENMASK(LOCKSTAT_NR_LOCK_TYPES - 1, 0)
#define LOCKSTAT_USER_TYPES GENMASK(LOCKSTAT_TYPE_CONDVAR, LOCKSTAT_FIRST_USER_TYPE)
#define LOCKSTAT_FUTEX_TYPES (LOCKSTAT_USER_TYPES & ~BIT(LOCKSTAT_TYPE_FILE_LOCK))

/*
 * The types of lock that this kernel has. The rows are macros so that a wait
 * need not look anything up. Each is:
 *
 *	ROW(name after LOCKSTAT_TYPE_, traits, where in the lock the holder is)
 */
/* clang-format off */
#define LOCKSTAT_TYPES(ROW) (								\
	ROW(SPINLOCK, LOCKSTAT_SPINS, 0),						\
	ROW(RT_MUTEX, LOCKSTAT_RECORDS_OWNER, offsetof(struct rt_mutex_base, owner)),	\
	ROW(PERCPU_RWSEM_READ, LOCKSTAT_SHARES, 0),					\
	ROW(PERCPU_RWSEM_WRITE, 0, 0),							\
	ROW(SEMAPHORE, 0, 0),								\
	LOCKSTAT_CONFIGURED_TYPES(ROW))

#ifdef CONFIG_PREEMPT_RT
/* A writer holds the rt-mutex. It waits as RWLOCK_RT_WRITE only for readers. */
#define LOCKSTAT_CONFIGURED_TYPES(ROW) (						\
	ROW(RWLOCK_RT_READ, LOCKSTAT_RECORDS_OWNER | LOCKSTAT_SHARES,			\
	    offsetof(struct rwbase_rt, rtmutex.owner)),					\
	ROW(RWLOCK_RT_WRITE, 0, 0))
#else
#define LOCKSTAT_CONFIGURED_TYPES(ROW) (						\
	ROW(RWLOCK_READ, LOCKSTAT_SPINS | LOCKSTAT_SHARES, 0),				\
	ROW(RWLOCK_WRITE, LOCKSTAT_SPINS, 0),						\
	ROW(RWSEM_READ, LOCKSTAT_RECORDS_OWNER | LOCKSTAT_MARKS_READERS | LOCKSTAT_SHARES,	\
	    offsetof(struct rw_semaphore, owner)),					\
	ROW(RWSEM_WRITE, LOCKSTAT_RECORDS_OWNER | LOCKSTAT_MARKS_READERS,		\
	    offsetof(struct rw_semaphore, owner)),					\
	ROW(MUTEX, LOCKSTAT_RECORDS_OWNER | LOCKSTAT_MARKS_HANDOFF,			\
	    offsetof(struct mutex, owner)))
#endif
/* clang-format on */

/* Whether @type has a row with all of @traits. With constant traits it compiles to one test. */
static __always_inline bool lockstat_type_is(enum lockstat_type type, unsigned long traits)
{
	unsigned long types = 0;

#define ADD(name, has, at) (types |= (traits & (has)) == traits ? BIT(LOCKSTAT_TYPE_##name) : 0)
	LOCKSTAT_TYPES(ADD);
#undef ADD
	/* For the first few types, such as those that spin, a comparison is shorter still. */
	return is_power_of_2(types + 1) ? type < ilog2(types + 1) : types & BIT(type);
}

/* A reader of a PREEMPT_RT lock waits for the rt-mutex inside it, as its writers do. */
static __always_inline void *lockstat_awaited_part(void *lock, enum lockstat_type type)
{
#ifdef CONFIG_PREEMPT_RT
	if (type == LOCKSTAT_TYPE_RWLOCK_RT_READ)
		return &((struct rwbase_rt *)lock)->rtmutex;
#endif
	return lock;
}

static inline bool lockstat_type_in_kernel(enum lockstat_type type)
{
	return lockstat_type_is(type, 0);
}

#endif
