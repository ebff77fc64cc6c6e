/* SPDX-License-Identifier: GPL-2.0 */
/* What each task is called and has mapped, kept up to date from perf records; and so, names. */
#ifndef PERF_TASKS_H
#define PERF_TASKS_H

#include <linux/perf_event.h>

#include "names/symtab.h"
#include "util/parse.h"

#define KERNEL_OBJECT "[kernel.kallsyms]"

/* Starts zeroed. */
struct tasks {
	void *tree; /* of struct known_task, by thread id */
	struct known_task *first_exited, *last_exited; /* those yet to be forgotten */
	struct symtab kernel;
};

/* Its names are interned, and NULL where unknown. */
struct location {
	const char *object;
	const char *symbol;
	u64 offset; /* into the symbol */
};

/* Takes long enough to fill a ring, so call it before sampling starts. */
void tasks_read_kernel(struct tasks *tasks, const char *kallsyms);
/* These learn from /proc of tasks that already run. */
void tasks_read_process(struct tasks *tasks, u32 pid);
void tasks_read_all(struct tasks *tasks);
/* Follows a fork, exit, comm or mmap2 record, and ignores any other. They must come in order. */
void tasks_update(struct tasks *tasks, const struct perf_event_header *record);
void tasks_free(struct tasks *tasks);

/* Marks a task and all that it goes on to fork. */
void tasks_follow(struct tasks *tasks, u32 tid);
bool tasks_is_followed(const struct tasks *tasks, u32 tid);

/* Interned; NULL if unknown. */
const char *tasks_comm(const struct tasks *tasks, u32 tid);
/* Names the code or the static variable at a kernel address, or at one of process @pid. */
struct location tasks_locate(const struct tasks *tasks, u32 pid, u64 address);

#endif /* PERF_TASKS_H */
