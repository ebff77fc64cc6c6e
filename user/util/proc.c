// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/proc.h"

#define MAX_PATH 64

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
		sscanf(line, "State: %c", &status.state);
		sscanf(line, "PPid: %d", &status.parent);
		sscanf(line, "Threads: %d", &status.threads);
		sscanf(line, "voluntary_ctxt_switches: %llu", &status.sleeps);
	}
	free(text);
	return status;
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

void proc_list_children(struct id_list *list)
{
	struct id_list all = {};

	/* Mostly there is none, which spares the pass over all processes. */
	if (waitid(P_ALL, 0, &(siginfo_t){}, WEXITED | WNOHANG | WNOWAIT))
		return;
	proc_list_processes(&all);
	for (size_t i = 0; i < all.count; i++) {
		struct proc_status status = proc_status(all.ids[i]);

		if (status.parent == getpid() && (status.state != 'Z' || status.threads > 1))
			APPEND(list->ids, list->count, all.ids[i]);
	}
	free(all.ids);
}
