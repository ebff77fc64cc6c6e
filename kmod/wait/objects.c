// SPDX-License-Identifier: GPL-2.0
/* Giving a wait its object, and each capture that lacks it the object's description. */
#include "capture/running.h"
#include "wait/objects.h"

/* Returns 0 if the lock has no object that we know. */
static __always_inline u64 sketch_object(struct lockstat_sketch *sketch,
					 const struct lockstat_key *key)
{
	lockstat_sketch_init(sketch);
	return lockstat_sketch_lock(sketch, key) ? lockstat_sketch_id(sketch) : 0;
}

static __always_inline struct lockstat_catalog *catalog_at(unsigned long indexes)
{
	struct lockstat_capture *capture = lockstat_running_at(__ffs(indexes));

	return likely(capture) ? capture->catalog : NULL;
}

static noinline u64 note_object(const struct lockstat_key *key, unsigned long indexes)
{
	struct task_struct *waiter = lockstat_locking_task(key->type);
	struct lockstat_sketch sketch;
	u64 id;

	rcu_read_lock();
	id = sketch_object(&sketch, key);
	for (; id && indexes; indexes &= indexes - 1) {
		struct lockstat_catalog *catalog = catalog_at(indexes);

		if (catalog && unlikely(!lockstat_catalog_has(catalog, id)))
			lockstat_catalog_add(catalog, id, &sketch, waiter);
	}
	rcu_read_unlock();
	return id;
}

void lockstat_objects_begin(struct lockstat_slot *slot, unsigned long indexes)
{
	struct lockstat_key *key = &slot->key;
	unsigned int traits = lockstat_site_traits(key->site);
	u64 taker;

	key->object = traits & LOCKSTAT_SITE_SMALL_KMALLOC ? 0 : note_object(key, indexes);

	taker = lockstat_taker_id(key->lock, key->site, traits);
	for (; taker && indexes; indexes &= indexes - 1) {
		struct lockstat_catalog *catalog = catalog_at(indexes);

		if (catalog && unlikely(!lockstat_catalog_has(catalog, taker)))
			lockstat_catalog_add_stack(catalog, taker, slot->origin);
	}
}

/* The caller holds rcu_read_lock(), with interrupts off. @catalog and @waiter may be NULL. */
u64 lockstat_object_of_wait(struct lockstat_catalog *catalog, const struct lockstat_key *key,
			    struct task_struct *waiter)
{
	struct lockstat_sketch sketch;
	u64 id;

	if (!catalog || lockstat_in_image(key->lock))
		return 0;

	id = sketch_object(&sketch, key);
	if (id && !lockstat_catalog_has(catalog, id))
		lockstat_catalog_add(catalog, id, &sketch, waiter);
	return id;
}
