/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A row of waits, with its names resolved. Its strings and stacks are interned, so it can be
 * copied by assignment. They may be transient, and are not escaped.
 */
#ifndef MODEL_ROW_H
#define MODEL_ROW_H

#include <string.h>

#include "model/owner.h"
#include "model/stats.h"
#include "model/type.h"

/* What tells rows apart. model/keys.c describes each. */
#define KEY_LOCK BIT(0) /* an address, what was there, and a kind */
#define KEY_CALLER BIT(1) /* a call site and a type */
#define KEY_TYPE BIT(2)
#define KEY_THREAD BIT(3)
#define KEY_PROCESS BIT(4)
#define KEY_OWNER BIT(5)
#define KEY_CGROUP BIT(6)
#define KEY_CPU BIT(7)
#define KEY_STACK BIT(8) /* only with KEY_CALLER */
#define KEY_OWNER_STACK BIT(9) /* only with KEY_OWNER; with its origin and the owner's state */
#define STACK_KEYS (KEY_STACK | KEY_OWNER_STACK)

/* Names of locks that are not symbols. */
#define NAME_MMAP_LOCK "mmap_lock"
#define NAME_SIGLOCK "siglock"
#define NAME_ZONE_LOCK "zone_lock"
#define NAME_RQ_LOCK "rq_lock"
/* Begins the name of a slab cache, as in perf. */
#define SLAB_PREFIX '&'

#define OTHER_LABEL "(other)"
#define UNKNOWN_LABEL "Unknown"

struct frame {
	u64 address;
	const char *symbol; /* "function+0xoffset", or the address if it has no name */
};

/* Innermost first, from the code that asked for the lock. */
struct stack {
	const struct frame *frames;
	size_t depth;
};

struct task {
	int id; /* or LOCKSTAT_TASK_* */
	const char *comm;
};

/*
 * Only the members for the result's keys mean anything. An @other row holds the waits that a full
 * table folded; it has no keys, except for a @type until it is regrouped.
 */
struct row {
	bool other;
	u8 type; /* with KEY_LOCK alone, only its kind counts */
	u32 cpu;
	u64 address;
	const char *symbol; /* of the lock; empty if it has no name */
	const char *slab; /* where on the heap the lock is, as "&cache+0xoffset"; or NULL */
	const struct lockstat_slab *unnamed_member; /* set while @symbol may yet be bettered */
	const char *caller;
	struct stack stack;
	struct task thread;
	struct task process;
	struct task owner;
	struct stack owner_stack;
	u8 owner_state; /* enum lockstat_owner_state */
	u8 owner_origin; /* enum lockstat_owner_origin */
	const char *cgroup;
	struct stats stats;
};

/* The struct of which @symbol, the name of a process's lock, is a member; NULL for other names. */
static inline const char *process_lock_struct(const char *symbol)
{
	if (!strcmp(symbol, NAME_MMAP_LOCK))
		return "mm_struct";
	return strcmp(symbol, NAME_SIGLOCK) ? NULL : "sighand_struct";
}

#endif /* MODEL_ROW_H */
