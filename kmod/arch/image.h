/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel and its modules lie. */
#ifndef LOCKSTAT_ARCH_IMAGE_H
#define LOCKSTAT_ARCH_IMAGE_H

#include <linux/module.h>
#include <linux/rculist.h>

struct lockstat_area {
	unsigned long start;
	unsigned long end;
};

/*
 * The architecture defines:
 *
 * lockstat_image_init() and lockstat_image_exit(), between which the others work.
 * lockstat_in_linear_map(address): whether it is where the kernel maps all memory.
 * lockstat_in_image(address): whether it is or was in the kernel's or a module's own sections.
 * lockstat_in_module_area(address): whether any module could come to have it.
 * lockstat_other_module_areas(below, above): those that have all modules but this one.
 * lockstat_percpu_start(): where the kernel's per-CPU section is linked.
 * LOCKSTAT_IMAGE_BYTES: the memory that it takes to know.
 */
#ifdef CONFIG_X86_64
#include "arch/x86/image.h"
#else
#include "arch/arm64/image.h"
#endif

/* Whether the kernel's symbol table names the lock at @address. */
static __always_inline bool lockstat_has_symbol(unsigned long address)
{
	return IS_ENABLED(CONFIG_KALLSYMS_ALL) && lockstat_in_image(address);
}

/* The true head of the list is among the kernel's own variables. */
static inline struct module *lockstat_next_module(struct module *module)
{
	do
		module = list_entry_rcu(module->list.next, struct module, list);
	while (!lockstat_in_module_area((unsigned long)&module->list) ||
	       READ_ONCE(module->state) == MODULE_STATE_UNFORMED);
	return module;
}

/* Under rcu_read_lock(). */
#define lockstat_for_each_other_module(module) \
	for (module = THIS_MODULE; (module = lockstat_next_module(module)) != THIS_MODULE;)

#endif
