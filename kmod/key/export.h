/* SPDX-License-Identifier: GPL-2.0 */
/* A key as user space sees it: in a row of a snapshot, an open wait or a netlink message. */
#ifndef LOCKSTAT_KEY_EXPORT_H
#define LOCKSTAT_KEY_EXPORT_H

#include "key/address.h"
#include "key/layout.h"

void lockstat_key_export(struct lockstat_wait *wait, u64 *frames, const struct lockstat_key *key,
			 const struct lockstat_opener *opener);

/* Of a row in a snapshot, with its frames. */
static inline size_t lockstat_row_stride(const struct lockstat_layout *layout)
{
	return sizeof(struct lockstat_row) + layout->nr_frames * sizeof(u64);
}

#endif
