/* SPDX-License-Identifier: GPL-2.0 */
/* The process of a run's COMMAND. */
#ifndef UTIL_COMMAND_H
#define UTIL_COMMAND_H

#include <signal.h>

#include "util/scope.h"

struct command {
	char **argv;
	pid_t pid; /* 0 if there is none, or it has been reaped */
	int socket;
	int status; /* to exit with, once it has been reaped */
	struct id_list inherited; /* children that we had before it */
};

/* It gets the signal @mask, and is held until command_release(). */
void command_fork(struct command *command, const struct scope *scope, bool reserve_stdout,
		  const sigset_t *mask);
/* From here until command_let_go(), an exit of ours ends it. */
void command_release(struct command *command);
/* After a SIGCHLD. */
void command_reap(struct command *command);
void command_remark_on_orphans(const struct command *command, struct word_list *remarks);
void command_let_go(struct command *command);

#endif /* UTIL_COMMAND_H */
