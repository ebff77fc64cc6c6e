/* SPDX-License-Identifier: GPL-2.0 */
/* What sleeps and wake-ups tell of a user lock's changing hands. All of it runs with interrupts off. */
#ifndef LOCKSTAT_HOLD_USER_HANDOVER_H
#define LOCKSTAT_HOLD_USER_HANDOVER_H

#include "hold/history.h"

/* By the current task. */
struct lockstat_user_release {
	u64 now_ns;
	enum lockstat_basis basis; /* unless the history knows better */
	u32 user_stack;
	bool is_of_sole_holder; /* several may share a file lock, or the file that has it */
};

struct lockstat_history *lockstat_user_history_join(struct lockstat_histories *histories,
						    unsigned long name, struct task_struct *holder,
						    u64 now_ns);
void lockstat_user_history_fill_in(struct lockstat_histories *histories,
				   struct lockstat_history *history, struct task_struct *holder,
				   u64 seen_ns);
void lockstat_user_history_release(struct lockstat_histories *histories,
				   struct lockstat_history *history,
				   const struct lockstat_user_release *release);
void lockstat_user_history_pass_on(struct lockstat_histories *histories,
				   struct lockstat_history *history, struct task_struct *taker,
				   u64 now_ns);

#endif
