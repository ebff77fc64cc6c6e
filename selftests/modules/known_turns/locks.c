// SPDX-License-Identifier: GPL-2.0
/* How each type of lock is taken and released. */
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "internal.h"

int turns_lock_init(struct turns_lock *lock, enum turns_type type)
{
	lock->type = type;
	raw_spin_lock_init(&lock->guard);
	INIT_LIST_HEAD(&lock->askers);
	init_completion(&lock->released);

	if (type == TURNS_MUTEX)
		mutex_init(&lock->mutex);
	else if (type == TURNS_RT_MUTEX)
		rt_mutex_init(&lock->rt_mutex);
	else if (type == TURNS_SEMAPHORE)
		sema_init(&lock->semaphore, 1);
	else if (type == TURNS_RWSEM)
		init_rwsem(&lock->rwsem);
	else
		return percpu_init_rwsem(&lock->percpu_rwsem);
	return 0;
}

void turns_lock_destroy(struct turns_lock *lock)
{
	if (lock->type == TURNS_PERCPU_RWSEM)
		percpu_free_rwsem(&lock->percpu_rwsem);
}

static bool try_to_take(struct turns_lock *lock)
{
	if (lock->type == TURNS_MUTEX)
		return mutex_trylock(&lock->mutex);
	if (lock->type == TURNS_RT_MUTEX)
		return rt_mutex_trylock(&lock->rt_mutex);
	if (lock->type == TURNS_SEMAPHORE)
		return !down_trylock(&lock->semaphore);
	return lock->type == TURNS_RWSEM && down_write_trylock(&lock->rwsem);
}

/* The barriers in these two prevent tail calls, which would leave them without a frame. */
noinline __noclone int known_turn_takes(struct turns_lock *lock, const struct turn_plan *plan)
{
	bool reads = plan->flags & TURN_READS;
	int error = 0;

	if (plan->flags & TURN_TRIES && !reads && try_to_take(lock))
		return 0;

	if (lock->type == TURNS_MUTEX)
		error = mutex_lock_interruptible(&lock->mutex);
	else if (lock->type == TURNS_RT_MUTEX)
		error = rt_mutex_lock_interruptible(&lock->rt_mutex);
	else if (lock->type == TURNS_SEMAPHORE && plan->timeout_ms)
		error = down_timeout(&lock->semaphore, msecs_to_jiffies(plan->timeout_ms));
	else if (lock->type == TURNS_SEMAPHORE)
		error = down_interruptible(&lock->semaphore);
	else if (lock->type == TURNS_RWSEM && reads)
		error = down_read_killable(&lock->rwsem);
	else if (lock->type == TURNS_RWSEM)
		error = down_write_killable(&lock->rwsem);
	else if (reads)
		percpu_down_read(&lock->percpu_rwsem);
	else
		percpu_down_write(&lock->percpu_rwsem);
	barrier();
	return error;
}

static void up_in_interrupt(void *semaphore)
{
	up(semaphore);
}

struct errand {
	struct work_struct work;
	struct semaphore *semaphore;
};

static void up_in_worker(struct work_struct *work)
{
	up(container_of(work, struct errand, work)->semaphore);
	barrier();
}

static void have_worker_release(struct semaphore *semaphore)
{
	struct errand errand = { .semaphore = semaphore };

	INIT_WORK_ONSTACK(&errand.work, up_in_worker);
	schedule_work(&errand.work);
	flush_work(&errand.work);
	destroy_work_on_stack(&errand.work);
}

noinline __noclone void known_turn_releases(struct turns_lock *lock, u32 flags)
{
	if (lock->type == TURNS_MUTEX)
		mutex_unlock(&lock->mutex);
	else if (lock->type == TURNS_RT_MUTEX)
		rt_mutex_unlock(&lock->rt_mutex);
	else if (lock->type == TURNS_SEMAPHORE && flags & TURN_RELEASED_BY_INTERRUPT)
		WARN_ON(smp_call_function_single(cpumask_any_but(cpu_online_mask,
								 raw_smp_processor_id()),
						 up_in_interrupt, &lock->semaphore, true));
	else if (lock->type == TURNS_SEMAPHORE && flags & TURN_RELEASED_BY_WORKER)
		have_worker_release(&lock->semaphore);
	else if (lock->type == TURNS_SEMAPHORE)
		up(&lock->semaphore);
	else if (lock->type == TURNS_RWSEM && flags & TURN_READS)
		up_read(&lock->rwsem);
	else if (lock->type == TURNS_RWSEM)
		up_write(&lock->rwsem);
	else if (flags & TURN_READS)
		percpu_up_read(&lock->percpu_rwsem);
	else
		percpu_up_write(&lock->percpu_rwsem);
	barrier();
}
