/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of /dev/known_turns, on whose locks tasks take turns. It tells each task when it
 * asked for a lock, got it and let it go. Tests reach it through lib/turns.h.
 *
 * Each open file has locks of its own, all of one type.
 */
#ifndef KNOWN_TURNS_H
#define KNOWN_TURNS_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define TURNS_DEVICE "/dev/known_turns"
#define TURNS_MAX_LOCKS 4096

/* Any signal fails a wait for the first three, a fatal one for an rwsem, and none for the last. */
enum turns_type {
	TURNS_MUTEX,
	TURNS_RT_MUTEX,
	TURNS_SEMAPHORE,
	TURNS_RWSEM,
	TURNS_PERCPU_RWSEM,
	TURNS_NR_TYPES,
};

/**
 * struct turns_locks - TURNS_IOC_CREATE
 * @type: in: enum turns_type
 * @count: in: how many
 * @address: of the first
 * @stride: from one to the next
 */
struct turns_locks {
	__u32 type;
	__u32 count;
	__u64 address;
	__u64 stride;
};

#define TURN_READS (1U << 0)
/* It holds the lock without sleeping, and so takes a waiter for queued as soon as that has asked. */
#define TURN_BUSY (1U << 1)
/* It asks only once another task has the lock. */
#define TURN_FOLLOWS (1U << 2)
/* It asks at the next release. With a higher priority, on the same CPU, it beats the waiters. */
#define TURN_POUNCES (1U << 3)
/* It begins with a trylock. */
#define TURN_TRIES (1U << 4)
/* These two are for a semaphore. */
#define TURN_RELEASED_BY_INTERRUPT (1U << 5) /* on the first CPU that is not the holder's */
#define TURN_RELEASED_BY_WORKER (1U << 6)

/**
 * struct turn_plan - what a task is to do
 * @lock: which of the file's
 * @flags: TURN_* bits
 * @timeout_ms: for a semaphore; 0 for none
 * @gate: it holds the lock until TURNS_IOC_OPEN has been given this number,
 * @queue: and until so many others sleep on it,
 * @hold_us: and then for this long
 *
 * After its release it stands back until a waiter, if there is one, has taken the lock.
 */
struct turn_plan {
	__u32 lock;
	__u32 flags;
	__u32 timeout_ms;
	__u32 gate;
	__u32 queue;
	__u32 hold_us;
};

/**
 * struct turn - TURNS_IOC_TAKE
 * @plan: in
 * @failed: it did not get the lock
 * @slept: it did so inside the lock call
 * @asked_ns: just before the lock call
 * @answered_ns: just after it
 * @released_ns: just before the unlock; @answered_ns if it failed
 * @cpu_ns: how long it ran inside the lock call, provided that it is pinned to a CPU
 */
struct turn {
	struct turn_plan plan;
	__u32 failed;
	__u32 slept;
	__u64 asked_ns;
	__u64 answered_ns;
	__u64 released_ns;
	__u64 cpu_ns;
};

/**
 * struct turns_progress - TURNS_IOC_PROGRESS, over all locks of the file
 * @takes: how many lock calls have succeeded
 * @failures: how many have failed
 * @sleepers: how many are in progress and have slept
 * @holders: how many tasks have a lock
 * @lurkers: how many tasks are ready to pounce
 */
struct turns_progress {
	__u32 takes;
	__u32 failures;
	__u32 sleepers;
	__u32 holders;
	__u32 lurkers;
};

#define TURNS_IOC_MAGIC 0xBD
#define TURNS_IOC_CREATE _IOWR(TURNS_IOC_MAGIC, 0, struct turns_locks)
#define TURNS_IOC_TAKE _IOWR(TURNS_IOC_MAGIC, 1, struct turn)
#define TURNS_IOC_PROGRESS _IOR(TURNS_IOC_MAGIC, 2, struct turns_progress)
/* Opens the gates up to the one that the argument gives. */
#define TURNS_IOC_OPEN _IO(TURNS_IOC_MAGIC, 3)
/* Wakes the first lock's waiters for nothing. */
#define TURNS_IOC_POKE _IO(TURNS_IOC_MAGIC, 4)
/* Returns after an RCU grace period. */
#define TURNS_IOC_SYNCHRONIZE _IO(TURNS_IOC_MAGIC, 5)

#endif
