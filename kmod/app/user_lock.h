/* SPDX-License-Identifier: GPL-2.0 */
/* Which lock a request is for, and who holds it. The caller holds rcu_read_lock(). */
#ifndef LOCKSTAT_APP_USER_LOCK_H
#define LOCKSTAT_APP_USER_LOCK_H

#include "app/request.h"
#include "app/view.h"
#include "object/catalog.h"

struct lockstat_user_lock {
	u64 address; /* as in struct lockstat_wait; of the futex, and not yet of its lock */
	u64 object;
	const struct inode *inode; /* NULL for a futex of one process */
	loff_t start; /* of the part of a file that is to be locked */
};

/* Open files that were found with another process than the one that locked them. */
struct lockstat_heir {
	const struct file *file;
	pid_t pid; /* 0 if nobody has it */
};

/* futexes.c. @catalog may be NULL, and otherwise gets the lock's object. */
void lockstat_futex_find(struct lockstat_user_lock *lock, const struct lockstat_view *view,
			 const struct lockstat_request *request, struct lockstat_catalog *catalog);
struct task_struct *lockstat_futex_holder(const struct lockstat_user_lock *lock,
					  struct task_struct *waiter, u32 claimed_id);

/* file_locks.c */
bool lockstat_file_lock_find(struct lockstat_user_lock *lock, const struct lockstat_view *view,
			     const struct lockstat_request *request,
			     struct lockstat_catalog *catalog);
struct task_struct *lockstat_file_lock_holder(const struct lockstat_view *view,
					      const struct lockstat_request *request,
					      struct lockstat_heir *heir);
void lockstat_file_lock_find_heir(struct lockstat_heir *heir);
bool lockstat_asks_for_file_lock(const struct lockstat_view *view);

#endif
