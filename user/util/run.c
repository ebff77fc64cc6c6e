// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "util/run.h"
#include "util/stall.h"

/* Tasks are polled because a pidfd needs Linux 5.3, and 6.9 for a thread. */
#define TASK_POLL_NS (100 * NSEC_PER_MSEC)
/* An output that takes nothing for this long is not being read. */
#define STALL_NS NSEC_PER_SEC
/* How late an end is worth a remark: after a suspension, and on a machine that is just busy. */
#define LATE_SUSPENDED_NS (20 * NSEC_PER_MSEC)
#define LATE_NS (2 * NSEC_PER_SEC)

static bool attend_stall(void *context, u64 stalled_ns);

static void block_signals(struct run *run, sigset_t *previous)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGCONT);
	/* A closed standard error must not cost the result. */
	sigaddset(&set, SIGPIPE);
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

static bool watches_tasks(const struct scope *scope)
{
	return !scope->command && (scope->processes.count || scope->threads.count);
}

void run_prepare(struct run *run, const struct scope *scope, bool reserve_stdout)
{
	sigset_t previous;

	*run = (struct run){ .scope = scope };
	block_signals(run, &previous);
	if (scope->command)
		command_fork(&run->command, scope, reserve_stdout, &previous);
	if (watches_tasks(scope))
		watched_open(&run->watched, scope);

	stall_attend(attend_stall, run);
	run->plain_stderr = stderr;
	stderr = stall_guard(stderr);
	setbuf(stderr, NULL);
}

void run_release(struct run *run)
{
	run->start_ns = monotonic_ns();
	if (run->command.pid)
		command_release(&run->command);
}

static void interrupt(struct run *run, const struct signalfd_siginfo *info)
{
	run->interrupted_by = info->ssi_signo;
	run->interrupted_ns = monotonic_ns();
	/* The terminal has sent its Ctrl-C to the command too. */
	if (run->command.pid && !(info->ssi_signo == SIGINT && info->ssi_code == SI_KERNEL))
		kill(run->command.pid, info->ssi_signo);
}

static void take_signals(struct run *run)
{
	struct signalfd_siginfo info;

	while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			command_reap(&run->command);
		else if (info.ssi_signo == SIGCONT)
			run->was_suspended = true;
		else if (info.ssi_signo != SIGPIPE)
			interrupt(run, &info);
	}
}

u64 run_end_ns(const struct run *run)
{
	return run->scope->duration_ns ? run->start_ns + run->scope->duration_ns : RUN_NO_TICK;
}

static void remark_on_lateness(struct run *run)
{
	u64 allowed_ns = run->was_suspended ? LATE_SUSPENDED_NS : LATE_NS;

	if (!run->scope->duration_ns || run->measured_ns < run->scope->duration_ns + allowed_ns)
		return;
	words_add(&run->remarks,
		  intern_format("the figures cover %.2f s, and not the %.2f s of -d: %s",
				(double)run->measured_ns / NSEC_PER_SEC,
				(double)run->scope->duration_ns / NSEC_PER_SEC,
				run->was_suspended ? "the reader was suspended" :
						     "the reader could not run in time"));
}

static bool has_reached_end(struct run *run)
{
	if (run->interrupted_by || monotonic_ns() >= run_end_ns(run))
		return true;
	if (run->scope->command)
		return !run->command.pid;
	return watches_tasks(run->scope) && watched_have_ended(&run->watched);
}

static bool is_over(struct run *run)
{
	take_signals(run);
	if (run->over || !has_reached_end(run))
		return run->over;

	run->over = true;
	run->measured_ns = monotonic_ns() - run->start_ns;
	if (run->stop)
		run->stop(run);
	/* A suspension may have come since the signals were read, and be why the time is up. */
	take_signals(run);
	remark_on_lateness(run);
	if (scope_is_command(run->scope) && !run->interrupted_by)
		command_remark_on_orphans(&run->command, &run->remarks);
	return true;
}

/* After the Ctrl-C that ended the measurement, a pager may take as long as it likes. */
static bool attend_stall(void *context, u64 stalled_ns)
{
	struct run *run = context;

	if (run->start_ns)
		is_over(run);
	else
		take_signals(run);
	if (!run->interrupted_by || stalled_ns < STALL_NS)
		return true;
	return run->interrupted_by == SIGINT && run->interrupted_ns < monotonic_ns() - stalled_ns;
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
		u64 now = monotonic_ns(), wake = min_u64(tick_ns, run_end_ns(run));

		if (now >= tick_ns)
			return RUN_TICK;
		if (run->tend && now >= run->tend_ns) {
			run->tend_ns = run->tend(run);
			now = monotonic_ns();
		}
		if (run->tend)
			wake = min_u64(wake, run->tend_ns);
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
	for (size_t i = 0; !run->quiet && i < run->remarks.count; i++)
		note("%s", run->remarks.words[i]);

	/* One interrupt may come twice: timeout(1) signals its child and then the whole group. */
	take_signals(run);
	run->interrupted_by = 0;
	while (run->command.pid && !run->interrupted_by) {
		sleep_for(run, RUN_NO_TICK, NULL, 0);
		take_signals(run);
	}
	command_let_go(&run->command);

	fclose(stderr);
	stderr = run->plain_stderr;
	stall_attend(NULL, NULL);
	close(run->signal_fd);
	watched_close(&run->watched);
	free(run->remarks.words);
	return run->command.pid ? EXIT_SIGNAL_BASE + run->interrupted_by : run->command.status;
}
