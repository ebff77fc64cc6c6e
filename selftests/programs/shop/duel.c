// SPDX-License-Identifier: GPL-2.0
/* The account is "WAITS NS LINE": the line is that of the waiter's call of update_ledger(). */
#include <malloc.h>
#include <sys/wait.h>

#include "locks.h"

#define ROUNDS 5
#define HOLD_US 30000
/* Of the time held. The waiter's own time has the way into the sleep and out of it too. */
#define SLACK_FRACTION 20

enum step {
	FREE,
	HELD,
	ASKED
};

/* The two tell each other by polling, which is no wait for any lock. */
struct stage {
	_Atomic enum step step;
	_Atomic pid_t waiter;
	_Atomic bool is_over;
	uint64_t waited_ns, held_ns;
	long sleeps; /* the waiter's, before it asked */
	int rounds;
	int line;
};

static struct stage *stage;
static struct lock chosen;
static bool is_clocked;

static FRAME void update_ledger(struct lock *lock)
{
	uint64_t began_ns;

	stage->sleeps = sleeps_of(stage->waiter);
	stage->step = ASKED;
	began_ns = now_ns();
	lock_take(lock, lock->waiter_reads);
	stage->waited_ns += now_ns() - began_ns;
	lock_release(lock);
}

/* shop::Till::sell(int), as a C++ compiler would name it. */
static void sell(struct lock *lock) __asm__("_ZN4shop4Till4sellEi");

static FRAME void sell(struct lock *lock)
{
	stage->line = __LINE__ + 1;
	update_ledger(lock);
}

static FRAME void *run_cashier(void *unused)
{
	struct lock lock = chosen;

	lock_open(&lock);
	free(malloc(1));
	stage->waiter = own_tid();
	for (;;) {
		WAIT_UNTIL(stage->step == HELD || stage->is_over);
		if (stage->is_over)
			return NULL;
		sell(&lock);
		stage->step = FREE;
	}
}

/* How much longer the lock must be held for a clocked duel's two times to be close. */
static int64_t shortfall_ns(void)
{
	int64_t slack_ns = stage->waited_ns - stage->held_ns;

	return is_clocked && stage->rounds >= ROUNDS ? slack_ns * SLACK_FRACTION - stage->held_ns :
						       0;
}

static void keep_waiter_waiting(void)
{
	int64_t more_us = shortfall_ns() / 1000;
	uint64_t began_ns;

	stage->step = HELD;
	WAIT_UNTIL(stage->step == ASKED);
	/* The waiter of a PI mutex spins while we run, and a look at its call spins while it does. */
	WAIT_UNTIL(sleeps_of(stage->waiter) > stage->sleeps);
	await_sleep(stage->waiter);
	began_ns = now_ns();
	usleep(HOLD_US + 2 * more_us);
	stage->held_ns += now_ns() - began_ns;
}

/* malloc_stats() prints an arena's heading with that arena locked. */
static ssize_t hold_arena(void *unused, const char *text, size_t size)
{
	if (!strncmp(text, "Arena 0", strlen("Arena 0")))
		keep_waiter_waiting();
	return size;
}

static FRAME void audit_ledger(struct lock *lock)
{
	if (lock->kind == ARENA) {
		malloc_stats();
		return;
	}
	lock_take(lock, lock->holder_reads);
	keep_waiter_waiting();
	lock_release(lock);
}

static FRAME void *run_auditor(void *unused)
{
	struct lock lock = chosen;

	lock_open(&lock);
	WAIT_UNTIL(stage->waiter);
	for (; stage->rounds < ROUNDS || shortfall_ns() > 0; stage->rounds++) {
		audit_ledger(&lock);
		WAIT_UNTIL(stage->step == FREE);
	}
	stage->is_over = true;
	return NULL;
}

/* Its tasks are named after the lock, as "cashier-mutex". */
void play_duel(const char *lock)
{
	char waiter[32], holder[32];

	snprintf(waiter, sizeof(waiter), "cashier-%s", lock);
	snprintf(holder, sizeof(holder), "auditor-%s", lock);
	stage = shared_page();
	chosen = lock_named(lock);
	if (chosen.kind == ARENA) {
		stderr = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = hold_arena });
		setbuf(stderr, NULL);
	}
	await_cue();
	if (chosen.needs_processes) {
		start_process(waiter, run_cashier, NULL);
		start_process(holder, run_auditor, NULL);
		while (wait(NULL) > 0)
			;
	} else {
		pthread_t cashier = start_thread(waiter, run_cashier, NULL);

		pthread_join(start_thread(holder, run_auditor, NULL), NULL);
		pthread_join(cashier, NULL);
	}
	REQUIRE(stage->is_over);
	tell("%d %llu %d", stage->rounds, (unsigned long long)stage->waited_ns, stage->line);
}

/* It goes on until the waiter's time is little more than the holder's, whatever the host stalls. */
void play_clocked_duel(const char *lock)
{
	is_clocked = true;
	play_duel(lock);
}
