// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "key/export.h"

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
