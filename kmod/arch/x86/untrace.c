// SPDX-License-Identifier: GPL-2.0
/* The tracers' records can change or be freed at any time, so every read is one that may fail. */
#include "arch/x86/frame_kinds.h"
#include "arch/x86/untrace.h"
#include "compat/compat.h"
#include "compat/return_hooks.h"

/* Only a list that tasks share can be long. */
#define MAX_LINKS 1024

static struct hlist_head *rethook_table __ro_after_init;

static bool is_hook(unsigned long address)
{
	return lockstat_frame_kind(address) == FRAME_RETURN_HOOK;
}

/* Where tracers have hooked one return in turn, only the first has kept the true address. */
static bool is_true_address(unsigned long address)
{
	return address >= __START_KERNEL_map && !is_hook(address);
}

/* Returns 0 on a fault. A list's poison is no address at all, and would draw a warning. */
static unsigned long peek(const void *address)
{
	unsigned long word;

	if ((unsigned long)address < PAGE_OFFSET || !read_word_nofault(&word, address))
		return 0;
	return word;
}

/* These two return 0 if their tracer does not have the true address of @slot. */
static unsigned long kept_by_probes(struct task_struct *task, unsigned long slot)
{
	void *first = rethook_list(rethook_table, task), *previous = first;
	unsigned int count;

	for (count = 0; first && count < MAX_LINKS; count++) {
		void *link = (void *)peek(previous);
		unsigned long address;

		/* A record of the shared table is freed at once, and may then hold anything. */
		if (!link || (rethook_table && !virt_addr_valid(link)))
			break;
		address = peek(rethook_slot(link)) == slot ? peek(rethook_address(link)) : 0;
		smp_rmb(); /* the record was read while it was still in the list */

		/* One that has left leads on to the spare ones, whose addresses are stale. */
		if ((void *)peek(previous) != link) {
			previous = first;
			continue;
		}
		if (is_true_address(address))
			return address;
		previous = link;
	}
	return 0;
}

#ifdef CONFIG_FUNCTION_GRAPH_TRACER

static bool is_in_graph(struct task_struct *task)
{
	return READ_ONCE(task->ret_stack) && graph_stack_length(task);
}

/* Its stack may have other words between the records, in a format that is private. */
static unsigned long kept_by_graph(struct task_struct *task, unsigned long slot)
{
	typeof(task->ret_stack) place = READ_ONCE(task->ret_stack);
	void *end = place + max(graph_stack_length(task), 0);

	for (; place && (void *)place + sizeof(struct ftrace_ret_stack) <= end; place++) {
		const struct ftrace_ret_stack *record = (void *)place;
		unsigned long address = peek(&record->ret);

		if (peek(&record->retp) == slot && peek(&record->func) >= __START_KERNEL_map &&
		    is_true_address(address))
			return address;
	}
	return 0;
}

#else

#define is_in_graph(task) false
#define kept_by_graph(task, slot) 0

#endif

void lockstat_untrace_init(void)
{
	rethook_table = rethook_table_find();
}

struct untracer lockstat_untracer(struct task_struct *task)
{
	void *first = rethook_list(rethook_table, task);
	bool is_probed = first ? peek(first) : IS_ENABLED(CONFIG_KRETPROBES);

	return (struct untracer){ task, .may_be_hooked = is_probed || is_in_graph(task) };
}

/* Returns 0 if it is not known. */
static unsigned long unhook(const struct untracer *untracer, unsigned long ip, unsigned long sp)
{
	unsigned long slot = sp - sizeof(long);

	if (!untracer->may_be_hooked || !is_hook(ip))
		return ip;
	return kept_by_probes(untracer->task, slot) ?: kept_by_graph(untracer->task, slot);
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
	word = peek((void *)sp);
	return word < __START_KERNEL_map ||
	       word - (unsigned long)READ_ONCE(untracer->task->stack) < THREAD_SIZE;
}

bool lockstat_untrace_slow(struct untracer *untracer, unsigned long *ip, unsigned long *sp)
{
	*ip = unhook(untracer, *ip, *sp);
	/* The function has pushed nothing yet, so its own return address is the next word. */
	if (untracer->in_trampoline && lockstat_frame_kind(*ip) == FRAME_FUNCTION_ENTRY &&
	    !has_made_up_frame(untracer, *sp)) {
		*ip = unhook(untracer, peek((void *)*sp), *sp + sizeof(long));
		*sp += sizeof(long);
	}
	untracer->in_trampoline =
		*ip >= MODULES_VADDR && lockstat_frame_kind(*ip) == FRAME_TRAMPOLINE;
	return *ip >= __START_KERNEL_map;
}
