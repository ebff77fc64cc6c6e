/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the slab allocator's own structs, which no header describes. */
#ifndef LOCKSTAT_KEY_SLUB_H
#define LOCKSTAT_KEY_SLUB_H

#include <linux/types.h>

/* Two runs of members that SLUB's struct kmem_cache has, wherever they may lie in it. */
union lockstat_slub_sizes {
	struct {
		u32 stride;
		u32 object_size;
	};
	u64 both;
} __packed __aligned(4);

struct lockstat_slub_identity {
	void *constructor;
	u32 in_use;
	u32 align;
	u32 left_pad;
	const char *name;
};

/* Where those are, and where a slab's first struct page points to its cache. */
struct lockstat_slub_offsets {
	size_t cache;
	size_t sizes;
	size_t identity;
	size_t users; /* an int, which is more than one if caches were merged */
};

bool lockstat_slub_measure(struct lockstat_slub_offsets *offsets);

#endif
