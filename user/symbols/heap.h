/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Between a place in a slab object, as the module saw it during a wait, and a struct's member. A
 * zeroed struct heap is ready for use, and loads the kernel's types when it first needs them.
 */
#ifndef SYMBOLS_HEAP_H
#define SYMBOLS_HEAP_H

#include "model/filter.h"
#include "symbols/layout.h"

#define NO_SLABS "the module cannot read this kernel's slab allocator"

struct heap {
	const char *why_not; /* set once it is known that there will be no types */
	struct btf *btf;
	u32 inode; /* its type */
	void *cache_types; /* a tree of what each cache holds */
};

struct slab_ranges {
	struct lockstat_slab_range *ranges;
	size_t count;
};

/* Loads the types, which take megabytes. Returns NULL, or why there are none. */
const char *heap_open(struct heap *heap);
void heap_close(struct heap *heap);

/* Such as "&dentry+0x58". It needs no types, and is transient. */
const char *heap_slab_name(const struct lockstat_slab *slab);
/* Such as "dentry.d_lockref", for a lock with waits of @type; NULL unless certain. Transient. */
const char *heap_member_name(struct heap *heap, const struct lockstat_slab *slab,
			     unsigned int type);

/*
 * Adds the places that @lock, a "&cache" or for an open @heap a "struct.member", stands for.
 * Returns false if the kernel has none of them now.
 */
bool heap_find_ranges(struct heap *heap, const struct lock_pattern *lock,
		      struct slab_ranges *found);

#endif /* SYMBOLS_HEAP_H */
