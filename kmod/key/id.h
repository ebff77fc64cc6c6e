/* SPDX-License-Identifier: GPL-2.0 */
/* The ids of objects and takers. Each is a hash of what it stands for, and is never 0. */
#ifndef LOCKSTAT_KEY_ID_H
#define LOCKSTAT_KEY_ID_H

#include <linux/hash.h>

#include "key/slab.h"

/* Odd, and secret, so that no user can choose names that have one id. */
extern u64 lockstat_id_factor;

static __always_inline u64 lockstat_mix(u64 hash, u64 word)
{
	hash = (hash + word + 1) * lockstat_id_factor;
	return (hash ^ hash >> 32) * GOLDEN_RATIO_64;
}

/* For a lock that is not in the kernel's image. Returns 0 if its place names it well enough. */
static __always_inline u64 lockstat_taker_id(u64 lock, u64 site, unsigned int site_traits)
{
	if (site_traits & LOCKSTAT_SITE_OF_ONE_TYPE || lock & LOCKSTAT_ROLE_MASK)
		return 0;
	return lockstat_mix(lock, site) | 1;
}

static __always_inline u64 lockstat_futex_taker_id(u64 lock, u64 object)
{
	return lockstat_mix(lock, object) | 1;
}

#endif
