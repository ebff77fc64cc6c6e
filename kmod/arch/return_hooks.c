// SPDX-License-Identifier: GPL-2.0
/* The tracers' records can change or be freed at any time, so every read is one that may fail. */
#include "arch/frame_kinds.h"
#include "arch/image.h"
#include "arch/return_hooks.h"
#include "compat/return_hooks.h"

/* Only a list that tasks share can be long. */
#define MAX_LINKS 1024

static struct hlist_head *rethook_table __ro_after_init;

/* Where tracers have hooked one return in turn, only the first has kept the true address. */
static bool is_true_address(unsigned long address)
{
	return lockstat_in_image(address) && lockstat_frame_kind(address) != FRAME_RETURN_HOOK;
}

/* These two return 0 if their tracer does not have what @frame returns to. */
static unsigned long kept_by_probes(struct task_struct *task, unsigned long frame)
{
	void *first = rethook_list(rethook_table, task), *previous = first;
	unsigned int count;

	for (count = 0; first && count < MAX_LINKS; count++) {
		void *link = (void *)lockstat_try_word(previous);
		unsigned long address;

		/* A record of the shared table is freed at once, and may then hold anything. */
		if (!link || (rethook_table && !virt_addr_valid(link)))
			break;
		address = lockstat_try_word(rethook_slot(link)) == frame ?
				  lockstat_try_word(rethook_address(link)) :
				  0;
		smp_rmb(); /* the record was read while it was still in the list */

		/* One that has left leads on to the spare ones, whose addresses are stale. */
		if ((void *)lockstat_try_word(previous) != link) {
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
static unsigned long kept_by_graph(struct task_struct *task, unsigned long frame)
{
	typeof(task->ret_stack) place = READ_ONCE(task->ret_stack);
	void *end = place + max(graph_stack_length(task), 0);

	for (; place && (void *)place + sizeof(struct ftrace_ret_stack) <= end; place++) {
		const struct ftrace_ret_stack *record = (void *)place;
		unsigned long address = lockstat_try_word(&record->ret);

		if (lockstat_try_word(&record->retp) == frame &&
		    lockstat_in_image(lockstat_try_word(&record->func)) && is_true_address(address))
			return address;
	}
	return 0;
}

#else

#define is_in_graph(task) false
#define kept_by_graph(task, frame) 0

#endif

void lockstat_return_hooks_init(void)
{
	rethook_table = rethook_table_find();
}

bool lockstat_may_be_hooked(struct task_struct *task)
{
	void *first = rethook_list(rethook_table, task);

	return (first ? lockstat_try_word(first) : IS_ENABLED(CONFIG_KRETPROBES)) ||
	       is_in_graph(task);
}

unsigned long lockstat_hooked_return(struct task_struct *task, unsigned long frame)
{
	return kept_by_probes(task, frame) ?: kept_by_graph(task, frame);
}
