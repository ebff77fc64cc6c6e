// SPDX-License-Identifier: GPL-2.0
/* The set of running captures. Whoever changes it must keep others from doing so. */
#include "capture/running.h"

struct lockstat_running lockstat_running __read_mostly;

static unsigned long taken_indexes;

unsigned int lockstat_nr_running(void)
{
	return hweight_long(READ_ONCE(taken_indexes));
}

/* For a private capture. Returns -EBUSY if there is none. */
int lockstat_running_free_index(void)
{
	int index = ffz(taken_indexes | BIT(LOCKSTAT_STANDING_INDEX));

	return index < LOCKSTAT_MAX_CAPTURES ? index : -EBUSY;
}

/* NULL takes a capture out. Handlers may use it until a grace period has passed. */
void lockstat_running_set(unsigned int index, struct lockstat_capture *capture)
{
	unsigned long contention = 0;
	u32 depth = 0;

	rcu_assign_pointer(lockstat_running.captures[index], capture);
	assign_bit(index, &taken_indexes, capture);

	for (index = 0; index < LOCKSTAT_MAX_CAPTURES; index++) {
		capture = rcu_dereference_protected(lockstat_running.captures[index], true);
		if (!capture || !capture->counts_contention)
			continue;
		contention |= BIT(index);
		if (capture->needs & LOCKSTAT_KEY_STACK)
			depth = max(depth, capture->stack_depth);
	}
	WRITE_ONCE(lockstat_running.stack_depth, depth);
	WRITE_ONCE(lockstat_running.contention, contention);
}
