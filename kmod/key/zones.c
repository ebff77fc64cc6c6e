// SPDX-License-Identifier: GPL-2.0
#include <linux/mmzone.h>

#include "key/zones.h"

size_t lockstat_nr_zones(void)
{
	return nr_node_ids * MAX_NR_ZONES;
}

/* Returns 0 if the zone's node is offline. */
unsigned long lockstat_zone_lock(size_t index)
{
	int node = index / MAX_NR_ZONES;

	if (!node_online(node))
		return 0;
	return (unsigned long)&NODE_DATA(node)->node_zones[index % MAX_NR_ZONES].lock;
}

bool lockstat_is_zone_lock(unsigned long address)
{
	size_t i;

	for (i = 0; i < lockstat_nr_zones(); i++)
		if (address && address == lockstat_zone_lock(i))
			return true;
	return false;
}
