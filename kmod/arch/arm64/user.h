/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_ARM64_USER_H
#define LOCKSTAT_ARCH_ARM64_USER_H

#include <linux/compat.h>
#include <linux/pgtable.h>
#include <linux/ptrace.h>

/* Not TASK_SIZE_MAX: the CPU may have fewer levels of page tables than the build allows for. */
#define LOCKSTAT_USER_END TASK_SIZE_64
#define lockstat_user_data_address(pointer) untagged_addr(pointer)

#define DWARF_LINK 30
#define DWARF_SP 31

static __always_inline void lockstat_call_of(struct lockstat_call *call, struct task_struct *task)
{
	const struct pt_regs *regs = task_pt_regs(task);

	*call = (struct lockstat_call){
		regs->syscallno, { regs->orig_x0, regs->regs[1], regs->regs[2], regs->regs[3] }
	};
	/* The result takes the place of the first argument. An exception has no number. */
	if (regs->regs[0] != regs->orig_x0)
		call->number = LOCKSTAT_NO_CALL;
	else if (unlikely(compat_user_mode(regs)))
		*call = lockstat_call_of_32_bit(regs->syscallno, regs->orig_x0, regs->regs[1],
						regs->regs[2], regs->regs[3]);
}

static __always_inline bool lockstat_runs_64_bit(const struct pt_regs *regs)
{
	return !compat_user_mode(regs);
}

/* A signature depends on the stack pointer, and so would make each thread's stack another one. */
static __always_inline unsigned long lockstat_user_code_address(unsigned long word)
{
	register unsigned long link asm("x30") = word;

	asm("hint #7" : "+r"(link)); /* XPACLRI, which a CPU that signs nothing passes over */
	return link;
}

#define lockstat_link_register(regs) lockstat_user_code_address(procedure_link_pointer(regs))
#define lockstat_sample_link(sample) lockstat_user_code_address((sample)->registers[DWARF_LINK])

/* @entry is the last in a walk of the page tables. */
static inline bool lockstat_entry_is_executable(unsigned long entry)
{
	return pte_user_exec(__pte(entry));
}

static inline unsigned int lockstat_copy_registers(u64 *to, const struct pt_regs *regs)
{
	memcpy(to, regs->regs, sizeof(regs->regs));
	to[DWARF_SP] = regs->sp;
	return DWARF_SP + 1;
}

#endif
