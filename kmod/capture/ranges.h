/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_RANGES_H
#define LOCKSTAT_CAPTURE_RANGES_H

#include <linux/range.h>
#include <linux/types.h>

/* A set of addresses. Once sealed, the ranges are sorted and apart, and never change. */
struct lockstat_ranges {
	struct range *ranges;
	unsigned int count;
	unsigned int capacity;
};

int lockstat_ranges_reserve(struct lockstat_ranges *set, size_t count);
void lockstat_ranges_add(struct lockstat_ranges *set, u64 start, u32 length);
void lockstat_ranges_seal(struct lockstat_ranges *set);
void lockstat_ranges_free(struct lockstat_ranges *set);
bool lockstat_ranges_contain(const struct lockstat_ranges *set, unsigned long address);

#endif
