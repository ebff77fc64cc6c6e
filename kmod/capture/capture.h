/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_CAPTURE_H
#define LOCKSTAT_CAPTURE_CAPTURE_H

#include <linux/ktime.h>
#include <linux/mutex.h>

#include "capture/config.h"
#include "capture/filter.h"
#include "capture/shelves.h"

/* One set of filters and tables. Each table has its own tallies. */
struct lockstat_capture {
	/* Read by handlers. Only @first_epoch changes, at each start and reset. */
	struct lockstat_capture_cpu __percpu *cpus;
	unsigned long first_epoch; /* of the waits that belong to this run */
	u32 flags;
	u32 needs; /* the parts of a key that the tables and the filter use */
	u32 stack_depth;
	bool counts_contention; /* or else the events of a source that replaces them */
	bool uses_ledgers; /* for its owners, and so has no @sharing */
	bool plain; /* it has no filter, and counts as is or is sampled */
	bool counts_as_is; /* it does not change the key, and has no minimum, sharing or stream */
	bool changes_key; /* for its coarse keys, hierarchy, pid namespace or user stacks */
	bool has_coarse_keys;
	u32 hierarchy; /* in which it wants cgroups; 0 for v2, or if it wants none */
	u64 min_wait_ns;
	struct pid_namespace *pid_ns; /* NULL for the first one */
	struct lockstat_sharing *sharing; /* if it wants owners */
	struct lockstat_stream *stream;
	struct lockstat_catalog *catalog; /* if it keeps objects */
	struct lockstat_user_stacks *user_stacks; /* if it wants those, or user locks */
	struct lockstat_beds *user_beds; /* if it wants user locks */
	u32 user_types; /* which of them, with LOCKSTAT_TYPE_UNSORTED if that may be one */
	u32 max_objects;
	u64 attributes; /* that its snapshots have room for */
	struct lockstat_filter filter;

	atomic64_t losses[LOCKSTAT_NR_LOSSES] ____cacheline_aligned;
	struct hlist_node hotplug;

	struct mutex lock; /* flushing, reading the tables, and all that follows */
	struct lockstat_table *tables[LOCKSTAT_ALL_TABLES + 1]; /* ends with NULL */
	unsigned int nr_tables;
	int running_index; /* in lockstat_running, or -1 while stopped */
	u64 waits;
	u64 open_at_stop;
	u64 earlier_cpu_ns; /* like the next two, for its tasks' CPU time */
	u64 started_cpu_ns;
	u64 earlier_ns; /* time run before @started_ns */
	u64 started_ns;
};

int lockstat_captures_init(void);
void lockstat_captures_exit(void);
struct lockstat_capture *lockstat_capture_create(const struct lockstat_config *config,
						 const struct lockstat_capabilities *capabilities,
						 const struct lockstat_opener *opener);
void lockstat_capture_destroy(struct lockstat_capture *capture);
size_t lockstat_capture_bytes(const struct lockstat_capture *capture);
void lockstat_capture_flush(struct lockstat_capture *capture);

static inline bool lockstat_capture_is_running(const struct lockstat_capture *capture)
{
	return capture->running_index >= 0;
}

static inline u64 lockstat_capture_duration_ns(const struct lockstat_capture *capture)
{
	if (!lockstat_capture_is_running(capture))
		return capture->earlier_ns;
	return capture->earlier_ns + ktime_get_ns() - capture->started_ns;
}

#endif
