// SPDX-License-Identifier: GPL-2.0
/* Who holds a lock. */
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/uaccess.h>

#include "arch/generation.h"
#include "compat/compat.h"
#include "key/owner.h"
#include "key/types.h"

/* See LOCKSTAT_RECORDS_OWNER and LOCKSTAT_MARKS_READERS. */
#define OWNER_FLAGS 7UL
#define READER_OWNED 1UL

/* For a type that records its holder. */
static size_t owner_offset(enum lockstat_type type)
{
	size_t offset = 0;

#define PICK(name, traits, at) (offset = (at) && type == LOCKSTAT_TYPE_##name ? (at) : offset)
	LOCKSTAT_TYPES(PICK);
#undef PICK
	return offset;
}

/* For a pointer that may be to freed memory: returns it only if the pid table agrees. */
struct task_struct *lockstat_task_if_alive(struct task_struct *task)
{
	pid_t pid;

	/* What a freed lock has for an owner could even point at a device's registers. */
	if (!task || !virt_addr_valid(&task->pid) ||
	    copy_from_kernel_nofault(&pid, &task->pid, sizeof(pid)))
		return NULL;
	return pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID) == task ? task : NULL;
}

/**
 * lockstat_owner() - find the task that holds a lock
 * @lock: the lock; unless the caller is waiting for it, it may have been freed
 * @type: how it is being waited for
 *
 * Return: the holder, valid until the caller's rcu_read_unlock(), or NULL.
 */
struct task_struct *lockstat_owner(void *lock, enum lockstat_type type)
{
	unsigned long owner;

	if (!lockstat_type_is(type, LOCKSTAT_RECORDS_OWNER) ||
	    copy_from_kernel_nofault(&owner, lock + owner_offset(type), sizeof(owner)))
		return NULL;
	/* Readers leave only a hint of who was there once. */
	if (lockstat_type_is(type, LOCKSTAT_MARKS_READERS) && owner & READER_OWNED)
		return NULL;
	/* A task can exit and leave its lock for another to release. */
	return lockstat_task_if_alive((struct task_struct *)(owner & ~OWNER_FLAGS));
}

/* Fills in what @owner is doing and, if it is off the CPU, where. */
void lockstat_owner_observe(struct lockstat_key *key, struct task_struct *owner)
{
	memset(key->owner_frames, 0, sizeof(key->owner_frames));
	key->owner_origin = LOCKSTAT_ORIGIN_NONE;
	key->owner_generation = 0;

	if (!owner)
		key->owner_state = LOCKSTAT_OWNER_STATE_UNKNOWN;
	else if (READ_ONCE(owner->on_cpu))
		key->owner_state = LOCKSTAT_OWNER_RUNNING;
	else if (task_is_running(owner))
		key->owner_state = LOCKSTAT_OWNER_PREEMPTED;
	else
		key->owner_state = LOCKSTAT_OWNER_ASLEEP;

	if (!owner || !lockstat_sleeper_stack(owner, key->owner_frames, LOCKSTAT_MAX_FRAMES))
		return;

	/* It may have let go of the lock and gone to sleep since we found it. */
	if (lockstat_owner((void *)lockstat_lock_address(key->lock), key->type) != owner) {
		memset(key->owner_frames, 0, sizeof(key->owner_frames));
		return;
	}
	key->owner_origin = LOCKSTAT_ORIGIN_SLEEP;
	key->owner_generation = lockstat_frames_generation(key->owner_frames, LOCKSTAT_MAX_FRAMES);
}
