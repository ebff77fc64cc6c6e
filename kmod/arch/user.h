/* SPDX-License-Identifier: GPL-2.0 */
/* What a task has left in user space, while it is in the kernel. */
#ifndef LOCKSTAT_ARCH_USER_H
#define LOCKSTAT_ARCH_USER_H

#include <linux/fcntl.h>
#include <linux/sched/task_stack.h>
#include <linux/unistd.h>
#include <uapi/lockstat.h>

#define LOCKSTAT_NO_CALL (-1)

/* A system call that has yet to return. That of a 32-bit program has the native number. */
struct lockstat_call {
	long number;
	unsigned long arguments[4];
	bool is_32_bit;
};

/* Both architectures' 32-bit programs have these numbers. */
#define COMPAT_FCNTL 55
#define COMPAT_FLOCK 143
#define COMPAT_FCNTL64 221
#define COMPAT_FUTEX 240
#define COMPAT_FUTEX_TIME64 422
#define COMPAT_F_SETLKW64 14

/* It knows only the calls that wait for a user lock. */
static inline struct lockstat_call lockstat_call_of_32_bit(long number, u32 first, u32 second,
							   u32 third, u32 fourth)
{
	struct lockstat_call call = { LOCKSTAT_NO_CALL, { first, second, third, fourth }, true };

	switch (number) {
	case COMPAT_FUTEX:
	case COMPAT_FUTEX_TIME64:
		call.number = __NR_futex;
		break;
	case COMPAT_FLOCK:
		call.number = __NR_flock;
		break;
	case COMPAT_FCNTL:
	case COMPAT_FCNTL64:
		call.number = __NR_fcntl;
		if (second == COMPAT_F_SETLKW64)
			call.arguments[1] = F_SETLKW;
	}
	return call;
}

/*
 * The architecture defines:
 *
 * lockstat_call_of(call, task), lockstat_runs_64_bit(regs) and lockstat_entry_is_executable(entry).
 * lockstat_copy_registers(to, regs): numbers them as DWARF does, and returns how many there are.
 * lockstat_link_register(regs): a return address that may not be on the stack yet; or 0.
 * lockstat_sample_link(sample): the same.
 * LOCKSTAT_USER_END: no program has an address from here on.
 * lockstat_user_data_address(pointer): without the tag that a program may put in it.
 * lockstat_user_code_address(word): what the word leads to if it is a return address.
 */
#ifdef CONFIG_X86_64
#include "arch/x86/user.h"
#else
#include "arch/arm64/user.h"
#endif

#endif
