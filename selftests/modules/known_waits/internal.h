/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KNOWN_INTERNAL_H
#define KNOWN_INTERNAL_H

#include <linux/completion.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>
#include <linux/timekeeping.h>

#include "../known_waits.h"
#include "compat.h"

struct known_field;
struct known_stage;

/**
 * struct known_ops - how to make one kind of wait
 * @hold: take the lock, as the holder
 * @await: return, as the holder, once every waiter is queued
 * @release: undo @hold
 * @wait: take and drop the lock, as a waiter; returns the lock call's error, and stores its time
 * @spins: the holder may not sleep
 * @fails: the waiters get a signal instead of the lock
 */
struct known_ops {
	void (*hold)(void);
	void (*await)(struct known_stage *stage);
	void (*release)(void);
	int (*wait)(u64 *ns);
	bool spins;
	bool fails;
};

/**
 * struct known_waiter - a waiter's part in a round
 * @task: set, with a reference, just before it asks for the lock
 * @sleeps: its voluntary context switches until then
 * @ns: how long the lock call took
 * @error: what it returned
 */
struct known_waiter {
	struct task_struct *task;
	unsigned long sleeps;
	u64 ns;
	int error;
};

/**
 * struct known_stage - an open file, which plays one round at a time
 * @round: the present round
 * @ops: of its kind; NULL between rounds
 * @stays_open: the holder waits for @may_end
 * @quit: there will be no more rounds
 * @started: tells the holder of a round
 * @held: tells one waiter that the lock is held
 * @queued: the holder has seen every waiter queued
 * @may_end: see @stays_open
 * @served: one waiter's lock call has returned
 * @ended: the round is over, and @measure is its account
 * @measure: see @ended
 * @link_steps: see KNOWN_IOC_LINK_STEPS
 * @arrivals: how many of @waiters are taken
 * @waiters: in order of arrival
 * @room: for how many of them
 * @field: see KNOWN_IOC_FIELD; NULL until then
 */
struct known_stage {
	struct known_round round;
	const struct known_ops *ops;
	bool stays_open;
	bool quit;
	struct completion started;
	struct completion held;
	struct completion queued;
	struct completion may_end;
	struct completion served;
	struct completion ended;
	struct known_measure measure;
	atomic_t link_steps;
	atomic_t arrivals;
	struct known_waiter *waiters;
	unsigned int room;
	struct known_field *field;
};

/* Killing a test that is stuck must free its CPUs. */
#define known_spin_until(condition)                                    \
	do {                                                           \
		while (!(condition) && !fatal_signal_pending(current)) \
			cpu_relax();                                   \
	} while (0)

/* known_take_NAME() is the caller that a report must name. @take is 0 if it got the lock. */
#define DEFINE_WAITER(name, take, drop)                          \
	static noinline __noclone int known_take_##name(u64 *ns) \
	{                                                        \
		u64 start = ktime_get_mono_fast_ns();            \
		int error = (take);                              \
		*ns = ktime_get_mono_fast_ns() - start;          \
		if (!error)                                      \
			drop;                                    \
		return error;                                    \
	}

/* For DEFINE_WAITER(): a lock call that returns nothing cannot fail. */
#define SURELY(take)  \
	({            \
		take; \
		0;    \
	})

#define DEFINE_FREE_SEMAPHORE(name) struct semaphore name = __SEMAPHORE_INITIALIZER(name, 1)

/* round.c */
void known_stage_init(struct known_stage *stage);
void known_stage_destroy(struct known_stage *stage);
int known_hold(struct known_stage *stage);
int known_wait(struct known_stage *stage);
int known_start(struct known_stage *stage, const struct known_round *round, bool stays_open);
int known_end(struct known_stage *stage);
void known_quit(struct known_stage *stage);

/* kinds.c */
extern const struct known_ops *const known_kinds[KNOWN_NR_KINDS];
void known_kinds_init(void);
struct known_addresses known_addresses(void);

/* await.c */
struct task_struct *known_await_arrival(struct known_stage *stage);
void known_await_sleepers(struct known_stage *stage);
void known_await_rwlock(struct known_stage *stage, rwlock_t *lock);
void known_await_spinner(arch_spinlock_t *lock);
void known_await_nested(struct known_stage *stage, arch_spinlock_t *inner);
void known_crowd(arch_spinlock_t *lock);
void known_uncrowd(arch_spinlock_t *lock);
void known_hold_crowded(raw_spinlock_t *lock);
void known_release_crowded(raw_spinlock_t *lock);

/* field.c */
int known_field_create(struct known_stage *stage, unsigned long count);
void known_field_destroy(struct known_field *field);
int known_scatter(struct known_stage *stage, const struct known_scatter *scatter);
int known_field_counts(struct known_stage *stage, struct known_field_lock __user *to);

/* interrupts.c */
extern const struct known_ops known_softirq_ops, known_hardirq_ops, known_nmi_ops;
extern const struct known_ops known_interrupted_ops;
int known_interrupts_init(void);
void known_interrupts_exit(void);

/* links.c */
int known_link(struct known_stage *stage, const struct known_link *link);
int known_hold_briefly(void);

/* timeouts.c */
int known_time_out(unsigned long count);
int known_time_out_distinct(unsigned long count);

#endif
