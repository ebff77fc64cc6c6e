/* SPDX-License-Identifier: GPL-2.0 */
/* Finding and listing a capture's open waits for user locks. All of it may sleep. */
#ifndef LOCKSTAT_WAIT_USER_SEARCH_H
#define LOCKSTAT_WAIT_USER_SEARCH_H

#include "capture/capture.h"

/* Its tasks are alive until the visitor returns, which is called under rcu_read_lock(). */
struct lockstat_open_user_wait {
	struct lockstat_key key; /* with the type, the lock, the object and the user stack */
	struct task_struct *task;
	struct task_struct *holder; /* or NULL */
	bool is_read_held;
	u64 age_ns;
};

struct lockstat_user_choice {
	u32 types;
	bool only_in_scope;
};

typedef void lockstat_user_wait_visitor(struct lockstat_open_user_wait *wait, void *arg);

void lockstat_user_waits_search(struct lockstat_capture *capture);
void lockstat_user_waits_visit(struct lockstat_capture *capture, struct lockstat_user_choice choice,
			       lockstat_user_wait_visitor *visit, void *arg);
u64 lockstat_user_waits_count(struct lockstat_capture *capture, struct lockstat_user_choice choice,
			      unsigned long first_epoch);

#endif
