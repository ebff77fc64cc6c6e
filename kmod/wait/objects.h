/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_WAIT_OBJECTS_H
#define LOCKSTAT_WAIT_OBJECTS_H

#include "arch/image.h"
#include "object/catalog.h"
#include "wait/slots.h"

void lockstat_objects_begin(struct lockstat_slot *slot, unsigned long indexes);
u64 lockstat_object_of_wait(struct lockstat_catalog *catalog, const struct lockstat_key *key,
			    struct task_struct *waiter);

/* For the captures at @indexes, which want the wait and keep objects. A global has its symbol. */
static __always_inline void lockstat_fill_object(struct lockstat_slot *slot, unsigned long indexes)
{
	if (lockstat_has_symbol(slot->key.lock))
		slot->key.object = 0;
	else
		lockstat_objects_begin(slot, indexes);
}

#endif
