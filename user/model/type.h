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

/* A word for programs, and a phrase for people. */
struct description {
	const char *name;
	const char *reason;
};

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

/* An enum lockstat_coverage, as a word for programs and as a phrase for people. */
const char *coverage_name(unsigned int coverage);
const char *coverage_reason(unsigned int coverage);
/* Whether waits can happen and go unseen. */
bool coverage_is_blind(unsigned int coverage);
/* Each has an element for every type. A span is blind wherever any @part of it is. */
void coverage_add(u8 *span, const u8 *part);
/* Where the module's events come from. */
const char *source_name(const struct lockstat_info *info);
/* The waits that go unseen although their type is covered; NULL if there are none. */
const struct description *coverage_gap(const struct lockstat_info *info, unsigned int type);
/* Whether a wait that spins and then sleeps may pass for all sleep. */
bool type_spin_is_lower_bound(const struct lockstat_info *info, unsigned int type);

/* An enum lockstat_loss, as a word and as a phrase. */
const char *loss_name(enum lockstat_loss loss);
const char *loss_reason(enum lockstat_loss loss);

#endif /* MODEL_TYPE_H */
