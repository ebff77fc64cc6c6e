// SPDX-License-Identifier: GPL-2.0
/* One task's turn at a lock, and its account of that. */
#include <linux/delay.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

#include "internal.h"

/* Killing a test that is stuck must end it. */
#define nap_until(condition)                                           \
	do {                                                           \
		while (!(condition) && !fatal_signal_pending(current)) \
			usleep_range(500, 600);                        \
	} while (0)

#define run_until(condition)                                           \
	do {                                                           \
		while (!(condition) && !fatal_signal_pending(current)) \
			cond_resched();                                \
	} while (0)

struct asker {
	struct list_head node;
	struct task_struct *task;
	unsigned long sleeps; /* its voluntary context switches before it asked */
};

static bool has_slept(const struct asker *asker)
{
	return READ_ONCE(asker->task->nvcsw) != asker->sleeps;
}

static unsigned int count_askers(struct turns_lock *lock, bool only_sleepers)
{
	const struct asker *asker;
	unsigned int count = 0;

	raw_spin_lock(&lock->guard);
	list_for_each_entry(asker, &lock->askers, node)
		count += !only_sleepers || has_slept(asker);
	raw_spin_unlock(&lock->guard);
	return count;
}

void turns_add_progress(struct turns_lock *lock, struct turns_progress *progress)
{
	/* In this order no task is counted twice. */
	progress->takes += READ_ONCE(lock->takes);
	progress->failures += READ_ONCE(lock->failures);
	progress->sleepers += count_askers(lock, true);
	progress->holders += atomic_read(&lock->holders);
	progress->lurkers += READ_ONCE(lock->has_lurker);
}

void turns_poke(struct turns_lock *lock)
{
	const struct asker *asker;

	raw_spin_lock(&lock->guard);
	list_for_each_entry(asker, &lock->askers, node)
		wake_up_process(asker->task);
	raw_spin_unlock(&lock->guard);
}

/*
 * The scheduler's sum is only as new as its last look at the task. Its clock is a fixed way from
 * local_clock() on each CPU, so two of these tell how long a pinned task has run.
 */
static u64 cpu_time_ns(void)
{
	u64 ns;

	local_irq_disable();
	ns = current->se.sum_exec_runtime + local_clock() - current->se.exec_start;
	local_irq_enable();
	return ns;
}

static void await_cue(struct turns_lock *lock, u32 flags)
{
	if (flags & TURN_FOLLOWS)
		nap_until(atomic_read(&lock->holders));
	if (flags & TURN_POUNCES) {
		WRITE_ONCE(lock->has_lurker, true);
		if (wait_for_completion_killable(&lock->released))
			WRITE_ONCE(lock->has_lurker, false);
	}
}

static void ask(struct turns_lock *lock, struct turn *turn)
{
	struct asker asker = { .task = current, .sleeps = current->nvcsw };

	raw_spin_lock(&lock->guard);
	list_add_tail(&asker.node, &lock->askers);
	raw_spin_unlock(&lock->guard);

	turn->cpu_ns = cpu_time_ns();
	turn->asked_ns = ktime_get_ns();
	turn->failed = !!known_turn_takes(lock, &turn->plan);
	turn->answered_ns = ktime_get_ns();
	turn->cpu_ns = cpu_time_ns() - turn->cpu_ns;
	turn->released_ns = turn->answered_ns;
	turn->slept = has_slept(&asker);

	raw_spin_lock(&lock->guard);
	list_del(&asker.node);
	WRITE_ONCE(lock->takes, lock->takes + !turn->failed);
	WRITE_ONCE(lock->failures, lock->failures + turn->failed);
	raw_spin_unlock(&lock->guard);
}

static bool is_open(struct turns_stage *stage, const struct turn_plan *plan)
{
	return READ_ONCE(stage->open_gate) >= plan->gate;
}

static noinline __noclone void known_turn_runs(struct turns_stage *stage, struct turns_lock *lock,
					       const struct turn_plan *plan)
{
	u64 end_ns;

	run_until(is_open(stage, plan));
	run_until(!plan->queue || !list_empty(&lock->askers));
	run_until(count_askers(lock, false) >= plan->queue);
	end_ns = ktime_get_ns() + (u64)plan->hold_us * NSEC_PER_USEC;
	run_until(ktime_get_ns() >= end_ns);
}

static noinline __noclone void known_turn_sleeps(struct turns_stage *stage, struct turns_lock *lock,
						 const struct turn_plan *plan)
{
	if (wait_event_killable(stage->gates, is_open(stage, plan)))
		return;
	nap_until(!plan->queue || count_askers(lock, true) >= plan->queue);
	if (plan->hold_us)
		usleep_range(plan->hold_us, plan->hold_us + 50);
	barrier(); /* a tail call would leave no frame */
}

static void release(struct turns_lock *lock, struct turn *turn)
{
	bool has_lurker = xchg(&lock->has_lurker, false);

	atomic_dec(&lock->holders);
	/* The waiter that this wakes must not run before the lurker can. */
	if (has_lurker)
		preempt_disable();
	turn->released_ns = ktime_get_ns();
	known_turn_releases(lock, turn->plan.flags);
	if (has_lurker) {
		complete(&lock->released);
		preempt_enable();
	}
}

int turns_take(struct turns_stage *stage, struct turn *turn)
{
	const struct turn_plan *plan = &turn->plan;
	struct turns_lock *lock;
	unsigned int takes;

	if (plan->lock >= stage->nr_locks)
		return -EINVAL;
	lock = &stage->locks[plan->lock];

	await_cue(lock, plan->flags);
	ask(lock, turn);
	if (turn->failed)
		return 0;

	atomic_inc(&lock->holders);
	if (plan->flags & TURN_BUSY)
		known_turn_runs(stage, lock, plan);
	else
		known_turn_sleeps(stage, lock, plan);
	takes = READ_ONCE(lock->takes);
	release(lock, turn);
	nap_until(READ_ONCE(lock->takes) != takes || list_empty(&lock->askers));
	return 0;
}
