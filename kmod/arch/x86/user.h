/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_X86_USER_H
#define LOCKSTAT_ARCH_X86_USER_H

#include <linux/ptrace.h>

static __always_inline void lockstat_call_of(struct lockstat_call *call, struct task_struct *task)
{
	const struct pt_regs *regs = task_pt_regs(task);

	*call = (struct lockstat_call){ (int)regs->orig_ax,
					{ regs->di, regs->si, regs->dx, regs->r10 } };
	/* The result takes the place of this, before any signal is handled or any work is run. */
	if (regs->ax != -ENOSYS)
		call->number = LOCKSTAT_NO_CALL;
	else if (unlikely(task_thread_info(task)->status & TS_COMPAT))
		*call = lockstat_call_of_32_bit(regs->orig_ax, regs->bx, regs->cx, regs->dx,
						regs->si);
}

static __always_inline bool lockstat_runs_64_bit(const struct pt_regs *regs)
{
	return regs->cs == __USER_CS;
}

#define LOCKSTAT_USER_END TASK_SIZE_MAX
/* The kernel's way costs several instructions, for a feature that its builds leave off. */
#define lockstat_user_data_address(pointer) (pointer)
/* A call leaves its return address on the stack, as it is. */
#define lockstat_link_register(regs) 0UL
#define lockstat_sample_link(sample) 0UL
#define lockstat_user_code_address(word) (word)

/* @entry is the last in a walk of the page tables. */
static inline bool lockstat_entry_is_executable(unsigned long entry)
{
	return !(entry & _PAGE_NX);
}

static inline unsigned int lockstat_copy_registers(u64 *to, const struct pt_regs *regs)
{
	const u64 all[] = { regs->ax,  regs->dx,  regs->cx,  regs->bx,	regs->si,  regs->di,
			    regs->bp,  regs->sp,  regs->r8,  regs->r9,	regs->r10, regs->r11,
			    regs->r12, regs->r13, regs->r14, regs->r15, regs->ip };

	memcpy(to, all, sizeof(all));
	return ARRAY_SIZE(all);
}

#endif
