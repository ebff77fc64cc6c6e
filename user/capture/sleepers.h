/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sleeping tasks and their stacks, from /proc. Nothing here takes a task's mmap_lock or
 * cgroup_mutex, or waits for the lock that guards an exec.
 */
#ifndef CAPTURE_SLEEPERS_H
#define CAPTURE_SLEEPERS_H

#include <sys/types.h>

#include "model/row.h"
#include "util/list.h"

struct sleeper {
	pid_t pid;
	pid_t tid;
	u32 cpu; /* where it last ran */
	bool uninterruptible;
	u64 sleeps; /* its voluntary context switches, from before @stack was read */
	struct stack stack; /* without addresses; empty if it could not be read */
};

/* Which to look at. A list that is NULL sets no bound. */
struct sleeper_choice {
	const struct id_list *processes;
	const struct id_list *threads; /* sorted */
	const struct id_list *not_threads; /* sorted */
	const struct id_list *cpus;
	const struct word_list *comms; /* of the thread, or of its process */
	u64 min_lifetime_ns;
	bool only_uninterruptible;
	/* Passes over what is almost surely idle, and gives up after a few processes in exec. */
	bool hurried;
};

struct sleepers {
	struct sleeper *all;
	size_t count;
	struct id_list in_exec; /* processes that are stuck there, so that no stack can be read */
	int stack_error; /* the errno for which none at all can, or 0 */
	const char *failure; /* why some or all tasks were not looked at, or NULL */
};

void sleepers_read(struct sleepers *sleepers, const struct sleeper_choice *choice);
void sleepers_free(struct sleepers *sleepers);

bool sleeper_has_not_run(const struct sleeper *sleeper);

#endif /* CAPTURE_SLEEPERS_H */
