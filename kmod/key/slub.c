// SPDX-License-Identifier: GPL-2.0
/* The offsets are found by looking at an object whose cache we know: our own sighand_struct. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "arch/image.h"
#include "compat/compat.h"
#include "key/slub.h"

#define KNOWN_NAME "sighand_cache"
#define SEARCH_BYTES 256

/* @from is a guess, and could even point at a device's registers. */
static bool peek(void *to, const void *from, size_t size)
{
	return (virt_addr_valid(from) || lockstat_in_image((unsigned long)from)) &&
	       !copy_from_kernel_nofault(to, from, size);
}

static bool is_known_identity(const void *at)
{
	struct lockstat_slub_identity identity;
	char name[sizeof(KNOWN_NAME) - 1];

	return peek(&identity, at, sizeof(identity)) && identity.constructor &&
	       identity.in_use >= sizeof(struct sighand_struct) && is_power_of_2(identity.align) &&
	       peek(name, identity.name, sizeof(name)) && !memcmp(name, KNOWN_NAME, sizeof(name));
}

static bool are_known_sizes(const void *at)
{
	union lockstat_slub_sizes sizes;

	return peek(&sizes, at, sizeof(sizes)) &&
	       sizes.object_size == sizeof(struct sighand_struct) &&
	       sizes.stride >= sizes.object_size && sizes.stride < 2 * sizes.object_size;
}

/* It comes last before the constructor, but there may be padding between them. */
static bool find_users(const void *cache, struct lockstat_slub_offsets *offsets)
{
	int before[2];

	if (offsets->identity < sizeof(before) ||
	    !peek(before, cache + offsets->identity - sizeof(before), sizeof(before)))
		return false;
	offsets->users = offsets->identity - (before[1] ? sizeof(int) : sizeof(before));
	return (before[1] ?: before[0]) == 1;
}

static bool search(const void *cache, bool (*is_there)(const void *at), size_t step, size_t *offset)
{
	for (*offset = 0; *offset < SEARCH_BYTES; *offset += step)
		if (is_there(cache + *offset))
			return true;
	return false;
}

/* Returns false for another allocator, or a SLUB that has changed. */
bool lockstat_slub_measure(struct lockstat_slub_offsets *offsets)
{
	struct page *page = virt_to_head_page(rcu_access_pointer(current->sighand));

	for (offsets->cache = 0; PageSlab(page) && offsets->cache < sizeof(*page);
	     offsets->cache += sizeof(void *)) {
		const void *cache = READ_ONCE(*(void **)((void *)page + offsets->cache));

		if (search(cache, is_known_identity, sizeof(void *), &offsets->identity) &&
		    find_users(cache, offsets) &&
		    search(cache, are_known_sizes, sizeof(u32), &offsets->sizes))
			return true;
	}
	return false;
}
