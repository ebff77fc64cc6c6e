// SPDX-License-Identifier: GPL-2.0
/*
 * Allocating without the OOM killer.
 *
 * Page tables are allocated with GFP_KERNEL whatever their user asked for, so
 * vmalloc() can kill with any flags. The pages are therefore taken here, with
 * reclaim, and then mapped under memalloc_noreclaim_save(). In that scope the
 * kernel dips into its reserves or fails, and lets a cgroup pass its limit. It
 * must cover only such small change, and nothing that flushes a workqueue.
 */
#include <linux/kmemleak.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/swap.h>
#include <linux/vmalloc.h>

#include "base/memory.h"

/* The kernel's estimate is rough, and a machine in trouble must still list its waiters. */
#define ALWAYS_TRIED_PAGES (SZ_1M / PAGE_SIZE)

/* To find out by trying would leave other tasks with nothing, and they do kill. */
static bool could_fit(size_t count)
{
	return count <= ALWAYS_TRIED_PAGES || count <= si_mem_available() + get_nr_swap_pages();
}

static void free_page_array(struct page **pages)
{
	struct page **page;

	for (page = pages; *page; page++) {
		__free_page(*page);
		cond_resched();
	}
	lockstat_free(pages);
}

/* The array ends with NULL. It is a 512th of its pages, so the recursion is shallow. */
static struct page **alloc_page_array(size_t count, int node)
{
	struct page **pages = lockstat_alloc_node((count + 1) * sizeof(*pages), node);
	size_t i;

	for (i = 0; pages && i < count; i++) {
		pages[i] = alloc_pages_node(node, LOCKSTAT_GFP | __GFP_ZERO, 0);
		if (!pages[i] || fatal_signal_pending(current)) {
			free_page_array(pages);
			return NULL;
		}
		cond_resched();
	}
	return pages;
}

static void *alloc_virtual(size_t bytes, int node, unsigned long vm_flags)
{
	size_t count = DIV_ROUND_UP(bytes, PAGE_SIZE);
	struct page **pages = could_fit(count) ? alloc_page_array(count, node) : NULL;
	unsigned int scope;
	void *memory;

	if (!pages)
		return NULL;

	scope = memalloc_noreclaim_save();
	memory = vmap(pages, count, VM_MAP | vm_flags, PAGE_KERNEL);
	memalloc_noreclaim_restore(scope);
	if (!memory) {
		free_page_array(pages);
		return NULL;
	}

	set_page_private(pages[0], (unsigned long)pages); /* for lockstat_free() */
	kmemleak_alloc(memory, bytes, 2, LOCKSTAT_GFP); /* one reference is vmap()'s own */
	return memory;
}

void *lockstat_alloc_node(size_t bytes, int node)
{
	if (bytes <= PAGE_SIZE)
		return kzalloc_node(bytes, LOCKSTAT_GFP, node);
	return alloc_virtual(bytes, node, 0);
}

/* Whole pages, for lockstat_map_to_user(). @bytes must not be 0. */
void *lockstat_alloc_mappable(size_t bytes)
{
	return alloc_virtual(bytes, NUMA_NO_NODE, VM_USERMAP);
}

/* For all but per-CPU memory. */
void lockstat_free(void *memory)
{
	struct page **pages;

	if (!is_vmalloc_addr(memory)) {
		kfree(memory);
		return;
	}

	pages = (struct page **)page_private(vmalloc_to_page(memory));
	set_page_private(pages[0], 0);
	kmemleak_free(memory);
	vunmap(memory);
	free_page_array(pages);
}

/* Whether even reclaim finds no page. */
bool lockstat_memory_is_exhausted(void)
{
	struct page *page = alloc_page(LOCKSTAT_GFP);

	if (page)
		__free_page(page);
	return !page;
}

/* For a page or two on each CPU at most. The per-CPU allocator drops __GFP_RETRY_MAYFAIL. */
void __percpu *lockstat_alloc_percpu(size_t bytes, size_t align)
{
	void __percpu *memory;
	unsigned int scope;

	if (lockstat_memory_is_exhausted())
		return NULL;

	scope = memalloc_noreclaim_save();
	memory = __alloc_percpu(bytes, align);
	memalloc_noreclaim_restore(scope);
	return memory;
}

int lockstat_map_to_user(struct vm_area_struct *vma, void *memory)
{
	unsigned int scope;
	int ret;

	if (lockstat_memory_is_exhausted())
		return -ENOMEM;

	scope = memalloc_noreclaim_save();
	ret = remap_vmalloc_range(vma, memory, 0);
	memalloc_noreclaim_restore(scope);
	return ret;
}
