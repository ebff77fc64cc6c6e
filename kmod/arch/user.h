/* SPDX-License-Identifier: GPL-2.0 */
/* What a task has left in user space, while it is in the kernel. */
#ifndef LOCKSTAT_ARCH_USER_H
#define LOCKSTAT_ARCH_USER_H

#include <linux/sched/task_stack.h>
#include <uapi/lockstat.h>

#define LOCKSTAT_NO_CALL (-1)

/* A system call that has yet to return. That of a 32-bit program has the native number. */
struct lockstat_call {
	long number;
	unsigned long arguments[4];
	bool is_32_bit;
};

/*
 * Defines lockstat_call_of(), lockstat_runs_64_bit(), lockstat_entry_is_executable(), and
 * lockstat_copy_registers(), which numbers them as DWARF does and returns how many there are.
 */
#ifdef CONFIG_X86_64
#include "arch/x86/user.h"
#endif

#endif
