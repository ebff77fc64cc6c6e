// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/heap.h"
#include "util/proc.h"
#include "util/transient.h"

/* What a cache of this name holds, if its objects are of @size. */
struct cache_type {
	const char *cache;
	const char *name;
	u32 type; /* 0 if there is no such struct */
	u32 size; /* 0 for any */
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

const char *heap_open(struct heap *heap)
{
	if (heap->btf || heap->why_not)
		return heap->why_not;
	heap->btf = layout_load(&heap->why_not);
	if (heap->btf)
		heap->inode = layout_struct(heap->btf, "inode");
	return heap->why_not;
}

void heap_close(struct heap *heap)
{
	tdestroy(heap->cache_types, free);
	layout_free(heap->btf);
}

static const struct cache_type *cache_type(struct heap *heap, const char *cache)
{
	struct cache_type *found =
		tree_get(&heap->cache_types, &(struct cache_type){ .cache = intern(cache) },
			 sizeof(*found), compare_leading_pointer);
	bool size_varies = false;

	if (found->name)
		return found;
	found->name = found->cache;
	for (size_t i = 0; i < ARRAY_SIZE(known_caches); i++) {
		if (!strcmp(known_caches[i].cache, cache)) {
			found->name = known_caches[i].name;
			size_varies = known_caches[i].size_varies;
		}
	}
	found->type = layout_struct(heap->btf, found->name);
	found->size = size_varies ? 0 : layout_size(heap->btf, found->type);
	return found;
}

const char *heap_slab_name(const struct lockstat_slab *slab)
{
	return transient_format("%c%s+0x%x", SLAB_PREFIX, slab->cache, slab->offset);
}

static const char *member_at(const struct heap *heap, const char *name, u32 id, u32 offset,
			     unsigned int type)
{
	const char *path = layout_lock_at(heap->btf, id, offset, type);

	return path ? transient_format("%s%s", name, path) : NULL;
}

/*
 * Each filesystem wraps its inodes in a struct of its own, which the kernel's BTF lacks if the
 * filesystem is a module. So a lock in an inode is named from there.
 */
const char *heap_member_name(struct heap *heap, const struct lockstat_slab *slab, unsigned int type)
{
	bool in_inode = slab->flags & LOCKSTAT_SLAB_INODE;
	const struct cache_type *holder;

	if ((!in_inode && slab->flags & LOCKSTAT_SLAB_MERGED) || heap_open(heap))
		return NULL;
	if (in_inode)
		return member_at(heap, "inode", heap->inode, slab->inode_offset, type);
	holder = cache_type(heap, slab->cache);
	if (holder->size && holder->size != slab->object_size)
		return NULL;
	return member_at(heap, holder->name, holder->type, slab->offset, type);
}

/* False only if the kernel lists its caches and @name is not among them. */
static bool cache_may_exist(const char *name)
{
	char *text = read_whole("/proc/slabinfo");
	bool may_exist = !text;

	for_each_line(line, text)
		may_exist |= *line && !strncmp(strsep(&line, " "), name, LOCKSTAT_CACHE_LEN - 1);
	free(text);
	return may_exist;
}

static bool add_range(struct slab_ranges *found, const char *cache,
		      struct lockstat_slab_range range)
{
	snprintf(range.cache, sizeof(range.cache), "%s", cache);
	APPEND(found->ranges, found->count, range);
	return range.flags & LOCKSTAT_SLAB_INODE || cache_may_exist(cache);
}

static bool find_cache(const struct lock_pattern *lock, struct slab_ranges *found)
{
	const struct lockstat_slab_range range = {
		.start = lock->value,
		.length = lock->has_offset ? 1 : INT32_MAX,
		.flags = LOCKSTAT_SLAB_MERGED,
	};

	return lock->name[1] && lock->value < INT32_MAX && add_range(found, lock->name + 1, range);
}

static bool find_member(struct heap *heap, const char *name, struct slab_ranges *found)
{
	const char *path = strchr(name, '.');
	const char *outer = intern_format("%.*s", (int)(path - name), name);
	u32 type = layout_struct(heap->btf, outer);
	struct extent member = layout_member(heap->btf, type, path);
	struct lockstat_slab_range range = { .start = member.start, .length = member.size };
	bool exists = false;

	if (!member.size)
		return false;
	if (type == heap->inode) {
		range.flags = LOCKSTAT_SLAB_INODE;
		return add_range(found, "", range);
	}
	/* After the known caches comes the one with the struct's own name. */
	for (size_t i = 0; i <= ARRAY_SIZE(known_caches); i++) {
		const char *cache = i < ARRAY_SIZE(known_caches) ? known_caches[i].cache : outer;
		const struct cache_type *holder;

		if (cache != outer && strcmp(known_caches[i].name, outer) != 0)
			continue;
		holder = cache_type(heap, cache);
		range.object_size = holder->size;
		if (holder->type == type)
			exists |= add_range(found, cache, range);
	}
	return exists;
}

bool heap_find_ranges(struct heap *heap, const struct lock_pattern *lock, struct slab_ranges *found)
{
	if (*lock->name == SLAB_PREFIX)
		return find_cache(lock, found);
	return !lock->has_offset && find_member(heap, lock->name, found);
}
