// SPDX-License-Identifier: GPL-2.0
/* Counting off the beaten path: making room, filters, pid namespaces, owners' stacks and streams. */
#include "capture/holds.h"
#include "capture/stream.h"
#include "key/describe.h"
#include "wait/count.h"

/* Returns a set for the caller's use alone, and its @shelf; or NULL if all of this CPU's are taken. */
static struct lockstat_tallies *take_tallies(struct lockstat_capture *capture,
					     struct lockstat_tallies ***shelf)
{
	struct lockstat_tallies *tallies = NULL;
	unsigned int i;

	for (i = 0; i < LOCKSTAT_NR_SHELVES && !tallies; i++) {
		*shelf = &this_cpu_ptr(capture->cpus)->shelves[i];
		tallies = xchg(*shelf, NULL);
	}
	return tallies;
}

void lockstat_count_make_room(void)
{
	unsigned long indexes =
		READ_ONCE(lockstat_running.plain) | READ_ONCE(lockstat_running.choosy);

	this_cpu_write(lockstat_crowded, false);
	for (; indexes; indexes &= indexes - 1) {
		struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));
		struct lockstat_tallies **shelf, *tallies;

		tallies = capture ? take_tallies(capture, &shelf) : NULL;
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
	u32 parts = capture->needs & ~slot->described;

	if (capture->needs & LOCKSTAT_KEY_STACK && capture->stack_depth > slot->stack_depth)
		lockstat_fill_stack(slot, max(capture->stack_depth,
					      READ_ONCE(lockstat_running.stack_depth)));
	/* The owner's stack is left to the caller. */
	slot->described |= parts & ~LOCKSTAT_KEY_OWNER_STACK;
	lockstat_describe(&slot->key, parts, context);
}

static void observe_owner(struct lockstat_slot *slot)
{
	struct task_struct *owner;

	if (slot->described & LOCKSTAT_KEY_OWNER_STACK)
		return;
	slot->described |= LOCKSTAT_KEY_OWNER_STACK;

	rcu_read_lock();
	owner = lockstat_owner(slot->lock, slot->key.type);
	/* The lock may have changed hands since its owner was named. */
	lockstat_owner_observe(&slot->key,
			       owner && owner->pid == slot->key.owner.id ? owner : NULL);
	rcu_read_unlock();
}

/* At the begin, since the owner may be gone by the end. */
static void find_local_ids(struct lockstat_local_ids *ids, const struct lockstat_key *key,
			   struct pid_namespace *ns)
{
	rcu_read_lock();
	ids->thread = lockstat_local_id(key->thread.id, ns);
	ids->process = lockstat_local_id(key->process.id, ns);
	ids->owner = lockstat_local_id(key->owner.id, ns);
	rcu_read_unlock();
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

	if (capture->needs & LOCKSTAT_KEY_OWNER_STACK)
		observe_owner(slot);
	if (capture->pid_ns)
		find_local_ids(&slot->local_ids[index], &slot->key, capture->pid_ns);
	return true;
}

/* @tallies is NULL if all were taken, or the capture has no table. */
static void count(struct lockstat_capture *capture, struct lockstat_tallies *tallies,
		  const struct lockstat_key *key, u64 ns)
{
	if (ns < capture->min_wait_ns)
		return;

	if (capture->stream)
		lockstat_stream_add(capture->stream, key, ns);
	if (tallies)
		lockstat_tallies_count(tallies, key, ns);
	else if (capture->nr_tables)
		atomic64_inc(&capture->losses[LOCKSTAT_LOSS_REENTERED]);
}

/* Works on a copy, because the other captures share the slot's key. */
static noinline void count_under_own_key(struct lockstat_capture *capture,
					 struct lockstat_tallies *tallies,
					 const struct lockstat_slot *slot,
					 const struct lockstat_local_ids *ids, u64 ns)
{
	struct lockstat_key key = slot->key;
	s32 owner = ids->owner;

	rcu_read_lock();
	if (capture->holds)
		lockstat_holds_end_wait(capture->holds, &key, &slot->began);
	if (capture->pid_ns) {
		if (key.owner.id != slot->key.owner.id)
			owner = lockstat_local_id(key.owner.id, capture->pid_ns);
		lockstat_set_local_id(&key.thread, ids->thread);
		lockstat_set_local_id(&key.process, ids->process);
		lockstat_set_local_id(&key.owner, owner);
	}
	rcu_read_unlock();

	count(capture, tallies, &key, ns);
}

/* @capture is at @index among the running ones, and wanted the wait. */
void lockstat_count_finish(const struct lockstat_slot *slot, unsigned int index,
			   struct lockstat_capture *capture, u64 ns)
{
	struct lockstat_tallies **shelf, *tallies = take_tallies(capture, &shelf);

	if (lockstat_began_in_run(slot, capture)) {
		if (capture->pid_ns || capture->holds)
			count_under_own_key(capture, tallies, slot, &slot->local_ids[index], ns);
		else
			count(capture, tallies, &slot->key, ns);
	}
	if (tallies)
		lockstat_shelve(shelf, tallies);
}
