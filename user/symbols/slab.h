/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From an address to the slab object around it. The allocator's structs are private to the kernel,
 * so a module cannot follow them; BTF describes them, and /proc/kcore shows them.
 */
#ifndef SYMBOLS_SLAB_H
#define SYMBOLS_SLAB_H

#include "symbols/kcore.h"
#include "symbols/layout.h"

/* Where this kernel keeps what slab_find() reads. The members of structs are given as offsets. */
struct slab_map {
	const struct kcore *kcore;
	u64 pages; /* the array of struct page */
	u64 page_struct_size;
	long slab_flag; /* the bit that marks a slab's page before 6.10, or -1 */
	long slab_type; /* the page type that does since 6.12, or -1 */
	struct {
		long flags, type, head, cache;
	} page;
	struct {
		long name, stride, object_size, left_pad, users, constructor;
	} cache;
};

struct slab_object {
	const char *cache; /* interned */
	u64 start;
	u32 size;
	bool merged; /* the cache also serves other names, and so other types */
	bool constructed; /* the cache has a constructor */
};

/* False if the kernel's allocator is not one that this knows. */
bool slab_map_init(struct slab_map *map, const struct kcore *kcore, const struct btf *btf);
/* False if @address is in no slab object now. The object may be a free one. */
bool slab_find(const struct slab_map *map, u64 address, struct slab_object *object);

/* False only if the kernel lists its caches and @name is not among them. */
bool slab_cache_may_exist(const char *name);

#endif /* SYMBOLS_SLAB_H */
