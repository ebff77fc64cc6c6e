/* SPDX-License-Identifier: GPL-2.0 */
/* The key of a wait, and the table from which the rest of the module learns its fields. */
#ifndef LOCKSTAT_KEY_KEY_H
#define LOCKSTAT_KEY_KEY_H

#include <uapi/lockstat.h>

#include "arch/stack.h"

/* Locks are aligned to four bytes, which leaves room for the role beside the address. */
#define LOCKSTAT_ROLE_MASK 3UL

/*
 * Everything that can tell one row from another. A field is filled in only when
 * some capture needs it. Keys are compared by the word, so fields of different
 * LOCKSTAT_KEY_* bits must not share one.
 */
struct lockstat_key {
	u64 type; /* see lockstat_unsorted_type() */
	u64 lock;
	u64 site; /* tells the lock from others that have had its address; of a user lock, its object */
	u64 generation; /* of @frames */
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
	u64 cpu;
	u64 cgroup;
	struct lockstat_task thread;
	struct lockstat_task process;
	struct lockstat_task owner;
	u64 object; /* an id in the catalogs; 0 for none */
	u64 owner_cgroup;
	/* Coarser copies of @lock, @thread and @owner. */
	u64 name;
	struct lockstat_task comm;
	struct lockstat_task owner_comm;
	u64 owner_throttler;
	u16 owner_state;
	u16 owner_origin;
	u32 owner_generation;
	lockstat_frame_t owner_frames[LOCKSTAT_MAX_FRAMES];
	char class_name[LOCKSTAT_CLASS_LEN];
	u64 user_stack;
	u64 owner_user_stack;

	u64 stack_serial; /* no field, but a quick way to compare @generation and @frames */
};

/* How a field is compared (layout.c) and given to user space (export.c). */
enum lockstat_form {
	LOCKSTAT_FORM_NUMBER,
	LOCKSTAT_FORM_ATTRIBUTE, /* a number that struct lockstat_wait has no member for */
	LOCKSTAT_FORM_TASK, /* its id depends on the pid namespace */
	LOCKSTAT_FORM_COARSE, /* it is given out in place of the field that it is a copy of */
	LOCKSTAT_FORM_STACK, /* padded with zeroes, and cut to the capture's depth */
	LOCKSTAT_FORM_TEXT, /* padded with zeroes */
};

/*
 * The fields after @type and @lock, which every packed key has room for. The rows
 * are macros so that no wait and no row of a snapshot has to loop over them. Each is:
 *
 *	ROW(name after LOCKSTAT_KEY_, member here and in struct lockstat_wait, form)
 *
 * A field that is read from the waiting @task gives its value too, and is zero in
 * an interrupt. The value is taken under RCU, in any context, and not always by
 * @task itself. describe.h fills in the other fields, unless a source does.
 */
/* clang-format off */
#define LOCKSTAT_WAITER_FIELDS(ROW) (						\
	ROW(CGROUP, cgroup, NUMBER, cgroup_id(task_dfl_cgroup(task))))

#define LOCKSTAT_FIELDS(ROW) (							\
	ROW(LOCK, site, ATTRIBUTE),						\
	ROW(STACK, generation, ATTRIBUTE),					\
	ROW(STACK, frames, STACK),						\
	ROW(CPU, cpu, NUMBER),							\
	LOCKSTAT_WAITER_FIELDS(ROW),						\
	ROW(THREAD, thread, TASK),						\
	ROW(PROCESS, process, TASK),						\
	ROW(OWNER, owner, TASK),						\
	ROW(OBJECT, object, ATTRIBUTE),						\
	ROW(OWNER_CGROUP, owner_cgroup, ATTRIBUTE),				\
	ROW(NAME, name, COARSE),						\
	ROW(COMM, comm, COARSE),						\
	ROW(OWNER_COMM, owner_comm, COARSE),					\
	ROW(OWNER_STACK, owner_throttler, ATTRIBUTE),				\
	ROW(OWNER_STACK, owner_state, NUMBER),					\
	ROW(OWNER_STACK, owner_origin, NUMBER),					\
	ROW(OWNER_STACK, owner_generation, ATTRIBUTE),				\
	ROW(OWNER_STACK, owner_frames, STACK),					\
	ROW(CLASS, class_name, TEXT),						\
	ROW(USER_STACK, user_stack, ATTRIBUTE),					\
	ROW(OWNER_USER_STACK, owner_user_stack, ATTRIBUTE))
/* clang-format on */

/* A table with any of these has blame. */
#define LOCKSTAT_OWNER_KEYS \
	(LOCKSTAT_KEY_OWNER | LOCKSTAT_KEY_OWNER_COMM | LOCKSTAT_KEY_OWNER_CGROUP)

#define LOCKSTAT_USER_STACK_KEYS (LOCKSTAT_KEY_USER_STACK | LOCKSTAT_KEY_OWNER_USER_STACK)

/* These three return LOCKSTAT_KEY_* bits, and compile to constants. */
static __always_inline u32 lockstat_known_keys(void)
{
	u32 keys = 0;

#define ADD(name, ...) (keys |= LOCKSTAT_KEY_##name)
	LOCKSTAT_FIELDS(ADD);
#undef ADD
	return keys;
}

static __always_inline u32 lockstat_waiter_keys(void)
{
	u32 keys = 0;

#define ADD(name, ...) (keys |= LOCKSTAT_KEY_##name)
	LOCKSTAT_WAITER_FIELDS(ADD);
#undef ADD
	return keys;
}

static __always_inline u32 lockstat_keys_of_form(enum lockstat_form wanted)
{
	u32 keys = 0;

#define ADD(name, member, form, ...) \
	(keys |= LOCKSTAT_FORM_##form == wanted ? LOCKSTAT_KEY_##name : 0)
	LOCKSTAT_FIELDS(ADD);
#undef ADD
	return keys;
}

/* Until its type is known, a wait's user stack stands in for that, which every table keeps apart. */
static inline u64 lockstat_unsorted_type(u32 user_stack)
{
	return (u64)user_stack << 32 | LOCKSTAT_TYPE_UNSORTED;
}

static __always_inline enum lockstat_type lockstat_plain_type(u64 type)
{
	return (u32)type;
}

static inline bool lockstat_is_user_type(u64 type)
{
	return lockstat_plain_type(type) >= LOCKSTAT_FIRST_USER_TYPE;
}

/* An owner's basis is kept beside its id, where comparing the tasks compares it too. */
static inline enum lockstat_basis lockstat_basis(const struct lockstat_task *owner)
{
	return owner->reserved;
}

static inline void lockstat_set_basis(struct lockstat_task *owner, enum lockstat_basis basis)
{
	owner->reserved = basis;
}

static __always_inline void lockstat_blame_add(struct lockstat_blame *to,
					       const struct lockstat_blame *from)
{
	to->blame_ns += from->blame_ns;
	if (unlikely(from->hold_max_ns > to->hold_max_ns))
		to->hold_max_ns = from->hold_max_ns;
}

/* The lock's address without its role. */
static inline u64 lockstat_lock_address(u64 lock)
{
	return lock & ~LOCKSTAT_ROLE_MASK;
}

/* A site is a kind of slab object and an offset in it; or with kind 0, the lock's generation. */
static inline u64 lockstat_slab_site(u32 kind, u32 offset)
{
	return (u64)kind << 32 | offset;
}

static inline u32 lockstat_site_kind(u64 site)
{
	return site >> 32;
}

static inline u32 lockstat_site_offset(u64 site)
{
	return site;
}

/* Returns 0 unless the lock is a module's. */
static inline u32 lockstat_site_generation(u64 site)
{
	return lockstat_site_kind(site) ? 0 : site;
}

#endif
