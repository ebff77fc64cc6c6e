/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's only allocator. A measurement is never worth a process, so what
 * cannot be had by reclaim is refused, and the OOM killer is left alone.
 */
#ifndef LOCKSTAT_BASE_MEMORY_H
#define LOCKSTAT_BASE_MEMORY_H

#include <linux/gfp.h>
#include <linux/numa.h>

/*
 * For functions that take flags, and pass them on to all that they allocate,
 * as vmalloc() and kvmalloc() do not. No memory cgroup is charged, so none can
 * run out: the module has a limit of its own.
 */
#define LOCKSTAT_GFP (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

struct vm_area_struct;

/* These return zeroed memory or NULL, and may sleep. */
void *lockstat_alloc_node(size_t bytes, int node);
void *lockstat_alloc_mappable(size_t bytes);
void __percpu *lockstat_alloc_percpu(size_t bytes, size_t align);

static inline void *lockstat_alloc(size_t bytes)
{
	return lockstat_alloc_node(bytes, NUMA_NO_NODE);
}

void lockstat_free(void *memory);
int lockstat_map_to_user(struct vm_area_struct *vma, void *memory);
bool lockstat_memory_is_exhausted(void);

#endif
