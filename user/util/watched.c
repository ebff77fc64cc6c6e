// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/proc.h"
#include "util/watched.h"

/* What the rest of the program may need. */
#define SPARE_DESCRIPTORS 256

struct watched_task {
	pid_t id;
	bool whole_process;
	/* In /proc. It stays with the task if the id is given out again. -1 if it is hidden. */
	int directory;
};

static void add_tasks(struct watched *watched, const struct id_list *ids, bool whole_process,
		      u64 max_descriptors)
{
	for (size_t i = 0; i < ids->count; i++) {
		char *path = format_string("/proc/%u", ids->ids[i]);
		bool has_room = watched->count + SPARE_DESCRIPTORS < max_descriptors;
		int directory = has_room ? open(path, O_PATH | O_CLOEXEC) : -1;

		APPEND(watched->tasks, watched->count,
		       (struct watched_task){ ids->ids[i], whole_process, directory });
		free(path);
	}
}

void watched_open(struct watched *watched, const struct scope *scope)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	*watched = (struct watched){};
	add_tasks(watched, &scope->processes, true, files.rlim_cur);
	add_tasks(watched, &scope->threads, false, files.rlim_cur);
}

/* A process whose first thread has exited shows as a zombie while the others run on. */
static bool has_ended(const struct watched_task *task)
{
	struct proc_status status;

	if (kill(task->id, 0) && errno == ESRCH)
		return true;
	if (task->directory >= 0 && faccessat(task->directory, "status", F_OK, 0) &&
	    (errno == ENOENT || errno == ESRCH))
		return true;
	status = proc_status(task->id);
	return status.state == 'Z' && (!task->whole_process || status.threads <= 1);
}

static void drop_last(struct watched *watched)
{
	int directory = watched->tasks[--watched->count].directory;

	if (directory >= 0)
		close(directory);
}

bool watched_have_ended(struct watched *watched)
{
	while (watched->count && has_ended(&watched->tasks[watched->count - 1]))
		drop_last(watched);
	return !watched->count;
}

void watched_close(struct watched *watched)
{
	while (watched->count)
		drop_last(watched);
	free(watched->tasks);
}
