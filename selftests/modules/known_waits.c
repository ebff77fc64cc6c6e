// SPDX-License-Identifier: GPL-2.0
/* For tests only: makes waits whose lock, caller, waiter, holder and length are known. */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/sched/signal.h>
#include <linux/semaphore.h>

#include "known_waits.h"

static DEFINE_MUTEX(known_mutex);
static DECLARE_RWSEM(known_rwsem);
static DEFINE_RT_MUTEX(known_rt_mutex);
static struct semaphore known_semaphore = __SEMAPHORE_INITIALIZER(known_semaphore, 1);
DEFINE_STATIC_PERCPU_RWSEM(known_percpu_rwsem);

static DECLARE_COMPLETION(held);
static DECLARE_COMPLETION(served);
static struct task_struct __rcu *waiter;

/* The barrier prevents a tail call, which would leave the caller without a frame. */
#define DEFINE_CALLER(name, acquire, release, lock)  \
	static noinline void known_take_##name(void) \
	{                                            \
		acquire(&(lock));                    \
		barrier();                           \
	}                                            \
	static void known_drop_##name(void)          \
	{                                            \
		release(&(lock));                    \
	}

DEFINE_CALLER(mutex, mutex_lock, mutex_unlock, known_mutex)
DEFINE_CALLER(rwsem_read, down_read, up_read, known_rwsem)
DEFINE_CALLER(rwsem_write, down_write, up_write, known_rwsem)
DEFINE_CALLER(rt_mutex, rt_mutex_lock, rt_mutex_unlock, known_rt_mutex)
DEFINE_CALLER(semaphore, down, up, known_semaphore)
DEFINE_CALLER(percpu_read, percpu_down_read, percpu_up_read, known_percpu_rwsem)
DEFINE_CALLER(percpu_write, percpu_down_write, percpu_up_write, known_percpu_rwsem)

/* How to take and drop a kind of lock, and the kind whose holder makes it wait. */
static const struct kind {
	void (*take)(void);
	void (*drop)(void);
	enum known_kind blocker;
} kinds[KNOWN_NR_KINDS] = {
	[KNOWN_MUTEX] = { known_take_mutex, known_drop_mutex, KNOWN_MUTEX },
	[KNOWN_RWSEM_READ] = { known_take_rwsem_read, known_drop_rwsem_read, KNOWN_RWSEM_WRITE },
	[KNOWN_RWSEM_WRITE] = { known_take_rwsem_write, known_drop_rwsem_write, KNOWN_RWSEM_WRITE },
	[KNOWN_RT_MUTEX] = { known_take_rt_mutex, known_drop_rt_mutex, KNOWN_RT_MUTEX },
	[KNOWN_SEMAPHORE] = { known_take_semaphore, known_drop_semaphore, KNOWN_SEMAPHORE },
	[KNOWN_PERCPU_READ] = { known_take_percpu_read, known_drop_percpu_read,
				KNOWN_PERCPU_WRITE },
	[KNOWN_PERCPU_WRITE] = { known_take_percpu_write, known_drop_percpu_write,
				 KNOWN_PERCPU_WRITE },
};

/* Once it has announced itself, the waiter can sleep nowhere but in the lock. */
static bool waiter_is_queued(void)
{
	struct task_struct *task;
	bool queued;

	rcu_read_lock();
	task = rcu_dereference(waiter);
	queued = task && !READ_ONCE(task->on_rq);
	rcu_read_unlock();
	return queued;
}

static long known_hold(const struct kind *kind)
{
	kind->take();
	complete(&held);
	while (!waiter_is_queued() && !fatal_signal_pending(current))
		usleep_range(100, 200);
	usleep_range(KNOWN_HOLD_US, 2 * KNOWN_HOLD_US);
	kind->drop();
	/* Otherwise the next round could take the lock ahead of this round's waiter. */
	return wait_for_completion_killable(&served);
}

static long known_wait(const struct kind *kind)
{
	ktime_t start;
	long waited;

	if (wait_for_completion_killable(&held))
		return -EINTR;
	rcu_assign_pointer(waiter, current);
	start = ktime_get();
	kind->take();
	waited = ktime_us_delta(ktime_get(), start);
	RCU_INIT_POINTER(waiter, NULL);
	kind->drop();
	complete(&served);
	return waited;
}

static long known_ioctl(struct file *file, unsigned int command, unsigned long kind)
{
	if (kind >= KNOWN_NR_KINDS)
		return -EINVAL;
	switch (command) {
	case KNOWN_IOC_HOLD:
		return known_hold(&kinds[kinds[kind].blocker]);
	case KNOWN_IOC_WAIT:
		return known_wait(&kinds[kind]);
	}
	return -ENOTTY;
}

static const struct file_operations known_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = known_ioctl,
};

static struct miscdevice known_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "known_waits",
	.fops = &known_fops,
	.mode = 0600,
};
module_misc_device(known_device);

MODULE_DESCRIPTION("Known lock waits for lockstat's selftests");
MODULE_LICENSE("GPL");
