/* SPDX-License-Identifier: GPL-2.0 */
/* What the instances of a lock have in common, as far as a key alone tells. */
#ifndef LOCKSTAT_KEY_NAME_H
#define LOCKSTAT_KEY_NAME_H

#include "key/key.h"

/* A role, a slab site, or a variable's address and generation; or none of them. */
struct lockstat_name {
	u64 lock;
	u64 site;
};

/* Each element of an array of locks has a name, so two of these can come by the thousand. */
enum lockstat_name_sort {
	LOCKSTAT_NAME_OF_VARIABLE,
	LOCKSTAT_NAME_IN_MIXED_CACHE,
	LOCKSTAT_NAME_OF_FEW,
};

enum lockstat_name_sort lockstat_name_lock(struct lockstat_name *name, u64 lock, u64 site);

#endif
