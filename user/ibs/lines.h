/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Op samples summed by data cache line, in bounded memory. Only accesses are kept, each an address
 * and the instruction that touched it; a line is the sum of its accesses. When the table is full,
 * the half of it whose lines have been coldest lately is folded into @other.
 */
#ifndef IBS_LINES_H
#define IBS_LINES_H

#include "ibs/sums.h"

#define IBS_CACHE_LINE 64
#define IBS_MAX_ACCESSES 131072

/* Starts zeroed. */
struct ibs_lines {
	struct ibs_table accesses;
	struct ibs_row other;
};

struct ibs_line {
	u64 address;
	u32 pid; /* 0 if all processes share it */
	bool in_guest;
	struct ibs_row **accesses; /* a part of the table's rows */
	size_t nr_accesses;
	u64 rank; /* the sum of theirs, by which lines were sorted */
	u64 samples;
};

void ibs_lines_add(struct ibs_lines *lines, const struct ibs_source *source,
		   const struct ibs_sample *sample);
/* An allocated array, with the most missed lines first and likewise the accesses of each. */
struct ibs_line *ibs_lines_sorted(struct ibs_lines *lines, size_t *count);
void ibs_lines_free(struct ibs_lines *lines);

static inline bool ibs_line_has_pid(const struct ibs_line *line)
{
	return line->in_guest || !is_kernel_address(line->address);
}

#endif /* IBS_LINES_H */
