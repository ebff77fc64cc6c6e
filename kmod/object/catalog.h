/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture's descriptions of objects, by id. An id is a hash of the description, so one key
 * serves every capture, and an object that changes or whose memory is reused has another.
 *
 * The records are in a ring. A handler that adds one overwrites the oldest. An object
 * that is still waited for is added again before that happens to it. Nothing is locked: a
 * reader trusts a record for its checksum.
 */
#ifndef LOCKSTAT_OBJECT_CATALOG_H
#define LOCKSTAT_OBJECT_CATALOG_H

#include "key/address.h"
#include "object/sketch.h"

struct lockstat_catalog {
	struct pid_namespace *pid_ns;
	struct lockstat_text __percpu *texts; /* in the making */
	u64 *index; /* each has some bits of an id, and the position of its record */
	u64 *ring;
	size_t nr_buckets; /* of the index */
	size_t nr_words; /* of the ring */
	u64 max_age; /* in words, of a record that need not be added again */
	u64 renewed_at; /* a position; earlier records can be read, but are added again */
	atomic64_t next ____cacheline_aligned; /* position, in words; it never goes back */
};

size_t lockstat_catalog_bytes(u32 max_objects);
struct lockstat_catalog *lockstat_catalog_alloc(u32 max_objects, struct pid_namespace *ns);
void lockstat_catalog_free(struct lockstat_catalog *catalog);
void lockstat_catalog_renew(struct lockstat_catalog *catalog);

/* For these interrupts must be off. */
bool lockstat_catalog_has(const struct lockstat_catalog *catalog, u64 id);
void lockstat_catalog_add(struct lockstat_catalog *catalog, u64 id,
			  const struct lockstat_sketch *sketch, struct task_struct *waiter);
void lockstat_catalog_add_stack(struct lockstat_catalog *catalog, u64 id, unsigned long *origin);
void lockstat_catalog_add_user_stack(struct lockstat_catalog *catalog, u64 id, u32 user_stack);
u64 lockstat_catalog_cgroup(struct lockstat_catalog *catalog, struct lockstat_cgroup cgroup);

int lockstat_catalog_read(const struct lockstat_catalog *catalog, struct lockstat_object *object,
			  const struct lockstat_opener *opener);

#endif
