/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_X86_USER_H
#define LOCKSTAT_ARCH_X86_USER_H

#include <linux/fcntl.h>
#include <linux/ptrace.h>
#include <linux/unistd.h>

#define IA32_FCNTL 55
#define IA32_FLOCK 143
#define IA32_FCNTL64 221
#define IA32_FUTEX 240
#define IA32_FUTEX_TIME64 422
#define IA32_F_SETLKW64 14

/* It knows only the calls that wait for a user lock. */
static inline void lockstat_call_of_32_bit(struct lockstat_call *call, const struct pt_regs *regs)
{
	*call = (struct lockstat_call){
		LOCKSTAT_NO_CALL,
		{ (u32)regs->bx, (u32)regs->cx, (u32)regs->dx, (u32)regs->si },
		true,
	};
	switch (regs->orig_ax) {
	case IA32_FUTEX:
	case IA32_FUTEX_TIME64:
		call->number = __NR_futex;
		break;
	case IA32_FLOCK:
		call->number = __NR_flock;
		break;
	case IA32_FCNTL:
	case IA32_FCNTL64:
		call->number = __NR_fcntl;
		if (call->arguments[1] == IA32_F_SETLKW64)
			call->arguments[1] = F_SETLKW;
	}
}

static __always_inline void lockstat_call_of(struct lockstat_call *call, struct task_struct *task)
{
	const struct pt_regs *regs = task_pt_regs(task);

	*call = (struct lockstat_call){ (int)regs->orig_ax,
					{ regs->di, regs->si, regs->dx, regs->r10 } };
	/* The result takes the place of this, before any signal is handled or any work is run. */
	if (regs->ax != -ENOSYS)
		call->number = LOCKSTAT_NO_CALL;
	else if (unlikely(task_thread_info(task)->status & TS_COMPAT))
		lockstat_call_of_32_bit(call, regs);
}

static __always_inline bool lockstat_runs_64_bit(const struct pt_regs *regs)
{
	return regs->cs == __USER_CS;
}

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
