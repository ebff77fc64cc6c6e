/* SPDX-License-Identifier: GPL-2.0 */
/* One key's waits on their way from a tally to a table. */
#ifndef LOCKSTAT_CAPTURE_ENTRY_H
#define LOCKSTAT_CAPTURE_ENTRY_H

#include "capture/stats.h"
#include "key/layout.h"

/* Counts are narrow so that more keys fit. A key that fills them gets a new entry. */
#define LOCKSTAT_ENTRY_WAITS U16_MAX

struct lockstat_entry {
	struct lockstat_entry *next; /* in its chain, or among the free ones */
	u16 room; /* for more waits */
	u16 chain;
	bool is_used;
	u64 stack_serial;
	struct lockstat_times times;
	u16 histogram[LOCKSTAT_NR_BUCKETS];
	struct lockstat_packed_key key; /* must be last; its blame may follow */
};

/* It may have none, and only blame. */
static inline size_t lockstat_entry_count(const struct lockstat_entry *entry)
{
	return (size_t)LOCKSTAT_ENTRY_WAITS - entry->room;
}

#endif
