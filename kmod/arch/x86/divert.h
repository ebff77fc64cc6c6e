/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_X86_DIVERT_H
#define LOCKSTAT_ARCH_X86_DIVERT_H

#include <linux/ftrace.h>
#include <linux/ptrace.h>

static __always_inline void lockstat_divert(struct pt_regs *regs, void *function, void *fifth)
{
	regs->r8 = (unsigned long)fifth;
	regs->ip = (unsigned long)function;
}

static __always_inline void *lockstat_undiverted(unsigned long address)
{
	return (void *)(address + MCOUNT_INSN_SIZE);
}

#endif
