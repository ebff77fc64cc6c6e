/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes known waits in threads of the calling process. modules/known_waits.ko must be loaded.
 * Each function that returns int returns 0, or -1 with errno set.
 *
 *	struct known known = {};
 *
 *	known_start(&known);			the threads now exist, and have ids
 *	known_run(&known, KNOWN_MUTEX, 5);	exactly five waits, all over on return
 *	known_stop(&known);
 *
 * The threads also meet other locks, and 6.1 counts every percpu_down_write() of the holder as a
 * wait, so look for the row of a kind's lock or caller.
 */
#ifndef SELFTESTS_KNOWN_H
#define SELFTESTS_KNOWN_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

#include "../modules/known_waits.h"

#define KNOWN_WAITER_NAME "known-waiter"
#define KNOWN_HOLDER_NAME "known-holder"

/* The caller of known_time_out() and known_time_out_distinct(), and the former's lock. */
#define KNOWN_TIMEOUT_CALLER "known_take_timeout"
#define KNOWN_TIMEOUT_LOCK "known_taken_semaphore"

/**
 * struct known_names - what a report must call a kind of wait
 * @lock: the lock's symbol
 * @caller: the function that waits, without an offset
 * @type: with its :R or :W
 * @symbol: @lock, with an offset if the kernel reports a part of it
 */
struct known_names {
	const char *lock;
	const char *caller;
	const char *type;
	const char *symbol;
};

/**
 * struct known - a holder thread and its waiter threads
 * @waiter_name: in: KNOWN_WAITER_NAME if NULL
 * @holder_name: in: KNOWN_HOLDER_NAME if NULL
 * @waiters: in: how many threads wait in each round; one if 0
 * @hold_us: in, at any time: no wait is shorter
 * @waiter_tid: the first waiter
 * @holder_tid: the holder
 * @waiter_cpu: where a single waiter is pinned
 * @holder_cpu: where its holder is: elsewhere, if there are two CPUs
 * @measures: the module's account of the waits made so far, by kind
 * @fd: the device
 * @threads: the holder and the first waiter
 * @nr_threads: how many of them run
 * @others: the other waiters
 * @nr_others: how many of them run
 * @open_kind: of the round in progress
 */
struct known {
	const char *waiter_name;
	const char *holder_name;
	unsigned int waiters;
	unsigned int hold_us;

	pid_t waiter_tid;
	pid_t holder_tid;
	int waiter_cpu;
	int holder_cpu;
	struct known_measure measures[KNOWN_NR_KINDS];

	int fd;
	pthread_t threads[2];
	unsigned int nr_threads;
	struct known_other *others;
	unsigned int nr_others;
	enum known_kind open_kind;
};

struct known_names known_names(enum known_kind kind);
/* Whether this kernel shows a private capture who held the lock during such a wait. */
bool known_holder_is_named(enum known_kind kind);
int known_find(struct known_addresses *addresses);
/* Why this machine cannot make such a wait, or NULL if it can. */
const char *known_obstacle(enum known_kind kind);

int known_start(struct known *known);
/* Ends any open waits too. It does nothing to a zeroed or stopped @known. */
void known_stop(struct known *known);
int known_pin_waiter(struct known *known, int cpu);
/* The thread id of a waiter, counted from 0. */
pid_t known_waiter_tid(const struct known *known, unsigned int index);

/* Each waiter waits @rounds times. */
int known_run(struct known *known, enum known_kind kind, unsigned int rounds);
/*
 * Like known_run(), then adds long waits until the module's two measures are within 8% of each
 * other. On a busy host no fixed number of rounds is sure to get there.
 */
int known_run_timed(struct known *known, enum known_kind kind, unsigned int rounds);
/* One round on a sleeping lock, whose waits are open from the first call until the second. */
int known_begin(struct known *known, enum known_kind kind);
int known_end(struct known *known);

/* Like known_start() and one round, except that the waiters are born during it, and wait at once. */
int known_start_in_burst(struct known *known, enum known_kind kind);

/* Start, run and stop in one, with a single waiter. */
int known_make(enum known_kind kind, unsigned int rounds);

/* The calling thread makes @count short semaphore waits: on one lock, or on as many locks. */
int known_time_out(unsigned long count);
int known_time_out_distinct(unsigned long count);

#endif
