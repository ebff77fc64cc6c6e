// SPDX-License-Identifier: GPL-2.0
/* Whether a wait passes a capture's filter. */
#include <linux/sched/signal.h>

#include "capture/filter.h"
#include "key/slab.h"
#include "key/task.h"
#include "object/hierarchy.h"

static bool match_comm(const struct lockstat_filter *filter, struct task_struct *task)
{
	const struct task_struct *leader;
	bool found = false;
	unsigned int i;

	rcu_read_lock();
	leader = lockstat_leader_of(task);
	for (i = 0; i < filter->nr_comms && !found; i++)
		found = !strncmp(filter->comms[i], task->comm, LOCKSTAT_COMM_LEN) ||
			!strncmp(filter->comms[i], leader->comm, LOCKSTAT_COMM_LEN);
	rcu_read_unlock();
	return found;
}

static bool match_task(const struct lockstat_filter *filter, struct task_struct *task)
{
	if (!task)
		return !lockstat_filter_picks_tasks(filter);

	return (!filter->processes || test_bit(task->tgid, filter->processes)) &&
	       (!filter->threads || test_bit(task->pid, filter->threads)) &&
	       (!filter->cgroups ||
		lockstat_task_is_in_cgroups(task, filter->cgroups, filter->nr_cgroups)) &&
	       (!filter->comms || match_comm(filter, task));
}

/* @task is NULL for an interrupt. */
bool lockstat_filter_has_task(const struct lockstat_filter *filter, struct task_struct *task,
			      unsigned int cpu)
{
	return (!filter->cpus || test_bit(cpu, filter->cpus)) && match_task(filter, task);
}

static bool match_lock(const struct lockstat_filter *filter, const struct lockstat_key *key)
{
	unsigned int i;

	if (!filter->roles && !filter->locks.count && !filter->nr_slabs)
		return true;

	for (i = 0; i < filter->nr_slabs; i++)
		if (lockstat_slab_in_range(key->site, &filter->slabs[i]))
			return true;
	return filter->roles & BIT(key->lock & LOCKSTAT_ROLE_MASK) ||
	       lockstat_ranges_contain(&filter->locks, lockstat_lock_address(key->lock));
}

/* @key has its type and lock. @task is the waiter, or NULL for an interrupt. */
bool lockstat_filter_match(const struct lockstat_filter *filter, const struct lockstat_key *key,
			   struct task_struct *task, unsigned int cpu)
{
	return (!filter->types || filter->types & BIT(key->type)) &&
	       lockstat_filter_has_task(filter, task, cpu) && match_lock(filter, key);
}

bool lockstat_filter_match_stack(const struct lockstat_filter *filter,
				 const lockstat_frame_t *frames, unsigned int depth)
{
	unsigned int i;

	/* A call that ends a function returns to the first byte of the next one. */
	for (i = 0; i < depth && frames[i]; i++)
		if (lockstat_ranges_contain(&filter->functions,
					    lockstat_frame_address(frames[i]) - 1))
			return true;
	return false;
}

/* Both of those, for a @key that has its CPU and its stack already. */
bool lockstat_filter_match_whole(const struct lockstat_filter *filter,
				 const struct lockstat_key *key, struct task_struct *task,
				 unsigned int depth)
{
	return lockstat_filter_match(filter, key, task, key->cpu) &&
	       (!filter->functions.count ||
		lockstat_filter_match_stack(filter, key->frames, depth));
}
