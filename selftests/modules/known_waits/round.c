// SPDX-License-Identifier: GPL-2.0
/* The parts that the holder, the waiters and the test play in a round. */
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "internal.h"

void known_stage_init(struct known_stage *stage)
{
	init_completion(&stage->started);
	init_completion(&stage->held);
	init_completion(&stage->queued);
	init_completion(&stage->may_end);
	init_completion(&stage->served);
	init_completion(&stage->ended);
}

static void forget_waiters(struct known_stage *stage)
{
	int i = atomic_xchg(&stage->arrivals, 0);

	while (i--) {
		put_task_struct(stage->waiters[i].task);
		stage->waiters[i].task = NULL;
	}
}

void known_stage_destroy(struct known_stage *stage)
{
	forget_waiters(stage);
	kvfree(stage->waiters);
}

/* The holder of a sleeping lock sleeps here from when its waiters are queued. */
static noinline __noclone void known_holder_sleeps(struct known_stage *stage)
{
	if (stage->stays_open) {
		complete(&stage->queued);
		if (wait_for_completion_killable(&stage->may_end))
			return;
	}
	if (stage->round.hold_us)
		usleep_range(stage->round.hold_us, stage->round.hold_us + 100);
	barrier(); /* a tail call would leave no frame */
}

/* Returns how long the waiters were kept. */
static u64 keep_waiting(struct known_stage *stage)
{
	u64 hold_ns = (u64)stage->round.hold_us * NSEC_PER_USEC;
	u64 start = ktime_get_mono_fast_ns();

	if (stage->ops->spins)
		known_spin_until(ktime_get_mono_fast_ns() - start >= hold_ns);
	else
		known_holder_sleeps(stage);
	return ktime_get_mono_fast_ns() - start;
}

/* As with the freezer's fake signal, nothing is left to deliver. */
static void signal_waiters(struct known_stage *stage)
{
	unsigned int i;

	for (i = 0; i < stage->round.waiters && !fatal_signal_pending(current); i++) {
		set_tsk_thread_flag(stage->waiters[i].task, TIF_SIGPENDING);
		wake_up_process(stage->waiters[i].task);
	}
}

static int await_served(struct known_stage *stage)
{
	unsigned int i;

	for (i = 0; i < stage->round.waiters; i++)
		if (wait_for_completion_killable(&stage->served))
			return -EINTR;
	return 0;
}

static void measure_round(struct known_stage *stage, u64 kept_ns)
{
	struct known_measure sum = { .count = stage->round.waiters, .min_ns = U64_MAX };
	const struct known_waiter *waiter;

	for (waiter = stage->waiters; waiter < stage->waiters + sum.count; waiter++) {
		sum.failed += !!waiter->error;
		sum.total_ns += waiter->ns;
		sum.least_ns += kept_ns;
		sum.min_ns = min(sum.min_ns, waiter->ns);
		sum.max_ns = max(sum.max_ns, waiter->ns);
	}
	stage->measure = sum;
}

static int hold_round(struct known_stage *stage)
{
	const struct known_ops *ops = stage->ops;
	unsigned int i;
	u64 kept_ns;
	int error;

	ops->hold();
	for (i = 0; i < stage->round.waiters; i++) {
		/* Thousands take seconds to wake. Only a sleeping lock has a second waiter. */
		if (i)
			cond_resched();
		complete(&stage->held);
	}
	ops->await(stage);
	kept_ns = keep_waiting(stage);
	if (ops->fails) {
		signal_waiters(stage);
		error = await_served(stage);
		ops->release();
	} else {
		ops->release();
		error = await_served(stage);
	}
	if (error || fatal_signal_pending(current))
		return -EINTR;
	measure_round(stage, kept_ns);
	forget_waiters(stage);
	complete(&stage->ended);
	return 0;
}

int known_hold(struct known_stage *stage)
{
	int error;

	do {
		error = wait_for_completion_interruptible(&stage->started);
		if (error || stage->quit)
			return error;
		error = hold_round(stage);
	} while (!error);
	return error;
}

static void wait_round(struct known_stage *stage)
{
	struct known_waiter *waiter = &stage->waiters[atomic_inc_return(&stage->arrivals) - 1];

	get_task_struct(current);
	waiter->sleeps = current->nvcsw;
	/* Pairs with arrived(): whoever sees the task sees its count of sleeps. */
	smp_store_release(&waiter->task, current);
	waiter->error = stage->ops->wait(&waiter->ns);
	complete(&stage->served);
}

int known_wait(struct known_stage *stage)
{
	int error;

	for (;;) {
		/* Return to user mode, which clears a fake signal, before it fails another wait. */
		if (signal_pending(current))
			return -ERESTARTNOINTR;
		error = wait_for_completion_interruptible(&stage->held);
		if (error || stage->quit)
			return error;
		wait_round(stage);
	}
}

static int make_room(struct known_stage *stage, unsigned int count)
{
	if (count <= stage->room)
		return 0;
	kvfree(stage->waiters);
	stage->waiters = kvcalloc(count, sizeof(*stage->waiters), GFP_KERNEL);
	stage->room = stage->waiters ? count : 0;
	return stage->waiters ? 0 : -ENOMEM;
}

int known_start(struct known_stage *stage, const struct known_round *round, bool stays_open)
{
	unsigned int max_waiters = round->kind < KNOWN_SPINLOCK ? KNOWN_MAX_WAITERS : 1;
	const struct known_ops *ops;

	if (round->kind >= KNOWN_NR_KINDS || !round->waiters || round->waiters > max_waiters)
		return -EINVAL;
	ops = known_kinds[round->kind];
	if (!ops)
		return -EOPNOTSUPP;
	if (stays_open && ops->spins)
		return -EINVAL;
	if (stage->ops || stage->quit)
		return -EBUSY;
	if (make_room(stage, round->waiters))
		return -ENOMEM;
	stage->round = *round;
	stage->ops = ops;
	stage->stays_open = stays_open;
	complete(&stage->started);
	return stays_open ? wait_for_completion_killable(&stage->queued) : 0;
}

int known_end(struct known_stage *stage)
{
	if (!stage->ops)
		return -EINVAL;
	if (stage->stays_open)
		complete(&stage->may_end);
	if (wait_for_completion_killable(&stage->ended))
		return -EINTR;
	stage->ops = NULL;
	return 0;
}

void known_quit(struct known_stage *stage)
{
	if (stage->ops)
		known_end(stage);
	stage->quit = true;
	complete_all(&stage->started);
	complete_all(&stage->held);
}
