/* SPDX-License-Identifier: GPL-2.0 */
/* One interval of a history or of a file of -I, or the sum of several. */
#ifndef MODEL_INTERVAL_H
#define MODEL_INTERVAL_H

#include "model/stalls.h"

#define HISTORY_KEYS                                                                \
	(KEY_LOCK | KEY_CALLER | KEY_STACK | KEY_THREAD | KEY_PROCESS | KEY_OWNER | \
	 KEY_OWNER_CGROUP | KEY_CGROUP)

#define MAX_SUMMED_STALLS 100

/* The process that writes a history. Whatever it waits for, nobody else is slower for that. */
#define WRITER_COMM "lockstat-write"

/* Its texts may be transient. In a history the other rows keep their types. */
struct interval {
	struct result result;
	struct stalls stalls;
	u64 waited_ns; /* within it: by open waits too, and without the earlier part of long ones */
	u64 stalled_tasks; /* the most that were seen past the threshold at once */
	u64 estimated_ns; /* of the rows' time, the part that a sample has shared out */
	u64 dropped; /* how many intervals it stands for, of which only the totals were kept */
	int64_t clock_step_ns; /* by which the clock was set while it ran */
	/* Of a capture's first. */
	u64 uptime_ns;
	bool follows_module; /* the recorder had been waiting for that */
};

static inline u64 interval_end_ns(const struct interval *interval)
{
	return interval->result.origin.time_ns;
}

static inline u64 interval_begin_ns(const struct interval *interval)
{
	return interval_end_ns(interval) -
	       min_u64(interval->result.duration_ns, interval_end_ns(interval));
}

static inline bool row_is_writers(const struct row *row)
{
	return !row->other && row->thread.comm && !strcmp(row->thread.comm, WRITER_COMM);
}

/* Of the waits in its rows. */
u64 interval_ended_ns(const struct interval *interval);
/* The time before @next that neither it nor the interval before has recorded. */
u64 gap_before_ns(const struct interval *next, u64 previous_number, u64 previous_end_ns);
/* By how much the clock was set between the ends of the two. */
int64_t step_before_ns(const struct interval *next, u64 previous_end_ns);

/* Extends @sum by @next, whose rows it leaves as they are. */
void interval_append(struct interval *sum, const struct interval *next);
/* Spares what it refers to from the next transients_sweep(). */
void interval_keep(const struct interval *interval);
void interval_free(struct interval *interval);

#endif /* MODEL_INTERVAL_H */
