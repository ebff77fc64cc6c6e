/* SPDX-License-Identifier: GPL-2.0 */
/* What each task is called and has mapped, kept up to date from perf records; and so, names. */
#ifndef PERF_TASKS_H
#define PERF_TASKS_H

#include "perf/record.h"
#include "symbols/kernel_symbols.h"

#define KERNEL_OBJECT "[kernel.kallsyms]"
#define GUEST_OBJECT "[guest]"

/* Starts zeroed. */
struct tasks {
	void *tree; /* of struct known_task, by thread id */
	struct known_task *first_exited, *last_exited; /* those yet to be forgotten */
	struct kernel_symbols *kernel; /* optional; freed with the rest */
	const char *name_of_zero; /* the idle task, and all tasks outside our pid namespace */
};

/* Its names are interned, and NULL where unknown. */
struct location {
	const char *object;
	const char *symbol;
	u64 offset; /* into the symbol */
};

/* These learn from /proc of tasks that already run. */
void tasks_read_process(struct tasks *tasks, u32 pid);
void tasks_read_all(struct tasks *tasks);
/* Follows fork, exit, comm, mmap2 and ksymbol records, which must come in order, and no others. */
void tasks_update(struct tasks *tasks, const struct perf_event_header *record);
void tasks_free(struct tasks *tasks);

/* Marks a task and all that it goes on to fork. */
void tasks_follow(struct tasks *tasks, u32 tid);
bool tasks_is_followed(const struct tasks *tasks, u32 tid);

/* Interned; NULL if unknown. */
const char *tasks_comm(const struct tasks *tasks, u32 tid);
/* Names the code or the static variable at an address, as the task of @sample saw it. */
struct location tasks_locate(const struct tasks *tasks, const struct sample *sample, u64 address);

#endif /* PERF_TASKS_H */
