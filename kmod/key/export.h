/* SPDX-License-Identifier: GPL-2.0 */
/* A key as user space sees it: in a row of a snapshot, an open wait or a netlink message. */
#ifndef LOCKSTAT_KEY_EXPORT_H
#define LOCKSTAT_KEY_EXPORT_H

#include "key/address.h"
#include "key/layout.h"

#define LOCKSTAT_KNOWN_ATTRIBUTES GENMASK_ULL(LOCKSTAT_NR_ATTRS - 1, LOCKSTAT_ATTR_GENERATION)

void lockstat_key_export(struct lockstat_wait *wait, u64 *frames, const struct lockstat_key *key,
			 const struct lockstat_opener *opener);
size_t lockstat_key_export_attributes(void *to, const struct lockstat_key *key, u64 wanted);
u64 lockstat_attributes_offered(void);
size_t lockstat_attributes_size(u64 wanted);

/* Of a row in a snapshot, with its frames and the @wanted attributes. */
static inline size_t lockstat_row_stride(const struct lockstat_layout *layout, u64 wanted)
{
	return sizeof(struct lockstat_row) + layout->nr_frames * sizeof(u64) +
	       lockstat_attributes_size(wanted);
}

#endif
