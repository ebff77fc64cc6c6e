/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_FILTER_H
#define LOCKSTAT_CAPTURE_FILTER_H

#include "capture/ranges.h"
#include "key/address.h"
#include "key/key.h"

/*
 * Which waits a capture counts. A part that is NULL or empty lets all through.
 * Nothing changes once the capture is configured, except the task bitmaps,
 * which are indexed by global pid and follow every fork.
 */
struct lockstat_filter {
	bool selective; /* some part other than @functions is set */
	bool picks_waiters; /* by task or by CPU */
	bool descendants;
	bool children;
	u32 types;
	u32 roles;
	unsigned int nr_cgroups;
	u64 *cgroups;
	unsigned int nr_comms;
	char (*comms)[LOCKSTAT_COMM_LEN];
	unsigned int nr_slabs;
	struct lockstat_slab_range *slabs;
	unsigned long *cpus;
	unsigned long *processes;
	unsigned long *threads;
	struct lockstat_ranges locks;
	struct lockstat_ranges functions;
};

int lockstat_filter_init(struct lockstat_filter *filter, const struct lockstat_config *config,
			 const struct lockstat_opener *opener);
void lockstat_filter_free(struct lockstat_filter *filter);
size_t lockstat_filter_bytes(const struct lockstat_filter *filter);
void lockstat_filter_fork(struct lockstat_filter *filter, struct task_struct *child);
void lockstat_filter_adopt(struct lockstat_filter *filter);
bool lockstat_filter_has_task(const struct lockstat_filter *filter, struct task_struct *task,
			      unsigned int cpu);
bool lockstat_filter_match(const struct lockstat_filter *filter, const struct lockstat_key *key,
			   struct task_struct *task, unsigned int cpu);
bool lockstat_filter_match_stack(const struct lockstat_filter *filter,
				 const lockstat_frame_t *frames, unsigned int depth);
bool lockstat_filter_match_whole(const struct lockstat_filter *filter,
				 const struct lockstat_key *key, struct task_struct *task,
				 unsigned int depth);

static inline bool lockstat_filter_picks_tasks(const struct lockstat_filter *filter)
{
	return filter->processes || filter->threads || filter->cgroups || filter->comms;
}

#endif
