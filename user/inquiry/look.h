/* SPDX-License-Identifier: GPL-2.0 */
/* One look at the open waits of a private capture, with the waits of those who keep them. */
#ifndef INQUIRY_LOOK_H
#define INQUIRY_LOOK_H

#include "capture/capture.h"
#include "model/waiters.h"

struct look {
	struct records own, others;
	/* look_name() sets these. */
	struct waiters waiters;
	struct id_list in_scope; /* sorted threads */
};

/* It is quick, and interrupts the holders that are running. A look that fails is empty. */
void look_take(struct look *look, const struct capture *capture);
/* Names and links the waits. Their rows have WAITER_KEYS, USER_STACK_KEYS and @more_keys. */
void look_name(struct look *look, struct capture *capture, u32 more_keys);
void look_free(struct look *look);

static inline bool look_has_in_scope(const struct look *look, const struct waiter *waiter)
{
	return sorted_ids_have(&look->in_scope, waiter->row.thread.id);
}

#endif /* INQUIRY_LOOK_H */
