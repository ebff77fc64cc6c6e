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
#define KEY_LOCK BIT(0) /* an address, what was there, its object, and a kind */
#define KEY_CALLER BIT(1) /* a call site and a type */
#define KEY_TYPE BIT(2)
#define KEY_THREAD BIT(3)
#define KEY_PROCESS BIT(4)
#define KEY_OWNER BIT(5)
#define KEY_CGROUP BIT(6)
#define KEY_CPU BIT(7)
#define KEY_STACK BIT(8) /* only with KEY_CALLER */
#define KEY_OWNER_STACK BIT(9) /* only with one of OWNER_KEYS; with its origin, and the state */
#define KEY_NAME BIT(10) /* a lock's symbol and kind, which its instances share */
#define KEY_OBJECT BIT(11)
#define KEY_COMM BIT(12)
#define KEY_OWNER_COMM BIT(13)
#define KEY_OWNER_CGROUP BIT(14)
#define KEY_USER_STACK BIT(15) /* like KEY_STACK, which a user lock has empty */
#define KEY_OWNER_USER_STACK BIT(16) /* like KEY_OWNER_STACK */
/* Rows with any of these have blame. */
#define OWNER_KEYS (KEY_OWNER | KEY_OWNER_COMM | KEY_OWNER_CGROUP)
#define USER_STACK_KEYS (KEY_USER_STACK | KEY_OWNER_USER_STACK)
#define STACK_KEYS (KEY_STACK | KEY_OWNER_STACK | USER_STACK_KEYS)

/* Names of locks that are not symbols. */
#define NAME_MMAP_LOCK "mmap_lock"
#define NAME_SIGLOCK "siglock"
#define NAME_ZONE_LOCK "zone_lock"
#define NAME_RQ_LOCK "rq_lock"
#define NAME_MALLOC_ARENA "malloc_arena"
/* Begins the name of a slab cache, as in perf. */
#define SLAB_PREFIX '&'
/* Comes before the function that stands in for the name of a lock that it takes. */
#define TAKER_PREFIX "lock in "

#define OTHER_LABEL "(other)"
#define UNKNOWN_LABEL "Unknown"
#define NO_OBJECT_LABEL "(no object)"
#define NO_USER_STACK_LABEL "(no user stack)"
#define THROTTLED_LABEL "throttled"

/* Where a frame of a user stack is. */
struct source_place {
	const char *object; /* the path of the program or library; empty if it is in none */
	const char *file; /* of the source; NULL without debug information */
	u64 line;
};

struct frame {
	u64 address; /* in a user stack, within its object */
	/* "function+0xoffset". With no name it is the address, after any "[object]+". */
	const char *symbol;
	const struct source_place *location; /* NULL in the kernel */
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
	u8 type; /* with KEY_LOCK or KEY_NAME alone, only its kind counts */
	u32 cpu;
	u64 address;
	const char *symbol; /* of the lock; empty if it has no name */
	const char *slab; /* where on the heap the lock is, as "&cache+0xoffset"; or NULL */
	const char *variable; /* likewise, if it is inside a variable, as "symbol+0xoffset" */
	const struct lock_place *place; /* for a capture that may yet better @symbol; or NULL */
	const char *object; /* what the lock protects; NULL if that is not known */
	const char *caller;
	struct stack stack;
	struct stack user_stack;
	struct task thread;
	struct task process;
	struct task owner; /* with any of OWNER_KEYS, its id tells whether it is unknown */
	struct stack owner_stack;
	struct stack owner_user_stack;
	u8 owner_state; /* enum lockstat_owner_state */
	u8 owner_origin; /* enum lockstat_owner_origin */
	const char *owner_throttler; /* the cgroup whose CPU limit stopped the owner, or NULL */
	const char *cgroup;
	const char *owner_cgroup; /* UNKNOWN_LABEL if the owner is */
	struct stats stats;
};

static inline bool row_has_object(const struct row *row)
{
	return !row->other && row->object && *row->object;
}

/* A file lock is named by its object, and need not have that said twice. */
static inline bool row_has_own_object(const struct row *row)
{
	return row_has_object(row) && (!row->symbol || strcmp(row->symbol, row->object) != 0);
}

static inline bool row_has_owner_cgroup(const struct row *row)
{
	return row->owner_cgroup && strcmp(row->owner_cgroup, UNKNOWN_LABEL) != 0;
}

static inline bool is_taker_name(const char *symbol)
{
	return !strncmp(symbol, TAKER_PREFIX, strlen(TAKER_PREFIX));
}

/* The struct of which @symbol, the name of a process's lock, is a member; NULL for other names. */
static inline const char *process_lock_struct(const char *symbol)
{
	if (!strcmp(symbol, NAME_MMAP_LOCK))
		return "mm_struct";
	return strcmp(symbol, NAME_SIGLOCK) ? NULL : "sighand_struct";
}

#endif /* MODEL_ROW_H */
