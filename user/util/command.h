/* SPDX-License-Identifier: GPL-2.0 */
/* The process of a run's COMMAND. Only util/run.c calls these. */
#ifndef UTIL_COMMAND_H
#define UTIL_COMMAND_H

#include <signal.h>

#include "util/run.h"

/* It gets the signal @mask, and is held until command_release(). */
void command_fork(struct run *run, bool reserve_stdout, const sigset_t *mask);
/* From here until command_let_go(), an exit of ours ends it. */
void command_release(struct run *run);
/* After a SIGCHLD. */
void command_reap(struct run *run);
void command_remark_on_orphans(struct run *run);
void command_let_go(struct run *run);

#endif /* UTIL_COMMAND_H */
