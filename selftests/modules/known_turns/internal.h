/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TURNS_INTERNAL_H
#define TURNS_INTERNAL_H

#include <linux/completion.h>
#include <linux/mutex.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/semaphore.h>
#include <linux/wait.h>

#include "../known_turns.h"

/**
 * struct turns_lock - a lock, and what is going on at it
 * @type: says which of the locks it is
 * @guard: of @askers, @takes and @failures
 * @askers: the tasks that are in a lock call
 * @takes: how many such calls have succeeded
 * @failures: how many have not
 * @holders: how many tasks have the lock
 * @has_lurker: a task waits for @released; only one may
 * @released: see @has_lurker
 */
struct turns_lock {
	/* private: first, so that it has the address of the whole */
	union {
		struct mutex mutex;
		struct rt_mutex rt_mutex;
		struct semaphore semaphore;
		struct rw_semaphore rwsem;
		struct percpu_rw_semaphore percpu_rwsem;
	};
	/* public: */
	enum turns_type type;
	raw_spinlock_t guard;
	struct list_head askers;
	unsigned int takes;
	unsigned int failures;
	atomic_t holders;
	int has_lurker;
	struct completion released;
};

/* An open file. */
struct turns_stage {
	struct turns_lock *locks;
	unsigned int nr_locks;
	unsigned int open_gate;
	wait_queue_head_t gates;
};

/* locks.c */
int turns_lock_init(struct turns_lock *lock, enum turns_type type);
void turns_lock_destroy(struct turns_lock *lock);
int known_turn_takes(struct turns_lock *lock, const struct turn_plan *plan);
void known_turn_releases(struct turns_lock *lock, u32 flags);

/* turn.c */
int turns_take(struct turns_stage *stage, struct turn *turn);
void turns_add_progress(struct turns_lock *lock, struct turns_progress *progress);
void turns_poke(struct turns_lock *lock);

#endif
