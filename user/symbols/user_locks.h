/* SPDX-License-Identifier: GPL-2.0 */
/* The names of user locks, and the user stacks of rows. */
#ifndef SYMBOLS_USER_LOCKS_H
#define SYMBOLS_USER_LOCKS_H

#include "symbols/objects.h"
#include "symbols/user_stacks.h"

struct user_locks {
	struct user_stacks stacks;
	void *names; /* a tsearch() tree, so that a lock has one name in all tables */
};

/* Before each interval, since a lock's memory may have gone to another; and before a sweep. */
void user_locks_forget(struct user_locks *locks);
void user_locks_close(struct user_locks *locks);

/* @row has its type. These set its address, symbol and variable; and its caller. */
void user_locks_set_lock(struct user_locks *locks, struct objects *objects,
			 const struct wait_record *record, struct row *row);
void user_locks_set_caller(struct user_locks *locks, const struct wait_record *record,
			   struct row *row);
/* Empty if it is not known. */
struct stack user_locks_stack(struct user_locks *locks, u32 id, const struct wait_record *record);

#endif /* SYMBOLS_USER_LOCKS_H */
