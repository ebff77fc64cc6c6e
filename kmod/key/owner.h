/* SPDX-License-Identifier: GPL-2.0 */
/* Reading from a lock who holds it. */
#ifndef LOCKSTAT_KEY_OWNER_H
#define LOCKSTAT_KEY_OWNER_H

#include <linux/sched.h>

#include "compat/compat.h"
#include "key/key.h"
#include "key/types.h"

/* See LOCKSTAT_RECORDS_OWNER and the traits that follow it. */
#define LOCKSTAT_OWNER_FLAGS 7UL
#define LOCKSTAT_HELD_BY_READERS 1UL
#define LOCKSTAT_HANDED_OFF 4UL

/* For these, the lock may have been freed. Tasks are valid until the caller's rcu_read_unlock(). */
struct task_struct *lockstat_owner(void *lock, enum lockstat_type type);
struct task_struct *lockstat_last_reader(void *lock, enum lockstat_type type);
s32 lockstat_owner_pid(void *lock, enum lockstat_type type);
bool lockstat_is_read_held(void *lock, enum lockstat_type type);
bool lockstat_has_readers(void *lock, enum lockstat_type type);
void lockstat_owner_observe(struct lockstat_key *key, struct task_struct *owner);

/* For a type that records its holder. */
static __always_inline unsigned long *lockstat_owner_field(void *lock, enum lockstat_type type)
{
	size_t offset = 0;

#define PICK(name, traits, at) (offset = (at) && type == LOCKSTAT_TYPE_##name ? (at) : offset)
	LOCKSTAT_TYPES(PICK);
#undef PICK
	return lock + offset;
}

static __always_inline bool lockstat_marks_readers(unsigned long owner, enum lockstat_type type)
{
	return lockstat_type_is(type, LOCKSTAT_MARKS_READERS) && owner & LOCKSTAT_HELD_BY_READERS &&
	       !rwsem_writer_is_unknown(owner);
}

/*
 * For a waiter of a lock that records its holder. Returns the address of that task, which
 * may be gone; or LOCKSTAT_HELD_BY_READERS; or 0 between two holders.
 */
static __always_inline unsigned long lockstat_held_by(void *lock, enum lockstat_type type)
{
	unsigned long owner = READ_ONCE(*lockstat_owner_field(lock, type));

	if (lockstat_marks_readers(owner, type))
		return LOCKSTAT_HELD_BY_READERS;
	if (lockstat_type_is(type, LOCKSTAT_MARKS_HANDOFF) && owner & LOCKSTAT_HANDED_OFF)
		return 0;
	return owner & ~LOCKSTAT_OWNER_FLAGS;
}

#endif
