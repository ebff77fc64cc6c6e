/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much of a wait for a sleeping lock burns a CPU. Such a wait begins as a spin, and a
 * source may say when it goes to sleep and spins again. A spell in which the task has slept
 * unannounced does not count, which makes the sum a lower bound.
 */
#ifndef LOCKSTAT_WAIT_SPIN_H
#define LOCKSTAT_WAIT_SPIN_H

#include <linux/sched.h>
#include <uapi/lockstat.h>

#include "compat/compat.h"

struct lockstat_spin {
	u64 total_ns; /* of earlier spells */
	u64 began_at; /* the present one, by lockstat_spin_clock() */
	u32 switches; /* of the task, as of then */
	bool is_on;
};

/* It stands still while the task is preempted. */
static __always_inline u64 lockstat_spin_clock(u64 waited_ns)
{
	return waited_ns - task_run_delay(current);
}

/* Only a mutex's spinner is sure to be runnable when it is preempted, and so to have that timed. */
static __always_inline u32 lockstat_untimed_switches(enum lockstat_type type)
{
	if (IS_ENABLED(CONFIG_SCHEDSTATS) && type == LOCKSTAT_TYPE_MUTEX)
		return current->nvcsw;
	return current->nvcsw + current->nivcsw;
}

static __always_inline void lockstat_spin_start(struct lockstat_spin *spin, enum lockstat_type type,
						u64 waited_ns)
{
	spin->began_at = lockstat_spin_clock(waited_ns);
	spin->switches = lockstat_untimed_switches(type);
	spin->is_on = true;
}

static __always_inline void lockstat_spin_stop(struct lockstat_spin *spin, enum lockstat_type type,
					       u64 waited_ns)
{
	spin->is_on = false;
	if (spin->switches == lockstat_untimed_switches(type))
		spin->total_ns += max_t(s64, lockstat_spin_clock(waited_ns) - spin->began_at, 0);
}

/* For the end of a wait of @ns. */
static __always_inline u64 lockstat_spin_total(struct lockstat_spin *spin, enum lockstat_type type,
					       u64 ns)
{
	if (spin->is_on)
		lockstat_spin_stop(spin, type, ns);
	return min(spin->total_ns, ns);
}

#endif
