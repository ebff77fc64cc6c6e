/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names for locks in slab objects. They tell what is at an address now, so nothing is remembered
 * about one. A zeroed struct heap is ready for use, and opens what it needs when it first does.
 */
#ifndef SYMBOLS_HEAP_H
#define SYMBOLS_HEAP_H

#include "symbols/slab.h"

struct heap {
	const char *why_not; /* set once it is known that there will be no names */
	struct kcore kcore;
	struct btf *btf;
	struct slab_map slabs;
	u32 inode; /* its type */
	void *cache_types; /* a tree of what each cache holds */
};

struct heap_name {
	const char *slab; /* "&dentry+0x58"; NULL if the lock has no name */
	const char *field; /* "dentry.d_lockref"; NULL if that is not certain */
};

/* Opens all that names need. Returns NULL, or why there can be none. */
const char *heap_open(struct heap *heap);
void heap_close(struct heap *heap);

/* @type is an enum lockstat_type. */
struct heap_name heap_name_lock(struct heap *heap, u64 address, unsigned int type);
/* Whether an open @heap knows @name, which is a "&cache" or a "struct.member". */
bool heap_has_name(const struct heap *heap, const char *name);

#endif /* SYMBOLS_HEAP_H */
