/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names for locks in slab objects. They tell what is at an address now, so nothing is remembered
 * about one. A zeroed struct heap is ready for use, and opens what it needs when it first does.
 */
#ifndef SYMBOLS_HEAP_H
#define SYMBOLS_HEAP_H

#include "model/row.h"
#include "symbols/slab.h"

struct heap {
	const char *why_not; /* set once it is known that there will be no names */
	struct kcore kcore;
	struct btf *btf;
	struct slab_map slabs;
	u32 inode; /* its type */
	void *cache_types; /* a tree of what each cache holds */
};

/* Opens all that names need. Returns NULL, or why there can be none. */
const char *heap_open(struct heap *heap);
void heap_close(struct heap *heap);

/*
 * Gives @row its slab, such as "&dentry+0x58", if its lock is in one. If it has no symbol, it then
 * gets the member, such as "dentry.d_lockref", or where that is not certain the slab again.
 */
void heap_name_lock(struct heap *heap, struct row *row);
/* Whether an open @heap knows @name, which is a "&cache" or a "struct.member". */
bool heap_has_name(const struct heap *heap, const char *name);

#endif /* SYMBOLS_HEAP_H */
