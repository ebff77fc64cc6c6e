// SPDX-License-Identifier: GPL-2.0
/* Counting off the beaten path: new keys, filters, pid namespaces, owners' stacks and streams. */
#include "capture/holds.h"
#include "capture/stream.h"
#include "key/describe.h"
#include "wait/count.h"

struct lockstat_entry *lockstat_new_entry(struct lockstat_capture *capture,
					  struct lockstat_tally *tally,
					  const struct lockstat_key *key, u32 hash)
{
	bool kicked = lockstat_tally_wants_flush(tally);
	struct lockstat_entry *entry = lockstat_tally_insert(tally, &capture->layout, key, hash);

	if (!kicked && lockstat_tally_wants_flush(tally))
		irq_work_queue(&this_cpu_ptr(capture->cpus)->kick);
	return entry;
}

/* Whether the end has more to do than add to an entry that the begin could reserve. */
static bool finishes_late(const struct lockstat_capture *capture)
{
	return capture->pid_ns || capture->holds || capture->stream;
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
static void find_local_ids(struct lockstat_pending_count *pending, const struct lockstat_key *key,
			   struct pid_namespace *ns)
{
	rcu_read_lock();
	pending->local_thread = lockstat_local_id(key->thread.id, ns);
	pending->local_process = lockstat_local_id(key->process.id, ns);
	pending->local_owner = lockstat_local_id(key->owner.id, ns);
	rcu_read_unlock();
}

/* The key has its type and lock. Returns false if the wait does not pass the filter. */
bool lockstat_count_prepare_if_wanted(struct lockstat_capture *capture, struct lockstat_slot *slot,
				      struct lockstat_pending_count *pending,
				      enum lockstat_context context)
{
	const struct lockstat_filter *filter = &capture->filter;

	if (!lockstat_filter_match(filter, &slot->key, context))
		return false;

	lockstat_fill_key(slot, capture, context);
	if (filter->functions.count &&
	    !lockstat_filter_match_stack(filter, slot->key.frames, capture->stack_depth))
		return false;

	if (capture->needs & LOCKSTAT_KEY_OWNER_STACK)
		observe_owner(slot);
	if (capture->pid_ns)
		find_local_ids(pending, &slot->key, capture->pid_ns);

	/* With a minimum, most entries would be for waits that prove too short. */
	if (finishes_late(capture) || capture->min_wait_ns)
		pending->tally_version = LOCKSTAT_NO_TALLY_VERSION;
	else
		lockstat_count_reserve(capture, slot, pending);
	return true;
}

static void count(struct lockstat_capture *capture, struct lockstat_tally *tally,
		  const struct lockstat_key *key, u64 ns)
{
	if (ns < capture->min_wait_ns)
		return;

	if (capture->stream)
		lockstat_stream_add(capture->stream, key, ns);
	if (tally)
		lockstat_tally_add(tally, lockstat_get_entry(capture, tally, key), ns);
	else if (capture->nr_tables)
		atomic64_inc(&capture->losses[LOCKSTAT_LOSS_REENTERED]);
}

/* Works on a copy, because the other captures share the slot's key. */
static noinline void count_under_own_key(struct lockstat_capture *capture,
					 struct lockstat_tally *tally,
					 const struct lockstat_slot *slot,
					 const struct lockstat_pending_count *pending, u64 ns)
{
	struct lockstat_key key = slot->key;
	s32 owner = pending->local_owner;

	rcu_read_lock();
	if (capture->holds)
		lockstat_holds_end_wait(capture->holds, &key, ns);
	if (capture->pid_ns) {
		if (key.owner.id != slot->key.owner.id)
			owner = lockstat_local_id(key.owner.id, capture->pid_ns);
		lockstat_set_local_id(&key.thread, pending->local_thread);
		lockstat_set_local_id(&key.process, pending->local_process);
		lockstat_set_local_id(&key.owner, owner);
	}
	rcu_read_unlock();

	count(capture, tally, &key, ns);
}

/*
 * For a wait that has moved to another CPU, or outlasted a flush, or reserved no
 * entry. @tally is NULL if every tally was taken, or the capture has no table.
 */
void lockstat_count_finish_late(struct lockstat_capture *capture, struct lockstat_tally *tally,
				const struct lockstat_slot *slot,
				const struct lockstat_pending_count *pending, u64 ns)
{
	if (READ_ONCE(capture->run_id) != pending->run_id)
		return;

	if (capture->pid_ns || capture->holds)
		count_under_own_key(capture, tally, slot, pending, ns);
	else
		count(capture, tally, &slot->key, ns);
}
