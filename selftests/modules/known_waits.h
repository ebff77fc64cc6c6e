/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of /dev/known_waits, which makes lock waits whose lock, caller, waiter, holder
 * and length are known. Tests reach it through lib/known.h.
 *
 * The threads that share an open file play rounds together: one stays in KNOWN_IOC_HOLD, others
 * stay in KNOWN_IOC_WAIT, and another asks for rounds. In a round each waiter waits exactly once,
 * because the holder lets go only when it has seen them all queued. The locks are global, so two
 * files must not play rounds on the same lock at once.
 */
#ifndef KNOWN_WAITS_H
#define KNOWN_WAITS_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KNOWN_DEVICE "/dev/known_waits"
#define KNOWN_MAX_WAITERS 32768
#define KNOWN_MAX_FIELD_LOCKS 65536
#define KNOWN_MAX_STACKS 256

enum known_kind {
	KNOWN_MUTEX,
	KNOWN_MUTEX_KILLABLE,
	KNOWN_MUTEX_INTERRUPTIBLE,
	KNOWN_WW_MUTEX,
	KNOWN_MUTEX_DROWSY, /* as in the condition of wait_event() */
	KNOWN_RWSEM_READ,
	KNOWN_RWSEM_WRITE,
	KNOWN_RWSEM_BEHIND_READER,
	KNOWN_RT_MUTEX,
	KNOWN_SEMAPHORE,
	KNOWN_PERCPU_READ,
	KNOWN_PERCPU_WRITE,

	/* A signal ends these. */
	KNOWN_FAILED_MUTEX,
	KNOWN_FAILED_RT_MUTEX,
	KNOWN_FAILED_SEMAPHORE,

	/* From here on a round has one waiter, which must not share the holder's CPU. */
	KNOWN_SPINLOCK, /* in its queue */
	KNOWN_FIRST_SPINNER, /* on its pending bit */
	KNOWN_RWLOCK_READ,
	KNOWN_RWLOCK_WRITE,

	/* During its wait, the waiter also queues for the spinlock inside the lock. */
	KNOWN_NESTED_SEMAPHORE,
	KNOWN_NESTED_RT_MUTEX,
	KNOWN_NESTED_RWLOCK,

	/* An interrupt of the waiter waits for a spinlock. */
	KNOWN_SOFTIRQ,
	KNOWN_HARDIRQ,
	KNOWN_NMI,
	/* The waiter spins, under a KNOWN_HARDIRQ wait, under a KNOWN_NMI wait. */
	KNOWN_INTERRUPTED,

	KNOWN_NR_KINDS,
};

/**
 * struct known_measure - the module's own account of some waits
 * @count: how many there were
 * @failed: how many of them did not get the lock
 * @total_ns: their sum, timed around the lock call: the truth is no more
 * @least_ns: their sum, timed by the holder while it saw them queued: the truth is no less
 * @min_ns: the shortest, timed like @total_ns
 * @max_ns: the longest, likewise
 */
struct known_measure {
	__u64 count;
	__u64 failed;
	__u64 total_ns;
	__u64 least_ns;
	__u64 min_ns;
	__u64 max_ns;
};

/**
 * struct known_round - KNOWN_IOC_PLAY and KNOWN_IOC_BEGIN
 * @kind: enum known_kind
 * @waiters: how many threads wait
 * @hold_us: how long the holder keeps them queued, at least
 */
struct known_round {
	__u32 kind;
	__u32 waiters;
	__u32 hold_us;
};

enum known_link_lock {
	KNOWN_LINK_NONE,
	KNOWN_LINK_MUTEX,
	KNOWN_LINK_RWSEM, /* for writing */
	KNOWN_LINK_SEMAPHORE,
	KNOWN_LINK_EXEC, /* the one that the task itself would hold in exec; none can want it */
	KNOWN_NR_LINK_LOCKS,
};

/**
 * struct known_link - KNOWN_IOC_LINK
 * @holds: an enum known_link_lock to take first
 * @wants: one to ask for next, as soon as another task has it
 * @runs: with both in hand it keeps running, and does not sleep
 */
struct known_link {
	__u32 holds;
	__u32 wants;
	__u32 runs;
};

/* Where two of the locks are. */
struct known_addresses {
	__u64 rt_mutex;
	__u64 semaphore;
};

/**
 * struct known_scatter - KNOWN_IOC_SCATTER
 * @waits: how many to make
 * @stacks: among how many different stacks each picks one; all end in the same caller
 * @seed: of the choices
 */
struct known_scatter {
	__u32 waits;
	__u32 stacks;
	__u32 seed;
};

/**
 * struct known_field_lock - an element of KNOWN_IOC_FIELD_COUNTS
 * @address: of the lock
 * @waits: how many there have been for it
 */
struct known_field_lock {
	__u64 address;
	__u64 waits;
};

#define KNOWN_IOC_MAGIC 0xBC
/* Hold, or wait, in every round until KNOWN_IOC_QUIT. */
#define KNOWN_IOC_HOLD _IO(KNOWN_IOC_MAGIC, 0)
#define KNOWN_IOC_WAIT _IO(KNOWN_IOC_MAGIC, 1)
#define KNOWN_IOC_QUIT _IO(KNOWN_IOC_MAGIC, 2)
/* Start a round that runs to its end. */
#define KNOWN_IOC_PLAY _IOW(KNOWN_IOC_MAGIC, 3, struct known_round)
/* Start a round whose waits stay open, and return once they are. The holder must be one to sleep. */
#define KNOWN_IOC_BEGIN _IOW(KNOWN_IOC_MAGIC, 4, struct known_round)
/* Let the round end, and wait until it has. */
#define KNOWN_IOC_END _IOR(KNOWN_IOC_MAGIC, 5, struct known_measure)
/* The calling thread times out at once, as often as the argument says: on one semaphore... */
#define KNOWN_IOC_TIME_OUT _IO(KNOWN_IOC_MAGIC, 6)
/* ...or on a different one each time. */
#define KNOWN_IOC_TIME_OUT_DISTINCT _IO(KNOWN_IOC_MAGIC, 7)
#define KNOWN_IOC_ADDRESSES _IOR(KNOWN_IOC_MAGIC, 8, struct known_addresses)
/* The calling thread is a link in a chain of waits until it is killed. */
#define KNOWN_IOC_LINK _IOW(KNOWN_IOC_MAGIC, 16, struct known_link)
/* Returns how often a link has been about to ask for what it wants, or has had all it wants. */
#define KNOWN_IOC_LINK_STEPS _IO(KNOWN_IOC_MAGIC, 17)
/* The calling thread takes a mutex, naps and lets go. */
#define KNOWN_IOC_HOLD_BRIEFLY _IO(KNOWN_IOC_MAGIC, 18)
/* Give the file its field: as many taken semaphores as the argument says, each in a slab object. */
#define KNOWN_IOC_FIELD _IO(KNOWN_IOC_MAGIC, 24)
/* The calling thread times out at once on locks of the field, picked at random. */
#define KNOWN_IOC_SCATTER _IOW(KNOWN_IOC_MAGIC, 25, struct known_scatter)
/* Fills in an array with an element for each lock of the field. */
#define KNOWN_IOC_FIELD_COUNTS _IO(KNOWN_IOC_MAGIC, 26)

#endif
