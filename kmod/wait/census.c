// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/sched/signal.h>

#include "base/workqueue.h"
#include "compat/compat.h"
#include "wait/census.h"
#include "wait/slots.h"

/* For those that are born while the worker is on its way. */
#define SPARE_TASKS 512
#define MIN_BIRTHS_BETWEEN 128
#define RETRY_DELAY HZ

static void take_census_later(struct work_struct *work);
static void queue_census(struct irq_work *kick);

/*
 * Deaths are not counted, but found by the next census. The kernel tells of one long
 * after the task has left its lists, so a count that went both ways would drift.
 */
static atomic_long_t births;
static long next_census; /* at this many births */

static DEFINE_MUTEX(census_lock);
static DECLARE_DELAYED_WORK(census, take_census_later);
/* PREEMPT_RT leaves other kinds to a thread, which stops before its CPU does. */
static struct irq_work kick = IRQ_WORK_INIT_HARD(queue_census);

static unsigned int count_tasks(void)
{
	struct task_struct *process;
	unsigned int count = 0;

	rcu_read_lock();
	for_each_process(process)
		count += get_nr_threads(process);
	rcu_read_unlock();
	return count;
}

/* Births are being reported already. If memory is short, waits are counted as lost. */
void lockstat_census_take(void)
{
	unsigned int tasks, wanted;
	long born;

	mutex_lock(&census_lock);
	born = atomic_long_read(&births);
	tasks = count_tasks() + SPARE_TASKS;
	/* The more tasks there are to count, the rarer a census. */
	wanted = tasks + max_t(unsigned int, tasks / 16, MIN_BIRTHS_BETWEEN);

	/* A quarter of the slots stay free; see lockstat_slot_take_away(). */
	if (!lockstat_slots_grow(DIV_ROUND_UP(wanted, 3) * 4)) {
		WRITE_ONCE(next_census, born + lockstat_nr_slots() / 4 * 3 - tasks);
	} else {
		/* While this is pending, further births do not bring it forward. */
		queue_delayed_work(lockstat_workqueue, &census, RETRY_DELAY);
	}
	mutex_unlock(&census_lock);
}

static void take_census_later(struct work_struct *work)
{
	lockstat_census_take();
}

static void queue_census(struct irq_work *kick)
{
	queue_delayed_work(lockstat_workqueue, &census, 0);
}

/* For a handler. */
void lockstat_census_birth(void)
{
	if (unlikely(atomic_long_inc_return(&births) >= READ_ONCE(next_census)))
		irq_work_queue(&kick);
}

/* No handler may be running. */
void lockstat_census_exit(void)
{
	/* In this order, because a kick that is still on its way queues the work. */
	irq_work_sync(&kick);
	cancel_delayed_work_sync(&census);
}
