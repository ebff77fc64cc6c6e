// SPDX-License-Identifier: GPL-2.0
/*
 * Timing the lock slow paths by wrapping them.
 *
 * An ftrace handler diverts each call, as a live patch would, to a function
 * that calls the real one between a begin and an end. Unlike a kretprobe, that
 * takes no lock, has no pool to run out of, and leaves an ordinary frame that
 * every unwinder can follow. The price is that a waiter will return into this
 * module, which must stay until the last one has.
 */
#include <linux/hashtable.h>
#include <linux/sched.h>

#include "compat/compat.h"
#include "source/wrapper.h"
#include "wait/wait.h"

#ifndef HAVE_CONTENTION_TRACEPOINTS
#include "compat/ftrace.h"
/* Only after the checks in that header. */
#include "arch/divert.h"

#define DRAIN_POLL (HZ / 50)
#define DRAIN_POLLS_IN_SILENCE 100

typedef long slow_path_fn(void *lock, long second, long third, long fourth);

/* By address. It changes only while detached. */
static DEFINE_HASHTABLE(paths, 7);

static bool enabled __read_mostly;
static atomic_long_t missed;

/* A waiter can leave on another CPU, so only the sum means anything. */
static DEFINE_PER_CPU(long, in_flight);

static __always_inline int result_of(const struct lockstat_slow_path *path, long returned)
{
	if (path->outcome == LOCKSTAT_RETURNS_POINTER)
		return IS_ERR_VALUE(returned);
	return path->outcome == LOCKSTAT_RETURNS_ERRNO ? returned : 0;
}

/* The name shows in the stack of every task that sleeps on a lock. */
static long lockstat_timed_wait(void *lock, long second, long third, long fourth,
				const struct lockstat_slow_path *path)
{
	/* Past its call to ftrace, which would divert it again. */
	slow_path_fn *slow_path = lockstat_undiverted(path->address);
	long ret;

	/* Detaching does not wait for us, only for these sections, and then clears the slots. */
	rcu_read_lock_sched_notrace();
	if (likely(READ_ONCE(enabled)))
		lockstat_wait_begin(lock, (u8)second ? path->reader_type : path->type);
	rcu_read_unlock_sched_notrace();

	ret = slow_path(lock, second, third, fourth);

	rcu_read_lock_sched_notrace();
	if (likely(READ_ONCE(enabled)))
		lockstat_wait_end(lock, result_of(path, ret));
	rcu_read_unlock_sched_notrace();

	this_cpu_dec(in_flight);
	return ret;
}

static void notrace divert(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			   struct ftrace_regs *ftrace_regs)
{
	struct pt_regs *regs = ftrace_get_regs(ftrace_regs);
	struct lockstat_slow_path *path;

	/* The idle loop takes spinlocks, and so does a CPU on its way up or down. */
	if (unlikely(!rcu_is_watching() || !cpu_online(raw_smp_processor_id()))) {
		atomic_long_inc(&missed);
		return;
	}

	hash_for_each_possible(paths, path, node, (u32)ip) {
		if (likely(path->address == ip)) {
			/* Here, so that the count can only fall once ftrace has let go of us. */
			this_cpu_inc(in_flight);
			lockstat_divert(regs, lockstat_timed_wait, path);
			return;
		}
	}
}

/* One for all the paths, because unregistering each would take its own grace periods. */
static struct ftrace_ops ops = {
	.func = divert,
	.flags = FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_IPMODIFY | FTRACE_OPS_FL_PERMANENT |
		 FTRACE_OPS_FL_RECURSION_SAFE,
};

/* Chooses a path for the next attach. Fails with -EINVAL if ftrace cannot hook it. */
int lockstat_wrapper_add(struct lockstat_slow_path *path)
{
	int ret = ftrace_set_filter_ip(&ops, path->address, 0, hash_empty(paths));

	if (!ret)
		hash_add(paths, &path->node, (u32)path->address);
	return ret;
}

/* Forgets the chosen paths. Must be detached. */
void lockstat_wrapper_clear(void)
{
	hash_init(paths);
}

/* Wraps all the chosen paths or none. Fails with -EBUSY if someone else diverts one. */
int lockstat_wrapper_attach(void)
{
	/* To ftrace, no filter means every function. */
	return hash_empty(paths) ? -ENODEV : register_ftrace_function(&ops);
}

/* Not for a trial attach, which would open waits and never see them end. */
void lockstat_wrapper_enable(void)
{
	WRITE_ONCE(enabled, true);
}

/* Waiters may stay in the wrapper, but after a grace period they call nothing of ours. */
void lockstat_wrapper_detach(void)
{
	WRITE_ONCE(enabled, false);
	unregister_ftrace_function(&ops);
}

/* Returns how many calls went by unwrapped since it was last asked. */
unsigned long lockstat_wrapper_take_missed(void)
{
	return atomic_long_xchg(&missed, 0);
}

static long count_in_flight(void)
{
	unsigned int cpu;
	long count = 0;

	for_each_possible_cpu(cpu)
		count += READ_ONCE(per_cpu(in_flight, cpu));
	return count;
}

/* Waits until the wrapper's text can be freed. Must be detached. */
void lockstat_wrapper_drain(void)
{
	unsigned int polls = 0;
	long waiters;

	/* Polling spares every wait a wakeup test, and an idle sleep is no hung task. */
	while ((waiters = count_in_flight())) {
		if (++polls == DRAIN_POLLS_IN_SILENCE)
			pr_info("unloading once %ld tasks have stopped waiting for locks\n",
				waiters);
		schedule_timeout_idle(DRAIN_POLL);
	}

	/* The last waiter may be between its decrement and its return, even preempted there. */
	synchronize_rcu_tasks();
	ftrace_set_filter(&ops, NULL, 0, 1); /* frees its entries */
}

#endif
