// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "arch/generation.h"
#include "compat/compat.h"
#include "key/owner.h"
#include "key/task.h"
#include "key/types.h"

/* Where an rwsem's count keeps the number of its readers, on kernels with a release event. */
#define READERS_SHIFT 8

/* Returns 0 if there is none. */
static unsigned long read_owner_field(void *lock, enum lockstat_type type)
{
	unsigned long owner;

	if (!lockstat_type_is(type, LOCKSTAT_RECORDS_OWNER) ||
	    copy_from_kernel_nofault(&owner, lockstat_owner_field(lock, type), sizeof(owner)))
		return 0;
	return owner;
}

/* A task can exit and leave its lock for another to release. */
static struct task_struct *task_of(unsigned long owner)
{
	return lockstat_task_if_alive((struct task_struct *)(owner & ~LOCKSTAT_OWNER_FLAGS));
}

/* Returns NULL unless one task holds the lock. @type is how that is waited for. */
struct task_struct *lockstat_owner(void *lock, enum lockstat_type type)
{
	unsigned long owner = read_owner_field(lock, type);

	return lockstat_marks_readers(owner, type) ? NULL : task_of(owner);
}

/* The last to enter a lock that readers hold. It may have left since. */
struct task_struct *lockstat_last_reader(void *lock, enum lockstat_type type)
{
	unsigned long owner = read_owner_field(lock, type);

	return lockstat_marks_readers(owner, type) ? task_of(owner) : NULL;
}

s32 lockstat_owner_pid(void *lock, enum lockstat_type type)
{
	struct task_struct *owner;
	s32 pid;

	rcu_read_lock();
	owner = lockstat_owner(lock, type);
	pid = owner ? owner->pid : LOCKSTAT_TASK_UNKNOWN;
	rcu_read_unlock();
	return pid;
}

/* Or was, if nobody has taken it since. */
bool lockstat_is_read_held(void *lock, enum lockstat_type type)
{
	return lockstat_marks_readers(read_owner_field(lock, type), type);
}

/* A reader that is just being turned away counts too. */
bool lockstat_has_readers(void *lock, enum lockstat_type type)
{
	unsigned long count;

	return lockstat_type_is(type, LOCKSTAT_MARKS_READERS) &&
	       !copy_from_kernel_nofault(&count, lock, sizeof(count)) && count >> READERS_SHIFT;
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
	if (!lockstat_is_user_type(key->type) &&
	    task_of(read_owner_field((void *)lockstat_lock_address(key->lock), key->type)) !=
		    owner) {
		memset(key->owner_frames, 0, sizeof(key->owner_frames));
		return;
	}
	key->owner_origin = LOCKSTAT_ORIGIN_SLEEP;
	key->owner_generation = lockstat_frames_generation(key->owner_frames, LOCKSTAT_MAX_FRAMES);
}
