// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/command.h"
#include "util/proc.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

static pid_t unfinished_command;

static void end_unfinished_command(void)
{
	if (unfinished_command)
		kill(unfinished_command, SIGTERM);
}

/* A byte on @socket releases the command. Back goes an errno, or end of file if exec worked. */
static __noreturn void hold_then_exec(char **command, int socket)
{
	char go;

	if (read(socket, &go, 1) == 1) {
		execvp(command[0], command);
		send(socket, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(EXIT_NOT_FOUND);
}

void command_fork(struct command *command, const struct scope *scope, bool reserve_stdout,
		  const sigset_t *mask)
{
	int sockets[2];

	command->argv = scope->command;
	/* The command's orphans become our children, which is how we learn of them. */
	if (scope_is_command(scope)) {
		prctl(PR_SET_CHILD_SUBREAPER, 1);
		proc_list_children(&command->inherited);
	}
	command->pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) ?: fork();
	if (command->pid < 0)
		die("cannot start %s: %s", scope->command[0], strerror(errno));
	if (!command->pid) {
		close(sockets[0]);
		if (reserve_stdout)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		sigprocmask(SIG_SETMASK, mask, NULL);
		hold_then_exec(scope->command, sockets[1]);
	}
	close(sockets[1]);
	command->socket = sockets[0];
}

void command_release(struct command *command)
{
	int error;

	send(command->socket, "", 1, MSG_NOSIGNAL);
	if (read(command->socket, &error, sizeof(error)) == sizeof(error)) {
		waitpid(command->pid, NULL, 0);
		note("cannot run %s: %s", command->argv[0], strerror(error));
		exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
	}
	close(command->socket);
	unfinished_command = command->pid;
	atexit(end_unfinished_command);
}

void command_reap(struct command *command)
{
	pid_t child;
	int status;

	while (command->argv && (child = waitpid(-1, &status, WNOHANG)) > 0) {
		if (child != command->pid)
			continue;
		command->pid = 0;
		unfinished_command = 0;
		command->status = WIFEXITED(status) ? WEXITSTATUS(status) :
						      EXIT_SIGNAL_BASE + WTERMSIG(status);
	}
}

void command_remark_on_orphans(const struct command *command, struct word_list *remarks)
{
	struct id_list children = {}, orphans = {};

	proc_list_children(&children);
	for (size_t i = 0; i < children.count; i++) {
		if (!has_id(&command->inherited, children.ids[i]))
			APPEND(orphans.ids, orphans.count, children.ids[i]);
	}
	if (orphans.count)
		words_add(remarks,
			  intern_format("%s has exited, but its descendants still run; %s -p %s",
					command->argv[0], "to measure them, use",
					ids_text(&orphans)));
	free(orphans.ids);
	free(children.ids);
}

void command_let_go(struct command *command)
{
	unfinished_command = 0;
	free(command->inherited.ids);
}
