// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/sched/signal.h>

#include "capture/workqueue.h"
#include "compat/compat.h"
#include "wait/census.h"
#include "wait/slots.h"

/* For those that are born while the worker is on its way, and for the count's being rough. */
#define SPARE_TASKS 512
#define RETRY_DELAY HZ

static void grow_later(struct work_struct *work);
static void queue_growth(struct irq_work *kick);

static atomic_t nr_tasks;
static DEFINE_MUTEX(growth_lock);
static DECLARE_DELAYED_WORK(grower, grow_later);
/* PREEMPT_RT leaves other kinds to a thread, which stops before its CPU does. */
static struct irq_work kick = IRQ_WORK_INIT_HARD(queue_growth);

/* See lockstat_slot_take_away() for the fraction. */
static unsigned int slots_for(int tasks)
{
	return (max(tasks, 0) + SPARE_TASKS) / 3 * 4;
}

static void grow(void)
{
	mutex_lock(&growth_lock);
	/* While this is pending, further births do not bring it forward. */
	if (lockstat_slots_grow(slots_for(atomic_read(&nr_tasks))))
		queue_delayed_work(lockstat_workqueue, &grower, RETRY_DELAY);
	mutex_unlock(&growth_lock);
}

static void grow_later(struct work_struct *work)
{
	grow();
}

static void queue_growth(struct irq_work *kick)
{
	queue_delayed_work(lockstat_workqueue, &grower, 0);
}

/* Births and deaths are being reported already. If memory is short, waits are counted as lost. */
void lockstat_census_take(void)
{
	struct task_struct *process;
	int count = 0;

	atomic_set(&nr_tasks, 0);
	rcu_read_lock();
	for_each_process(process)
		count += get_nr_threads(process);
	rcu_read_unlock();
	atomic_add(count, &nr_tasks);
	grow();
}

void lockstat_census_birth(void)
{
	if (unlikely(slots_for(atomic_inc_return(&nr_tasks)) > lockstat_nr_slots()))
		irq_work_queue(&kick);
}

void lockstat_census_death(void)
{
	atomic_dec(&nr_tasks);
}

/* No handler may be running. */
void lockstat_census_exit(void)
{
	/* In this order, because a kick that is still on its way queues the work. */
	irq_work_sync(&kick);
	cancel_delayed_work_sync(&grower);
}
