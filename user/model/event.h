/* SPDX-License-Identifier: GPL-2.0 */
/* One wait that has ended. */
#ifndef MODEL_EVENT_H
#define MODEL_EVENT_H

#include "model/row.h"

#define EVENT_KEYS                                                                               \
	(KEY_LOCK | KEY_CALLER | KEY_STACK | KEY_THREAD | KEY_PROCESS | KEY_OWNER | KEY_CGROUP | \
	 KEY_OWNER_CGROUP | KEY_CPU)

struct share {
	struct task holder;
	struct lockstat_blame blame;
	enum lockstat_basis basis;
};

struct event {
	struct row row; /* with no figures */
	u32 keys; /* EVENT_KEYS, and perhaps USER_STACK_KEYS */
	u64 time_ns; /* CLOCK_REALTIME at its end */
	u64 wait_ns;
	struct spin spin;
	enum lockstat_basis owner_basis;
	struct share shares[LOCKSTAT_MAX_SHARES]; /* the largest, in order */
	size_t nr_shares;
	u64 dropped; /* waits that were not delivered so far */
};

#endif /* MODEL_EVENT_H */
