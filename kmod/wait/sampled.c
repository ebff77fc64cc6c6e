// SPDX-License-Identifier: GPL-2.0
/*
 * Counting in a capture with LOCKSTAT_CONFIG_SAMPLED, which is meant to run all the time. It asks
 * the begin for nothing that the standing capture does not. The rest is found at the end, where the
 * length is known, and only for the few waits that capture/ration.h chooses.
 */
#include "object/hierarchy.h"
#include "wait/count.h"
#include "wait/objects.h"
#include "wait/sampled.h"

/* The locks in one place of a cache's objects share an entry, so thousands cost as little as one. */
static __always_inline void count_by_place(struct lockstat_tally *tally,
					   const struct lockstat_key *key, u64 ns, u64 spin_ns)
{
	u64 lock = lockstat_site_kind(key->site) ? key->lock & LOCKSTAT_ROLE_MASK : key->lock;
	size_t chain = (lockstat_lock_chain(lock) + key->stack_serial) % LOCKSTAT_TALLY_CHAINS;
	size_t bucket = lockstat_bucket(ns);
	struct lockstat_entry *entry;

	for (entry = tally->chains[chain]; likely(entry); entry = entry->next) {
		if (likely(entry->stack_serial == key->stack_serial && entry->key.lock == lock &&
			   entry->key.words[0] == key->site && entry->key.type == key->type)) {
			lockstat_tally_add(tally, entry, ns, spin_ns, bucket);
			return;
		}
	}
	entry = lockstat_tally_count_new(tally, key, ns, bucket, chain);
	entry->times.spin_ns += spin_ns;
	entry->key.lock = lock;
}

/* @is_ours: the task is in the capture's pid namespace, and so the cgroup's path may be told. */
static u64 note_cgroup(const struct lockstat_capture *capture, struct task_struct *task,
		       bool is_ours)
{
	struct lockstat_cgroup cgroup = lockstat_task_cgroup(task, capture->hierarchy);

	if (is_ours)
		lockstat_catalog_cgroup(capture->catalog, cgroup);
	return cgroup.id;
}

/* @key has the waiting thread, and the owner that the lock's ledger has found. */
static void describe(struct lockstat_key *key, const struct lockstat_capture *capture)
{
	struct task_struct *waiter = key->thread.id == LOCKSTAT_TASK_INTERRUPT ? NULL : current;
	struct task_struct *owner;

	rcu_read_lock();
	owner = key->owner.id > 0 ? lockstat_find_task(key->owner.id) : NULL;
	if (waiter)
		lockstat_describe_waiter(key, waiter, LOCKSTAT_KEY_PROCESS);
	else
		lockstat_describe_interrupt(key);
	if (capture->pid_ns) {
		lockstat_make_id_local(&key->thread, capture->pid_ns);
		lockstat_make_id_local(&key->process, capture->pid_ns);
		lockstat_make_id_local(&key->owner, capture->pid_ns);
	}

	key->cgroup = waiter ? note_cgroup(capture, waiter, key->thread.id >= 0) : 0;
	key->owner_cgroup = owner && key->owner.id > 0 ? note_cgroup(capture, owner, true) : 0;
	key->object = lockstat_object_of_wait(capture->catalog, key, waiter);
	rcu_read_unlock();
}

static noinline void count_sample(const struct lockstat_slot *slot,
				  const struct lockstat_capture *capture,
				  struct lockstat_tallies *tallies, struct lockstat_cost cost)
{
	struct lockstat_key key = slot->key;

	describe(&key, capture);
	lockstat_tallies_count_unshaped(tallies, &key, &cost);
}

/* The capture wanted the wait. */
void lockstat_sampled_count(const struct lockstat_slot *slot, struct lockstat_capture *capture,
			    u64 ns, u64 spin_ns)
{
	struct lockstat_tallies **shelf, *tallies = lockstat_take_tallies(capture->cpus, &shelf);
	u64 stands_for_ns;

	if (unlikely(!tallies)) {
		if (lockstat_began_in_run(slot, capture))
			atomic64_inc(&capture->losses[LOCKSTAT_LOSS_REENTERED]);
		return;
	}
	if (likely(lockstat_began_in_run(slot, capture))) {
		count_by_place(tallies->shaped[LOCKSTAT_BY_LOCK_AND_STACK], &slot->key, ns,
			       spin_ns);
		stands_for_ns = lockstat_ration_draw(&this_cpu_ptr(capture->cpus)->ration, ns);
		if (unlikely(stands_for_ns))
			count_sample(slot, capture, tallies,
				     (struct lockstat_cost){ ns, spin_ns, { stands_for_ns } });
	}
	lockstat_shelve(shelf, tallies);
}
