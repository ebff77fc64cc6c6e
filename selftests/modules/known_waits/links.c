// SPDX-License-Identifier: GPL-2.0
/* Tasks that hold one lock and wait for another until killed: chains, and real deadlocks. */
#include <linux/delay.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/semaphore.h>

#include "internal.h"

static DEFINE_MUTEX(known_link_mutex);
static DECLARE_RWSEM(known_link_rwsem);
static DEFINE_FREE_SEMAPHORE(known_link_semaphore);
static DEFINE_MUTEX(known_brief_mutex);

static bool is_locked(enum known_link_lock lock)
{
	if (lock == KNOWN_LINK_SEMAPHORE)
		return !READ_ONCE(known_link_semaphore.count);
	return lock == KNOWN_LINK_MUTEX ? mutex_is_locked(&known_link_mutex) :
					  rwsem_is_locked(&known_link_rwsem);
}

static noinline __noclone int known_link_takes(enum known_link_lock lock)
{
	int error = 0;

	if (lock == KNOWN_LINK_MUTEX)
		error = mutex_lock_killable(&known_link_mutex);
	else if (lock == KNOWN_LINK_RWSEM)
		error = down_write_killable(&known_link_rwsem);
	else if (lock == KNOWN_LINK_SEMAPHORE)
		error = down_killable(&known_link_semaphore);
	else if (lock == KNOWN_LINK_EXEC)
		error = known_exec_lock();
	barrier(); /* a tail call would leave no frame */
	return error;
}

static noinline __noclone void known_link_drops(enum known_link_lock lock)
{
	if (lock == KNOWN_LINK_MUTEX)
		mutex_unlock(&known_link_mutex);
	else if (lock == KNOWN_LINK_RWSEM)
		up_write(&known_link_rwsem);
	else if (lock == KNOWN_LINK_SEMAPHORE)
		up(&known_link_semaphore);
	else if (lock == KNOWN_LINK_EXEC)
		known_exec_unlock();
	barrier();
}

static noinline __noclone void known_link_sleeps(void)
{
	while (!fatal_signal_pending(current)) {
		set_current_state(TASK_KILLABLE);
		schedule();
	}
}

/* The step is counted in here, or the task could be preempted on its way. */
static noinline __noclone void known_link_runs(struct known_stage *stage)
{
	atomic_inc(&stage->link_steps);
	while (!fatal_signal_pending(current))
		cond_resched();
}

static void stay(struct known_stage *stage, const struct known_link *link)
{
	if (link->wants) {
		while (!is_locked(link->wants) && !signal_pending(current))
			msleep_interruptible(1);
		atomic_inc(&stage->link_steps);
	}
	if (known_link_takes(link->wants))
		return;
	if (link->runs) {
		known_link_runs(stage);
	} else {
		atomic_inc(&stage->link_steps);
		known_link_sleeps();
	}
	known_link_drops(link->wants);
}

int known_link(struct known_stage *stage, const struct known_link *link)
{
	if (link->holds >= KNOWN_NR_LINK_LOCKS || link->wants >= KNOWN_LINK_EXEC)
		return -EINVAL;
	lockdep_off(); /* the deadlocks are meant */
	if (!known_link_takes(link->holds)) {
		stay(stage, link);
		known_link_drops(link->holds);
	}
	lockdep_on();
	return -EINTR;
}

noinline __noclone int known_hold_briefly(void)
{
	if (mutex_lock_killable(&known_brief_mutex))
		return -EINTR;
	usleep_range(20, 40);
	mutex_unlock(&known_brief_mutex);
	return 0;
}
