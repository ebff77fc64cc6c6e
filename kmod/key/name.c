// SPDX-License-Identifier: GPL-2.0
/* From a lock to its name. It touches no lock's memory, which may be long gone. */
#include <linux/percpu.h>

#include "arch/image.h"
#include "arch/percpu.h"
#include "key/name.h"
#include "key/slab.h"
#include "key/zones.h"

static DEFINE_PER_CPU(char, any_percpu);

/* For a lock that is in no slab and no image. Returns a role, the first CPU's copy, or 0. */
static u64 name_elsewhere(unsigned long address)
{
	unsigned long symbol;
	unsigned int cpu;

	/* Spares the searches for the many locks of pages and of hash tables. */
	if (!lockstat_in_linear_map((void *)address) &&
	    lockstat_in_linear_map(raw_cpu_ptr(&any_percpu)))
		return 0;
	if (lockstat_percpu_find(address, &cpu, &symbol))
		return symbol + per_cpu_offset(cpumask_first(cpu_possible_mask));
	return lockstat_is_zone_lock(address) ? LOCKSTAT_ROLE_ZONE_LOCK : 0;
}

/* @lock and @site are a key's. Safe in any context. */
enum lockstat_name_sort lockstat_name_lock(struct lockstat_name *name, u64 lock, u64 site)
{
	*name = (struct lockstat_name){ .lock = lock & LOCKSTAT_ROLE_MASK };
	if (name->lock)
		return LOCKSTAT_NAME_OF_FEW;

	if (lockstat_site_kind(site)) {
		name->site = site;
		return lockstat_site_traits(site) & LOCKSTAT_SITE_OF_ONE_TYPE ?
			       LOCKSTAT_NAME_OF_FEW :
			       LOCKSTAT_NAME_IN_MIXED_CACHE;
	}
	if (lockstat_in_image(lock)) {
		*name = (struct lockstat_name){ lock, site };
		return LOCKSTAT_NAME_OF_VARIABLE;
	}
	name->lock = name_elsewhere(lock);
	return LOCKSTAT_NAME_OF_FEW;
}
