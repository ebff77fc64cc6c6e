// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/sleepers.h"

#define MAX_TEXT 8192
#define PATIENCE_MS 200

struct task_status {
	char state; /* 0 if the task is gone */
	u64 sleeps;
};

/* Returns the length of @text, which it terminates, or -errno. */
static ssize_t read_task_file(pid_t tid, const char *name, char *text)
{
	ssize_t length;
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? -1 : read(fd, text, MAX_TEXT - 1);
	text[length < 0 ? 0 : length] = '\0';
	if (length < 0)
		length = -errno;
	if (fd >= 0)
		close(fd);
	return length;
}

/* Unlike stat, status does not take the lock that guards exec. It escapes the name's newlines. */
static struct task_status read_status(pid_t tid)
{
	struct task_status status = {};
	char text[MAX_TEXT];

	read_task_file(tid, "status", text);
	for (const char *line = text; line; line = strchr(line + !!*line, '\n')) {
		sscanf(line, "\nState: %c", &status.state);
		sscanf(line, "\nvoluntary_ctxt_switches: %llu", &status.sleeps);
	}
	return status;
}

static bool is_asleep(struct task_status status)
{
	return status.state == 'S' || status.state == 'D';
}

bool sleeper_has_not_run(const struct sleeper *sleeper)
{
	struct task_status status = read_status(sleeper->tid);

	return is_asleep(status) && status.sleeps == sleeper->sleeps;
}

const char *sleeper_comm(pid_t tid)
{
	char text[MAX_TEXT];
	ssize_t length = read_task_file(tid, "comm", text);

	return intern_format("%.*s", length > 0 ? (int)length - 1 : 0, text);
}

static void list_sleepers(struct sleepers *sleepers)
{
	glob_t tasks;

	if (glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &tasks))
		return;
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		struct sleeper sleeper = {};
		struct task_status status;

		sscanf(tasks.gl_pathv[i], "/proc/%d/task/%d", &sleeper.pid, &sleeper.tid);
		status = read_status(sleeper.tid);
		sleeper.uninterruptible = status.state == 'D';
		sleeper.sleeps = status.sleeps;
		if (is_asleep(status))
			APPEND(sleepers->all, sleepers->count, sleeper);
	}
	globfree(&tasks);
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
	char text[MAX_TEXT];

	for (; next < sleepers->count; next++) {
		read_task_file(sleepers->all[next].tid, "stack", text);
		if (send(socket, text, strlen(text) + 1, MSG_NOSIGNAL) < 0)
			break;
	}
	_exit(EXIT_SUCCESS);
}

/* A child that is only slow, on a busy machine, is waited for. */
static bool receive_stack(int socket, pid_t child, struct stack *stack)
{
	struct pollfd ready = { .fd = socket, .events = POLLIN };
	char text[MAX_TEXT];

	while (poll(&ready, 1, PATIENCE_MS) <= 0) {
		if (read_status(child).state == 'D' && poll(&ready, 1, 0) <= 0)
			return false;
	}
	if (recv(socket, text, sizeof(text), 0) <= 0)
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
	char text[MAX_TEXT];
	ssize_t error = read_task_file(getpid(), "stack", text);
	size_t next = 0;

	*sleepers = (struct sleepers){};
	if (error < 0) {
		note("waits older than the capture are missing: cannot read /proc/PID/stack: %s",
		     strerror(-error));
		return;
	}
	list_sleepers(sleepers);
	while ((next = read_stacks_from(sleepers, next)) < sleepers->count) {
		pid_t stuck = sleepers->all[next].pid;

		note("process %d (%s) is stuck in exec, so its stacks in /proc cannot be read",
		     stuck, sleeper_comm(stuck));
		while (next < sleepers->count && sleepers->all[next].pid == stuck)
			next++;
	}
}

void sleepers_free(struct sleepers *sleepers)
{
	free(sleepers->all);
}
