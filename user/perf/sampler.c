// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "perf/event.h"
#include "perf/sampler.h"
#include "util/proc.h"

/* Short, so that a program's file is still there when its first sample is named. */
#define ROUND_NS (100 * NSEC_PER_MSEC)
/* An mmap2 record with the longest path. */
#define LARGEST_RECORD 4352
#define MAX_CPUS 8192
#define TASK_COMM_LEN 16

/* Events that share a ring or a group must agree on the clock, and we need one record layout. */
static void set_record_layout(struct perf_event_attr *attr)
{
	attr->sample_type |= RECORD_SAMPLE_TYPE;
	attr->sample_id_all = true;
	attr->use_clockid = true;
	attr->clockid = CLOCK_MONOTONIC;
}

static void prepare_events(struct sampler *sampler)
{
	struct perf_event_attr *leader = sampler->events;

	for (size_t i = 0; i < sampler->request.nr_events; i++) {
		sampler->events[i] = sampler->request.events[i];
		set_record_layout(&sampler->events[i]);
	}
	if (sampler->request.nr_events > 1) {
		leader->sample_type |= PERF_SAMPLE_READ;
		leader->read_format = PERF_FORMAT_GROUP;
	}
	leader->disabled = true;
	leader->inherit = sampler->per_task;
	leader->enable_on_exec = sampler->per_task && scope_is_command(sampler->run->scope);
	leader->task = true;
	leader->comm = true;
	leader->comm_exec = true;
	leader->mmap = true;
	leader->mmap2 = true;
}

/* A ring belongs to a dummy event on this thread, so it outlives any task that is sampled. */
static int open_ring(struct sampled_cpu *cpu)
{
	struct perf_event_attr owner = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = true,
		.comm = true,
		.watermark = true,
		.wakeup_watermark = SAMPLER_RING_SIZE / 4,
	};
	int error;

	set_record_layout(&owner);
	cpu->ring_fd = event_open(&owner, 0, cpu->id, -1);
	if (cpu->ring_fd < 0)
		return cpu->ring_fd;
	error = ring_map(&cpu->ring, cpu->ring_fd, SAMPLER_RING_SIZE);
	if (error)
		die("cannot map %d KiB for the samples of CPU %u: %s; see kernel.perf_event_mlock_kb",
		    SAMPLER_RING_SIZE >> 10, cpu->id, strerror(-error));
	return 0;
}

static int open_rings(struct sampler *sampler)
{
	const struct id_list *chosen = &sampler->run->scope->cpus;
	struct id_list online;
	int error = 0;

	online_cpus(&online);
	for (size_t i = 0; i < chosen->count; i++) {
		if (!has_id(&online, chosen->ids[i]))
			usage_error("-C: CPU %u is offline", chosen->ids[i]);
	}
	for (size_t i = 0; i < online.count && !error; i++) {
		struct sampled_cpu cpu = { .id = online.ids[i] };

		error = open_ring(&cpu);
		if (!error)
			APPEND(sampler->cpus, sampler->nr_cpus, cpu);
	}
	free(online.ids);
	return error;
}

static int open_group(struct sampler *sampler, pid_t task, const struct sampled_cpu *cpu)
{
	const struct id_list *chosen = &sampler->run->scope->cpus;
	struct perf_event_attr events[SAMPLER_MAX_EVENTS];
	size_t count = sampler->request.nr_events;
	int fds[SAMPLER_MAX_EVENTS], error;

	memcpy(events, sampler->events, sizeof(events));
	/* A task may fork, exec and map on a CPU that is not sampled. */
	if (chosen->count && !has_id(chosen, cpu->id)) {
		events[0].type = PERF_TYPE_SOFTWARE;
		events[0].config = PERF_COUNT_SW_DUMMY;
		count = 1;
	}
	error = event_open_group(events, count, task, cpu->id, fds);
	if (error)
		return error;
	for (size_t i = 0; i < count; i++)
		APPEND(sampler->fds, sampler->nr_fds, fds[i]);
	return ioctl(fds[0], PERF_EVENT_IOC_SET_OUTPUT, cpu->ring_fd) ? -errno : 0;
}

static void close_events(struct sampler *sampler)
{
	while (sampler->nr_fds)
		close(sampler->fds[--sampler->nr_fds]);
}

static int open_on_each_cpu(struct sampler *sampler, pid_t task)
{
	int error = 0;

	prepare_events(sampler);
	for (size_t i = 0; i < sampler->nr_cpus && !error; i++)
		error = open_group(sampler, task, &sampler->cpus[i]);
	return error;
}

static int open_per_task(struct sampler *sampler)
{
	const struct scope *scope = sampler->run->scope;
	struct id_list threads = {};
	int error = 0;

	if (scope_is_command(scope))
		return open_on_each_cpu(sampler, sampler->run->command.pid);
	for (size_t i = 0; i < scope->processes.count; i++)
		proc_list_threads(scope->processes.ids[i], &threads);
	for (size_t i = 0; i < threads.count && (!error || error == -ESRCH); i++) {
		if (!has_id(&(struct id_list){ threads.ids, i }, threads.ids[i]))
			error = open_on_each_cpu(sampler, threads.ids[i]);
	}
	free(threads.ids);
	return error == -ESRCH ? 0 : error;
}

static int open_events(struct sampler *sampler)
{
	const struct scope *scope = sampler->run->scope;

	sampler->per_task = sampler->request.nr_events == 1 && !scope->threads.count &&
			    (scope_is_command(scope) || scope->processes.count);
	if (sampler->per_task) {
		int error = open_per_task(sampler);

		/* That is how a PMU that knows only CPUs refuses a task. */
		if (error != -EINVAL)
			return error;
		close_events(sampler);
		sampler->per_task = false;
	}
	return open_on_each_cpu(sampler, EVENT_ANY);
}

/*
 * Any task may have the kernel generate code, so these events are never a task's. Linux 5.0 and
 * older refuse them, as does any kernel to a user who may sample only tasks.
 */
static bool ask_for_ksymbols(struct sampler *sampler)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };

	set_record_layout(&attr);
	record_ask_for_ksymbols(&attr);
	for (size_t i = 0; i < sampler->nr_cpus; i++) {
		int fd = event_open(&attr, EVENT_ANY, sampler->cpus[i].id, -1);

		if (fd < 0)
			return false;
		APPEND(sampler->fds, sampler->nr_fds, fd);
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, sampler->cpus[i].ring_fd))
			return false;
	}
	return true;
}

int sampler_open(struct sampler *sampler, const struct sampler_request *request, struct run *run)
{
	int error;

	if (!request->nr_events || request->nr_events > SAMPLER_MAX_EVENTS)
		abort();
	*sampler = (struct sampler){ .request = *request, .run = run };
	error = open_rings(sampler) ?: open_events(sampler);
	if (error)
		sampler_close(sampler);
	else if (!request->events->exclude_kernel)
		sampler->tasks.kernel = kernel_symbols_read(ask_for_ksymbols(sampler));
	return error;
}

void sampler_close(struct sampler *sampler)
{
	close_events(sampler);
	for (size_t i = 0; i < sampler->nr_cpus; i++) {
		ring_unmap(&sampler->cpus[i].ring);
		close(sampler->cpus[i].ring_fd);
	}
	free(sampler->fds);
	free(sampler->cpus);
	tasks_free(&sampler->tasks);
}

static bool is_in_scope(const struct sampler *sampler, const struct sample *sample)
{
	const struct scope *scope = sampler->run->scope;

	if (scope_is_command(scope))
		return sampler->per_task || tasks_is_followed(&sampler->tasks, sample->tid);
	return (!scope->processes.count || has_id(&scope->processes, sample->pid)) &&
	       (!scope->threads.count || has_id(&scope->threads, sample->tid));
}

static int compare_cpu(const void *id, const void *cpu)
{
	return compare_u64(*(const u32 *)id, ((const struct sampled_cpu *)cpu)->id);
}

static struct sampled_cpu *find_cpu(const struct sampler *sampler, u32 id)
{
	return bsearch(&id, sampler->cpus, sampler->nr_cpus, sizeof(*sampler->cpus), compare_cpu);
}

static void handle_gap(struct sampler *sampler, const struct perf_event_header *record)
{
	struct sampled_cpu *cpu = find_cpu(sampler, record_origin(record)->cpu);

	if (record->type == PERF_RECORD_LOST)
		sampler->lost += ((const struct lost_record *)record)->lost;
	else if (record->type == PERF_RECORD_THROTTLE)
		sampler->throttled++;
	/* The sample that sets off a throttle comes after the record of it, and is whole. */
	if (cpu && record->type != PERF_RECORD_THROTTLE)
		cpu->missed_samples = sampler->request.nr_events > 1;
}

static void handle_sample(struct sampler *sampler, const struct perf_event_header *record)
{
	u64 growth[SAMPLER_MAX_EVENTS];
	struct sampled_cpu *cpu = NULL;
	struct sample sample;

	if (record_parse_sample(record, sampler->events->sample_type, &sample))
		cpu = find_cpu(sampler, sample.cpu);
	if (!cpu || sample.nr_counts > SAMPLER_MAX_EVENTS) {
		sampler->lost++;
		return;
	}
	for (size_t i = 0; i < sample.nr_counts; i++) {
		growth[i] = sample.counts[i] - cpu->counts[i];
		cpu->counts[i] = sample.counts[i];
	}
	sample.counts = growth;
	if (!cpu->missed_samples && is_in_scope(sampler, &sample))
		sampler->request.on_sample(&sample, &sampler->tasks, sampler->request.context);
	cpu->missed_samples = false;
}

static void handle_record(const struct perf_event_header *record, void *context)
{
	struct sampler *sampler = context;

	if (record->type == PERF_RECORD_SAMPLE)
		handle_sample(sampler, record);
	else if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_THROTTLE ||
		 record->type == PERF_RECORD_UNTHROTTLE)
		handle_gap(sampler, record);
	else
		tasks_update(&sampler->tasks, record);
}

static void read_round(struct sampler *sampler)
{
	for (size_t i = 0; i < sampler->nr_cpus; i++) {
		struct sampled_cpu *cpu = &sampler->cpus[i];
		size_t taken = ring_take(&cpu->ring, &sampler->queue);

		if (taken)
			cpu->may_hide_loss = taken + LARGEST_RECORD > cpu->ring.size;
	}
	queue_end_round(&sampler->queue, handle_record, sampler);
	if (sampler->request.on_round)
		sampler->request.on_round(sampler->request.context);
}

/*
 * The kernel tells of a loss only ahead of the next record that fits, and after the last sample
 * none comes. Renaming ourselves on that CPU makes one.
 */
static void reveal_losses(struct sampler *sampler)
{
	cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE], one[MAX_CPUS / CPU_SETSIZE];
	char name[TASK_COMM_LEN];

	if (sched_getaffinity(0, sizeof(allowed), allowed) || prctl(PR_GET_NAME, name))
		return;
	for (size_t i = 0; i < sampler->nr_cpus; i++) {
		if (!sampler->cpus[i].may_hide_loss)
			continue;
		CPU_ZERO_S(sizeof(one), one);
		CPU_SET_S(sampler->cpus[i].id, sizeof(one), one);
		if (!sched_setaffinity(0, sizeof(one), one))
			prctl(PR_SET_NAME, name);
	}
	sched_setaffinity(0, sizeof(allowed), allowed);
}

static void control_events(const struct sampler *sampler, unsigned long request)
{
	for (size_t i = 0; i < sampler->nr_fds; i++)
		ioctl(sampler->fds[i], request, 0);
}

static void stop(struct run *run)
{
	control_events(run->measurement, PERF_EVENT_IOC_DISABLE);
}

/* Events are enabled first, so that a task is either in /proc or in a record. */
static void start(struct sampler *sampler)
{
	const struct scope *scope = sampler->run->scope;

	sampler->run->stop = stop;
	sampler->run->measurement = sampler;
	if (!sampler->events->enable_on_exec)
		control_events(sampler, PERF_EVENT_IOC_ENABLE);
	if (scope_is_command(scope)) {
		tasks_read_process(&sampler->tasks, sampler->run->command.pid);
		tasks_follow(&sampler->tasks, sampler->run->command.pid);
	} else if (!scope->processes.count) {
		tasks_read_all(&sampler->tasks);
	}
	for (size_t i = 0; i < scope->processes.count; i++)
		tasks_read_process(&sampler->tasks, scope->processes.ids[i]);
	run_release(sampler->run);
}

void sampler_run(struct sampler *sampler)
{
	struct pollfd *fds = zalloc(sampler->nr_cpus * sizeof(*fds));

	for (size_t i = 0; i < sampler->nr_cpus; i++)
		fds[i] = (struct pollfd){ .fd = sampler->cpus[i].ring_fd, .events = POLLIN };
	start(sampler);
	while (run_wait(sampler->run, monotonic_ns() + ROUND_NS, fds, sampler->nr_cpus) != RUN_OVER)
		read_round(sampler);
	read_round(sampler);
	reveal_losses(sampler);
	read_round(sampler);
	queue_flush(&sampler->queue, handle_record, sampler);
	free(fds);
}

void sampler_note_losses(u64 lost, u64 throttled)
{
	if (lost)
		note("lost %llu sample%s to a full buffer; sample less often", lost, plural(lost));
	if (throttled)
		note("the kernel paused sampling %llu time%s; sample less often, or see kernel.perf_event_max_sample_rate",
		     throttled, plural(throttled));
}
