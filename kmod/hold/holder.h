/* SPDX-License-Identifier: GPL-2.0 */
/* What the hand-overs of kernel locks and of user locks share. */
#ifndef LOCKSTAT_HOLD_HOLDER_H
#define LOCKSTAT_HOLD_HOLDER_H

#include "hold/history.h"

/* If this fails, the present holder is forgotten at the next turn. */
bool lockstat_history_take_turn(struct lockstat_histories *histories,
				struct lockstat_history *history);
/* Returns NULL if other locks have all the room. With @is_first the caller must open it. */
struct lockstat_history *lockstat_history_enter(struct lockstat_histories *histories,
						unsigned long name, bool *is_first);
void lockstat_history_open(struct lockstat_histories *histories, struct lockstat_history *history,
			   unsigned long name, u64 now_ns);
/* @task is as the first namespace sees it, and alive, so its id can be translated. */
void lockstat_name_holder(const struct lockstat_histories *histories,
			  struct lockstat_holder *holder, const struct lockstat_task *task,
			  enum lockstat_basis basis);

static inline bool lockstat_is_held_by(const struct lockstat_history *history, pid_t pid)
{
	return history->present.holder.pid == pid && !history->present.released_ns;
}

#endif
