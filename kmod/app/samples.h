/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies of new user stacks, on their way to the unwinder. They are in a ring, and pass three hands:
 *
 * - a handler fills one at @next, and takes a reference to its process's memory;
 * - the mapper, a thread, finds the files that it points into, at @mapped, and drops that reference;
 * - the unwinder's request takes it away, at @oldest.
 *
 * So a process may have exited by then, and its files may be deleted or in another mount namespace.
 */
#ifndef LOCKSTAT_APP_SAMPLES_H
#define LOCKSTAT_APP_SAMPLES_H

#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/path.h>
#include <linux/pid_namespace.h>
#include <linux/wait.h>

#include "app/request.h"
#include "app/view.h"

#define LOCKSTAT_NR_SAMPLES 512

/* The last reference to a file may wait for its filesystem, so these are dropped under no lock. */
struct lockstat_paths {
	unsigned int count;
	struct path all[LOCKSTAT_SAMPLE_MAPPINGS];
};

struct lockstat_kept_sample {
	bool is_filled;
	struct mm_struct *mm;
	struct lockstat_sample sample;
	struct path paths[LOCKSTAT_SAMPLE_MAPPINGS];
	unsigned long stack[];
};

/* What an unwinder's file holds on to. It may outlast the capture. */
struct lockstat_outlet {
	struct kref references;
	struct mutex lock; /* the next two, and taking samples */
	struct lockstat_user_stacks *stacks; /* NULL once they are gone */
	const void *unwinder; /* the newest; NULL once that is closed */
	wait_queue_head_t arrivals;
};

struct lockstat_samples {
	struct lockstat_user_stacks *stacks;
	struct pid_namespace *pid_ns;
	struct lockstat_outlet *outlet;
	pid_t unwinder; /* its process; 0 before its first request, and -1 while there is none */
	u32 length;
	void *ring;
	u32 next, mapped, oldest;

	struct task_struct *mapper;
	struct irq_work kick;
	struct delayed_work alarm; /* ends the mapper's wait for an mmap_lock */
	unsigned long impatient_until; /* it has given up on one, and waits for none until then */
};

struct lockstat_samples *lockstat_samples_create(struct lockstat_user_stacks *stacks, u32 length,
						 struct pid_namespace *ns);
void lockstat_samples_destroy(struct lockstat_samples *samples);
size_t lockstat_samples_bytes(const struct lockstat_samples *samples);
struct lockstat_kept_sample *lockstat_samples_fill(struct lockstat_samples *samples, u32 length,
						   const struct lockstat_view *view,
						   const struct lockstat_request *request);
void lockstat_samples_pass_on(struct lockstat_samples *samples, struct lockstat_kept_sample *kept,
			      u32 id);
void lockstat_outlet_put(struct lockstat_outlet *outlet);
void lockstat_outlet_drain(struct lockstat_outlet *outlet);

/* These three are for whoever holds the outlet's lock. */
bool lockstat_samples_have_arrived(const struct lockstat_samples *samples);
struct lockstat_kept_sample *lockstat_samples_oldest(struct lockstat_samples *samples);
void lockstat_samples_take_oldest(struct lockstat_samples *samples, struct lockstat_paths *paths);

void lockstat_paths_put(struct lockstat_paths *paths);

/* mapper.c */
int lockstat_mapper_start(struct lockstat_samples *samples);
void lockstat_mapper_stop(struct lockstat_samples *samples);

static inline struct lockstat_kept_sample *
lockstat_sample_at(const struct lockstat_samples *samples, u32 position)
{
	return samples->ring + position % LOCKSTAT_NR_SAMPLES *
				       (sizeof(struct lockstat_kept_sample) + samples->length);
}

/* The unwinder's own waits would keep it busy. A foreign task keeps its program to itself. */
static __always_inline bool lockstat_samples_admit(const struct lockstat_samples *samples,
						   struct task_struct *task)
{
	return task->tgid != READ_ONCE(samples->unwinder) &&
	       (likely(samples->pid_ns == &init_pid_ns) || task_pid_nr_ns(task, samples->pid_ns));
}

#endif
