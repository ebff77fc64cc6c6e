// SPDX-License-Identifier: GPL-2.0
#include "arch/frame_kinds.h"
#include "arch/x86/untrace.h"

/* Returns 0 if it is not known. */
static unsigned long unhook(const struct untracer *untracer, unsigned long ip, unsigned long sp)
{
	if (!untracer->may_be_hooked || lockstat_frame_kind(ip) != FRAME_RETURN_HOOK)
		return ip;
	return lockstat_hooked_return(untracer->task, sp - sizeof(long));
}

/*
 * With frame pointers, ftrace pushes a frame for the traced function, which leads to its caller. So
 * the next word is a frame pointer and no address of code. The first CPU's idle task has its stack
 * in the kernel's image, where the two look alike.
 */
static bool has_made_up_frame(const struct untracer *untracer, unsigned long sp)
{
	unsigned long word;

	if (!IS_ENABLED(CONFIG_FRAME_POINTER))
		return false;
	word = lockstat_try_word((void *)sp);
	return word < __START_KERNEL_map ||
	       word - (unsigned long)READ_ONCE(untracer->task->stack) < THREAD_SIZE;
}

bool lockstat_untrace_slow(struct untracer *untracer, unsigned long *ip, unsigned long *sp)
{
	*ip = unhook(untracer, *ip, *sp);
	/* The function has pushed nothing yet, so its own return address is the next word. */
	if (untracer->in_trampoline && lockstat_frame_kind(*ip) == FRAME_FUNCTION_ENTRY &&
	    !has_made_up_frame(untracer, *sp)) {
		*ip = unhook(untracer, lockstat_try_word((void *)*sp), *sp + sizeof(long));
		*sp += sizeof(long);
	}
	untracer->in_trampoline =
		*ip >= MODULES_VADDR && lockstat_frame_kind(*ip) == FRAME_TRAMPOLINE;
	return *ip >= __START_KERNEL_map;
}
