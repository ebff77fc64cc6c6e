/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Making a stack look as it would without other people's tracers.
 *
 * Besides the hooks of arch/return_hooks.h, a BPF program on a function's exit has a trampoline call
 * the function. That adds two frames, and hides the caller from a walk by frame pointers.
 */
#ifndef LOCKSTAT_ARCH_X86_UNTRACE_H
#define LOCKSTAT_ARCH_X86_UNTRACE_H

#include <linux/mm.h>

#include "arch/return_hooks.h"

/* One walk. Its task is the current one, or is off the CPU and kept from being freed. */
struct untracer {
	struct task_struct *task;
	bool may_be_hooked;
	/* The last frame is not to be shown. Only its frame pointer leads to the next. */
	bool in_trampoline;
};

static inline struct untracer lockstat_untracer(struct task_struct *task)
{
	return (struct untracer){ task, .may_be_hooked = lockstat_may_be_hooked(task) };
}

bool lockstat_untrace_slow(struct untracer *untracer, unsigned long *ip, unsigned long *sp);

/**
 * lockstat_untrace() - put the next frame of a walk right
 * @untracer: of the walk
 * @ip: the frame's return address; gets the true one
 * @sp: the address just above where that lies; likewise
 *
 * Return: false if the true one cannot be found. The stack must then end before this frame.
 */
static __always_inline bool lockstat_untrace(struct untracer *untracer, unsigned long *ip,
					     unsigned long *sp)
{
	if (likely(!untracer->may_be_hooked && !untracer->in_trampoline && *ip < MODULES_VADDR))
		return true;
	return lockstat_untrace_slow(untracer, ip, sp);
}

#endif
