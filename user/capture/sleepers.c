// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/sleepers.h"
#include "util/proc.h"

#define MAX_TEXT 8192
#define PATIENCE_MS 200

static bool is_asleep(struct proc_status status)
{
	return status.state == 'S' || status.state == 'D';
}

bool sleeper_has_not_run(const struct sleeper *sleeper)
{
	struct proc_status status = proc_status(sleeper->tid);

	return is_asleep(status) && status.sleeps == sleeper->sleeps;
}

static void add_sleepers_of(struct sleepers *sleepers, pid_t pid)
{
	struct id_list threads = {};

	proc_list_threads(pid, &threads);
	for (size_t i = 0; i < threads.count; i++) {
		struct proc_status status = proc_status(threads.ids[i]);
		struct sleeper sleeper = {
			.pid = pid,
			.tid = threads.ids[i],
			.uninterruptible = status.state == 'D',
			.sleeps = status.sleeps,
		};

		if (is_asleep(status))
			APPEND(sleepers->all, sleepers->count, sleeper);
	}
	free(threads.ids);
}

static void list_sleepers(struct sleepers *sleepers)
{
	struct id_list processes = {};

	proc_list_processes(&processes);
	for (size_t i = 0; i < processes.count; i++)
		add_sleepers_of(sleepers, processes.ids[i]);
	free(processes.ids);
}

/* Each line is "[<0>] function+0xoffset/0xsize [module]". */
static struct stack parse_stack(char *text)
{
	struct frame frames[LOCKSTAT_MAX_FRAMES] = {};
	char *line, symbol[512];
	size_t depth = 0;

	while (depth < ARRAY_SIZE(frames) && (line = strsep(&text, "\n"))) {
		if (sscanf(line, "%*s %511[^/ ]", symbol) == 1)
			frames[depth++].symbol = intern(symbol);
	}
	return (struct stack){ intern_bytes(frames, depth * sizeof(*frames)), depth };
}

static __noreturn void send_stacks(const struct sleepers *sleepers, size_t next, int socket)
{
	for (; next < sleepers->count; next++) {
		char *text = proc_read(sleepers->all[next].tid, "stack") ?: zalloc(1);

		if (send(socket, text, strlen(text) + 1, MSG_NOSIGNAL) < 0)
			break;
		free(text);
	}
	_exit(EXIT_SUCCESS);
}

/* A child that is only slow, on a busy machine, is waited for. */
static bool receive_stack(int socket, pid_t child, struct stack *stack)
{
	struct pollfd ready = { .fd = socket, .events = POLLIN };
	char text[MAX_TEXT] = "";

	while (poll(&ready, 1, PATIENCE_MS) <= 0) {
		if (proc_status(child).state == 'D' && poll(&ready, 1, 0) <= 0)
			return false;
	}
	if (recv(socket, text, sizeof(text) - 1, 0) <= 0)
		return false;
	*stack = parse_stack(text);
	return true;
}

/*
 * Reading a stack takes the lock that its process holds throughout exec, and only a fatal signal
 * ends that wait. So a child does the reading. Returns the index at which it got stuck.
 */
static size_t read_stacks_from(struct sleepers *sleepers, size_t next)
{
	int sockets[2];
	pid_t child = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) ?: fork();

	if (child < 0) {
		note("cannot look for waits older than the capture: %s", strerror(errno));
		return sleepers->count;
	}
	if (!child) {
		close(sockets[0]);
		send_stacks(sleepers, next, sockets[1]);
	}
	close(sockets[1]);
	while (next < sleepers->count &&
	       receive_stack(sockets[0], child, &sleepers->all[next].stack))
		next++;
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	close(sockets[0]);
	return next;
}

void sleepers_read(struct sleepers *sleepers)
{
	char *own = proc_read(getpid(), "stack");
	size_t next = 0;

	*sleepers = (struct sleepers){};
	if (!own) {
		note("waits older than the capture are missing: cannot read /proc/PID/stack: %s",
		     strerror(errno));
		return;
	}
	free(own);
	list_sleepers(sleepers);
	while ((next = read_stacks_from(sleepers, next)) < sleepers->count) {
		pid_t stuck = sleepers->all[next].pid;

		note("process %d (%s) is stuck in exec, so its stacks in /proc cannot be read",
		     stuck, proc_comm(stuck) ?: "");
		while (next < sleepers->count && sleepers->all[next].pid == stuck)
			next++;
	}
}
