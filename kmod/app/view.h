/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a program's memory, with no lock of its own and no page fault. Whatever is read there may
 * be garbage. Interrupts are off for as long as a view is open.
 */
#ifndef LOCKSTAT_APP_VIEW_H
#define LOCKSTAT_APP_VIEW_H

#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "arch/user.h"
#include "compat/compat.h"
#include "key/id.h"

struct lockstat_view {
	struct task_struct *task;
	struct mm_struct *mm;
	bool is_own; /* or else it is read through its page tables */
};

struct lockstat_page {
	unsigned long pfn;
	bool is_executable;
};

/* For another task, which the caller's rcu_read_lock() keeps. These turn interrupts off and on. */
bool lockstat_view_open(struct lockstat_view *view, struct task_struct *task);
void lockstat_view_close(const struct lockstat_view *view);

/* Returns false unless a page is there at present. */
bool lockstat_view_page(const struct lockstat_view *view, unsigned long address,
			struct lockstat_page *page);
/* @address is aligned to a word. Returns how many of @count words could be read. */
size_t lockstat_view_copy(const struct lockstat_view *view, unsigned long *to,
			  unsigned long address, size_t count);

/* In an exec, the registers are still those of the old program. */
static __always_inline bool lockstat_has_program(const struct task_struct *task)
{
	return task->mm && !(task->flags & PF_KTHREAD) && !task->in_execve;
}

/* For a handler in task context. */
static __always_inline bool lockstat_view_open_own(struct lockstat_view *view)
{
	if (unlikely(!lockstat_has_program(current)))
		return false;
	*view = (struct lockstat_view){ current, current->mm, true };
	pagefault_disable();
	return true;
}

static __always_inline void lockstat_view_close_own(void)
{
	pagefault_enable();
}

/* @address is aligned to a word. Before 5.10 the kernel may have let get_user() read anything. */
static __always_inline bool lockstat_view_word(const struct lockstat_view *view, unsigned long *to,
					       unsigned long address)
{
	if (unlikely(!view->is_own))
		return lockstat_view_copy(view, to, address, 1);
	return (long)address > 0 && !get_user(*to, (unsigned long __user *)address);
}

/* Returns 0 if it cannot be read. */
static inline u32 lockstat_view_u32(const struct lockstat_view *view, unsigned long address)
{
	unsigned long word;

	if (!lockstat_view_word(view, &word, ALIGN_DOWN(address, sizeof(word))))
		return 0;
	return word >> address % sizeof(word) * BITS_PER_BYTE;
}

/* Tells a process from all others, and from itself after an exec. It is an object's id too. */
static __always_inline u64 lockstat_program_id(const struct task_struct *task)
{
	return lockstat_mix(READ_ONCE(task->group_leader)->start_time,
			    (u64)task_exec_id(task) << 32 | task->tgid) |
	       1;
}

#endif
