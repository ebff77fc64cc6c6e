/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples a group of perf events over a scope, and delivers the samples in order of time while
 * @tasks describes the machine as it was at each. The steps are:
 *
 *	run_prepare(), sampler_open(), sampler_run(), print, sampler_close(), run_finish()
 *
 * Tasks get events of their own where the kernel allows it. Otherwise every CPU is sampled, and
 * the samples of other tasks are dropped. That is always so for a group that is read with each
 * sample, which 6.1 and older cannot pass on to a new thread. The scope's cgroups are not used.
 */
#ifndef PERF_SAMPLER_H
#define PERF_SAMPLER_H

#include "perf/record.h"
#include "perf/ring.h"
#include "perf/tasks.h"
#include "util/run.h"

#define SAMPLER_MAX_EVENTS 8
#define SAMPLER_RING_SIZE (512 << 10) /* per CPU, a power of two */

struct sampler_request {
	/*
	 * Their type and config. The first leads, and also has its period or frequency, and
	 * PERF_SAMPLE_RAW if wanted. If there are several, each sample has their @counts: how much
	 * each grew since the CPU's previous sample. One that follows a loss or a pause is dropped,
	 * as its counts would include those of other code.
	 */
	const struct perf_event_attr *events;
	size_t nr_events;
	void (*on_sample)(const struct sample *sample, const struct tasks *tasks, void *context);
	void (*on_round)(void *context); /* optional: after each batch of samples */
	void *context;
};

struct sampled_cpu {
	u32 id;
	int ring_fd;
	struct ring ring;
	bool may_hide_loss;
	bool missed_samples; /* since @counts were taken */
	u64 counts[SAMPLER_MAX_EVENTS];
};

struct sampler {
	struct sampler_request request;
	struct perf_event_attr events[SAMPLER_MAX_EVENTS];
	struct run *run;
	struct sampled_cpu *cpus; /* sorted by id */
	size_t nr_cpus;
	int *fds; /* one group after another */
	size_t nr_fds;
	struct record_queue queue;
	struct tasks tasks;
	bool per_task;
	u64 lost; /* records, nearly all of them samples, that found a ring full */
	u64 throttled; /* times that the kernel paused an event for sampling too fast */
};

/* Returns 0, or -errno for event_strerror(); then it may be tried again with other events. */
int sampler_open(struct sampler *sampler, const struct sampler_request *request, struct run *run);
/* Releases the run, and samples until it is over. */
void sampler_run(struct sampler *sampler);
void sampler_close(struct sampler *sampler);

/* Tells the user of either that is not 0. */
void sampler_note_losses(u64 lost, u64 throttled);

#endif /* PERF_SAMPLER_H */
