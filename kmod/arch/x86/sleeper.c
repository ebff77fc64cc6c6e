// SPDX-License-Identifier: GPL-2.0
/*
 * The stack of a task that is off the CPU.
 *
 * The stack may be freed at any moment. So the kernel's unwinder is never let near it, and each word
 * is read with a copy that can fail.
 */
#include <linux/uaccess.h>
#include <asm/switch_to.h>

#include "arch/walk.h"
#include "arch/x86/numbered_stack.h"
#include "arch/x86/untrace.h"
#include "compat/compat.h"

struct cursor {
	struct task_struct *task;
	unsigned long stack;
	unsigned long ip, sp, bp;
	bool interrupted; /* @ip is not a return address */
};

static bool read_word(const struct cursor *cursor, unsigned long address, unsigned long *word)
{
	return address - cursor->stack <= THREAD_SIZE - sizeof(long) &&
	       !copy_from_kernel_nofault(word, (void *)address, sizeof(long));
}

#define read_member(cursor, base, type, member, word) \
	read_word(cursor, (base) + offsetof(type, member), word)

/* Goes on in the code that an interrupt or an exception stopped, unless that is a user's. */
static bool step_through_regs(struct cursor *cursor, unsigned long regs)
{
	cursor->interrupted = true;
	return read_member(cursor, regs, struct pt_regs, ip, &cursor->ip) &&
	       read_member(cursor, regs, struct pt_regs, sp, &cursor->sp) &&
	       read_member(cursor, regs, struct pt_regs, bp, &cursor->bp);
}

static bool step_by_frame_pointer(struct cursor *cursor)
{
	unsigned long bp = cursor->bp;

	/* Entry code points bp at the saved registers, and marks that in the lowest bit. */
	if (IS_ENABLED(CONFIG_FRAME_POINTER) && bp & 1)
		return step_through_regs(cursor, bp - 1);
	cursor->interrupted = false;
	cursor->sp = bp + 2 * sizeof(long);
	return read_word(cursor, bp + sizeof(long), &cursor->ip) &&
	       read_word(cursor, bp, &cursor->bp);
}

#ifdef CONFIG_UNWINDER_ORC

/* The address in the real stack that a word of the numbered one stands for. */
static unsigned long real_address(const struct cursor *cursor, long index)
{
	if (index < NUMBERED_BP)
		return cursor->sp + index * sizeof(long);
	return cursor->bp + (index - NUMBERED_BP) * sizeof(long);
}

static bool step(struct cursor *cursor)
{
	const struct cursor from = *cursor;
	struct unwind_state state = {
		.stack_info.type = STACK_TYPE_TASK,
		.task = from.task,
		.ip = from.ip,
		.signal = from.interrupted,
	};
	unsigned long regs;

	if (!numbered_step(&state))
		return false;

	regs = (unsigned long)state.regs;
	if (regs)
		return state.full_regs &&
		       step_through_regs(cursor, real_address(&from, numbered_index(regs)));

	cursor->interrupted = false;
	cursor->sp = real_address(&from, numbered_index(state.sp));
	return read_word(cursor, real_address(&from, state.ip), &cursor->ip) &&
	       (!numbered_saved_bp(&state) ||
		read_word(cursor, real_address(&from, state.bp), &cursor->bp));
}

#else

#define step(cursor) (IS_ENABLED(CONFIG_FRAME_POINTER) && step_by_frame_pointer(cursor))

#endif

unsigned int lockstat_walk_sleeper(struct task_struct *task, lockstat_frame_t *frames,
				   unsigned int depth)
{
	struct cursor cursor = { .task = task, .stack = (unsigned long)READ_ONCE(task->stack) };
	unsigned long sp = READ_ONCE(task->thread.sp);
	unsigned int count = 0, steps;
	struct untracer untracer;
	bool more;

	cursor.sp = sp + sizeof(struct inactive_task_frame);
	more = read_member(&cursor, sp, struct inactive_task_frame, ret_addr, &cursor.ip) &&
	       read_member(&cursor, sp, struct inactive_task_frame, bp, &cursor.bp);
	untracer = lockstat_untracer(task);
	/* A stack that changes under us could lead from trampoline to trampoline for ever. */
	for (steps = 0; more && count < depth && steps < 2 * depth; steps++) {
		if (cursor.ip < __START_KERNEL_map ||
		    !lockstat_untrace(&untracer, &cursor.ip, &cursor.sp))
			break;
		if (!untracer.in_trampoline)
			frames[count++] = cursor.ip;
		more = untracer.in_trampoline ? step_by_frame_pointer(&cursor) : step(&cursor);
	}
	return count;
}
