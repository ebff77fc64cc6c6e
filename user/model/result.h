/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A result: rows of waits, and what is known of their capture. It is the same wherever it came
 * from, and nothing here knows of the kernel or of an output format.
 */
#ifndef MODEL_RESULT_H
#define MODEL_RESULT_H

#include "model/coverage.h"
#include "model/hangs.h"
#include "model/origin.h"

/* One for each cgroup, and a few more. */
#define MAX_REMARKS (LOCKSTAT_MAX_CGROUPS + 16)

struct result {
	const char *host;
	const char *kernel;
	const char *source;
	struct origin origin;
	u32 keys;
	u32 types; /* those that were asked for */
	bool stopped; /* it is of the standing capture, which is not running */
	bool other_unfiltered; /* the other row holds waits that a filter could not judge */
	bool blames_first_holder; /* as 0.1.0 did: each whole wait, on the holder at its begin */
	u8 coverage[LOCKSTAT_NR_LOCK_TYPES];
	u64 duration_ns;
	u64 open_waits;
	struct hangs hangs;
	u64 losses[LOCKSTAT_NR_LOSSES];
	u64 interval; /* with -I its number, from 1; otherwise 0 */
	u64 start_ns; /* of the interval, since the capture began */
	u64 omitted_rows; /* that -E left out of the file it came from */
	const char *remarks[MAX_REMARKS]; /* those that no other member implies */
	size_t nr_remarks;
	struct row *rows;
	size_t nr_rows;
};

struct stats rows_sum(const struct row *rows, size_t count);
/* Does row_keep() for each row, and hangs_keep(). */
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

/*
 * Where the module cannot read the slabs, it knows a process's lock only in that process's own
 * waits. This gives the name to the nameless rows of the same lock, and leaves them in any order.
 */
void result_share_lock_names(struct result *result);
/* Whether its capture looked for objects. Without that, only per-CPU locks have one. */
static inline bool result_has_objects(const struct result *result)
{
	return result->origin.table.keys & LOCKSTAT_KEY_OBJECT ||
	       origin_is_history(&result->origin);
}

void result_limit_stacks(struct result *result, size_t depth);
/*
 * Merges the rows that are equal in @keys, none of which may be missing from the result, and leaves
 * them in the order of row_compare(). A row that has only blame goes when the owner does.
 */
void result_regroup(struct result *result, u32 keys);
/* Largest first, and the other row last. */
void result_sort(struct result *result, enum field_id field);

#endif /* MODEL_RESULT_H */
