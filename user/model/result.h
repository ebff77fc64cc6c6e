/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The result model: rows of waits with their names resolved. It is the same wherever it came
 * from, and nothing here knows of the kernel or of an output format. Its strings and stacks are
 * interned, so a row can be copied by assignment. They may be transient, and are not escaped.
 */
#ifndef MODEL_RESULT_H
#define MODEL_RESULT_H

#include "model/origin.h"
#include "model/owner.h"
#include "model/stats.h"
#include "model/type.h"

/* What tells rows apart. */
#define KEY_LOCK BIT(0) /* an address and a kind */
#define KEY_CALLER BIT(1) /* a call site and a type */
#define KEY_TYPE BIT(2)
#define KEY_THREAD BIT(3)
#define KEY_PROCESS BIT(4)
#define KEY_OWNER BIT(5)
#define KEY_CGROUP BIT(6)
#define KEY_CPU BIT(7)
#define KEY_STACK BIT(8) /* only with KEY_CALLER */
#define KEY_OWNER_STACK BIT(9) /* only with KEY_OWNER; with its origin and the owner's state */

/* Names of locks that are not symbols. */
#define NAME_MMAP_LOCK "mmap_lock"
#define NAME_SIGLOCK "siglock"
#define NAME_ZONE_LOCK "zone_lock"
#define NAME_RQ_LOCK "rq_lock"
/* Begins the name of a slab cache, as in perf. */
#define SLAB_PREFIX '&'

/* One for each cgroup, and a few more. */
#define MAX_REMARKS (LOCKSTAT_MAX_CGROUPS + 16)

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

struct result {
	const char *host;
	const char *kernel;
	const char *source;
	struct origin origin;
	u32 keys;
	u32 types; /* those that were asked for */
	bool stopped; /* it is of the standing capture, which is not running */
	bool other_unfiltered; /* the other row holds waits that a filter could not judge */
	u64 duration_ns;
	u64 open_waits;
	u64 losses[LOCKSTAT_NR_LOSSES];
	u8 coverage[LOCKSTAT_NR_LOCK_TYPES];
	u64 interval; /* with -I its number, from 1; otherwise 0 */
	u64 start_ns; /* of the interval, since the capture began */
	u64 omitted_rows; /* that -E left out of the file it came from */
	const char *remarks[MAX_REMARKS]; /* those that no other member implies */
	size_t nr_remarks;
	struct row *rows;
	size_t nr_rows;
};

/* The words of --by. The stacks have none, and give NULL; an unknown word gives 0. */
const char *key_name(u32 key);
u32 key_from_name(const char *name);
/* For messages: "lock, caller, stack (-v)". */
const char *keys_text(u32 keys);
/* Those of @wanted that rows with the keys @held cannot be regrouped by. */
u32 keys_missing(u32 held, u32 wanted);

static inline bool keys_have_type(u32 keys)
{
	return keys & (KEY_CALLER | KEY_TYPE);
}

/* With its mode if the keys tell modes apart, else the kind. */
const char *row_type_name(const struct row *row, u32 keys);
int row_compare(const struct row *a, const struct row *b, u32 keys);
void row_limit_stacks(struct row *row, size_t depth);
struct stats rows_sum(const struct row *rows, size_t count);
/* These spare what it refers to from the next transients_sweep(). */
void row_keep(const struct row *row);
void result_keep(const struct result *result);

void result_add(struct result *result, const struct row *row);
/* @remark is interned. One that the result has, or has no room for, is not added. */
void result_remark(struct result *result, const char *remark);
void result_copy(struct result *copy, const struct result *result);
/* Extends @result by the time that follows it. Equal rows stay apart until they are regrouped. */
void result_append(struct result *result, const struct result *next);
void result_free(struct result *result);
u64 result_lost_waits(const struct result *result);
/* The other row of a regrouped result, or NULL if nothing was folded. */
const struct row *result_other_row(const struct result *result);

/* A lock that has a name in one row gets it in all, as only some waiters know it by its role. */
void result_share_lock_names(struct result *result);
void result_limit_stacks(struct result *result, size_t depth);
/* Merges the rows that are equal in @keys, none of which may be missing from the result. */
void result_regroup(struct result *result, u32 keys);
/* Largest first, and the other row last. */
void result_sort(struct result *result, enum field_id field);

#endif /* MODEL_RESULT_H */
