/* SPDX-License-Identifier: GPL-2.0 */
/* For a ring with writers in any context, and one reader. */
#ifndef LOCKSTAT_BASE_RING_H
#define LOCKSTAT_BASE_RING_H

#include <linux/atomic.h>

/* Gives a writer the position at @next, unless @room of them are in use from @oldest on. */
static __always_inline bool lockstat_ring_claim(u32 *next, const u32 *oldest, s32 room,
						u32 *position)
{
	do {
		*position = READ_ONCE(*next);
		/* Pairs with the reader's release. It is signed, since that may have passed us. */
		if ((s32)(*position - smp_load_acquire(oldest)) >= room)
			return false;
	} while (cmpxchg(next, *position, *position + 1) != *position);
	return true;
}

#endif
