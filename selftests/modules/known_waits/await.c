// SPDX-License-Identifier: GPL-2.0
/* How a holder knows that its waiters are queued, and so that their waits have begun. */
#include <linux/delay.h>

#include "internal.h"

static struct task_struct *arrived(const struct known_waiter *waiter)
{
	/* Pairs with wait_round(). */
	return smp_load_acquire(&waiter->task);
}

/* Once it has arrived, a waiter can sleep nowhere but in the lock. */
static bool has_slept(const struct known_waiter *waiter)
{
	struct task_struct *task = arrived(waiter);

	return task && READ_ONCE(task->nvcsw) != waiter->sleeps;
}

/* Returns the only waiter, or NULL if the holder was killed first. */
struct task_struct *known_await_arrival(struct known_stage *stage)
{
	known_spin_until(arrived(stage->waiters));
	return arrived(stage->waiters);
}

/* The holder sleeps too: waiters would spin for as long as it ran. */
void known_await_sleepers(struct known_stage *stage)
{
	unsigned int i;

	for (i = 0; i < stage->round.waiters; i++)
		while (!has_slept(&stage->waiters[i]) && !fatal_signal_pending(current))
			usleep_range(200, 300);
}

void known_await_rwlock(struct known_stage *stage, rwlock_t *lock)
{
	known_spin_until(known_rwlock_has_spinner(lock) || has_slept(stage->waiters));
}

void known_await_spinner(arch_spinlock_t *lock)
{
	known_spin_until(atomic_read(&lock->val) & _Q_TAIL_MASK);
}

/*
 * The first to wait for a spinlock sets its pending bit and spins untraced; only later ones queue.
 * By setting that bit the holder stands in for the first, so that the waiter is the only one to
 * wait, whichever event source is watching.
 */
void known_crowd(arch_spinlock_t *lock)
{
	atomic_or(_Q_PENDING_VAL, &lock->val);
}

void known_uncrowd(arch_spinlock_t *lock)
{
	atomic_andnot(_Q_PENDING_VAL, &lock->val);
}

void known_hold_crowded(raw_spinlock_t *lock) __acquires(lock)
{
	raw_spin_lock(lock);
	known_crowd(&lock->raw_lock);
}

void known_release_crowded(raw_spinlock_t *lock) __releases(lock)
{
	known_uncrowd(&lock->raw_lock);
	raw_spin_unlock(lock);
}

/* A sleeper that is woken for nothing takes the lock's @inner spinlock to find that out. */
void known_await_nested(struct known_stage *stage, arch_spinlock_t *inner)
{
	known_await_sleepers(stage);
	if (fatal_signal_pending(current))
		return;
	preempt_disable();
	arch_spin_lock(inner);
	known_crowd(inner);
	wake_up_process(stage->waiters->task);
	known_await_spinner(inner);
	stage->waiters->sleeps = READ_ONCE(stage->waiters->task->nvcsw);
	known_uncrowd(inner);
	arch_spin_unlock(inner);
	preempt_enable();
	/* A release wakes no waiter that is still running, and so would not name the holder. */
	known_await_sleepers(stage);
}
