// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/scope.h"

static bool has_target(const struct scope *scope)
{
	return scope->all_cpus || scope->cpus.count || scope->processes.count ||
	       scope->threads.count || scope->cgroups.count;
}

bool scope_is_set(const struct scope *scope)
{
	return has_target(scope) || scope->duration_ns || scope->interval_ns || scope->command;
}

bool scope_is_command(const struct scope *scope)
{
	return scope->command && !has_target(scope);
}

static void check_cpu(u32 cpu)
{
	char *path = format_string("/sys/devices/system/cpu/cpu%u", cpu);

	if (access(path, F_OK))
		usage_error("-C: there is no CPU %u; lscpu lists them", cpu);
	free(path);
}

static void check_thread(pid_t tid)
{
	if (kill(tid, 0) && errno == ESRCH)
		usage_error("--tid: there is no thread %d; ps -eL lists them", tid);
}

static void check_process(pid_t pid)
{
	if (kill(pid, 0) && errno == ESRCH)
		usage_error("-p: there is no process %d; ps -e lists them", pid);
	if (syscall(SYS_tgkill, pid, pid, 0) && errno == ESRCH)
		usage_error("-p: %d is a thread, not a process; use --tid", pid);
}

void scope_check(const struct scope *scope)
{
	if (scope->duration_ns && scope->command)
		usage_error("-d and a command both set the duration; give one of them");
	for (size_t i = 0; i < scope->cpus.count; i++)
		check_cpu(scope->cpus.ids[i]);
	for (size_t i = 0; i < scope->processes.count; i++)
		check_process(scope->processes.ids[i]);
	for (size_t i = 0; i < scope->threads.count; i++)
		check_thread(scope->threads.ids[i]);
}
