/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_CAPTURE_CAPTURE_H
#define LOCKSTAT_CAPTURE_CAPTURE_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "capture/config.h"
#include "capture/filter.h"
#include "capture/table.h"
#include "capture/tally.h"

/*
 * A CPU's way to a tally. A handler takes @live out with xchg(), and puts it
 * back when it is done; the flush exchanges it for @spare while it is there. So
 * neither ever waits for an IPI or a grace period, which a CPU that is stuck
 * on a lock would hold up.
 */
struct lockstat_tally_pair {
	struct lockstat_tally *live;
	struct lockstat_tally *spare; /* NULL until the CPU first comes online */
};

/* The second pair is for an NMI that finds the first one's tally taken. */
#define LOCKSTAT_NR_TALLY_PAIRS 2

struct lockstat_capture_cpu {
	struct lockstat_tally_pair pairs[LOCKSTAT_NR_TALLY_PAIRS];
	struct irq_work kick; /* queues the flush, which a handler cannot do itself */
	struct lockstat_capture *capture;
};

/*
 * One set of filters and tables. Handlers tally each wait once, under all the
 * keys of all the tables, and the flush gives each table its own view of that.
 */
struct lockstat_capture {
	/* Read by handlers. Only @run_id changes, at each start and reset. */
	struct lockstat_capture_cpu __percpu *cpus;
	u32 run_id;
	u32 flags;
	u32 needs; /* the parts of a key that the tables and the filter use */
	u32 stack_depth;
	bool counts_contention; /* or else the events of a source that replaces them */
	bool plain; /* it has no filter, and none of the next four */
	u64 min_wait_ns;
	struct pid_namespace *pid_ns; /* NULL for the first one */
	struct lockstat_holds *holds;
	struct lockstat_stream *stream;
	struct lockstat_layout layout;
	struct lockstat_filter filter;

	atomic64_t losses[LOCKSTAT_NR_LOSSES] ____cacheline_aligned;
	struct work_struct flusher;
	struct hlist_node hotplug;

	struct mutex lock; /* the spare tallies, and all that follows */
	struct lockstat_table *tables[LOCKSTAT_MAX_TABLES];
	unsigned int nr_tables;
	int running_index; /* in lockstat_running, or -1 while stopped */
	u64 waits;
	u64 open_at_stop;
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
