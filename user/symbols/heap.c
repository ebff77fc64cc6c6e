// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/heap.h"
#include "symbols/symtab.h"
#include "util/transient.h"

/* What a cache holds. @type is 0 if that is not known. */
struct cache_type {
	const char *cache;
	const char *name;
	u32 type;
};

/* Most caches have the name of their struct. These do not, or add to the struct's size. */
static const struct {
	const char *cache;
	const char *name;
	bool size_varies;
} known_caches[] = {
	{ "task_struct", "task_struct", true },
	{ "mm_struct", "mm_struct", true },
	{ "files_cache", "files_struct", false },
	{ "filp", "file", false },
	{ "fs_cache", "fs_struct", false },
	{ "mnt_cache", "mount", false },
	{ "sighand_cache", "sighand_struct", false },
	{ "signal_cache", "signal_struct", false },
	{ "shmem_inode_cache", "shmem_inode_info", false },
	{ "sock_inode_cache", "socket_alloc", false },
	{ "TCP", "tcp_sock", false },
	{ "TCPv6", "tcp6_sock", false },
	{ "UDP", "udp_sock", false },
	{ "UDPv6", "udp6_sock", false },
	{ "UNIX", "unix_sock", false },
	{ "UNIX-STREAM", "unix_sock", false },
};

static bool open_kcore(struct heap *heap)
{
	if (!heap->why_not && !heap->kcore.nr_segments && !kcore_open(&heap->kcore))
		heap->why_not = intern_format("cannot read %s: %s", PROC_KCORE, strerror(errno));
	return !heap->why_not;
}

const char *heap_open(struct heap *heap)
{
	if (!open_kcore(heap) || heap->btf)
		return heap->why_not;
	heap->btf = layout_load(&heap->why_not);
	if (!heap->btf)
		return heap->why_not;

	heap->inode = layout_struct(heap->btf, "inode");
	if (!slab_map_init(&heap->slabs, &heap->kcore, heap->btf))
		heap->why_not = "this kernel's slab allocator is not one that lockstat can read";
	return heap->why_not;
}

void heap_close(struct heap *heap)
{
	tdestroy(heap->cache_types, free);
	layout_free(heap->btf);
	kcore_close(&heap->kcore);
}

static struct cache_type cache_type(struct heap *heap, const struct slab_object *object)
{
	struct cache_type *found =
		tree_get(&heap->cache_types, &(struct cache_type){ .cache = object->cache },
			 sizeof(*found), compare_leading_pointer);
	bool size_varies = false;

	if (found->name)
		return *found;
	found->name = object->cache;
	for (size_t i = 0; i < ARRAY_SIZE(known_caches); i++) {
		if (!strcmp(known_caches[i].cache, object->cache)) {
			found->name = known_caches[i].name;
			size_varies = known_caches[i].size_varies;
		}
	}
	found->type = layout_struct(heap->btf, found->name);
	if (!size_varies && layout_size(heap->btf, found->type) != object->size)
		found->type = 0;
	return *found;
}

/*
 * Each filesystem wraps its inodes in a struct of its own, which the kernel's BTF lacks if the
 * filesystem is a module. But their caches all have constructors, and an inode points to itself.
 * Returns the inode that @address lies in, or 0.
 */
static u64 inode_around(const struct heap *heap, const struct slab_object *object, u64 address)
{
	u64 size = layout_size(heap->btf, heap->inode), found = 0, *words;
	long self;

	if (!object->constructed || object->size < size)
		return 0;
	self = layout_offset(heap->btf, heap->inode, "i_data.host");
	words = zalloc(object->size);
	if (self >= 0 && kcore_read(&heap->kcore, object->start, words, object->size)) {
		for (u64 at = 0; at + size <= object->size; at += sizeof(*words)) {
			u64 inode = object->start + at;

			if (address - inode < size && words[(at + self) / sizeof(*words)] == inode)
				found = inode;
		}
	}
	free(words);
	return found;
}

/* This much can be told without the types, which take megabytes. */
static bool may_be_in_slab(struct heap *heap, u64 address)
{
	u64 physical;

	return is_kernel_address(address) && open_kcore(heap) &&
	       kcore_physical(&heap->kcore, address, &physical);
}

void heap_name_lock(struct heap *heap, struct row *row)
{
	struct cache_type holder = {};
	struct slab_object object;
	const char *path = NULL;
	u64 address = row->address, start;

	row->slab = NULL;
	if (!may_be_in_slab(heap, address) || heap_open(heap) ||
	    !slab_find(&heap->slabs, address, &object))
		return;

	start = inode_around(heap, &object, address);
	if (start)
		holder = (struct cache_type){ .name = "inode", .type = heap->inode };
	else if (!object.merged)
		holder = cache_type(heap, &object);

	if (holder.type) {
		path = layout_lock_at(heap->btf, holder.type, address - (start ?: object.start),
				      row->type);
		/* No such lock is there, so the memory has changed hands since the wait. */
		if (!path)
			return;
	}
	row->slab =
		transient_format("%c%s+0x%llx", SLAB_PREFIX, object.cache, address - object.start);
	if (!*row->symbol)
		row->symbol = path ? transient_format("%s%s", holder.name, path) : row->slab;
}

bool heap_has_name(const struct heap *heap, const char *name)
{
	const char *dot = strchr(name, '.');
	u32 type;

	if (*name == SLAB_PREFIX)
		return slab_cache_may_exist(name + 1);
	if (!dot)
		return false;
	type = layout_struct(heap->btf, intern_format("%.*s", (int)(dot - name), name));
	return layout_offset(heap->btf, type, dot + 1) >= 0;
}
