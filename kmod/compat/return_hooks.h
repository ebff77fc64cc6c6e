/* SPDX-License-Identifier: GPL-2.0 */
/* Where tracers keep the return addresses that they have replaced. Nothing here reads a record. */
#ifndef LOCKSTAT_COMPAT_RETURN_HOOKS_H
#define LOCKSTAT_COMPAT_RETURN_HOOKS_H

#include <linux/ftrace.h>
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sched.h>

#include "compat/symbols.h"
#include "features.h"

/*
 * Return probes' records are in a list, whose links begin with the pointer to the next.
 * rethook_list() gives the address of the pointer to the first, or NULL if that is not known.
 */
#if defined(CONFIG_RETHOOK)
#include <linux/rethook.h>

#define rethook_list(table, task) (&(task)->rethooks.first)
#define rethook_slot(link) (&container_of(link, struct rethook_node, llist)->frame)
#define rethook_address(link) (&container_of(link, struct rethook_node, llist)->ret_addr)

/* 5.18 */
#elif defined(HAVE_KRETPROBE_INSTANCES)

#define rethook_list(table, task) (&(task)->kretprobe_instances.first)
#define rethook_slot(link) (&container_of(link, struct kretprobe_instance, llist)->fp)
#define rethook_address(link) (&container_of(link, struct kretprobe_instance, llist)->ret_addr)

/* 5.11: before it, all tasks shared a hash table. */
#elif defined(CONFIG_KRETPROBES) && defined(HAVE_KRETPROBE_FP)

#define RETHOOK_TABLE_BITS 6
#define rethook_list(table, task) \
	((table) ? &(table)[hash_ptr(task, RETHOOK_TABLE_BITS)].first : NULL)
#define rethook_slot(link) (&container_of(link, struct kretprobe_instance, hlist)->fp)
#define rethook_address(link) (&container_of(link, struct kretprobe_instance, hlist)->ret_addr)

#else

#define rethook_list(table, task) NULL
#define rethook_slot(link) (link)
#define rethook_address(link) (link)

#endif

/* That table is private, but has a symbol with CONFIG_KALLSYMS_ALL. Returns NULL for none. */
static inline struct hlist_head *rethook_table_find(void)
{
#ifdef RETHOOK_TABLE_BITS
	const unsigned long table_size = sizeof(struct hlist_head) << RETHOOK_TABLE_BITS;
	/* This is at the head of the zeroed data, and the symbols end with them. */
	unsigned long address = (unsigned long)empty_zero_page;
	char name[KSYM_SYMBOL_LEN];
	struct symbol_place place;

	while (address < MODULES_VADDR && symbol_at(address, name, &place) &&
	       place.offset <= place.size) {
		if (!strcmp(name, "kretprobe_inst_table"))
			return (struct hlist_head *)(address - place.offset);
		address += max(place.size - place.offset, table_size);
	}
#endif
	return NULL;
}

#ifdef CONFIG_FUNCTION_GRAPH_TRACER
/*
 * How much of the graph tracer's stack is in use, in the units of task->ret_stack. Before 6.11
 * those were whole records, and the task had the index of the last. May be negative.
 */
static inline int graph_stack_length(const struct task_struct *task)
{
	return READ_ONCE(task->curr_ret_stack) + (sizeof(*task->ret_stack) != sizeof(long));
}
#endif

#endif
