// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "key/export.h"
#include "key/slab.h"

static void export_task(struct lockstat_task *to, const struct lockstat_task *from)
{
	/* The name was copied with no lock, and may have the rest of an older one behind it. */
	to->id = from->id;
	memcpy(to->comm, from->comm, strnlen(from->comm, sizeof(to->comm) - 1));
}

static unsigned int export_stack(u64 *to, const lockstat_frame_t *from,
				 const struct lockstat_opener *opener)
{
	unsigned int i;

	for (i = 0; i < LOCKSTAT_MAX_FRAMES && from[i]; i++)
		to[i] = lockstat_address_export(opener, lockstat_frame_address(from[i]));
	return i;
}

/* One for each form. A stack follows the one before it in @frames. */
#define EXPORT_NUMBER(member) (wait->member = key->member)
#define EXPORT_ATTRIBUTE(member) ((void)0)
#define EXPORT_TASK(member) export_task(&wait->member, &key->member)
#define EXPORT_STACK(member) \
	(frames += wait->nr_##member = export_stack(frames, key->member, opener))
#define EXPORT_TEXT(member) memcpy(wait->member, key->member, sizeof(wait->member))
#define EXPORT(name, member, form, ...) EXPORT_##form(member)

/* @wait starts out zeroed, as do the fields of @key that are not in use. */
void lockstat_key_export(struct lockstat_wait *wait, u64 *frames, const struct lockstat_key *key,
			 const struct lockstat_opener *opener)
{
	wait->type = key->type;
	wait->lock = lockstat_address_export(opener, lockstat_lock_address(key->lock));
	wait->role = key->lock & LOCKSTAT_ROLE_MASK;
	LOCKSTAT_FIELDS(EXPORT);
}

/* Returns bits of enum lockstat_genl_attribute. */
u64 lockstat_attributes_offered(void)
{
	return LOCKSTAT_KNOWN_ATTRIBUTES &
	       ~(lockstat_slabs_are_readable() ? 0 : BIT_ULL(LOCKSTAT_ATTR_SLAB));
}

static const u16 value_sizes[LOCKSTAT_NR_ATTRS] = {
	[LOCKSTAT_ATTR_GENERATION] = sizeof(u32),
	[LOCKSTAT_ATTR_SLAB] = sizeof(struct lockstat_slab),
};

static size_t attribute_size(unsigned int type)
{
	return sizeof(struct lockstat_attribute) + ALIGN(value_sizes[type], sizeof(u32));
}

/* The most that the @wanted attributes of one wait take, in whole words. */
size_t lockstat_attributes_size(u64 wanted)
{
	unsigned int type;
	size_t size = 0;

	for (type = 0; type < LOCKSTAT_NR_ATTRS; type++)
		size += wanted & BIT_ULL(type) ? attribute_size(type) : 0;
	return ALIGN(size, sizeof(u64));
}

/* Returns where the value goes. */
static void *add_attribute(void **next, unsigned int type)
{
	struct lockstat_attribute *head = *next;

	head->length = sizeof(*head) + value_sizes[type];
	head->type = type;
	*next += attribute_size(type);
	return head + 1;
}

/* @to starts out zeroed, as do the fields of @key that are not in use. Returns the length. */
size_t lockstat_key_export_attributes(void *to, const struct lockstat_key *key, u64 wanted)
{
	u32 generation = max3((u64)lockstat_site_generation(key->site), key->generation,
			      key->owner_generation);
	void *next = to;

	if (wanted & BIT_ULL(LOCKSTAT_ATTR_GENERATION) && generation)
		*(u32 *)add_attribute(&next, LOCKSTAT_ATTR_GENERATION) = generation;
	if (wanted & BIT_ULL(LOCKSTAT_ATTR_SLAB) && lockstat_site_kind(key->site))
		lockstat_slab_export(add_attribute(&next, LOCKSTAT_ATTR_SLAB), key->site);
	return next - to;
}
