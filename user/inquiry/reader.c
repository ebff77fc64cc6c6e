// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "inquiry/reader.h"
#include "unwind/unwinder.h"
#include "util/deputy.h"
#include "util/proc.h"

static bool chooses_tasks(const struct scope *scope)
{
	return scope->processes.count || scope->threads.count || scope->comms.count ||
	       scope_is_command(scope);
}

bool scope_is_machine(const struct scope *scope)
{
	return !chooses_tasks(scope) && !scope->cpus.count && !scope->cgroups.count;
}

bool reader_is_in_scope(const struct capture *capture)
{
	const struct scope *scope = &capture->request->scope;
	struct id_list members = {};
	bool is_member;

	if (chooses_tasks(scope) || scope->cpus.count)
		return false;
	cgroups_list_threads(&capture->cgroups, &members);
	is_member = has_id(&members, getpid());
	free(members.ids);
	return is_member || !capture->cgroups.count;
}

bool row_is_readers(const struct scope *scope, const struct row *row)
{
	static char own[LOCKSTAT_COMM_LEN];

	if (!*own)
		prctl(PR_GET_NAME, own);
	return !chooses_tasks(scope) && !row->other && row->thread.comm &&
	       (!strcmp(row->thread.comm, own) || !strcmp(row->thread.comm, DEPUTY_NAME) ||
		!strcmp(row->thread.comm, UNWINDER_NAME) ||
		!strcmp(row->thread.comm, LOCKSTAT_MAPPER_NAME));
}

u64 reader_cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static u64 ns_of(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

u64 reaped_cpu_ns(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_CHILDREN, &usage);
	return ns_of(usage.ru_utime) + ns_of(usage.ru_stime);
}

static u64 less(u64 ns, u64 part_ns)
{
	return ns - min_u64(ns, part_ns);
}

struct machine_time machine_time_now(void)
{
	u64 user, nice, system, irq, softirq, kernel_ns;
	u64 tick_ns = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
	struct rusage own;

	if (sscanf(first_line("/proc/stat") ?: "", "cpu %llu %llu %llu %*s %*s %llu %llu", &user,
		   &nice, &system, &irq, &softirq) != 5 ||
	    getrusage(RUSAGE_SELF, &own))
		return (struct machine_time){};
	kernel_ns = (system + irq + softirq) * tick_ns;
	return (struct machine_time){
		.busy_ns = less(kernel_ns + (user + nice) * tick_ns, reader_cpu_ns()),
		.kernel_ns = less(kernel_ns, ns_of(own.ru_stime)),
	};
}

struct machine_time machine_time_since(struct machine_time start)
{
	struct machine_time now = machine_time_now();

	return (struct machine_time){ less(now.busy_ns, start.busy_ns),
				      less(now.kernel_ns, start.kernel_ns) };
}
