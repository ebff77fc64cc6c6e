// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/parse.h"
#include "util/proc.h"

#define MAX_PATH 64

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
#define STAT_STATE 3
#define STAT_FLAGS 9
#define STAT_START_TIME 22
#define STAT_CPU 39
#define PF_KTHREAD 0x00200000

static char *read_until(const char *path, char end)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, end, file) < 0) {
		free(text);
		text = feof(file) ? zalloc(1) : NULL;
	}
	fclose(file);
	return text;
}

char *read_whole(const char *path)
{
	return read_until(path, '\0');
}

const char *first_line(const char *path)
{
	char *line = read_until(path, '\n');
	const char *interned = NULL;

	if (line && *line)
		interned = intern_format("%.*s", (int)strcspn(line, "\n"), line);
	free(line);
	return interned;
}

char *proc_read(pid_t tid, const char *name)
{
	char path[MAX_PATH];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	return read_whole(path);
}

/* Not stat, which takes the lock that guards exec. status escapes the newlines in a name. */
struct proc_status proc_status(pid_t tid)
{
	char *text = proc_read(tid, "status");
	struct proc_status status = {};

	for_each_line(line, text) {
		if (!strchr("SPTv", *line))
			continue;
		sscanf(line, "State: %c", &status.state);
		sscanf(line, "PPid: %d", &status.parent);
		sscanf(line, "Threads: %d", &status.threads);
		sscanf(line, "voluntary_ctxt_switches: %llu", &status.sleeps);
	}
	free(text);
	return status;
}

static u64 ns_since_tick(u64 tick)
{
	u64 then = tick * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)), now = uptime_ns();

	return now - min_u64(then, now);
}

struct proc_stat proc_stat(pid_t tid)
{
	char *text = proc_read(tid, "stat");
	/* The name before it may hold anything. */
	const char *at = text ? strrchr(text, ')') : NULL;
	struct proc_stat stat = {};

	for (int field = STAT_STATE; at && (at = strchr(at, ' ')); field++) {
		at++;
		if (field == STAT_STATE)
			stat.state = *at;
		else if (field == STAT_FLAGS)
			stat.is_kernel_thread = strtoull(at, NULL, 10) & PF_KTHREAD;
		else if (field == STAT_START_TIME)
			stat.lifetime_ns = ns_since_tick(strtoull(at, NULL, 10));
		else if (field == STAT_CPU)
			stat.cpu = strtoul(at, NULL, 10);
	}
	free(text);
	return stat;
}

u64 proc_cpu_idle_ns(const char *stat, u32 cpu)
{
	const char *line = strstr(stat ?: "", intern_format("\ncpu%u ", cpu));
	u64 idle, iowait;

	if (!line || sscanf(line, "%*s %*s %*s %*s %llu %llu", &idle, &iowait) != 2)
		return 0;
	return (idle + iowait) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

bool proc_is_ours(void)
{
	char name[MAX_PATH] = "";
	u64 pid;

	return readlink("/proc/self", name, sizeof(name) - 1) > 0 && read_number(name, 10, &pid) &&
	       pid == (u64)getpid();
}

const char *proc_comm(pid_t tid)
{
	char *text = proc_read(tid, "comm");
	const char *comm =
		text && *text ? intern_format("%.*s", (int)strlen(text) - 1, text) : NULL;

	free(text);
	return comm;
}

static void list_ids(const char *path, struct id_list *list)
{
	DIR *directory = opendir(path);
	struct dirent *entry;
	u64 id;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		if (read_number(entry->d_name, 10, &id))
			APPEND(list->ids, list->count, id);
	}
	closedir(directory);
}

void proc_list_processes(struct id_list *list)
{
	list_ids("/proc", list);
}

void proc_list_threads(pid_t pid, struct id_list *list)
{
	char path[MAX_PATH];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	list_ids(path, list);
}

void proc_list_descendants(struct id_list *list)
{
	struct id_list all = {}, parents = {};
	size_t before;

	proc_list_processes(&all);
	for (size_t i = 0; i < all.count; i++)
		APPEND(parents.ids, parents.count, proc_status(all.ids[i]).parent);
	/* Each pass adds a generation. */
	do {
		struct id_list known = { .count = list->count };

		ids_sort(list);
		before = list->count;
		for (size_t i = 0; i < all.count; i++) {
			known.ids = list->ids;
			if (sorted_ids_have(&known, parents.ids[i]) &&
			    !sorted_ids_have(&known, all.ids[i]))
				APPEND(list->ids, list->count, all.ids[i]);
		}
	} while (list->count > before);
	free(parents.ids);
	free(all.ids);
}

void proc_list_children(struct id_list *list)
{
	struct id_list all = {};

	/* Mostly there is none, which spares the pass over all processes. */
	if (waitid(P_ALL, 0, &(siginfo_t){}, WEXITED | WNOHANG | WNOWAIT))
		return;
	proc_list_processes(&all);
	for (size_t i = 0; i < all.count; i++) {
		struct proc_status status = proc_status(all.ids[i]);

		if (status.parent == getpid() && (status.state != 'Z' || status.threads > 1) &&
		    !waitid(P_PID, all.ids[i], &(siginfo_t){}, WEXITED | WNOHANG | WNOWAIT))
			APPEND(list->ids, list->count, all.ids[i]);
	}
	free(all.ids);
}

/* Only root can be sure that what it allocates later is within the limit. */
void proc_stay_in_memory(void)
{
	tzset();
	if (!mlockall(MCL_CURRENT) && !geteuid())
		mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT);
}
