/* SPDX-License-Identifier: GPL-2.0 */
/* What a lock protects, in a user's terms, from what the module saw during the wait. */
#ifndef SYMBOLS_OBJECTS_H
#define SYMBOLS_OBJECTS_H

#include "device/device.h"
#include "symbols/mounts.h"
#include "util/list.h"

struct objects {
	const struct device *device;
	struct mounts mounts;
	void *cache; /* a tsearch() tree */
	size_t nr_cached;
	u64 next_refresh_ns;
	u32 gaps; /* bits of what could not be told */
};

void objects_init(struct objects *objects, const struct device *device);
void objects_free(struct objects *objects);
/* Before a sweep, since its texts are transient: keeps them, or forgets them if they are many. */
void objects_keep_some(struct objects *objects);
/* For a capture whose rows have objects. Without it objects_refresh() is never due. */
void objects_follow_mounts(struct objects *objects);
/*
 * While the capture runs: notes where the filesystems that are waited on are mounted, since they
 * may be gone when the waits are read. Returns when it is next due, as monotonic_ns().
 */
u64 objects_refresh(struct objects *objects);

/* Transient, or NULL if there is none. A CPU needs the lock's address, the rest its object. */
const char *object_text(struct objects *objects, const struct wait_record *record);
/* An enum lockstat_object_kind, or 0. It may be known where there is no text. */
u32 object_kind(struct objects *objects, const struct wait_record *record);
/* As cgroup_path(), for a cgroup that may be gone. */
const char *object_cgroup(struct objects *objects, u64 id);
/* The cgroup whose CPU limit kept the owner from running; transient, or NULL. */
const char *object_throttler(struct objects *objects, const struct wait_record *record);

/* Adds why objects that were asked for since the last call had no text, or only a part of it. */
void objects_remark(struct objects *objects, struct word_list *remarks);

#endif /* SYMBOLS_OBJECTS_H */
