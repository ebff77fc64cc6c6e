/* SPDX-License-Identifier: GPL-2.0 */
/* Where the locks of the page allocator's zones are. */
#ifndef LOCKSTAT_KEY_ZONES_H
#define LOCKSTAT_KEY_ZONES_H

#include <linux/types.h>

size_t lockstat_nr_zones(void);
unsigned long lockstat_zone_lock(size_t index);
bool lockstat_is_zone_lock(unsigned long address);

#endif
