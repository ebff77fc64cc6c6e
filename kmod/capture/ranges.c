// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sort.h>

#include "base/memory.h"
#include "capture/ranges.h"

int lockstat_ranges_reserve(struct lockstat_ranges *set, size_t count)
{
	set->capacity = count;
	set->ranges = lockstat_alloc(count * sizeof(*set->ranges));
	return set->ranges ? 0 : -ENOMEM;
}

void lockstat_ranges_add(struct lockstat_ranges *set, u64 start, u32 length)
{
	u64 end = start + length - 1;

	set->ranges[set->count++] = (struct range){ start, end < start ? U64_MAX : end };
}

static int compare_starts(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

void lockstat_ranges_seal(struct lockstat_ranges *set)
{
	struct range *last = set->ranges;
	unsigned int i;

	if (!set->count)
		return;

	sort(set->ranges, set->count, sizeof(*set->ranges), compare_starts, NULL);
	for (i = 1; i < set->count; i++) {
		if (set->ranges[i].start <= last->end)
			last->end = max(last->end, set->ranges[i].end);
		else
			*++last = set->ranges[i];
	}
	set->count = last - set->ranges + 1;
}

void lockstat_ranges_free(struct lockstat_ranges *set)
{
	lockstat_free(set->ranges);
}

bool lockstat_ranges_contain(const struct lockstat_ranges *set, unsigned long address)
{
	unsigned int low = 0, high = set->count;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (address < set->ranges[middle].start)
			high = middle;
		else if (address > set->ranges[middle].end)
			low = middle + 1;
		else
			return true;
	}
	return false;
}
