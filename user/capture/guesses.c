// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/guesses.h"
#include "symbols/lock_functions.h"
#include "util/proc.h"

/* What a task does next says nothing of a wait that will be over by then. */
#define WATCH_MIN_AGE_NS (100 * NSEC_PER_MSEC)
#define WATCH_TICKS 3
#define WATCH_STEP_US 10000
#define WATCH_LIMIT_US 500000

/* Besides the idle functions, where a task that is off the CPU holds no lock. */
static const char *const lockless_functions[] = {
	/* On the way back to user space */
	"*exit_to_user_mode*",
	"*exit_to_usermode*",
	"syscall_exit_work",
	"do_syscall_64",
	"do_notify_resume",
	/* Stopped, frozen or dead */
	"get_signal",
	"do_signal_stop",
	"ptrace_stop",
	"do_freezer_trap",
	"do_task_dead",
	/* A kernel thread without work */
	"worker_thread",
	"smpboot_thread_fn",
};

struct cpu_ticks {
	u64 user, system;
};

static bool is_lockless_stack(const struct stack *stack)
{
	const char *symbol = stack->frames[0].symbol;
	const char *function = strndupa(symbol, strcspn(symbol, ".+"));

	/* Nothing is below the entry of an interrupt or a fault that came from user space. */
	if (stack->depth == 1 && !fnmatch("asm_*", function, 0))
		return true;
	return matches_any(function, lockless_functions, ARRAY_SIZE(lockless_functions)) ||
	       is_idle_function(function);
}

/* Returns whether the thread is still runnable. */
static bool read_ticks(pid_t tid, struct cpu_ticks *ticks)
{
	char *text = proc_read(tid, "stat");
	const char *after_comm = text ? strrchr(text, ')') : NULL;
	bool runnable = after_comm &&
			sscanf(after_comm, ") R %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu %llu",
			       &ticks->user, &ticks->system) == 2;

	free(text);
	return runnable;
}

/* The kernel scales both times to their exact sum, so one tick of either proves nothing. */
static bool next_ticks_are_users(pid_t tid)
{
	struct cpu_ticks first, last;

	if (!read_ticks(tid, &first))
		return false;
	do {
		usleep(WATCH_STEP_US);
		if (!read_ticks(tid, &last))
			return false;
	} while (last.user + last.system < first.user + first.system + WATCH_TICKS);
	return last.user - first.user > last.system - first.system;
}

/* A task that sticks in exec holds up the readers of its stat until a fatal signal. */
static bool runs_in_user_space(pid_t tid)
{
	const struct itimerval limit = { .it_value.tv_usec = WATCH_LIMIT_US };
	pid_t child = fork();
	int status;

	if (!child) {
		signal(SIGALRM, SIG_DFL);
		setitimer(ITIMER_REAL, &limit, NULL);
		_exit(next_ticks_are_users(tid) ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static void drop_everywhere(struct waiters *waiters, int tid)
{
	for (size_t i = 0; i < waiters->count; i++)
		waiters->all[i].has_guess &= waiters->all[i].guess.task.id != tid;
}

void guesses_drop_wrong(struct waiters *waiters)
{
	struct id_list running = {};

	for (size_t i = 0; i < waiters->count; i++) {
		struct waiter *waiter = &waiters->all[i];
		const struct guess *guess = &waiter->guess;

		if (!waiter->has_guess)
			continue;
		if (guess->stack.depth)
			waiter->has_guess = !is_lockless_stack(&guess->stack);
		else if (waiter->age_ns >= WATCH_MIN_AGE_NS && guess->task.id > 0 &&
			 !has_id(&running, guess->task.id))
			APPEND(running.ids, running.count, guess->task.id);
	}
	for (size_t i = 0; i < running.count && proc_is_ours(); i++) {
		if (runs_in_user_space(running.ids[i]))
			drop_everywhere(waiters, running.ids[i]);
	}
	free(running.ids);
}

void guesses_drop_doubtful(struct waiters *waiters)
{
	for (struct waiter *at = waiters->all; at < waiters->all + waiters->count; at++)
		at->has_guess &= at->guess.stack.depth && !is_lockless_stack(&at->guess.stack);
}
