// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "symbols/arch.h"
#include "symbols/slab.h"
#include "util/proc.h"

#define PAGE_TYPE_SHIFT 24
#define MAX_CACHE_NAME 64

/* Of the first of these two members that exists; if neither does, @complete is cleared. */
static long offset_of(const struct btf *btf, u32 type, const char *member, const char *renamed,
		      bool *complete)
{
	long offset = layout_offset(btf, type, member);

	if (offset < 0 && renamed)
		offset = layout_offset(btf, type, renamed);
	*complete &= offset >= 0;
	return offset;
}

/* The first section of memory begins at page 0. It points to its pages, with flags below. */
static u64 find_pages(const struct kcore *kcore, const struct btf *btf)
{
	long pages = layout_offset(btf, layout_struct(btf, "mem_section"), "section_mem_map");
	u64 first_section = kcore_u64(kcore, kcore_noted_symbol(kcore, "mem_section"));

	return pages < 0 ? 0 : kcore_u64(kcore, first_section + pages) & ~(KERNEL_PAGE_BYTES - 1);
}

bool slab_map_init(struct slab_map *map, const struct kcore *kcore, const struct btf *btf)
{
	u32 page = layout_struct(btf, "page"), cache = layout_struct(btf, "kmem_cache");
	u32 slab = layout_struct(btf, "slab") ?: page; /* split from it in 5.17 */
	bool complete = true;

	*map = (struct slab_map){
		.kcore = kcore,
		.pages = find_pages(kcore, btf),
		.page_struct_size = layout_size(btf, page),
		.slab_flag = layout_constant(btf, "pageflags", "PG_slab"),
		.slab_type = layout_constant(btf, "pagetype", "PGTY_slab"),
	};
	map->page.flags = offset_of(btf, page, "flags", NULL, &complete);
	map->page.type = offset_of(btf, page, "page_type", NULL, &complete);
	map->page.head = offset_of(btf, page, "compound_head", "compound_info", &complete);
	map->page.cache = offset_of(btf, slab, "slab_cache", NULL, &complete);
	map->cache.name = offset_of(btf, cache, "name", NULL, &complete);
	map->cache.stride = offset_of(btf, cache, "size", NULL, &complete);
	map->cache.object_size = offset_of(btf, cache, "object_size", NULL, &complete);
	map->cache.left_pad = offset_of(btf, cache, "red_left_pad", NULL, &complete);
	map->cache.users = offset_of(btf, cache, "refcount", NULL, &complete);
	map->cache.constructor = offset_of(btf, cache, "ctor", NULL, &complete);
	return complete && map->pages && (map->slab_flag >= 0 || map->slab_type >= 0);
}

/* A tail page has an odd word: its head's address plus one, or in 7.3 a mask that gives it. */
static u64 head_page(const struct slab_map *map, u64 page)
{
	u64 word = kcore_u64(map->kcore, page + map->page.head);

	if (!(word & 1))
		return page;
	return word > page ? page & word : word - 1;
}

static bool is_slab(const struct slab_map *map, u64 page)
{
	if (map->slab_flag >= 0)
		return kcore_u64(map->kcore, page + map->page.flags) >> map->slab_flag & 1;
	return kcore_u32(map->kcore, page + map->page.type) >> PAGE_TYPE_SHIFT == map->slab_type;
}

static const char *cache_name(const struct slab_map *map, u64 cache)
{
	char name[MAX_CACHE_NAME];

	if (!kcore_read(map->kcore, kcore_u64(map->kcore, cache + map->cache.name), name,
			sizeof(name)))
		return NULL;
	return *name && memchr(name, '\0', sizeof(name)) ? intern(name) : NULL;
}

bool slab_find(const struct slab_map *map, u64 address, struct slab_object *object)
{
	const struct kcore *kcore = map->kcore;
	u64 physical, page, head, cache, offset;
	u32 stride;

	if (!kcore_physical(kcore, address, &physical))
		return false;
	page = map->pages + physical / KERNEL_PAGE_BYTES * map->page_struct_size;
	head = head_page(map, page);
	if (!is_slab(map, head))
		return false;

	cache = kcore_u64(kcore, head + map->page.cache);
	stride = kcore_u32(kcore, cache + map->cache.stride);
	if (!stride)
		return false;
	offset = (page - head) / map->page_struct_size * KERNEL_PAGE_BYTES +
		 physical % KERNEL_PAGE_BYTES;
	offset = offset % stride - kcore_u32(kcore, cache + map->cache.left_pad);

	*object = (struct slab_object){
		.cache = cache_name(map, cache),
		.start = address - offset,
		.size = kcore_u32(kcore, cache + map->cache.object_size),
		.merged = (int)kcore_u32(kcore, cache + map->cache.users) > 1,
		.constructed = kcore_u64(kcore, cache + map->cache.constructor),
	};
	return object->cache && offset < object->size;
}

bool slab_cache_may_exist(const char *name)
{
	char *text = read_whole("/proc/slabinfo");
	bool may_exist = !text;

	for_each_line(line, text)
		may_exist |= *line && !strcmp(strsep(&line, " "), name);
	free(text);
	return may_exist;
}
