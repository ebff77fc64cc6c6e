// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/proc.h"
#include "util/run.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

/* Tasks are polled because a pidfd needs Linux 5.3, and 6.9 for a thread. */
#define TASK_POLL_NS (100 * NSEC_PER_MSEC)

static void block_signals(struct run *run, sigset_t *previous)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	/* Under nohup the measurement is meant to outlive the terminal. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	/* If it was inherited as ignored, the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);

	sigprocmask(SIG_BLOCK, &set, previous);
	run->signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (run->signal_fd < 0)
		die("cannot wait for signals: %s", strerror(errno));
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

void run_prepare(struct run *run, const struct scope *scope, bool reserve_stdout)
{
	sigset_t previous;
	int sockets[2];

	*run = (struct run){ .scope = scope };
	block_signals(run, &previous);
	if (!scope->command)
		return;

	run->command = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) ?: fork();
	if (run->command < 0)
		die("cannot start %s: %s", scope->command[0], strerror(errno));
	if (!run->command) {
		close(sockets[0]);
		if (reserve_stdout)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		sigprocmask(SIG_SETMASK, &previous, NULL);
		hold_then_exec(scope->command, sockets[1]);
	}
	close(sockets[1]);
	run->command_socket = sockets[0];
}

void run_release(struct run *run)
{
	int error;

	run->start_ns = monotonic_ns();
	if (!run->command)
		return;

	send(run->command_socket, "", 1, MSG_NOSIGNAL);
	if (read(run->command_socket, &error, sizeof(error)) == sizeof(error)) {
		waitpid(run->command, NULL, 0);
		note("cannot run %s: %s", run->scope->command[0], strerror(error));
		exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
	}
	close(run->command_socket);
}

static void reap_command(struct run *run)
{
	int status;

	if (!run->command || waitpid(run->command, &status, WNOHANG) <= 0)
		return;
	run->command = 0;
	run->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
}

static void take_signals(struct run *run)
{
	struct signalfd_siginfo info;

	while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			reap_command(run);
			continue;
		}
		run->interrupted_by = info.ssi_signo;
		/* The terminal has sent its Ctrl-C to the command too. */
		if (run->command && !(info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL))
			kill(run->command, info.ssi_signo);
	}
}

/* A process whose first thread has exited shows as a zombie while the others run on. */
static bool task_has_ended(pid_t id, bool whole_process)
{
	struct proc_status status;

	if (kill(id, 0) && errno == ESRCH)
		return true;
	status = proc_status(id);
	return status.state == 'Z' && (!whole_process || status.threads <= 1);
}

static bool all_have_ended(const struct id_list *tasks, bool whole_process)
{
	for (size_t i = 0; i < tasks->count; i++) {
		if (!task_has_ended(tasks->ids[i], whole_process))
			return false;
	}
	return true;
}

static bool watches_tasks(const struct scope *scope)
{
	return !scope->command && (scope->processes.count || scope->threads.count);
}

static u64 end_ns(const struct run *run)
{
	return run->scope->duration_ns ? run->start_ns + run->scope->duration_ns : RUN_NO_TICK;
}

static bool is_over(struct run *run)
{
	const struct scope *scope = run->scope;

	take_signals(run);
	if (run->interrupted_by || monotonic_ns() >= end_ns(run))
		return true;
	if (scope->command)
		return !run->command;
	return watches_tasks(scope) && all_have_ended(&scope->processes, true) &&
	       all_have_ended(&scope->threads, false);
}

/* Returns whether one of @fds is ready. A signal also ends the sleep. */
static bool sleep_for(const struct run *run, u64 ns, struct pollfd *fds, size_t nr_fds)
{
	struct timespec timeout = { min_u64(ns / NSEC_PER_SEC, 86400), ns % NSEC_PER_SEC };
	struct pollfd *all = zalloc((nr_fds + 1) * sizeof(*all));
	bool ready = false;

	for (size_t i = 0; i < nr_fds; i++)
		all[i] = (struct pollfd){ .fd = fds[i].fd, .events = fds[i].events };
	all[nr_fds] = (struct pollfd){ .fd = run->signal_fd, .events = POLLIN };
	if (ppoll(all, nr_fds + 1, &timeout, NULL) < 0 && errno != EINTR)
		die("cannot wait: %s", strerror(errno));
	for (size_t i = 0; i < nr_fds; i++) {
		fds[i].revents = all[i].revents;
		ready |= all[i].revents != 0;
	}
	free(all);
	return ready;
}

enum run_event run_wait(struct run *run, u64 tick_ns, struct pollfd *fds, size_t nr_fds)
{
	while (!is_over(run)) {
		u64 now = monotonic_ns(), wake = min_u64(tick_ns, end_ns(run));

		if (now >= tick_ns)
			return RUN_TICK;
		if (watches_tasks(run->scope))
			wake = min_u64(wake, now + TASK_POLL_NS);
		if (sleep_for(run, wake > now ? wake - now : 0, fds, nr_fds))
			return RUN_READY;
	}
	return RUN_OVER;
}

u64 run_next_tick(const struct run *run, u64 period_ns)
{
	return run->start_ns + ((monotonic_ns() - run->start_ns) / period_ns + 1) * period_ns;
}

int run_finish(struct run *run)
{
	/* One interrupt may come twice: timeout(1) signals its child and then the whole group. */
	take_signals(run);
	run->interrupted_by = 0;
	if (run->command)
		run_wait(run, RUN_NO_TICK, NULL, 0);
	close(run->signal_fd);
	return run->command ? EXIT_SIGNAL_BASE + run->interrupted_by : run->status;
}
