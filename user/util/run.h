/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The life of a measurement. It is over when the scope's command exits, its time is up, its tasks
 * have all ended, or on SIGINT, SIGTERM or SIGHUP. The steps are:
 *
 *	run_prepare(), start measuring, run_release(), run_wait() until RUN_OVER,
 *	stop measuring, print, run_finish()
 *
 * Those signals are blocked from the first step on, so none can cut the result short, unless
 * nothing reads it. An exit before the last step ends the command.
 */
#ifndef UTIL_RUN_H
#define UTIL_RUN_H

#include <poll.h>
#include <stdio.h>

#include "util/command.h"
#include "util/watched.h"

#define RUN_NO_TICK (~0ULL)

struct run {
	const struct scope *scope;
	struct command command;
	struct watched watched;
	int signal_fd;
	int interrupted_by;
	u64 interrupted_ns;
	bool was_suspended;
	bool over;
	u64 start_ns; /* as monotonic_ns() */
	FILE *plain_stderr;

	/* Optional. It is called as soon as the run is over, even if the output is held up. */
	void (*stop)(struct run *run);
	/* Optional. run_wait() calls it at @tend_ns. It returns the next such time, or RUN_NO_TICK. */
	u64 (*tend)(struct run *run);
	u64 tend_ns;
	void *measurement; /* for those two */
	u64 measured_ns; /* @stop may correct it: a suspension can come before the clock starts */
	/* On how it ended. run_finish() says those that are still here, unless @quiet. */
	struct word_list remarks;
	bool quiet;
};

enum run_event {
	RUN_OVER,
	RUN_TICK,
	RUN_READY, /* see the revents */
};

/* Forks the command and holds it. With @reserve_stdout its output goes to standard error. */
void run_prepare(struct run *run, const struct scope *scope, bool reserve_stdout);
/* Starts the clock and the command. Exits with 127 or 126 if that cannot be executed. */
void run_release(struct run *run);
/* Also returns when monotonic_ns() reaches @tick_ns, or when one of @fds is ready. */
enum run_event run_wait(struct run *run, u64 tick_ns, struct pollfd *fds, size_t nr_fds);
/* When its time is up, or RUN_NO_TICK. */
u64 run_end_ns(const struct run *run);
/* The next multiple of @period_ns since the start. One that has been missed is left out. */
u64 run_next_tick(const struct run *run, u64 period_ns);
/* Waits for the command, unless interrupted once more, and gives the status to exit with. */
int run_finish(struct run *run);

#endif /* UTIL_RUN_H */
