/* SPDX-License-Identifier: GPL-2.0 */
/* A sleep on a user lock, as one capture keeps it in a bed. */
#ifndef LOCKSTAT_CAPTURE_USER_WAIT_H
#define LOCKSTAT_CAPTURE_USER_WAIT_H

#include "app/stack_ring.h"
#include "capture/beds.h"

/* Idle threads take none once their stack has its verdict. Half full, a room overflows rarely. */
#define LOCKSTAT_USER_ROOMS 4096

struct lockstat_user_wait {
	struct lockstat_bed bed; /* its epoch is 0 if it is not to be counted */
	u64 earlier_ns; /* that it had lasted when it was found */
	u64 address; /* as in struct lockstat_user_lock */
	u64 object;
	unsigned long queue; /* the name of its lock's history */
	u32 stack;
	u32 cpu;
	/* While it was unsorted: each word that a verdict could call the holder's id. */
	u32 claims[LOCKSTAT_NR_OWNER_OFFSETS];
	u16 history; /* that it has joined, counted from 1; or 0 */
	bool is_file_lock;
	bool is_in_scope; /* or else it only shows who releases the lock */
	bool was_released; /* and not woken by a timer or a signal */
};

#endif
