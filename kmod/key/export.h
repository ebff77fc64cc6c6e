/* SPDX-License-Identifier: GPL-2.0 */
/* A key as user space sees it: in a row of a snapshot, an open wait or a netlink message. */
#ifndef LOCKSTAT_KEY_EXPORT_H
#define LOCKSTAT_KEY_EXPORT_H

#include "key/address.h"
#include "key/layout.h"

#define LOCKSTAT_KNOWN_ATTRIBUTES GENMASK_ULL(LOCKSTAT_NR_ATTRS - 1, LOCKSTAT_ATTR_GENERATION)
/* Those that each kind of record can have. */
#define LOCKSTAT_WAITER_ATTRIBUTES                                                              \
	(LOCKSTAT_KNOWN_ATTRIBUTES & ~GENMASK_ULL(LOCKSTAT_ATTR_SPIN_NS, LOCKSTAT_ATTR_BLAME) & \
	 ~BIT_ULL(LOCKSTAT_ATTR_TAKER))
#define LOCKSTAT_MESSAGE_ATTRIBUTES                                  \
	(LOCKSTAT_KNOWN_ATTRIBUTES & ~BIT_ULL(LOCKSTAT_ATTR_BLAME) & \
	 ~BIT_ULL(LOCKSTAT_ATTR_THROTTLER))

static inline u64 lockstat_row_attributes(const struct lockstat_layout *layout)
{
	u64 attributes = LOCKSTAT_KNOWN_ATTRIBUTES & ~BIT_ULL(LOCKSTAT_ATTR_SHARES);

	if (!lockstat_has_blame(layout))
		attributes &= ~(BIT_ULL(LOCKSTAT_ATTR_BASIS) | BIT_ULL(LOCKSTAT_ATTR_BLAME));
	if (!(layout->keys & LOCKSTAT_KEY_OWNER_CGROUP))
		attributes &= ~BIT_ULL(LOCKSTAT_ATTR_OWNER_CGROUP);
	if (!(layout->keys & (LOCKSTAT_KEY_OBJECT | LOCKSTAT_KEY_NAME)))
		attributes &= ~(BIT_ULL(LOCKSTAT_ATTR_OBJECT) | BIT_ULL(LOCKSTAT_ATTR_TAKER));
	if (!(layout->keys & LOCKSTAT_KEY_OWNER_USER_STACK))
		attributes &= ~BIT_ULL(LOCKSTAT_ATTR_OWNER_USER_STACK);
	if (!(layout->keys & LOCKSTAT_KEY_OWNER_STACK))
		attributes &= ~BIT_ULL(LOCKSTAT_ATTR_THROTTLER);
	return attributes;
}

/* What goes into attributes beside a key. A member counts only if its attribute is wanted. */
struct lockstat_figures {
	u64 total_ns;
	u64 spin_ns;
	const struct lockstat_blame *blame;
	const struct lockstat_share *shares;
	unsigned int nr_shares;
};

void lockstat_export_task(struct lockstat_task *to, const struct lockstat_task *from);
unsigned int lockstat_export_stack(u64 *to, const lockstat_frame_t *from,
				   const struct lockstat_opener *opener);
void lockstat_key_export(struct lockstat_wait *wait, u64 *frames, const struct lockstat_key *key,
			 const struct lockstat_opener *opener);
size_t lockstat_export_attributes(void *to, const struct lockstat_key *key,
				  const struct lockstat_figures *figures, u64 wanted,
				  const struct lockstat_opener *opener);
u64 lockstat_attributes_offered(void);
size_t lockstat_attributes_size(u64 wanted);

/* Of a row in a snapshot, with its frames and the @wanted attributes. */
static inline size_t lockstat_row_stride(const struct lockstat_layout *layout, u64 wanted)
{
	return sizeof(struct lockstat_row) + layout->nr_frames * sizeof(u64) +
	       lockstat_attributes_size(wanted & lockstat_row_attributes(layout));
}

#endif
