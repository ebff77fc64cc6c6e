// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/arch.h"
#include "symbols/heap.h"
#include "util/proc.h"
#include "util/transient.h"

#define CACHE_DIRECTORY "/sys/kernel/slab"
/* Caches are merged if their sizes are equal once aligned, at most to a cache line. */
#define MAX_MERGED_SLACK 63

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
	{ "file_lock_ctx", "file_lock_context", false },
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

void heap_close(struct heap *heap)
{
	tdestroy(heap->cache_types, free);
	types_close(&heap->types);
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
	found->type = types_find(heap->types.kernel, LAYOUT_STRUCT, found->name);
	found->size = size_varies ? 0 : layout_size(heap->types.kernel->btf, found->type);
	return found;
}

const char *heap_slab_name(const struct lockstat_slab *slab)
{
	return transient_format("%c%s+0x%x", SLAB_PREFIX, slab->cache, slab->offset);
}

/* Such as kmalloc-cg-192 and dma-kmalloc-8k. */
static bool is_kmalloc(const char *cache)
{
	return strstr(cache, "kmalloc-");
}

bool heap_has_one_type(const struct lockstat_slab *slab)
{
	return slab->flags & LOCKSTAT_SLAB_INODE ||
	       (!(slab->flags & LOCKSTAT_SLAB_MERGED) && !is_kmalloc(slab->cache));
}

static const char *member_at(const struct heap *heap, const char *name, u32 id, u32 offset,
			     unsigned int type)
{
	const char *path = layout_lock_at(heap->types.kernel->btf, id, offset, type).text;

	return path ? intern_format("%s%s", name, path) : NULL;
}

static bool has_prefix_of_cache(const char *struct_name, const void *cache)
{
	return share_prefix(cache, struct_name);
}

/* As ext4_inode_cache holds ext4_inode_info. Its module most likely has that prefix too. */
static const char *member_by_prefix(struct heap *heap, const struct lockstat_slab *slab,
				    unsigned int type)
{
	const struct shape shape = {
		.min_size = slab->object_size,
		.max_size = slab->object_size,
		.offset = slab->offset,
		.lock_type = type,
		.is_called = has_prefix_of_cache,
		.argument = slab->cache,
	};
	const char *prefix = strndupa(slab->cache, strcspn(slab->cache, "_-/."));
	struct verdict verdict = candidates_judge_by_name(heap->types.kernel, false, &shape);

	if (!verdict.ground)
		verdict = candidates_judge_by_name(types_of(&heap->types, prefix), false, &shape);
	if (!verdict.ground)
		verdict = candidates_judge_by_name(types_of_all(&heap->types), true, &shape);
	return verdict.ground ? intern_format("%s%s", verdict.struct_name, verdict.path) : NULL;
}

/*
 * Each filesystem wraps its inodes in a struct of its own. A lock in the inode is named from there,
 * so that it has one name in all of them.
 */
const char *heap_member_name(struct heap *heap, const struct lockstat_slab *slab, unsigned int type)
{
	const struct cache_type *holder;

	if (slab->flags & LOCKSTAT_SLAB_INODE)
		return member_at(heap, "inode", cache_type(heap, "inode")->type, slab->inode_offset,
				 type);
	holder = cache_type(heap, slab->cache);
	if (!holder->type || (holder->size && holder->size != slab->object_size))
		return member_by_prefix(heap, slab, type);
	return member_at(heap, holder->name, holder->type, slab->offset, type);
}

/* The names of merged caches are links to one directory. */
static bool are_merged(const char *cache, const char *other)
{
	struct stat a, b;

	return !strcmp(cache, other) ||
	       (!stat(transient_format(CACHE_DIRECTORY "/%s", other), &b) &&
		!stat(transient_format(CACHE_DIRECTORY "/%s", cache), &a) && a.st_ino == b.st_ino);
}

static bool is_held_by_cache(const char *struct_name, const void *cache)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_caches); i++) {
		if (!strcmp(known_caches[i].name, struct_name) &&
		    are_merged(cache, known_caches[i].cache))
			return true;
	}
	return are_merged(cache, struct_name);
}

/* The sizes of kmalloc() are the powers of two, 96 and 192. */
static u32 size_below(u32 size)
{
	if (size == 96 || size == 192)
		return size / 3 * 2;
	return size == 128 || size == 256 ? size / 4 * 3 : size / 2;
}

static bool lists_kmalloc(u32 size)
{
	return !access(intern_format(CACHE_DIRECTORY "/kmalloc-%u", size), F_OK);
}

/* Where DMA needs objects aligned to a cache line, as on arm64, some small sizes are left out. */
static u32 previous_kmalloc_size(u32 size)
{
	size = size_below(size);
	if (IS_X86 || !lists_kmalloc(256))
		return size;
	while (size && size < 256 && !lists_kmalloc(size))
		size = size_below(size);
	return size;
}

struct verdict heap_judge(struct heap *heap, const struct lockstat_slab *slab, unsigned int type,
			  const struct taker *taker)
{
	struct shape shape = {
		.max_size = slab->object_size,
		.offset = slab->offset,
		.lock_type = type,
		.may_have_tail = true,
	};

	if (is_kmalloc(slab->cache)) {
		shape.min_size = previous_kmalloc_size(slab->object_size) + 1;
	} else {
		shape.min_size = slab->object_size - min_u64(slab->object_size, MAX_MERGED_SLACK);
		shape.is_called = is_held_by_cache;
		shape.argument = slab->cache;
	}
	return candidates_judge(&heap->types, &shape, taker);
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

static void add_range(struct slab_ranges *found, const char *cache,
		      struct lockstat_slab_range range)
{
	snprintf(range.cache, sizeof(range.cache), "%s", cache);
	APPEND(found->ranges, found->count, range);
}

bool heap_find_cache(const struct lock_pattern *lock, struct slab_ranges *found)
{
	const struct lockstat_slab_range range = {
		.start = lock->value,
		.length = lock->has_offset ? 1 : INT32_MAX,
		.flags = LOCKSTAT_SLAB_MERGED,
	};

	if (!lock->name[1] || lock->value >= INT32_MAX)
		return false;
	add_range(found, lock->name + 1, range);
	return cache_may_exist(lock->name + 1);
}

static bool is_merged(const char *cache)
{
	const char *aliases = first_line(transient_format(CACHE_DIRECTORY "/%s/aliases", cache));

	return aliases && strcmp(aliases, "0") != 0;
}

bool heap_find_member(struct heap *heap, const char *name, struct slab_ranges *found)
{
	const char *path = strchr(name, '.');
	const char *outer = intern_format("%.*s", (int)(path - name), name);
	u32 type = types_find(heap->types.kernel, LAYOUT_STRUCT, outer);
	struct extent member = layout_member(heap->types.kernel->btf, type, path);
	struct lockstat_slab_range range = { .start = member.start, .length = member.size };
	bool exists = false;

	if (!member.size || strstr(path, "[]"))
		return false;
	if (!strcmp(outer, "inode")) {
		range.flags = LOCKSTAT_SLAB_INODE;
		add_range(found, "", range);
		return true;
	}
	/* After the known caches comes the one with the struct's own name. */
	for (size_t i = 0; i <= ARRAY_SIZE(known_caches); i++) {
		const char *cache = i < ARRAY_SIZE(known_caches) ? known_caches[i].cache : outer;
		const struct cache_type *holder;

		if (cache != outer && strcmp(known_caches[i].name, outer) != 0)
			continue;
		holder = cache_type(heap, cache);
		if (holder->type != type)
			continue;
		if (is_merged(cache))
			return false;
		range.object_size = holder->size;
		add_range(found, cache, range);
		exists |= !access(transient_format(CACHE_DIRECTORY "/%s", cache), F_OK);
	}
	return exists;
}
