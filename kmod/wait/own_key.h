/* SPDX-License-Identifier: GPL-2.0 */
/* All captures share a wait's key, so one that changes it takes a copy. */
#ifndef LOCKSTAT_WAIT_OWN_KEY_H
#define LOCKSTAT_WAIT_OWN_KEY_H

#include "capture/capture.h"
#include "key/describe.h"
#include "object/hierarchy.h"
#include "wait/slots.h"

/* @capture is at @index among the running ones. */
static inline void lockstat_slot_copy_key(struct lockstat_key *key,
					  const struct lockstat_slot *slot, unsigned int index,
					  const struct lockstat_capture *capture)
{
	*key = slot->key;
	if (capture->pid_ns) {
		lockstat_set_local_id(&key->thread, slot->local_ids[index].thread);
		lockstat_set_local_id(&key->process, slot->local_ids[index].process);
	}
	if (capture->hierarchy)
		key->cgroup = slot->local_ids[index].cgroup;
	if (capture->flags & LOCKSTAT_CONFIG_USER_STACKS)
		key->user_stack = slot->user_stacks[index];
	if (capture->has_coarse_keys)
		lockstat_describe_coarsely(key);
}

/* For a wait that had no slot: fills in the @task that is coming back from it, as @capture sees that. */
static __always_inline void lockstat_describe_sleeper(struct lockstat_key *key,
						      struct task_struct *task,
						      const struct lockstat_capture *capture)
{
	lockstat_describe_nobody(&key->thread, 0);
	lockstat_describe_nobody(&key->process, 0);
	lockstat_describe_waiter(key, task, capture->needs);
	if (capture->pid_ns) {
		rcu_read_lock();
		lockstat_make_id_local(&key->thread, capture->pid_ns);
		lockstat_make_id_local(&key->process, capture->pid_ns);
		rcu_read_unlock();
	}
	if (capture->hierarchy)
		key->cgroup = lockstat_task_cgroup_id(task, capture->hierarchy);
	if (capture->has_coarse_keys)
		lockstat_describe_namesakes(&key->comm, &key->thread);
}

#endif
