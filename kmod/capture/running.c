// SPDX-License-Identifier: GPL-2.0
/* The set of running captures. Whoever changes it must keep others from doing so. */
#include "capture/running.h"

struct lockstat_running lockstat_running __read_mostly;

static unsigned long taken_indexes;
/* A capture takes its index some time before its run begins. */
static unsigned int nr_begun;

/* A wait that the caller begins afterwards is counted by each of them. */
unsigned int lockstat_nr_running(void)
{
	return smp_load_acquire(&nr_begun); /* see tell_nr_running() */
}

static void tell_nr_running(void)
{
	/* Whoever sees a run told sees its epoch. */
	smp_store_release(&nr_begun, hweight_long(taken_indexes));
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
	unsigned long plain = 0, choosy = 0, with_histories = 0, with_objects = 0, with_sleeps = 0;
	unsigned long with_ledgers = 0, with_user_locks = 0;
	bool sleeps_are_scoped = false;
	u32 plain_needs = 0, depth = 1; /* a handler may see a stopped capture's needs with it */

	rcu_assign_pointer(lockstat_running.captures[index], capture);
	__assign_bit(index, &taken_indexes, capture);
	if (!capture)
		tell_nr_running();

	for (index = 0; index < LOCKSTAT_MAX_CAPTURES; index++) {
		capture = rcu_dereference_protected(lockstat_running.captures[index], true);
		if (capture && capture->flags & LOCKSTAT_CONFIG_SLEEPS) {
			__set_bit(index, &with_sleeps);
			sleeps_are_scoped |= capture->filter.selective;
		}
		if (capture && capture->user_beds)
			__set_bit(index, &with_user_locks);
		if (!capture || !capture->counts_contention)
			continue;
		__set_bit(index, capture->plain ? &plain : &choosy);
		if (capture->sharing)
			__set_bit(index, &with_histories);
		if (capture->uses_ledgers)
			__set_bit(index, &with_ledgers);
		if (capture->catalog && capture->needs & (LOCKSTAT_KEY_OBJECT | LOCKSTAT_KEY_NAME))
			__set_bit(index, &with_objects);
		if (capture->plain)
			plain_needs |= capture->needs;
		if (capture->needs & LOCKSTAT_KEY_STACK)
			depth = max(depth, capture->stack_depth);
	}
	WRITE_ONCE(lockstat_running.stack_depth, depth);
	/* Every wait has its lock described, and objects are found apart from the rest. */
	WRITE_ONCE(lockstat_running.plain_needs,
		   plain_needs & ~(LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_OBJECT));
	WRITE_ONCE(lockstat_running.with_ledgers, with_ledgers);
	WRITE_ONCE(lockstat_running.plain, plain);
	WRITE_ONCE(lockstat_running.choosy, choosy);
	WRITE_ONCE(lockstat_running.with_histories, with_histories);
	WRITE_ONCE(lockstat_running.with_objects, with_objects);
	WRITE_ONCE(lockstat_running.demanding, choosy | with_objects);
	WRITE_ONCE(lockstat_running.with_sleeps, with_sleeps);
	WRITE_ONCE(lockstat_running.with_user_locks, with_user_locks);
	WRITE_ONCE(lockstat_running.with_user_holders, with_user_locks & with_histories);
	WRITE_ONCE(lockstat_running.sleeps_are_scoped, sleeps_are_scoped);
}

/* From here on, waits that begin are counted by @capture, which is in the set. */
void lockstat_running_begin_run(struct lockstat_capture *capture)
{
	unsigned long epoch = lockstat_running_next_epoch();

	WRITE_ONCE(capture->first_epoch, epoch);
	/* A handler that sees the new epoch sees what the capture needs. */
	smp_store_release(&lockstat_running.epoch, epoch);
	tell_nr_running();
}
