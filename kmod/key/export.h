/* SPDX-License-Identifier: GPL-2.0 */
/* A key as user space sees it: in a row of a snapshot, an open wait or a netlink message. */
#ifndef LOCKSTAT_KEY_EXPORT_H
#define LOCKSTAT_KEY_EXPORT_H

#include "key/address.h"
#include "key/layout.h"

#define LOCKSTAT_KNOWN_ATTRIBUTES GENMASK_ULL(LOCKSTAT_NR_ATTRS - 1, LOCKSTAT_ATTR_GENERATION)
/* Those that each kind of record can have. */
#define LOCKSTAT_WAITER_ATTRIBUTES GENMASK_ULL(LOCKSTAT_ATTR_BASIS, LOCKSTAT_ATTR_GENERATION)
#define LOCKSTAT_MESSAGE_ATTRIBUTES (LOCKSTAT_KNOWN_ATTRIBUTES & ~BIT_ULL(LOCKSTAT_ATTR_BLAME))

static inline u64 lockstat_row_attributes(const struct lockstat_layout *layout)
{
	u64 of_owners = BIT_ULL(LOCKSTAT_ATTR_BASIS) | BIT_ULL(LOCKSTAT_ATTR_BLAME);

	return LOCKSTAT_KNOWN_ATTRIBUTES & ~BIT_ULL(LOCKSTAT_ATTR_SHARES) &
	       ~(lockstat_has_blame(layout) ? 0 : of_owners);
}

/* What goes into attributes beside a key. A member counts only if its attribute is wanted. */
struct lockstat_figures {
	u64 total_ns;
	u64 spin_ns;
	const struct lockstat_blame *blame;
	const struct lockstat_share *shares;
	unsigned int nr_shares;
};

void lockstat_key_export(struct lockstat_wait *wait, u64 *frames, const struct lockstat_key *key,
			 const struct lockstat_opener *opener);
size_t lockstat_export_attributes(void *to, const struct lockstat_key *key,
				  const struct lockstat_figures *figures, u64 wanted);
u64 lockstat_attributes_offered(void);
size_t lockstat_attributes_size(u64 wanted);

/* Of a row in a snapshot, with its frames and the @wanted attributes. */
static inline size_t lockstat_row_stride(const struct lockstat_layout *layout, u64 wanted)
{
	return sizeof(struct lockstat_row) + layout->nr_frames * sizeof(u64) +
	       lockstat_attributes_size(wanted & lockstat_row_attributes(layout));
}

#endif
