// SPDX-License-Identifier: GPL-2.0
/*
 * A cache can be destroyed, and another made at its address. So a key does not
 * point to the cache, but gives the number of a kind: a copy of its description.
 */
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "arch/generation.h"
#include "arch/image.h"
#include "compat/compat.h"
#include "key/kfence.h"
#include "key/slab.h"
#include "key/slub.h"

#define KIND_BITS 10
#define KIND_PROBES 32
#define HINT_BITS 12
#define NOWHERE U32_MAX

/* The first handler to meet a cache fills in its kind, which never changes after that. */
struct kind {
	enum {
		KIND_FREE,
		KIND_FILLING,
		KIND_READY
	} state;
	u16 number;
	bool merged;
	bool mixed; /* its objects may be of several types */
	bool is_kmalloc;
	u8 traits; /* LOCKSTAT_SITE_* */
	bool may_hide_mm; /* mm_struct's cache could have been merged into it */
	u8 role;
	u8 last_word; /* of @name */
	union lockstat_slub_sizes sizes;
	u32 left_pad;
	u32 inode_offset; /* in each object, or NOWHERE */
	u32 role_offset; /* likewise, of the lock that has @role */
	unsigned long last_mask; /* the bytes of the last word up to the name's end */
	const char *constant_name; /* NULL, or where @name is for good */
	union {
		char text[LOCKSTAT_CACHE_LEN];
		unsigned long words[LOCKSTAT_CACHE_LEN / sizeof(long)];
	} name;
};

/* Number 0 stands for none. It stays free, and so describes no cache. */
static struct kind kinds[1 << KIND_BITS];
/* By the cache's address, which kind to try first. */
static u16 hints[1 << HINT_BITS];

static struct lockstat_slub_offsets offsets __ro_after_init;
static bool readable __ro_after_init;

void lockstat_slabs_init(void)
{
	readable = lockstat_slub_measure(&offsets);
}

bool lockstat_slabs_are_readable(void)
{
	return readable;
}

size_t lockstat_slabs_bytes(void)
{
	return sizeof(kinds) + sizeof(hints);
}

/* Before 5.9 each memory cgroup had copies of the caches, such as "dentry(12:name)". */
static size_t name_length(const char *name)
{
	size_t length = 0;

	while (length < LOCKSTAT_CACHE_LEN - 1 && name[length] && name[length] != '(')
		length++;
	return length;
}

static __always_inline bool has_name(const struct kind *kind, const char *name)
{
	size_t i;

	/* A word is read only if the one before it showed that the name goes on. */
	for (i = 0;; i++) {
		unsigned long difference =
			load_unaligned_zeropad(name + i * sizeof(long)) ^ kind->name.words[i];

		if (i == kind->last_word)
			return !(difference & kind->last_mask);
		if (difference)
			return false;
	}
}

static __always_inline bool is_merged(const void *cache)
{
	return READ_ONCE(*(const int *)(cache + offsets.users)) > 1;
}

static __always_inline const char *name_of(const void *cache)
{
	return ((const struct lockstat_slub_identity *)(cache + offsets.identity))->name;
}

static __always_inline bool describes_but_for_name(const struct kind *kind, const void *cache)
{
	const union lockstat_slub_sizes *sizes = cache + offsets.sizes;

	return kind->sizes.both == sizes->both && kind->merged == is_merged(cache);
}

static __always_inline u32 offset_in_object(const struct kind *kind, u32 offset_in_slab)
{
	return (offset_in_slab - kind->left_pad) % kind->sizes.stride;
}

/* Each filesystem wraps its inodes in a struct of its own, but an inode points to itself. */
static u32 find_inode(const void *object, size_t size)
{
	const void *at;

	for (at = object; at + sizeof(struct inode) <= object + size; at += sizeof(long))
		if (READ_ONCE_NOCHECK(((const struct inode *)at)->i_data.host) == at)
			return at - object;
	return NOWHERE;
}

static bool is_called(const struct kind *kind, const char *name)
{
	size_t length = name_length(kind->name.text);

	return length == strlen(name) && !memcmp(kind->name.text, name, length);
}

/* Its caches' names have prefixes and suffixes, as "dma-kmalloc-64" and "kmalloc-cg-64" do. */
static bool is_of_kmalloc(const char *cache_name)
{
	return strstr(cache_name, "kmalloc-");
}

static void find_role(struct kind *kind)
{
	kind->role_offset = NOWHERE;
	kind->may_hide_mm = kind->merged && kind->sizes.object_size >= sizeof(struct mm_struct);
	if (!kind->merged && is_called(kind, "mm_struct")) {
		kind->role = LOCKSTAT_ROLE_MMAP_LOCK;
		kind->role_offset = offsetof(struct mm_struct, mmap_lock);
	} else if (is_called(kind, "sighand_cache")) {
		kind->role = LOCKSTAT_ROLE_SIGLOCK;
		kind->role_offset = offsetof(struct sighand_struct, siglock);
	}
}

/* The allocator copies a cache's name to the heap, unless it is among the kernel's constants. */
static bool is_constant(const void *name)
{
	return !lockstat_in_linear_map(name) && !lockstat_generation((unsigned long)name);
}

static void fill_kind(struct kind *kind, const void *cache, const void *lock, u32 offset_in_slab)
{
	const struct lockstat_slub_identity *identity = cache + offsets.identity;
	size_t end = name_length(identity->name);

	memcpy(kind->name.text, identity->name, end + 1);
	kind->constant_name = is_constant(identity->name) ? identity->name : NULL;
	kind->last_word = end / sizeof(long);
	memset(&kind->last_mask, 0xff, end % sizeof(long) + 1);
	memcpy(&kind->sizes, cache + offsets.sizes, sizeof(kind->sizes));
	kind->left_pad = identity->left_pad;
	kind->merged = is_merged(cache);
	/* A cgroup's copy does not tell whether its original was merged. */
	kind->mixed = kind->merged || (identity->name[end] == '(' && !identity->constructor);
	kind->is_kmalloc = is_of_kmalloc(kind->name.text);
	if (!kind->is_kmalloc && !kind->mixed)
		kind->traits = LOCKSTAT_SITE_OF_ONE_TYPE;
	if (kind->is_kmalloc && kind->sizes.object_size <= LOCKSTAT_SMALL_KMALLOC)
		kind->traits = LOCKSTAT_SITE_SMALL_KMALLOC;
	find_role(kind);

	/* A cache with a constructor holds one type, and every cache of inodes should have one. */
	kind->inode_offset = NOWHERE;
	if (identity->constructor)
		kind->inode_offset = find_inode(lock - offset_in_object(kind, offset_in_slab),
						kind->sizes.object_size);
}

/* Returns NULL if there is no room for another kind. */
static const struct kind *find_kind(const void *cache, const void *lock, u32 offset_in_slab)
{
	const char *name = name_of(cache);
	u32 hash = jhash(name, name_length(name), 0), probe;

	for (probe = 0; probe < KIND_PROBES; probe++) {
		u32 number = 1 + (hash + probe) % (ARRAY_SIZE(kinds) - 1);
		struct kind *kind = &kinds[number];

		if (READ_ONCE(kind->state) == KIND_FREE &&
		    cmpxchg(&kind->state, KIND_FREE, KIND_FILLING) == KIND_FREE) {
			kind->number = number;
			fill_kind(kind, cache, lock, offset_in_slab);
			smp_store_release(&kind->state, KIND_READY); /* after all the rest */
		}
		/* Whoever sees it ready sees the rest. */
		if (smp_load_acquire(&kind->state) == KIND_READY &&
		    describes_but_for_name(kind, cache) && has_name(kind, name))
			return kind;
	}
	return NULL;
}

/* For a lock whose kind does not settle its role. A NULL mm or sighand does no harm here. */
static __always_inline void find_own_role(struct lockstat_key *key, void *lock)
{
	if (unlikely(lock - offsetof(struct mm_struct, mmap_lock) == current->mm))
		key->lock |= LOCKSTAT_ROLE_MMAP_LOCK;
	if (unlikely(lock - offsetof(struct sighand_struct, siglock) ==
		     rcu_access_pointer(current->sighand)))
		key->lock |= LOCKSTAT_ROLE_SIGLOCK;
}

static __always_inline void describe_by_kind(struct lockstat_key *key, void *lock,
					     const struct kind *kind, u32 offset_in_slab)
{
	u32 offset = offset_in_object(kind, offset_in_slab);

	key->site = lockstat_slab_site(kind->number, offset);
	if (unlikely(offset == kind->role_offset))
		key->lock |= kind->role;
	else if (unlikely(kind->may_hide_mm))
		find_own_role(key, lock);
}

static __always_inline u16 *hint_for(const void *cache)
{
	return &hints[hash_32((unsigned long)cache, HINT_BITS)];
}

/* @cache is NULL if the lock is in none. */
static noinline void describe_without_hint(struct lockstat_key *key, void *lock, const void *cache,
					   u32 offset_in_slab)
{
	const struct kind *kind = cache ? find_kind(cache, lock, offset_in_slab) : NULL;

	if (kind) {
		/* Whoever follows it sees the kind filled in. */
		smp_store_release(hint_for(cache), kind->number);
		describe_by_kind(key, lock, kind, offset_in_slab);
	} else {
		key->site = 0;
		find_own_role(key, lock);
	}
}

/* Out of line, since the registers that it takes would have to be saved for every lock. */
static noinline void describe_if_named(struct lockstat_key *key, void *lock, const void *cache,
				       u32 offset_in_slab, const struct kind *kind)
{
	if (likely(has_name(kind, name_of(cache))))
		describe_by_kind(key, lock, kind, offset_in_slab);
	else
		describe_without_hint(key, lock, cache, offset_in_slab);
}

/* An object of kmalloc() may be smaller than its cache's, and then begins who knows where. */
static noinline void describe_fenced(struct lockstat_key *key, void *lock, const void *cache)
{
	const struct lockstat_slub_identity *identity = cache + offsets.identity;
	const union lockstat_slub_sizes *sizes = cache + offsets.sizes;
	int offset = -ENOENT;

	/* A page that has never had an object, or a guard, is of no cache. */
	if (cache && !is_of_kmalloc(identity->name))
		offset = lockstat_kfence_offset(lock, sizes->object_size, identity->align);
	if (offset < 0)
		describe_without_hint(key, lock, NULL, 0);
	else
		describe_without_hint(key, lock, cache, identity->left_pad + offset);
}

/* Gives @key its site and role. @lock is being waited for, and is in the linear map. */
void lockstat_slab_describe(struct lockstat_key *key, void *lock)
{
	struct page *page = virt_to_page(lock), *first = compound_head(page);
	u32 offset = (page - first) * PAGE_SIZE + offset_in_page(lock);
	const struct kind *kind;
	const void *cache;

	if (unlikely(!readable || !PageSlab(first))) {
		describe_without_hint(key, lock, NULL, offset);
		return;
	}

	cache = *(void **)((void *)first + offsets.cache);
	if (unlikely(is_kfence_address(lock))) {
		describe_fenced(key, lock, cache);
		return;
	}
	kind = &kinds[READ_ONCE(*hint_for(cache))];
	OPTIMIZER_HIDE_VAR(kind); /* or it is worked out from its number for each member */
	if (unlikely(!describes_but_for_name(kind, cache)))
		describe_without_hint(key, lock, cache, offset);
	else if (likely(name_of(cache) == kind->constant_name))
		describe_by_kind(key, lock, kind, offset);
	else
		describe_if_named(key, lock, cache, offset, kind);
}

unsigned int lockstat_site_traits(u64 site)
{
	return kinds[lockstat_site_kind(site)].traits;
}

/* @lock and @site are a key's. */
void lockstat_slab_place(struct lockstat_place *place, u64 lock, u64 site)
{
	const struct kind *kind = &kinds[lockstat_site_kind(site)];
	u32 offset = lockstat_site_offset(site);
	void *object = (void *)lockstat_lock_address(lock) - offset;

	if (!lockstat_site_kind(site)) {
		*place = (struct lockstat_place){};
		return;
	}
	place->object = object;
	place->inode = kind->inode_offset == NOWHERE ? NULL : object + kind->inode_offset;
	place->size = kind->sizes.object_size;
	place->offset = offset;
	place->is_kmalloc = kind->is_kmalloc;
}

/* Returns NOWHERE if the lock is not in an inode. */
static u32 offset_in_inode(const struct kind *kind, u32 offset)
{
	if (offset < kind->inode_offset || offset - kind->inode_offset >= sizeof(struct inode))
		return NOWHERE;
	return offset - kind->inode_offset;
}

/* @site must be in a slab. */
void lockstat_slab_export(struct lockstat_slab *slab, u64 site)
{
	const struct kind *kind = &kinds[lockstat_site_kind(site)];
	u32 in_inode = offset_in_inode(kind, lockstat_site_offset(site));

	*slab = (struct lockstat_slab){
		.object_size = kind->sizes.object_size,
		.offset = lockstat_site_offset(site),
		.flags = kind->mixed ? LOCKSTAT_SLAB_MERGED : 0,
	};
	memcpy(slab->cache, kind->name.text, name_length(kind->name.text));
	if (in_inode != NOWHERE) {
		slab->inode_offset = in_inode;
		slab->flags |= LOCKSTAT_SLAB_INODE;
	}
}

bool lockstat_slab_in_range(u64 site, const struct lockstat_slab_range *range)
{
	const struct kind *kind = &kinds[lockstat_site_kind(site)];
	bool of_inodes = range->flags & LOCKSTAT_SLAB_INODE;
	u32 offset = lockstat_site_offset(site);

	if (!lockstat_site_kind(site))
		return false;
	if (of_inodes)
		offset = offset_in_inode(kind, offset);

	return offset != NOWHERE && offset >= range->start &&
	       offset - range->start < range->length &&
	       (!range->object_size || range->object_size == kind->sizes.object_size) &&
	       (!kind->mixed || range->flags & LOCKSTAT_SLAB_MERGED) &&
	       (of_inodes || is_called(kind, range->cache));
}
