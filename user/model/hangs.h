/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The long waits that are in no row of a result: those that have not ended, and those that began
 * before the capture did.
 */
#ifndef MODEL_HANGS_H
#define MODEL_HANGS_H

#include "model/keys.h"

/* A busy machine always has younger waits open, so those are only counted. */
#define HANG_MIN_AGE_NS (10 * NSEC_PER_MSEC)
/* Every list has these, whatever the view. */
#define HANG_KEYS (KEY_LOCK | KEY_CALLER)

enum hang_state {
	HANG_STUCK,
	HANG_WAITING, /* open, but too young to be called stuck */
	HANG_ENDED, /* during the capture, having begun before it; or at a break in a history */
	NR_HANG_STATES,
};

/* The tasks whose waits are equal in the keys of their list. */
struct hang {
	struct row row; /* without figures; the lock's address is 0 if the module saw no begin */
	u64 tasks;
	u64 age_ns; /* of the oldest */
	u64 waited_ns; /* by them all, since the capture began */
};

struct hang_list {
	u32 keys;
	struct hang *all;
	size_t count;
	u64 more_tasks; /* for whom a file had no room */
	u64 more_locks; /* which those wait for */
};

struct hangs {
	bool listed; /* false if the module could not list its waits, or a file is too old */
	bool has_breaks; /* the record of some of those in HANG_ENDED breaks off */
	const char *doubt; /* why some may be missing; transient, or NULL */
	struct hang_list lists[NR_HANG_STATES];
};

/* The members of a saved result. */
extern const char *const hang_state_names[NR_HANG_STATES];

static inline bool hang_has_lock(const struct hang *hang)
{
	return hang->row.address;
}

/* The age from which an open wait is stuck, in a result that covers @span_ns. */
u64 stuck_age_ns(u64 span_ns);
/* A row of no finished wait, which brings the hang's time into a result of @duration_ns. */
struct row hang_as_row(const struct hang *hang, u64 duration_ns);

void hang_list_add(struct hang_list *list, const struct hang *hang);
void hang_list_copy(struct hang_list *copy, const struct hang_list *list);
/*
 * Merges those that are equal in @keys, of which the list has only the lock and what it had or can derive.
 * The lock with the oldest wait is then first, and the others follow by their numbers of tasks.
 * Waits for an unknown lock count as for one lock if they have one caller.
 */
void hang_list_regroup(struct hang_list *list, u32 keys);
/* Leaves at most @count of a regrouped list, and only whole locks if it can. */
void hang_list_limit(struct hang_list *list, size_t count);
/* These include what was left out of a regrouped list. */
u64 hang_list_tasks(const struct hang_list *list);
u64 hang_list_locks(const struct hang_list *list);
u64 hang_list_age_ns(const struct hang_list *list);

/* Extends @hangs by the time that follows. */
void hangs_append(struct hangs *hangs, const struct hangs *next);
/* Before that, if another capture follows: its rows will not have the waits that are open. */
void hangs_break_off(struct hangs *hangs);
void hangs_copy(struct hangs *copy, const struct hangs *hangs);
/* Spares what they refer to from the next transients_sweep(). */
void hangs_keep(const struct hangs *hangs);
void hangs_free(struct hangs *hangs);

#endif /* MODEL_HANGS_H */
