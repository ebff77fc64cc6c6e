/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sleeping tasks and their stacks, from /proc. Nothing here takes a task's mmap_lock, or waits
 * for the lock that guards its exec.
 */
#ifndef CAPTURE_SLEEPERS_H
#define CAPTURE_SLEEPERS_H

#include <sys/types.h>

#include "model/row.h"

struct sleeper {
	pid_t pid;
	pid_t tid;
	bool uninterruptible;
	u64 sleeps; /* its voluntary context switches, from before @stack was read */
	struct stack stack; /* without addresses; empty if it could not be read */
};

struct sleepers {
	struct sleeper *all;
	size_t count;
};

/* Says on standard error which stacks it could not read. The caller frees @all. */
void sleepers_read(struct sleepers *sleepers);

bool sleeper_has_not_run(const struct sleeper *sleeper);

#endif /* CAPTURE_SLEEPERS_H */
