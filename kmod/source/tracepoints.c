// SPDX-License-Identifier: GPL-2.0
/* The event source of kernels that have the lock contention tracepoints. */
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/spinlock.h>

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
static bool mutex_spin_begins_wait(struct mutex *lock)
{
	/* With lockdep there is no fast path. So free mutexes come this way too. */
	if (IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC) && !mutex_is_locked(lock))
		return false;

	/* A waiter's place in the queue is on its own stack. */
	return !object_is_on_stack(mutex_first_waiter(lock));
}

static void on_contention_begin(void *unused, void *lock, unsigned int flags)
{
	if (flags < MUTEX) {
		lockstat_wait_begin(lock, type_of_flags[flags]);
	} else if (flags == (MUTEX | SPIN)) {
		if (mutex_spin_begins_wait(lock))
			lockstat_wait_begin(lock, LOCKSTAT_TYPE_MUTEX);
		else
			lockstat_wait_spins(lock);
	} else if (flags == MUTEX) {
		/* With lockdep, a mutex that was free may yet be lost. */
		if (IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC))
			lockstat_wait_begin(lock, LOCKSTAT_TYPE_MUTEX);
		lockstat_wait_sleeps(lock);
	}
}

static void on_contention_end(void *unused, void *lock, int result)
{
	lockstat_wait_end(lock, result);
}

/* The end is attached first and detached last, so that no begin goes without it. */
static const struct lockstat_hook hooks[] = {
	LOCKSTAT_HOOK(contention_end, on_contention_end),
	LOCKSTAT_HOOK(contention_begin, on_contention_begin),
	{},
};

static arch_spinlock_t lockstat_trial_lock = __ARCH_SPIN_LOCK_UNLOCKED;
static bool spinlocks_queue __ro_after_init;

static void on_trial(void *unused, void *lock, unsigned int flags)
{
	if (lock == &lockstat_trial_lock)
		spinlocks_queue = true;
}

/*
 * In some guests spinlocks fall back to test-and-set, which raises no event. The kernel does not
 * export its choice, and its rules have changed many times, so we try one. Told that others are
 * ahead, the slow path goes to queue, finds the lock free and takes it.
 */
static int try_spinlock(void)
{
	static const struct lockstat_hook trial[] = { LOCKSTAT_HOOK(contention_begin, on_trial),
						      {} };
	unsigned int scope = memalloc_nofs_save(); /* see lockstat_sources_get() */
	int ret = lockstat_hooks_attach(trial);

	if (!ret) {
		preempt_disable();
		queued_spin_lock_slowpath(&lockstat_trial_lock, _Q_LOCKED_VAL | _Q_PENDING_VAL);
		arch_spin_unlock(&lockstat_trial_lock);
		preempt_enable();
		lockstat_hooks_detach(trial);
		tracepoint_synchronize_unregister();
	}
	memalloc_nofs_restore(scope);
	return ret;
}

static int tracepoints_init(void)
{
	if (lockstat_hooks_exist(hooks))
		return try_spinlock();
	pr_err("this kernel lacks the lock contention tracepoints that its headers declare\n");
	return -ENODEV;
}

static enum lockstat_coverage tracepoints_coverage(enum lockstat_type type)
{
	if (type == LOCKSTAT_TYPE_SPINLOCK && !spinlocks_queue)
		return LOCKSTAT_HIDDEN_BY_HYPERVISOR;
	return LOCKSTAT_COVERED;
}

const struct lockstat_event_source lockstat_contention_source = {
	.id = LOCKSTAT_SOURCE_TRACEPOINTS,
	.types = LOCKSTAT_KERNEL_TYPES,
	.coverage = tracepoints_coverage,
	.hooks = hooks,
	.init = tracepoints_init,
};

#endif
