// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "arch/image.h"
#include "key/export.h"
#include "key/id.h"
#include "key/types.h"

/* @to starts out zeroed. */
void lockstat_export_task(struct lockstat_task *to, const struct lockstat_task *from)
{
	/* The name was copied with no lock, and may have the rest of an older one behind it. */
	to->id = from->id;
	memcpy(to->comm, from->comm, strnlen(from->comm, sizeof(to->comm) - 1));
}

/* Returns the number of frames. */
unsigned int lockstat_export_stack(u64 *to, const lockstat_frame_t *from,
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
#define EXPORT_COARSE(member) ((void)0)
#define EXPORT_TASK(member) lockstat_export_task(&wait->member, &key->member)
#define EXPORT_STACK(member) \
	(frames += wait->nr_##member = lockstat_export_stack(frames, key->member, opener))
#define EXPORT_TEXT(member) memcpy(wait->member, key->member, sizeof(wait->member))
#define EXPORT(name, member, form, ...) EXPORT_##form(member)

/* @wait starts out zeroed, as do the fields of @key that are not in use. */
void lockstat_key_export(struct lockstat_wait *wait, u64 *frames, const struct lockstat_key *key,
			 const struct lockstat_opener *opener)
{
	u64 lock = key->lock | key->name; /* a table has at most one form of a field */

	wait->type = lockstat_plain_type(key->type);
	if (lockstat_is_user_type(key->type)) {
		wait->lock = lock;
	} else {
		wait->lock = lockstat_address_export(opener, lockstat_lock_address(lock));
		wait->role = lock & LOCKSTAT_ROLE_MASK;
	}
	LOCKSTAT_FIELDS(EXPORT);
	if (key->comm.id)
		lockstat_export_task(&wait->thread, &key->comm);
	if (key->owner_comm.id)
		lockstat_export_task(&wait->owner, &key->owner_comm);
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
	[LOCKSTAT_ATTR_BASIS] = sizeof(u32),
	[LOCKSTAT_ATTR_BLAME] = sizeof(struct lockstat_blame),
	[LOCKSTAT_ATTR_SHARES] = LOCKSTAT_MAX_SHARES * sizeof(struct lockstat_share),
	[LOCKSTAT_ATTR_SPIN_NS] = sizeof(u64),
	[LOCKSTAT_ATTR_OWNER_CGROUP] = sizeof(u64),
	[LOCKSTAT_ATTR_OBJECT] = sizeof(u64),
	[LOCKSTAT_ATTR_TAKER] = sizeof(u64),
	[LOCKSTAT_ATTR_THROTTLER] = sizeof(u64),
	[LOCKSTAT_ATTR_USER_STACK] = sizeof(u32),
	[LOCKSTAT_ATTR_OWNER_USER_STACK] = sizeof(u32),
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

/* Returns where the value goes, which is aligned to only four bytes. */
static void *add_attribute_of_size(void **next, unsigned int type, size_t size)
{
	struct lockstat_attribute *head = *next;

	head->length = sizeof(*head) + size;
	head->type = type;
	*next += ALIGN(head->length, sizeof(u32));
	return head + 1;
}

static void *add_attribute(void **next, unsigned int type)
{
	return add_attribute_of_size(next, type, value_sizes[type]);
}

static void add_shares(void **next, const struct lockstat_share *shares, unsigned int count)
{
	void *to = add_attribute_of_size(next, LOCKSTAT_ATTR_SHARES, count * sizeof(*shares));

	for (; count--; shares++, to += sizeof(*shares)) {
		struct lockstat_share share = {
			.blame = shares->blame,
			.basis = lockstat_basis(&shares->holder),
		};

		lockstat_export_task(&share.holder, &shares->holder);
		memcpy(to, &share, sizeof(share));
	}
}

static void add_figures(void **next, enum lockstat_type type,
			const struct lockstat_figures *figures, u64 wanted)
{
	u64 spin_ns = lockstat_type_is(type, LOCKSTAT_SPINS) ? figures->total_ns : figures->spin_ns;

	if (wanted & BIT_ULL(LOCKSTAT_ATTR_BLAME))
		memcpy(add_attribute(next, LOCKSTAT_ATTR_BLAME), figures->blame,
		       sizeof(*figures->blame));
	if (wanted & BIT_ULL(LOCKSTAT_ATTR_SHARES))
		add_shares(next, figures->shares, figures->nr_shares);
	if (wanted & BIT_ULL(LOCKSTAT_ATTR_SPIN_NS) && type < LOCKSTAT_NR_LOCK_TYPES)
		memcpy(add_attribute(next, LOCKSTAT_ATTR_SPIN_NS), &spin_ns, sizeof(spin_ns));
}

static void add_unless_zero(void **next, unsigned int type, u64 value, u64 wanted)
{
	if (wanted & BIT_ULL(type) && value)
		memcpy(add_attribute(next, type), &value, sizeof(value));
}

static void add_u32_unless_zero(void **next, unsigned int type, u32 value, u64 wanted)
{
	if (wanted & BIT_ULL(type) && value)
		*(u32 *)add_attribute(next, type) = value;
}

static u64 taker_of(const struct lockstat_key *key)
{
	u64 lock = key->lock | key->name;

	if (!lock || key->type == LOCKSTAT_TYPE_FILE_LOCK)
		return 0;
	if (lockstat_is_user_type(key->type))
		return lockstat_futex_taker_id(lock, key->site);
	if (lockstat_has_symbol(lock))
		return 0;
	return lockstat_taker_id(lock, key->site, lockstat_site_traits(key->site));
}

/* An id is made from addresses, and so is hidden like one. */
static void add_objects(void **next, const struct lockstat_key *key, u64 wanted,
			const struct lockstat_opener *opener)
{
	u64 object = lockstat_is_user_type(key->type) ? key->object ?: key->site : key->object;
	u64 taker = wanted & BIT_ULL(LOCKSTAT_ATTR_TAKER) ? taker_of(key) : 0;

	add_unless_zero(next, LOCKSTAT_ATTR_OWNER_CGROUP, key->owner_cgroup, wanted);
	add_unless_zero(next, LOCKSTAT_ATTR_OBJECT, lockstat_address_export(opener, object),
			wanted);
	add_unless_zero(next, LOCKSTAT_ATTR_TAKER, lockstat_address_export(opener, taker), wanted);
	add_unless_zero(next, LOCKSTAT_ATTR_THROTTLER,
			lockstat_address_export(opener, key->owner_throttler), wanted);
}

/*
 * @to starts out zeroed, as do the fields of @key that are not in use. An open wait has no
 * @figures. Returns the length.
 */
size_t lockstat_export_attributes(void *to, const struct lockstat_key *key,
				  const struct lockstat_figures *figures, u64 wanted,
				  const struct lockstat_opener *opener)
{
	u32 basis = lockstat_basis(&key->owner) | lockstat_basis(&key->owner_comm);
	u64 site = lockstat_is_user_type(key->type) ? 0 : key->site;
	u32 generation = max3((u64)lockstat_site_generation(site), key->generation,
			      (u64)key->owner_generation);
	void *next = to;

	add_u32_unless_zero(&next, LOCKSTAT_ATTR_GENERATION, generation, wanted);
	if (wanted & BIT_ULL(LOCKSTAT_ATTR_SLAB) && lockstat_site_kind(site))
		lockstat_slab_export(add_attribute(&next, LOCKSTAT_ATTR_SLAB), site);
	add_u32_unless_zero(&next, LOCKSTAT_ATTR_BASIS, basis, wanted);
	if (figures)
		add_figures(&next, key->type, figures, wanted);
	add_objects(&next, key, wanted, opener);
	add_u32_unless_zero(&next, LOCKSTAT_ATTR_USER_STACK,
			    key->user_stack ?: upper_32_bits(key->type), wanted);
	add_u32_unless_zero(&next, LOCKSTAT_ATTR_OWNER_USER_STACK, key->owner_user_stack, wanted);
	return next - to;
}
