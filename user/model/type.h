/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names of lock types. A type is an enum lockstat_type, such as "rwsem:R"; its kind leaves out
 * the mode, as in "rwsem". A set of types has bit N for type N.
 */
#ifndef MODEL_TYPE_H
#define MODEL_TYPE_H

#include <lockstat.h>

#include "util/util.h"

/* The type of a row that holds waits of several kinds. */
#define TYPE_MIXED LOCKSTAT_NR_ALL_TYPES
#define KERNEL_TYPES (BIT(LOCKSTAT_NR_LOCK_TYPES) - 1)
#define USER_TYPES (BIT(LOCKSTAT_TYPE_CONDVAR + 1) - BIT(LOCKSTAT_FIRST_USER_TYPE))
/* What -U counts. */
#define USER_LOCK_TYPES (USER_TYPES & ~BIT(LOCKSTAT_TYPE_CONDVAR))
/* Programs also wait for work on these. */
#define AMBIGUOUS_TYPES (BIT(LOCKSTAT_TYPE_POSIX_SEM) | BIT(LOCKSTAT_TYPE_FUTEX))

/* The first of @set from @type on, or TYPE_MIXED. */
static inline unsigned int next_type(u32 set, unsigned int type)
{
	while (type < TYPE_MIXED && !(set & BIT(type)))
		type++;
	return type;
}

#define for_each_type(type, set) \
	for (u32 type = next_type(set, 0); (type) < TYPE_MIXED; (type) = next_type(set, (type) + 1))

static inline bool type_is_user(unsigned int type)
{
	return type >= LOCKSTAT_FIRST_USER_TYPE && type < TYPE_MIXED;
}

const char *type_name(unsigned int type);
const char *type_kind_name(unsigned int type);
/* The names of the kernel's structs for such a lock, between spaces; NULL for no type. */
const char *type_structs(unsigned int type);
/* The set of those whose waiters never sleep. */
u32 spinning_types(void);
/* The first type of the same kind, which stands for the kind. */
unsigned int type_kind(unsigned int type);
/* All of them and "user", between commas. */
const char *type_kind_names(void);
/* The set that a type's or a kind's name means; empty if there is no such name. */
u32 types_from_name(const char *name);
/* The first of that set, or TYPE_MIXED. */
unsigned int type_from_name(const char *name);
/* Whether a wait that spins and then sleeps may pass for all sleep. */
bool type_spin_is_lower_bound(const struct lockstat_info *info, unsigned int type);

#endif /* MODEL_TYPE_H */
