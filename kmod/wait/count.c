// SPDX-License-Identifier: GPL-2.0
/* Counting off the beaten path: making room, filters, pid namespaces and cgroup v1. */
#include "app/user_stacks.h"
#include "key/describe.h"
#include "object/hierarchy.h"
#include "wait/count.h"
#include "wait/own_key.h"
#include "wait/owners.h"

void lockstat_count_make_room(void)
{
	unsigned long indexes =
		READ_ONCE(lockstat_running.plain) | READ_ONCE(lockstat_running.choosy);

	this_cpu_write(lockstat_crowded, false);
	for (; indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));
		struct lockstat_tallies **shelf, *tallies;

		tallies = capture ? lockstat_take_tallies(capture->cpus, &shelf) : NULL;
		if (tallies) {
			lockstat_tallies_make_room(tallies);
			lockstat_shelve(shelf, tallies);
		}
	}
}

/* Fills in what @capture needs of the key, unless another capture needed it too. */
static void fill_key(struct lockstat_slot *slot, const struct lockstat_capture *capture,
		     enum lockstat_context context)
{
	/* The owner is found at the end, and the standing capture may have put its own there. */
	u32 parts = capture->needs & ~slot->described & ~LOCKSTAT_KEY_OWNER;

	if (capture->needs & LOCKSTAT_KEY_STACK && capture->stack_depth > slot->stack_depth)
		lockstat_fill_stack(slot, max(capture->stack_depth,
					      READ_ONCE(lockstat_running.stack_depth)));
	slot->described |= parts;
	lockstat_describe(&slot->key, parts, context);
}

static void find_local_ids(struct lockstat_local_ids *ids, const struct lockstat_key *key,
			   struct pid_namespace *ns)
{
	rcu_read_lock();
	ids->thread = lockstat_local_id(key->thread.id, ns);
	ids->process = lockstat_local_id(key->process.id, ns);
	rcu_read_unlock();
}

static u32 user_stack_of_waiter(const struct lockstat_capture *capture,
				enum lockstat_context context)
{
	if (context != LOCKSTAT_IN_TASK || !(capture->needs & LOCKSTAT_KEY_USER_STACK))
		return 0;
	return lockstat_own_user_stack(capture->user_stacks, LOCKSTAT_AT_KERNEL_LOCK);
}

/* The key has its type and lock. Returns false if the wait does not pass the filter. */
bool lockstat_count_prepare_if_wanted(struct lockstat_slot *slot, unsigned int index,
				      struct lockstat_capture *capture,
				      enum lockstat_context context)
{
	const struct lockstat_filter *filter = &capture->filter;

	if (!lockstat_filter_match(filter, &slot->key, lockstat_waiting_task(context),
				   smp_processor_id()))
		return false;

	fill_key(slot, capture, context);
	if (filter->functions.count &&
	    !lockstat_filter_match_stack(filter, slot->key.frames, capture->stack_depth))
		return false;

	if (capture->sharing)
		lockstat_owners_begin(slot, index, capture);
	if (capture->flags & LOCKSTAT_CONFIG_USER_STACKS)
		slot->user_stacks[index] = user_stack_of_waiter(capture, context);
	if (capture->pid_ns)
		find_local_ids(&slot->local_ids[index], &slot->key, capture->pid_ns);
	if (capture->hierarchy && capture->needs & LOCKSTAT_KEY_CGROUP)
		slot->local_ids[index].cgroup =
			lockstat_task_cgroup_id(lockstat_waiting_task(context), capture->hierarchy);
	return true;
}

static noinline void count_copy(const struct lockstat_slot *slot, unsigned int index,
				const struct lockstat_capture *capture,
				struct lockstat_tallies *tallies, const struct lockstat_cost *cost)
{
	struct lockstat_key key;

	lockstat_slot_copy_key(&key, slot, index, capture);
	lockstat_tallies_count(tallies, &key, cost);
}

/* @capture is at @index among the running ones, and wanted the wait. */
void lockstat_count_finish(const struct lockstat_slot *slot, unsigned int index,
			   struct lockstat_capture *capture, u64 ns, u64 spin_ns)
{
	struct lockstat_tallies **shelf, *tallies = lockstat_take_tallies(capture->cpus, &shelf);
	const struct lockstat_cost cost = { ns, spin_ns, { ns } };

	if (lockstat_began_in_run(slot, capture) && ns >= capture->min_wait_ns) {
		if (!tallies && capture->nr_tables)
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_REENTERED]);
		if (capture->sharing)
			lockstat_owners_count(slot, index, capture, tallies, &cost);
		else if (tallies && capture->changes_key)
			count_copy(slot, index, capture, tallies, &cost);
		else if (tallies)
			lockstat_tallies_count(tallies, &slot->key, &cost);
	}
	if (tallies)
		lockstat_shelve(shelf, tallies);
}
