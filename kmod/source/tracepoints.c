// SPDX-License-Identifier: GPL-2.0
/* The event source of kernels that have the lock contention tracepoints. */
#include <linux/sched/task_stack.h>

#include "arch/machine.h"
#include "compat/compat.h"
#include "source/source.h"
#include "wait/wait.h"

#ifdef HAVE_CONTENTION_TRACEPOINTS

/* The flags of contention_begin. They are ABI, but not every kernel's headers have them. */
#define SPIN BIT(0)
#define READ_SIDE BIT(1)
#define WRITE_SIDE BIT(2)
#define RT BIT(3)
#define PERCPU BIT(4)
#define MUTEX BIT(5)

static const u8 type_of_flags[MUTEX] = {
	[0] = LOCKSTAT_TYPE_SEMAPHORE,
	[SPIN] = LOCKSTAT_TYPE_SPINLOCK,
	[SPIN | READ_SIDE] = LOCKSTAT_TYPE_RWLOCK_READ,
	[SPIN | WRITE_SIDE] = LOCKSTAT_TYPE_RWLOCK_WRITE,
	[READ_SIDE] = LOCKSTAT_TYPE_RWSEM_READ,
	[WRITE_SIDE] = LOCKSTAT_TYPE_RWSEM_WRITE,
	[RT] = LOCKSTAT_TYPE_RT_MUTEX,
	[RT | READ_SIDE] = LOCKSTAT_TYPE_RWLOCK_RT_READ,
	[RT | WRITE_SIDE] = LOCKSTAT_TYPE_RWLOCK_RT_WRITE,
	[PERCPU | READ_SIDE] = LOCKSTAT_TYPE_PERCPU_RWSEM_READ,
	[PERCPU | WRITE_SIDE] = LOCKSTAT_TYPE_PERCPU_RWSEM_WRITE,
};

/*
 * A mutex fires contention_begin as it starts to spin, and again each time it
 * goes between sleeping and spinning, which only the first in its queue does. The
 * later ones must not start a wait whose real begin we missed or had no slot for.
 */
static bool mutex_wait_begins(struct mutex *lock, unsigned int flags)
{
	/* With lockdep there is no fast path. Free mutexes come this way, and may yet be lost. */
	if (!(flags & SPIN))
		return IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC);
	if (IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC) && !mutex_is_locked(lock))
		return false;

	/* A waiter's place in the queue is on its own stack. */
	return !object_is_on_stack(mutex_first_waiter(lock));
}

static void on_contention_begin(void *unused, void *lock, unsigned int flags)
{
	if (flags < MUTEX)
		lockstat_wait_begin(lock, type_of_flags[flags]);
	else if (flags & MUTEX && mutex_wait_begins(lock, flags))
		lockstat_wait_begin(lock, LOCKSTAT_TYPE_MUTEX);
}

static void on_contention_end(void *unused, void *lock, int result)
{
	lockstat_wait_end(lock);
}

/* The end is attached first and detached last, so that no begin goes without it. */
static const struct lockstat_hook hooks[] = {
	{ "contention_end", on_contention_end },
	{ "contention_begin", on_contention_begin },
	{},
};

static int tracepoints_init(void)
{
	if (lockstat_hooks_exist(hooks))
		return 0;
	pr_err("this kernel lacks the lock contention tracepoints that its headers declare\n");
	return -ENODEV;
}

static enum lockstat_coverage tracepoints_coverage(enum lockstat_type type)
{
	if (type == LOCKSTAT_TYPE_SPINLOCK && !lockstat_spinlocks_queue())
		return LOCKSTAT_HIDDEN_BY_HYPERVISOR;
	return LOCKSTAT_COVERED;
}

const struct lockstat_event_source lockstat_contention_source = {
	.id = LOCKSTAT_SOURCE_TRACEPOINTS,
	.types = LOCKSTAT_CONTENTION_TYPES,
	.coverage = tracepoints_coverage,
	.hooks = hooks,
	.init = tracepoints_init,
};

#endif
