// SPDX-License-Identifier: GPL-2.0
/* The locks, and for each kind of wait how its holder and its waiter take one. */
#include <linux/mutex.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/semaphore.h>
#include <linux/ww_mutex.h>

#include "internal.h"

static DEFINE_MUTEX(known_mutex);
static DEFINE_MUTEX(known_killable_mutex);
static DEFINE_MUTEX(known_interruptible_mutex);
static DEFINE_WW_CLASS(known_ww_class);
static struct ww_mutex known_ww_mutex;
static DECLARE_RWSEM(known_rwsem);
static DEFINE_RT_MUTEX(known_rt_mutex);
static DEFINE_FREE_SEMAPHORE(known_semaphore);
DEFINE_STATIC_PERCPU_RWSEM(known_percpu_rwsem);
static DEFINE_RAW_SPINLOCK(known_spinlock);
static DEFINE_RWLOCK(known_rwlock);

/* The barriers prevent tail calls, which would leave the holder without a frame. */
#define DEFINE_HOLDER(name, take, drop)                           \
	static noinline __noclone void known_hold_##name(void)    \
	{                                                         \
		take;                                             \
		barrier();                                        \
	}                                                         \
	static noinline __noclone void known_release_##name(void) \
	{                                                         \
		drop;                                             \
		barrier();                                        \
	}

#define KIND(waiter, holder, ...)                                      \
	(&(const struct known_ops){ .wait = known_take_##waiter,       \
				    .hold = known_hold_##holder,       \
				    .release = known_release_##holder, \
				    __VA_ARGS__ })
#define SLEEPING_KIND(waiter, holder) KIND(waiter, holder, .await = known_await_sleepers)
#define FAILING_KIND(waiter, holder) \
	KIND(waiter, holder, .await = known_await_sleepers, .fails = true)
#define SPINNING_KIND(waiter, holder, how) KIND(waiter, holder, .await = how, .spins = true)

#define DROWSILY(take)                                 \
	({                                             \
		set_current_state(TASK_INTERRUPTIBLE); \
		sched_annotate_sleep();                \
		take;                                  \
		__set_current_state(TASK_RUNNING);     \
		0;                                     \
	})

/* clang-format off */
DEFINE_HOLDER(mutex, mutex_lock(&known_mutex), mutex_unlock(&known_mutex))
DEFINE_WAITER(mutex, SURELY(mutex_lock(&known_mutex)), mutex_unlock(&known_mutex))
DEFINE_WAITER(drowsy, DROWSILY(mutex_lock(&known_mutex)), mutex_unlock(&known_mutex))

DEFINE_HOLDER(killable, mutex_lock(&known_killable_mutex), mutex_unlock(&known_killable_mutex))
DEFINE_WAITER(killable, mutex_lock_killable(&known_killable_mutex),
	      mutex_unlock(&known_killable_mutex))

DEFINE_HOLDER(interruptible, mutex_lock(&known_interruptible_mutex),
	      mutex_unlock(&known_interruptible_mutex))
DEFINE_WAITER(interruptible, mutex_lock_interruptible(&known_interruptible_mutex),
	      mutex_unlock(&known_interruptible_mutex))

DEFINE_HOLDER(ww_mutex, WARN_ON(ww_mutex_lock(&known_ww_mutex, NULL)),
	      ww_mutex_unlock(&known_ww_mutex))

DEFINE_HOLDER(rwsem_read, down_read(&known_rwsem), up_read(&known_rwsem))
DEFINE_HOLDER(rwsem_write, down_write(&known_rwsem), up_write(&known_rwsem))
DEFINE_WAITER(rwsem_read, SURELY(down_read(&known_rwsem)), up_read(&known_rwsem))
DEFINE_WAITER(rwsem_write, SURELY(down_write(&known_rwsem)), up_write(&known_rwsem))
DEFINE_WAITER(rwsem_killable, down_write_killable(&known_rwsem), up_write(&known_rwsem))

DEFINE_HOLDER(rt_mutex, rt_mutex_lock(&known_rt_mutex), rt_mutex_unlock(&known_rt_mutex))
DEFINE_WAITER(rt_mutex, SURELY(rt_mutex_lock(&known_rt_mutex)), rt_mutex_unlock(&known_rt_mutex))
DEFINE_WAITER(rt_interruptible, rt_mutex_lock_interruptible(&known_rt_mutex),
	      rt_mutex_unlock(&known_rt_mutex))

DEFINE_HOLDER(semaphore, down(&known_semaphore), up(&known_semaphore))
DEFINE_WAITER(semaphore, SURELY(down(&known_semaphore)), up(&known_semaphore))
DEFINE_WAITER(sem_interruptible, down_interruptible(&known_semaphore), up(&known_semaphore))

DEFINE_HOLDER(percpu_write, percpu_down_write(&known_percpu_rwsem),
	      percpu_up_write(&known_percpu_rwsem))
DEFINE_WAITER(percpu_read, SURELY(percpu_down_read(&known_percpu_rwsem)),
	      percpu_up_read(&known_percpu_rwsem))
DEFINE_WAITER(percpu_write, SURELY(percpu_down_write(&known_percpu_rwsem)),
	      percpu_up_write(&known_percpu_rwsem))

DEFINE_HOLDER(spinlock, known_hold_crowded(&known_spinlock), known_release_crowded(&known_spinlock))
DEFINE_HOLDER(uncrowded, raw_spin_lock(&known_spinlock), raw_spin_unlock(&known_spinlock))
DEFINE_WAITER(spinlock, SURELY(raw_spin_lock(&known_spinlock)), raw_spin_unlock(&known_spinlock))

DEFINE_HOLDER(rwlock_read, read_lock(&known_rwlock), read_unlock(&known_rwlock))
DEFINE_HOLDER(rwlock_write, write_lock(&known_rwlock), write_unlock(&known_rwlock))
DEFINE_WAITER(rwlock_read, SURELY(read_lock(&known_rwlock)), read_unlock(&known_rwlock))
DEFINE_WAITER(rwlock_write, SURELY(write_lock(&known_rwlock)), write_unlock(&known_rwlock))

/* Without a context, a ww_mutex may take the slow path of a plain mutex. */
static noinline int known_take_ww_mutex(u64 *ns)
/* clang-format on */
{
	struct ww_acquire_ctx context;
	u64 start;
	int error;

	ww_acquire_init(&context, &known_ww_class);
	start = ktime_get_mono_fast_ns();
	error = ww_mutex_lock(&known_ww_mutex, &context);
	*ns = ktime_get_mono_fast_ns() - start;
	if (!error)
		ww_mutex_unlock(&known_ww_mutex);
	ww_acquire_fini(&context);
	return error;
}

static void await_spinlock(struct known_stage *stage)
{
	known_await_spinner(&known_spinlock.raw_lock);
}

static void await_first_spinner(struct known_stage *stage)
{
	known_spin_until(atomic_read(&known_spinlock.raw_lock.val) & ~_Q_LOCKED_MASK);
}

static void await_rwlock(struct known_stage *stage)
{
	known_await_rwlock(stage, &known_rwlock);
}

/* These two inner spinlocks have the address of the lock itself. */
static void await_in_semaphore(struct known_stage *stage)
{
	known_await_nested(stage, &known_semaphore.lock.raw_lock);
}

static void await_in_rt_mutex(struct known_stage *stage)
{
	known_await_nested(stage, known_rt_mutex_inner(&known_rt_mutex));
}

/* A rwlock's waiter goes straight for the inner spinlock, so that must be held beforehand. */
static void known_hold_rwlock_queue(void)
{
	known_hold_rwlock_write();
	arch_spin_lock(known_rwlock_queue(&known_rwlock));
	known_crowd(known_rwlock_queue(&known_rwlock));
}

static void await_in_rwlock(struct known_stage *stage)
{
	arch_spinlock_t *queue = known_rwlock_queue(&known_rwlock);

	known_await_spinner(queue);
	known_uncrowd(queue);
	arch_spin_unlock(queue);
}

static const struct known_ops nested_rwlock_ops = {
	.hold = known_hold_rwlock_queue,
	.await = await_in_rwlock,
	.release = known_release_rwlock_write,
	.wait = known_take_rwlock_read,
	.spins = true,
};

/* NULL where this kernel has no such wait. */
const struct known_ops *const known_kinds[KNOWN_NR_KINDS] = {
	[KNOWN_MUTEX] = SLEEPING_KIND(mutex, mutex),
	[KNOWN_MUTEX_KILLABLE] = SLEEPING_KIND(killable, killable),
	[KNOWN_MUTEX_INTERRUPTIBLE] = SLEEPING_KIND(interruptible, interruptible),
	[KNOWN_MUTEX_DROWSY] = SLEEPING_KIND(drowsy, mutex),
	[KNOWN_WW_MUTEX] = SLEEPING_KIND(ww_mutex, ww_mutex),
	[KNOWN_RWSEM_READ] = SLEEPING_KIND(rwsem_read, rwsem_write),
	[KNOWN_RWSEM_WRITE] = SLEEPING_KIND(rwsem_write, rwsem_write),
	[KNOWN_RWSEM_BEHIND_READER] = SLEEPING_KIND(rwsem_killable, rwsem_read),
	[KNOWN_RT_MUTEX] = SLEEPING_KIND(rt_mutex, rt_mutex),
	[KNOWN_SEMAPHORE] = SLEEPING_KIND(semaphore, semaphore),
	[KNOWN_PERCPU_READ] = SLEEPING_KIND(percpu_read, percpu_write),
	[KNOWN_PERCPU_WRITE] = SLEEPING_KIND(percpu_write, percpu_write),
	[KNOWN_FAILED_MUTEX] = FAILING_KIND(interruptible, interruptible),
	[KNOWN_FAILED_RT_MUTEX] = FAILING_KIND(rt_interruptible, rt_mutex),
	[KNOWN_FAILED_SEMAPHORE] = FAILING_KIND(sem_interruptible, semaphore),
	[KNOWN_SPINLOCK] = SPINNING_KIND(spinlock, spinlock, await_spinlock),
	[KNOWN_FIRST_SPINNER] = SPINNING_KIND(spinlock, uncrowded, await_first_spinner),
	[KNOWN_RWLOCK_READ] = SPINNING_KIND(rwlock_read, rwlock_write, await_rwlock),
	[KNOWN_RWLOCK_WRITE] = SPINNING_KIND(rwlock_write, rwlock_read, await_rwlock),
	[KNOWN_NESTED_SEMAPHORE] = KIND(semaphore, semaphore, .await = await_in_semaphore),
	[KNOWN_NESTED_RT_MUTEX] = KIND(rt_mutex, rt_mutex, .await = await_in_rt_mutex),
	[KNOWN_NESTED_RWLOCK] = IS_ENABLED(CONFIG_PREEMPT_RT) ? NULL : &nested_rwlock_ops,
	[KNOWN_SOFTIRQ] = &known_softirq_ops,
	[KNOWN_HARDIRQ] = &known_hardirq_ops,
	[KNOWN_NMI] = &known_nmi_ops,
	[KNOWN_INTERRUPTED] = &known_interrupted_ops,
};

void known_kinds_init(void)
{
	ww_mutex_init(&known_ww_mutex, &known_ww_class);
}

struct known_addresses known_addresses(void)
{
	return (struct known_addresses){
		.rt_mutex = (unsigned long)&known_rt_mutex,
		.semaphore = (unsigned long)&known_semaphore,
	};
}
