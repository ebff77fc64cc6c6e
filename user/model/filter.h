/* SPDX-License-Identifier: GPL-2.0 */
/* Which waits to show. Every part that is set must match; within a list, any one element. */
#ifndef MODEL_FILTER_H
#define MODEL_FILTER_H

#include "model/result.h"
#include "util/list.h"

/* An address, a name with everything inside that object, or one offset from a name. */
struct lock_pattern {
	const char *name; /* NULL for an address */
	bool has_offset;
	u64 value; /* the address or the offset */
};

struct filter {
	u32 types; /* 0 for all */
	struct lock_pattern *locks;
	size_t nr_locks;
	struct word_list functions; /* on the stack: parts of names, or a "whole+0xoffset" */
	u64 min_wait_ns; /* only a capture can apply this */
};

/* These take the arguments of -Y, -L and -S. */
void filter_add_types(struct filter *filter, const char *list);
void filter_add_locks(struct filter *filter, const char *list);
void filter_add_functions(struct filter *filter, const char *list);
/* As options, in one spelling and order; interned. */
const char *filter_text(const struct filter *filter);

/* Whether it is of the form "&cache", "struct.member" or "lock in function". */
bool lock_pattern_is_cache(const struct lock_pattern *pattern);
bool lock_pattern_is_member(const struct lock_pattern *pattern);
bool lock_pattern_is_taker(const struct lock_pattern *pattern);
/* Whether it has either of the last two, which a row gets only on demand. */
bool filter_has_members(const struct filter *filter);

/* The keys that a result with the keys @held lacks for result_filter(). */
u32 filter_missing_keys(const struct filter *filter, u32 held);
bool filter_matches(const struct filter *filter, const struct row *row);
void result_filter(struct result *result, const struct filter *filter);
/* A remark on the names in @filter that no row of the @count @results has, or NULL. */
const char *filter_misses(const struct filter *filter, const struct result *results, size_t count);

#endif /* MODEL_FILTER_H */
