/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Threads of the calling process that make short semaphore waits on many locks, picked at random.
 * modules/known_waits.ko must be loaded. A call fails the test if it cannot do its work.
 */
#ifndef SELFTESTS_FIELD_H
#define SELFTESTS_FIELD_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

#include "../modules/known_waits.h"

#define FIELD_CALLER "known_take_scattered"

struct field_thread {
	struct field *field;
	pthread_t thread;
	pid_t tid;
	__u64 waits;
};

/**
 * struct field - the locks, and the threads that wait for them
 * @nr_locks: in
 * @nr_threads: in: one if 0
 * @stacks: in: how many different stacks lead to FIELD_CALLER; one if 0
 * @batch: in: how many waits a thread makes on average. No two neighbours make as many.
 * @repeats: in: each makes one batch after another until field_finish()
 * @locks: once finished, the module's count for each, in the order of their addresses
 * @waits: once finished, the sum of those
 * @threads: once finished, with their ids and their own counts
 * @fd: the device
 * @gate: holds the threads until all are there
 */
struct field {
	unsigned int nr_locks;
	unsigned int nr_threads;
	unsigned int stacks;
	unsigned int batch;
	bool repeats;

	struct known_field_lock *locks;
	__u64 waits;
	struct field_thread *threads;

	int fd;
	pthread_barrier_t gate;
};

void field_start(struct field *field);
/* The locks are kept until the process ends, so that no other has their addresses. */
void field_finish(struct field *field);
/* Of a finished field. NULL if that is none of its locks. */
const struct known_field_lock *field_lock(const struct field *field, __u64 address);

#endif
