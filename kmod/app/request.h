/* SPDX-License-Identifier: GPL-2.0 */
/* What a task's system call asks of a user lock. It is inline, since each sleep on the machine runs it. */
#ifndef LOCKSTAT_APP_REQUEST_H
#define LOCKSTAT_APP_REQUEST_H

#include <linux/fcntl.h>

#include "arch/user.h"
#include "compat/compat.h"

struct lockstat_request {
	enum lockstat_occasion occasion;
	bool is_32_bit;

	unsigned long futex; /* with its tag, if it has one: a read may be checked against that */
	u32 operation; /* FUTEX_*; or F_SETLKW or F_OFD_SETLKW; or for flock(), 0 */
	u32 value; /* that the futex should have; or LOCK_SH or LOCK_EX */
	bool is_private;

	unsigned int fd;
	unsigned long range; /* the address of a struct flock */
};

#define LOCKSTAT_PI_WAITS (BIT(FUTEX_LOCK_PI) | BIT(FUTEX_LOCK_PI2))
#define LOCKSTAT_FUTEX_WAITS \
	(BIT(FUTEX_WAIT) | BIT(FUTEX_WAIT_BITSET) | BIT(FUTEX_WAIT_REQUEUE_PI) | LOCKSTAT_PI_WAITS)
#define LOCKSTAT_FUTEX_WAKES                                                                    \
	(BIT(FUTEX_WAKE) | BIT(FUTEX_WAKE_BITSET) | BIT(FUTEX_WAKE_OP) | BIT(FUTEX_UNLOCK_PI) | \
	 BIT(FUTEX_REQUEUE) | BIT(FUTEX_CMP_REQUEUE) | BIT(FUTEX_CMP_REQUEUE_PI))

static __always_inline bool lockstat_futex_operation_is(u32 operation, u32 set)
{
	return operation < BITS_PER_TYPE(set) && set & BIT(operation);
}

/* A timed wait that was stopped or frozen goes on under another number, with the same arguments. */
static inline bool lockstat_restarts_futex(const struct lockstat_call *call,
					   const struct task_struct *task)
{
	return (unsigned long)task->restart_block.futex.uaddr == call->arguments[0] &&
	       task->restart_block.futex.val == (u32)call->arguments[2] && call->arguments[3] &&
	       task->restart_block.futex.bitset;
}

/* Returns false unless @task is in a call that waits for a user lock. */
static __always_inline bool lockstat_request_of(struct lockstat_request *request,
						struct task_struct *task)
{
	struct lockstat_call call;

	lockstat_call_of(&call, task);
	if (unlikely(call.number == __NR_restart_syscall) && lockstat_restarts_futex(&call, task))
		call.number = __NR_futex;

	request->is_32_bit = call.is_32_bit;
	switch (call.number) {
	case __NR_futex:
		request->occasion = LOCKSTAT_AT_FUTEX_WAIT;
		request->futex = call.arguments[0];
		request->operation = call.arguments[1] & FUTEX_CMD_MASK;
		request->value = call.arguments[2];
		request->is_private = call.arguments[1] & FUTEX_PRIVATE_FLAG;
		return lockstat_futex_operation_is(request->operation, LOCKSTAT_FUTEX_WAITS);
	case __NR_futex_wait:
		request->occasion = LOCKSTAT_AT_FUTEX_WAIT;
		request->futex = call.arguments[0];
		request->operation = FUTEX_WAIT;
		request->value = call.arguments[1];
		request->is_private = call.arguments[3] & FUTEX_PRIVATE_FLAG;
		return true;
	case __NR_flock:
		request->occasion = LOCKSTAT_AT_FILE_LOCK_WAIT;
		request->fd = call.arguments[0];
		request->operation = 0;
		request->value = call.arguments[1];
		return request->value == LOCK_SH || request->value == LOCK_EX;
	case __NR_fcntl:
		request->occasion = LOCKSTAT_AT_FILE_LOCK_WAIT;
		request->fd = call.arguments[0];
		request->operation = call.arguments[1];
		request->range = call.arguments[2];
		return request->operation == F_SETLKW || request->operation == F_OFD_SETLKW;
	default:
		return false;
	}
}

/* Such a call wakes none but a futex's waiters, unlike a signal or a timer. */
static inline bool lockstat_wakes_futex(struct task_struct *task)
{
	struct lockstat_call call;

	lockstat_call_of(&call, task);
	return call.number == __NR_futex_wake ||
	       (call.number == __NR_futex &&
		lockstat_futex_operation_is(call.arguments[1] & FUTEX_CMD_MASK,
					    LOCKSTAT_FUTEX_WAKES));
}

#endif
