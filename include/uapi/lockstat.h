/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/lockstat.
 *
 * A program reads the standing capture, or configures and starts a private
 * one that belongs to its open file. LOCKSTAT_IOC_SNAPSHOT then copies one
 * table of the capture into a buffer, which mmap() maps read-only.
 *
 * Every ioctl takes a struct that begins with its own size. Structs only ever
 * grow at the end. The module takes any size from the first released one up:
 * fields that the program lacks count as zero, and bytes that the module does
 * not know must be zero (E2BIG otherwise). It writes back only the bytes that
 * both know, and stores their number in @size. Unknown flags and reserved fields
 * that are not zero are refused with EINVAL. Layouts are the same for 32-bit and
 * 64-bit programs.
 *
 * What a wait has beyond struct lockstat_wait and struct lockstat_stats comes as
 * attributes, to programs that ask for them: see enum lockstat_genl_attribute.
 */
#ifndef _UAPI_LOCKSTAT_H
#define _UAPI_LOCKSTAT_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define LOCKSTAT_DEVICE "/dev/lockstat"

/* Changes only if a program written for the previous value would misread. */
#define LOCKSTAT_ABI 1

#define LOCKSTAT_MAX_CAPTURES 8 /* one of them is kept for the standing capture */
#define LOCKSTAT_MAX_TABLES 4 /* in a capture's @tables */
#define LOCKSTAT_MORE_TABLES 4 /* in its @more_tables */
#define LOCKSTAT_MAX_ROWS (1 << 20) /* in all tables of one capture */
#define LOCKSTAT_MAX_FRAMES 48
#define LOCKSTAT_MAX_LIST (1 << 16) /* elements in one filter list */
#define LOCKSTAT_MAX_CGROUPS 64
#define LOCKSTAT_MAX_HIERARCHY 0x7fffffff
#define LOCKSTAT_MAX_COMMS 64
#define LOCKSTAT_MAX_SLAB_RANGES 256
#define LOCKSTAT_MAX_RATE 1000000
#define LOCKSTAT_MAX_SHARES 8 /* in a netlink message */
#define LOCKSTAT_MAX_NAMES 3072 /* rows of LOCKSTAT_SNAPSHOT_BY_NAME, besides the other ones */

enum lockstat_type {
	LOCKSTAT_TYPE_SPINLOCK,
	LOCKSTAT_TYPE_RWLOCK_READ,
	LOCKSTAT_TYPE_RWLOCK_WRITE,
	LOCKSTAT_TYPE_RWSEM_READ,
	LOCKSTAT_TYPE_RWSEM_WRITE,
	LOCKSTAT_TYPE_MUTEX,
	LOCKSTAT_TYPE_RT_MUTEX,
	LOCKSTAT_TYPE_RWLOCK_RT_READ,
	LOCKSTAT_TYPE_RWLOCK_RT_WRITE,
	LOCKSTAT_TYPE_PERCPU_RWSEM_READ,
	LOCKSTAT_TYPE_PERCPU_RWSEM_WRITE,
	LOCKSTAT_TYPE_SEMAPHORE,
	LOCKSTAT_NR_LOCK_TYPES,

	/* With LOCKSTAT_CONFIG_SLEEPS, rows have this instead. */
	LOCKSTAT_TYPE_SLEEP = 13,

	/* With LOCKSTAT_CONFIG_LOCKDEP, rows have one of these instead. */
	LOCKSTAT_TYPE_LOCKDEP_WAIT = 14,
	LOCKSTAT_TYPE_LOCKDEP_HOLD, /* the count is the number of acquisitions */
	LOCKSTAT_NR_TYPES,

	/*
	 * With LOCKSTAT_CONFIG_USER_LOCKS, rows may have these too. One sleep is one wait. A futex
	 * has the type that LOCKSTAT_IOC_VERDICT gave to the stack that waits for it.
	 */
	LOCKSTAT_TYPE_PTHREAD_MUTEX = 16,
	LOCKSTAT_TYPE_PTHREAD_RWLOCK,
	LOCKSTAT_TYPE_MALLOC,
	LOCKSTAT_TYPE_POSIX_SEM,
	LOCKSTAT_TYPE_FILE_LOCK,
	LOCKSTAT_TYPE_FUTEX,
	LOCKSTAT_TYPE_CONDVAR, /* waiting for work; counted only if it is asked for */
	/*
	 * A futex wait that ended before its stack had a verdict. Every table keeps those apart by
	 * LOCKSTAT_ATTR_USER_STACK, and counts them whichever futex types were asked for.
	 */
	LOCKSTAT_TYPE_UNSORTED,
	LOCKSTAT_NR_ALL_TYPES,
};

#define LOCKSTAT_FIRST_USER_TYPE LOCKSTAT_TYPE_PTHREAD_MUTEX

/* In the @lock of a futex that processes share, beside its offset in their file. */
#define LOCKSTAT_SHARED_FUTEX (1ULL << 62)

/*
 * What a lock is to the kernel. Without LOCKSTAT_ATTR_SLAB among the attributes
 * offered, a process's locks are recognised only when it waits for them itself.
 */
enum lockstat_role {
	LOCKSTAT_ROLE_NONE,
	LOCKSTAT_ROLE_MMAP_LOCK,
	LOCKSTAT_ROLE_SIGLOCK,
	LOCKSTAT_ROLE_ZONE_LOCK, /* in filters and symbols; in rows only with _SNAPSHOT_BY_NAME */
	LOCKSTAT_NR_ROLES,
};

/* What tells the rows of a table apart, besides the type, which always does. */
#define LOCKSTAT_KEY_LOCK (1U << 0)
#define LOCKSTAT_KEY_STACK (1U << 1)
#define LOCKSTAT_KEY_THREAD (1U << 2)
#define LOCKSTAT_KEY_PROCESS (1U << 3)
#define LOCKSTAT_KEY_OWNER (1U << 4)
#define LOCKSTAT_KEY_CGROUP (1U << 5)
#define LOCKSTAT_KEY_CPU (1U << 6)
#define LOCKSTAT_KEY_OWNER_STACK (1U << 7) /* with its origin and the owner's state */
#define LOCKSTAT_KEY_CLASS (1U << 8) /* needs LOCKSTAT_CONFIG_LOCKDEP */
#define LOCKSTAT_KEY_OBJECT (1U << 9) /* LOCKSTAT_ATTR_OBJECT; needs @max_objects */
#define LOCKSTAT_KEY_OWNER_CGROUP (1U << 10) /* LOCKSTAT_ATTR_OWNER_CGROUP */
/*
 * These are coarser forms of _LOCK, _THREAD and _OWNER, and a table has one form or the other.
 * The first gives the address 0 to a lock in a cache of one type, so that those in the same place
 * of each object share a row. The others give every task the id LOCKSTAT_TASK_ANY.
 */
#define LOCKSTAT_KEY_NAME (1U << 11)
#define LOCKSTAT_KEY_COMM (1U << 12)
#define LOCKSTAT_KEY_OWNER_COMM (1U << 13)
/* The attributes of these names. They need LOCKSTAT_CONFIG_USER_LOCKS or _USER_STACKS. */
#define LOCKSTAT_KEY_USER_STACK (1U << 14)
#define LOCKSTAT_KEY_OWNER_USER_STACK (1U << 15)

/* Which capture a request is about. */
enum lockstat_capture_id {
	LOCKSTAT_CAPTURE_PRIVATE,
	LOCKSTAT_CAPTURE_STANDING,
};

enum lockstat_source {
	LOCKSTAT_SOURCE_TRACEPOINTS = 1,
	LOCKSTAT_SOURCE_PROBES,
};

/* Whether waits of a type are seen on this machine, and if not, why. */
enum lockstat_coverage {
	LOCKSTAT_COVERED,
	LOCKSTAT_NOT_IN_KERNEL, /* this kernel has no such lock */
	LOCKSTAT_HIDDEN_BY_HYPERVISOR, /* the guest spins without queueing */
	LOCKSTAT_SLOW_PATH_MISSING, /* no function to probe */
	LOCKSTAT_SLOW_PATH_TAKEN, /* a live patch or the like holds it */
};

/* Why a wait is in no row. */
enum lockstat_loss {
	LOCKSTAT_LOSS_NO_SLOT, /* slots for waiting tasks could not be added in time */
	LOCKSTAT_LOSS_NO_END, /* its end was never seen */
	LOCKSTAT_LOSS_REENTERED, /* it interrupted too many handlers */
	LOCKSTAT_LOSS_MISSED_PROBE,
	LOCKSTAT_LOSS_32_BIT, /* it was for a user lock, in a 32-bit program */
	LOCKSTAT_NR_LOSSES,
};

#define LOCKSTAT_LOSS_SLOTS 8

/**
 * struct lockstat_table_config - one table of a capture
 * @keys: LOCKSTAT_KEY_* bits
 * @max_rows: past this the lightest rows are folded; 0 if the table is unused
 */
struct lockstat_table_config {
	__u32 keys;
	__u32 max_rows;
};

#define LOCKSTAT_INFO_ADDRESSES_HIDDEN (1U << 0) /* this file gets opaque ids */
#define LOCKSTAT_INFO_STACK_CACHE (1U << 1) /* the cached stack walk is in use */
#define LOCKSTAT_INFO_TSC_CLOCK (1U << 2) /* waits are timed with the TSC */
/* This file gets no paths, for want of CAP_DAC_READ_SEARCH or CAP_DAC_OVERRIDE. */
#define LOCKSTAT_INFO_PATHS_HIDDEN (1U << 3)
#define LOCKSTAT_INFO_CGROUP_V1 (1U << 4) /* hierarchies other than 0 can be listed and used */
#define LOCKSTAT_INFO_BY_NAME (1U << 5) /* LOCKSTAT_SNAPSHOT_BY_NAME can be used */
/* This file gets no user locks and no user stacks, for want of paths or of CAP_SYS_PTRACE. */
#define LOCKSTAT_INFO_PROGRAMS_HIDDEN (1U << 6)
#define LOCKSTAT_INFO_ARCH_TIMER_CLOCK (1U << 7) /* waits are timed with arm64's generic timer */
/* The kernel lacks CONFIG_KALLSYMS_ALL, so LOCKSTAT_IOC_SYMBOL names only functions. */
#define LOCKSTAT_INFO_NAMELESS_VARIABLES (1U << 8)
/* LOCKSTAT_CONFIG_RELEASES is offered, but this kernel's spinlocks raise no such event. */
#define LOCKSTAT_INFO_SILENT_SPINLOCKS (1U << 9)

/**
 * struct lockstat_info - what the module can do here (LOCKSTAT_IOC_INFO)
 * @size: in: the size of this struct
 * @abi: LOCKSTAT_ABI
 * @flags: LOCKSTAT_INFO_* bits
 * @source: enum lockstat_source
 * @keys: the LOCKSTAT_KEY_* bits that can be used on this kernel
 * @config_flags: likewise the LOCKSTAT_CONFIG_* bits
 * @max_waiters: how many sleeping waits can be open at once; it grows with the tasks
 * @nr_captures: how many captures are running
 * @memory_bytes: memory that the module holds apart from its captures
 * @coverage: an enum lockstat_coverage for each enum lockstat_type
 * @version: the module's release
 * @attributes: bit N: attribute N can be asked for on this kernel
 * @watched_ns: how long some capture or other has been running, and every wait has
 *	had a slot; 0 if none is running. A wait that LOCKSTAT_IOC_WAITERS does not list
 *	began longer ago than this.
 * @kstat: the value of that per-CPU symbol, or 0 if addresses are hidden. From it and
 *	the kernel's BTF follow those of all the others.
 *
 * With LOCKSTAT_INFO_ADDRESSES_HIDDEN every kernel address that passes through
 * this file, either way, is an opaque id that is good until the module unloads.
 */
struct lockstat_info {
	__u32 size;
	__u32 abi;
	__u32 flags;
	__u32 source;
	__u32 keys;
	__u32 config_flags;
	__u32 max_waiters;
	__u32 nr_captures;
	__aligned_u64 memory_bytes;
	__u8 coverage[LOCKSTAT_NR_TYPES];
	char version[32];
	__aligned_u64 attributes;
	__aligned_u64 watched_ns;
	__aligned_u64 kstat;
};

/*
 * A cgroup's id. In cgroup v2, which is hierarchy 0, it is what name_to_handle_at() gives. In v1 it
 * is made of the hierarchy's id and the inode number of the cgroup's directory, which is 1 for the
 * root. That number is 0 if the task moved too often for its cgroup to be read.
 */
#define LOCKSTAT_CGROUP_V1(hierarchy, inode) \
	(1ULL << 63 | (__u64)(hierarchy) << 32 | (__u32)(inode))
#define LOCKSTAT_CGROUP_HIERARCHY(id) \
	((id) >> 63 ? (__u32)((id) >> 32) & LOCKSTAT_MAX_HIERARCHY : 0)

#define LOCKSTAT_HIERARCHY_PLACES_INIT \
	(1U << 0) /* the machine's first process is not in its root */
#define LOCKSTAT_HIERARCHY_HAS_CONTROLLERS (1U << 1) /* only of v2: its root has enabled some */

#define LOCKSTAT_HIERARCHY_NAME_LEN 256

/**
 * struct lockstat_hierarchy - a cgroup hierarchy (LOCKSTAT_IOC_HIERARCHY)
 * @size: in: the size of this struct
 * @id: in: the lowest id to consider. It gets the hierarchy's, as in /proc/PID/cgroup.
 * @flags: LOCKSTAT_HIERARCHY_* bits
 * @nr_cgroups: how many it has, apart from its root
 * @name: its controllers and its name as in /proc/PID/cgroup, terminated; empty for v2
 *
 * Unlike that file, the request does not wait for cgroup_mutex. It fails with ENOENT after the
 * last hierarchy.
 */
struct lockstat_hierarchy {
	__u32 size;
	__u32 id;
	__u32 flags;
	__u32 nr_cgroups;
	char name[LOCKSTAT_HIERARCHY_NAME_LEN];
};

/**
 * struct lockstat_list - an array in the caller's memory
 * @address: of its first element
 * @count: of its elements; an empty list filters nothing out
 * @reserved: zero
 */
struct lockstat_list {
	__aligned_u64 address;
	__u32 count;
	__u32 reserved;
};

#define LOCKSTAT_RANGE_PERCPU (1U << 0) /* a per-CPU symbol: every CPU's copy */
/* The memory of all other modules, present and future. The start must be 0, and the length 1. */
#define LOCKSTAT_RANGE_MODULES (1U << 1)

/**
 * struct lockstat_range - kernel addresses; ranges may overlap, in any order
 * @start: the first address
 * @length: at least 1; exactly 1 if @start is an opaque id
 * @flags: LOCKSTAT_RANGE_* bits
 */
struct lockstat_range {
	__aligned_u64 start;
	__u32 length;
	__u32 flags;
};

#define LOCKSTAT_CACHE_LEN 48

#define LOCKSTAT_SLAB_MERGED (1U << 0) /* the cache serves other names too, and so other types */
#define LOCKSTAT_SLAB_INODE (1U << 1) /* the lock is in a struct inode, inside the object */

/**
 * struct lockstat_slab - the slab object that a lock was in during the wait
 * @cache: the name of its cache, terminated
 * @object_size: that the cache was made for
 * @offset: of the lock in the object
 * @inode_offset: with LOCKSTAT_SLAB_INODE, of the lock in the inode
 * @flags: LOCKSTAT_SLAB_* bits
 */
struct lockstat_slab {
	char cache[LOCKSTAT_CACHE_LEN];
	__u32 object_size;
	__u32 offset;
	__u32 inode_offset;
	__u32 flags;
};

/**
 * struct lockstat_slab_range - a part of every object of one kind
 * @cache: the name of their cache, terminated; empty with LOCKSTAT_SLAB_INODE
 * @object_size: their size, or 0 for any
 * @start: the first offset
 * @length: at least 1
 * @flags: with LOCKSTAT_SLAB_INODE the offsets are in a struct inode, in any
 *	cache. Without LOCKSTAT_SLAB_MERGED a merged cache does not match.
 */
struct lockstat_slab_range {
	char cache[LOCKSTAT_CACHE_LEN];
	__u32 object_size;
	__u32 start;
	__u32 length;
	__u32 flags;
};

/* @processes also matches the processes that they fork from now on. */
#define LOCKSTAT_CONFIG_DESCENDANTS (1U << 0)
/* Let release events name the holder of a lock that records none. */
#define LOCKSTAT_CONFIG_RELEASES (1U << 1)
/* Count lockdep's events instead of contention events. */
#define LOCKSTAT_CONFIG_LOCKDEP (1U << 2)
/* Send each wait to @stream_port. Such a capture needs no table. */
#define LOCKSTAT_CONFIG_STREAM (1U << 3)
/* Let the unlock that wakes a waiter name the holder of any sleeping lock. */
#define LOCKSTAT_CONFIG_WAKERS (1U << 4)
/* Each start adds to @processes the descendants that they have by then. */
#define LOCKSTAT_CONFIG_CHILDREN (1U << 5)
/*
 * Instead of contention events, count each uninterruptible sleep that is no part of a lock's wait,
 * until the task runs again; and the CPU time of the tasks. A sleep has no lock and no owner.
 */
#define LOCKSTAT_CONFIG_SLEEPS (1U << 6)
/*
 * For a capture that is always on. It has two tables, and no filter or other flag.
 *
 * Table 0 has the keys _LOCK and _STACK, and counts every wait. A lock in a slab has the address 0
 * there. Table 1 has those keys and _OWNER, and may have _THREAD, _PROCESS, _CGROUP, _OBJECT and
 * _OWNER_CGROUP. It counts a sample, described as the waits end: all that took 100 ms, and while a
 * CPU has few waits all that took 100 us. The blame of a row is the time that its waits stand for.
 * Only locks that record their holder have an owner.
 */
#define LOCKSTAT_CONFIG_SAMPLED (1U << 7)
/*
 * Also count the sleeps on futexes and file locks, of the tasks in the opener's pid namespace. Such
 * a wait has no kernel stack. Its @lock is an address in the program, or the file's inode number.
 * Its object is that process or file, and comes with LOCKSTAT_KEY_NAME too.
 *
 * The capture needs @max_objects, and can have no @locks, @functions, @roles or @slabs.
 */
#define LOCKSTAT_CONFIG_USER_LOCKS (1U << 8)
/* Give user stacks to the waiters and holders of kernel locks too, and make them all longer. */
#define LOCKSTAT_CONFIG_USER_STACKS (1U << 9)

/**
 * struct lockstat_config - a private capture (LOCKSTAT_IOC_CONFIGURE)
 * @size: the size of this struct
 * @flags: LOCKSTAT_CONFIG_* bits
 * @tables: the tables to keep, used ones first; each sees every wait
 * @stack_depth: frames to keep of a stack, the lock functions' included
 * @types: bit N selects enum lockstat_type N; 0 selects all but LOCKSTAT_TYPE_CONDVAR
 * @min_wait_ns: shorter waits are left out
 * @cpus: __u32 numbers of the CPUs on which a wait may begin
 * @processes: __u32 process ids; threads born later are included
 * @threads: __u32 thread ids
 * @cgroups: __u64 ids of cgroups, in any hierarchies; their descendants are included
 * @locks: struct lockstat_range; a lock matches if it is in one, in @roles or in @slabs
 * @functions: struct lockstat_range; some frame kept must lie in one
 * @roles: bit N selects enum lockstat_role N
 * @stream_port: generic netlink port in the caller's network namespace; its
 *	socket must be bound already, and is sent one NLMSG_NOOP to see that it is
 * @stream_rate: most messages to send in a second, from 1 to LOCKSTAT_MAX_RATE
 * @reserved: zero
 * @attributes: bit N: send attribute N to the stream, and keep room for it in snapshots
 * @slabs: struct lockstat_slab_range
 * @more_tables: go on where @tables ends, from number LOCKSTAT_MAX_TABLES
 * @comms: names of LOCKSTAT_COMM_LEN bytes, terminated; a thread matches by its own or its process's
 * @max_objects: about how many of the latest to keep for LOCKSTAT_IOC_OBJECT, up to
 *	LOCKSTAT_MAX_ROWS. A capture that has some needs no table: it serves the open waits too.
 * @padding: zero
 * @hierarchy: the one in which to give the cgroups of waiters and owners
 *
 * A wait is counted if it passes every filter that is set. Task ids are those
 * of the opener's pid namespace. The capture begins stopped. It replaces the
 * file's previous one, which must not be running.
 */
struct lockstat_config {
	__u32 size;
	__u32 flags;
	struct lockstat_table_config tables[LOCKSTAT_MAX_TABLES];
	__u32 stack_depth;
	__u32 types;
	__aligned_u64 min_wait_ns;
	struct lockstat_list cpus;
	struct lockstat_list processes;
	struct lockstat_list threads;
	struct lockstat_list cgroups;
	struct lockstat_list locks;
	struct lockstat_list functions;
	__u32 roles;
	__u32 stream_port;
	__u32 stream_rate;
	__u32 reserved;
	__aligned_u64 attributes;
	struct lockstat_list slabs;
	struct lockstat_table_config more_tables[LOCKSTAT_MORE_TABLES];
	struct lockstat_list comms;
	__u32 max_objects;
	__u32 padding;
	__aligned_u64 hierarchy;
};

/**
 * struct lockstat_control - LOCKSTAT_IOC_START, _STOP, _RESET, _PARK and _UNPARK
 * @size: the size of this struct
 * @flags: none yet
 * @capture: enum lockstat_capture_id
 * @reserved: zero
 *
 * Starting a running capture or stopping a stopped one does nothing. A stopped
 * capture keeps its rows. Waits that are open at a stop or a reset are never
 * counted.
 *
 * Parking takes the private capture from its file, which can then be closed. The
 * capture goes on until the process exits or the module is unloaded. A process can
 * have one parked, and can unpark it into any file that has none.
 */
struct lockstat_control {
	__u32 size;
	__u32 flags;
	__u32 capture;
	__u32 reserved;
};

#define LOCKSTAT_STATUS_RUNNING (1U << 0)

/**
 * struct lockstat_status - the state of a capture (LOCKSTAT_IOC_STATUS)
 * @size: in: the size of this struct
 * @capture: in: enum lockstat_capture_id
 * @flags: LOCKSTAT_STATUS_* bits
 * @stack_depth: frames kept of a stack; an odd request is rounded up
 * @tables: as configured
 * @duration_ns: how long it has run since it was configured or reset
 * @waits: how many waits its tables have counted in that time
 * @open_waits: waits begun and not yet ended; once stopped, as of the stop
 * @losses: waits lost in that time, for each enum lockstat_loss
 * @stream_drops: waits that were not sent to the stream's port
 * @memory_bytes: kernel memory that it holds
 * @more_tables: as configured
 * @cpu_ns: with LOCKSTAT_CONFIG_SLEEPS, how long the tasks that pass its filters ran in that time
 *
 * A standing capture that was never started has no tables.
 */
struct lockstat_status {
	__u32 size;
	__u32 capture;
	__u32 flags;
	__u32 stack_depth;
	struct lockstat_table_config tables[LOCKSTAT_MAX_TABLES];
	__aligned_u64 duration_ns;
	__aligned_u64 waits;
	__aligned_u64 open_waits;
	__aligned_u64 losses[LOCKSTAT_LOSS_SLOTS];
	__aligned_u64 stream_drops;
	__aligned_u64 memory_bytes;
	struct lockstat_table_config more_tables[LOCKSTAT_MORE_TABLES];
	__aligned_u64 cpu_ns;
};

#define LOCKSTAT_COMM_LEN 16

#define LOCKSTAT_TASK_UNKNOWN (-1) /* no owner is known */
#define LOCKSTAT_TASK_INTERRUPT (-2) /* an interrupt waited, not a task */
#define LOCKSTAT_TASK_FOREIGN (-3) /* outside the opener's pid namespace */
#define LOCKSTAT_TASK_ANY (-4) /* all tasks of this name */

/**
 * struct lockstat_task - a thread or a process
 * @id: its id, or LOCKSTAT_TASK_*; 0 is the idle task
 * @reserved: zero
 * @comm: its name, terminated; a task that changes its name changes its row
 */
struct lockstat_task {
	__s32 id;
	__u32 reserved;
	char comm[LOCKSTAT_COMM_LEN];
};

enum lockstat_owner_state {
	LOCKSTAT_OWNER_STATE_UNKNOWN,
	LOCKSTAT_OWNER_RUNNING,
	LOCKSTAT_OWNER_PREEMPTED,
	LOCKSTAT_OWNER_ASLEEP,
};

/* How an owner's stack was obtained. */
enum lockstat_owner_origin {
	LOCKSTAT_ORIGIN_NONE,
	LOCKSTAT_ORIGIN_RELEASE, /* as it released the lock */
	LOCKSTAT_ORIGIN_SLEEP, /* where it was off the CPU */
	LOCKSTAT_ORIGIN_ACQUIRE, /* where it took the lock */
	LOCKSTAT_ORIGIN_INTERRUPT, /* where it was running; see LOCKSTAT_WAITERS_INTERRUPT */
};

/* What is known of a task that is given as a holder. */
enum lockstat_basis {
	LOCKSTAT_BASIS_HELD, /* it was seen to take the lock, or the lock named it */
	LOCKSTAT_BASIS_RELEASED, /* it was only seen to release it */
	LOCKSTAT_BASIS_LAST_READER, /* of the readers that held it, it was the last to leave */
	/*
	 * Only of an open wait: readers hold the lock. The owner, unless it is unknown, is a
	 * guess: the last reader to enter, which may have left. A program that does not ask
	 * for the basis gets no guess.
	 */
	LOCKSTAT_BASIS_READERS,
};

#define LOCKSTAT_CLASS_LEN 48

/**
 * struct lockstat_wait - who waited for what; a part not asked for is zero
 * @lock: the lock's address
 * @cgroup: the id of the waiter's cgroup; 0 in an interrupt
 * @thread: the waiter
 * @process: its process
 * @owner: of the tasks that held the lock during the wait, the one that held it for
 *	longest. (Release 0.1.0 gave the holder at the wait's begin.) It is unknown if more
 *	of the wait than that had no known holder.
 * @cpu: where the wait began
 * @type: enum lockstat_type
 * @role: enum lockstat_role; waits for one lock may differ in it
 * @nr_frames: length of the waiter's stack
 * @nr_owner_frames: length of the owner's stack
 * @owner_state: enum lockstat_owner_state
 * @owner_origin: enum lockstat_owner_origin
 * @reserved: zero
 * @class_name: lockdep's name for the lock, terminated; see also LOCKSTAT_SNAPSHOT_BY_NAME
 *
 * A stack is an array of __u64 return addresses, innermost first. It begins in
 * the lock's slow path and ends where the CPU entered this context: at the
 * system call, the exception or the interrupt.
 */
struct lockstat_wait {
	__aligned_u64 lock;
	__aligned_u64 cgroup;
	struct lockstat_task thread;
	struct lockstat_task process;
	struct lockstat_task owner;
	__u32 cpu;
	__u8 type;
	__u8 role;
	__u8 nr_frames;
	__u8 nr_owner_frames;
	__u8 owner_state;
	__u8 owner_origin;
	__u8 reserved[6];
	char class_name[LOCKSTAT_CLASS_LEN];
};

/*
 * Bucket 0 counts waits under 16 ns. From there each doubling has two buckets,
 * which begin at 16, 24, 32, 48, 64 ns and so on. The last has no upper bound.
 */
#define LOCKSTAT_NR_BUCKETS 72
#define LOCKSTAT_BUCKET_START_NS(b) ((b) ? (3ULL - (b) % 2) << (((b) + 5) / 2) : 0)

/**
 * struct lockstat_stats - the waits of one row
 * @count: how many
 * @total_ns: their sum
 * @min_ns: the shortest
 * @max_ns: the longest
 * @histogram: how many fell in each bucket
 */
struct lockstat_stats {
	__aligned_u64 count;
	__aligned_u64 total_ns;
	__aligned_u64 min_ns;
	__aligned_u64 max_ns;
	__aligned_u64 histogram[LOCKSTAT_NR_BUCKETS];
};

/**
 * struct lockstat_blame - a holder's part in some waits
 * @blame_ns: how much of them passed while it held the lock
 * @hold_max_ns: the longest of those holds, from when somebody waited; 0 if it is unknown
 *
 * A wait's count, length and histogram are in its owner's row alone, but each of its
 * holders is blamed. So a program that asks for the blame also gets rows whose count is 0.
 * Time with no known holder is blamed on LOCKSTAT_TASK_UNKNOWN, and the blame of a table
 * adds up to its @total_ns. Only in the standing capture, and while a long queue lasts, can
 * it include time of waits that are still open.
 */
struct lockstat_blame {
	__aligned_u64 blame_ns;
	__aligned_u64 hold_max_ns;
};

/**
 * struct lockstat_share - a holder's part in one wait
 * @holder: the task, or LOCKSTAT_TASK_UNKNOWN
 * @blame: its part
 * @basis: enum lockstat_basis
 * @reserved: zero
 */
struct lockstat_share {
	struct lockstat_task holder;
	struct lockstat_blame blame;
	__u32 basis;
	__u32 reserved;
};

/*
 * The waits of this type that have no row of their own. Only the type is set.
 * If there is such a row, the other rows of its type are lower bounds.
 */
#define LOCKSTAT_ROW_OTHER (1U << 0)

/**
 * struct lockstat_row - a record of LOCKSTAT_IOC_SNAPSHOT
 * @flags: LOCKSTAT_ROW_* bits
 * @reserved: zero
 * @wait: what its waits have in common
 * @stats: how long they took
 *
 * Two rows may differ only in their attributes, as where an address has changed hands.
 */
struct lockstat_row {
	__u32 flags;
	__u32 reserved;
	struct lockstat_wait wait;
	struct lockstat_stats stats;
};

/**
 * struct lockstat_records - what mmap() at offset 0 now maps
 * @length: bytes to map; 0 if there is no record
 * @count: records, in no order
 * @stride: bytes from one record to the next
 * @frames_offset: where in a record the waiter's stack is; the owner's follows
 *	its last frame
 * @reserved: zero
 *
 * An earlier mapping keeps its contents, and holds the file open, until it is
 * unmapped.
 */
struct lockstat_records {
	__aligned_u64 length;
	__u32 count;
	__u32 stride;
	__u32 frames_offset;
	__u32 reserved;
};

/**
 * struct lockstat_attributes - the attributes that records are to have
 * @wanted: in: bit N asks for attribute N
 * @offset: where in a record they begin
 * @reserved: zero
 *
 * Each is a struct lockstat_attribute and its value, padded to four bytes, as in
 * netlink. They end with the record, or at a length of 0. One that does not apply
 * to a wait is left out.
 */
struct lockstat_attributes {
	__aligned_u64 wanted;
	__u32 offset;
	__u32 reserved;
};

/**
 * struct lockstat_attribute - the head of an attribute
 * @length: of this and the value, without padding; a value may grow at its end
 * @type: enum lockstat_genl_attribute
 */
struct lockstat_attribute {
	__u16 length;
	__u16 type;
};

/* Empty the table in the same step. Only a private capture allows it. */
#define LOCKSTAT_SNAPSHOT_CLEAR (1U << 0)
/*
 * Only of the standing capture's table by LOCKSTAT_KEY_LOCK alone: give totals by type and name,
 * which include the folded rows. They have only @count and @total_ns. A name is one of these:
 *
 * - a @role;
 * - LOCKSTAT_ATTR_SLAB, which is the only attribute;
 * - a @lock that is a variable of the kernel, or the first CPU's copy of one;
 * - the symbol of a module's variable, cut to fit @class_name;
 * - none of them, for all other locks.
 *
 * Rows may share a name, and their sum falls only at a reset. LOCKSTAT_ROW_OTHER has the waits
 * whose name has found no room so far, and falls when it does.
 */
#define LOCKSTAT_SNAPSHOT_BY_NAME (1U << 1)

/**
 * struct lockstat_snapshot - copy one table (LOCKSTAT_IOC_SNAPSHOT)
 * @size: in: the size of this struct
 * @flags: in: LOCKSTAT_SNAPSHOT_* bits
 * @capture: in: enum lockstat_capture_id
 * @table: in: index into the capture's tables
 * @duration_ns: how long the capture has run since the table was last empty
 * @rows: of struct lockstat_row
 * @attributes: of each row
 */
struct lockstat_snapshot {
	__u32 size;
	__u32 flags;
	__u32 capture;
	__u32 table;
	__aligned_u64 duration_ns;
	struct lockstat_records rows;
	struct lockstat_attributes attributes;
};

/* The module never gives this. A program can use it for a wait that it has found otherwise. */
#define LOCKSTAT_AGE_UNKNOWN (~0ULL)

/**
 * struct lockstat_waiter - a record of LOCKSTAT_IOC_WAITERS
 * @age_ns: how long it has waited so far
 * @wait: the wait, with the lock's present holder as the owner, and the CPU on
 *	which the waiter last ran
 */
struct lockstat_waiter {
	__aligned_u64 age_ns;
	struct lockstat_wait wait;
};

/*
 * Only those that pass the filters of the file's private capture, whenever they began. If that has
 * LOCKSTAT_CONFIG_SLEEPS, the sleeps instead, of which only those are known that began since.
 */
#define LOCKSTAT_WAITERS_FILTERED (1U << 0)
/*
 * Interrupt each owner that is running, for its stack; one that is slow to answer gets none. An
 * owner that has just made way for the caller, which must be of the fair class, counts as running.
 */
#define LOCKSTAT_WAITERS_INTERRUPT (1U << 1)
/*
 * First look through all tasks for the waits on user locks that the private capture has not seen
 * begin. It lists them from then on, until its next start, and never counts them.
 */
#define LOCKSTAT_WAITERS_SEARCH (1U << 2)
/* Give every waiter and owner its user stack. A wait for a user lock always has one. */
#define LOCKSTAT_WAITERS_USER_STACKS (1U << 3)

/**
 * struct lockstat_waiters - copy the open waits (LOCKSTAT_IOC_WAITERS)
 * @size: in: the size of this struct
 * @flags: in: LOCKSTAT_WAITERS_* bits
 * @waiters: of struct lockstat_waiter
 * @attributes: of each wait
 * @hierarchy: in: as in struct lockstat_config. One that is gone has every task in its root.
 * @user_types: in: bit N: also list the private capture's waits for user locks of type N
 * @reserved: zero
 */
struct lockstat_waiters {
	__u32 size;
	__u32 flags;
	struct lockstat_records waiters;
	struct lockstat_attributes attributes;
	__aligned_u64 hierarchy;
	__u32 user_types;
	__u32 reserved;
};

#define LOCKSTAT_SYMBOL_LOCK_TEXT (1U << 0) /* in the kernel's spinlock functions */
#define LOCKSTAT_SYMBOL_PERCPU (1U << 1) /* in @cpu's static per-CPU data */

/**
 * struct lockstat_symbol - name a lock or a frame (LOCKSTAT_IOC_SYMBOL)
 * @size: in: the size of this struct
 * @flags: LOCKSTAT_SYMBOL_* bits
 * @address: in: the address or opaque id
 * @return_address: in: 1 to name the call that returns to @address, else 0
 * @role: LOCKSTAT_ROLE_ZONE_LOCK or LOCKSTAT_ROLE_NONE
 * @cpu: see LOCKSTAT_SYMBOL_PERCPU
 * @reserved: zero
 * @offset: from the start of the symbol. The kernel cannot name per-CPU symbols
 *	that count from zero, nor any without CONFIG_KALLSYMS_ALL. @name is then
 *	empty, and this is the value to look for in /proc/kallsyms or System.map,
 *	or 0 if that would be a hidden address.
 * @name: from the kernel's symbol table, terminated; empty if it has none
 * @module: likewise; empty for the kernel itself. A variable with no @name has it
 *	only while that module is still loaded.
 * @generation: in: the wait's LOCKSTAT_ATTR_GENERATION, for the name that the
 *	address had then, or none if that is not certain; 0 for its present name
 */
struct lockstat_symbol {
	__u32 size;
	__u32 flags;
	__aligned_u64 address;
	__u32 return_address;
	__u32 role;
	__u32 cpu;
	__u32 reserved;
	__aligned_u64 offset;
	char name[256];
	char module[64];
	__aligned_u64 generation;
};

enum lockstat_object_kind {
	/* Of the lock of an inode, a dentry, an open file or an address space. */
	LOCKSTAT_OBJECT_FILE = 1,
	LOCKSTAT_OBJECT_FILESYSTEM,
	LOCKSTAT_OBJECT_PROCESS,
	LOCKSTAT_OBJECT_THREAD,
	LOCKSTAT_OBJECT_SOCKET,
	LOCKSTAT_OBJECT_BLOCK_DEVICE,
	LOCKSTAT_OBJECT_NET_DEVICE,
	LOCKSTAT_OBJECT_CGROUP, /* of LOCKSTAT_ATTR_THROTTLER, or asked for by its id */
	LOCKSTAT_OBJECT_STACK, /* of LOCKSTAT_ATTR_TAKER */
	LOCKSTAT_OBJECT_USER_STACK, /* likewise, for a futex */
};

#define LOCKSTAT_OBJECT_DELETED (1U << 0) /* the path was the file's last */
/* The text is no path in the filesystem, as with a memfd; or only the end of a long one. */
#define LOCKSTAT_OBJECT_PARTIAL (1U << 1)
#define LOCKSTAT_OBJECT_HIDDEN (1U << 2) /* no text, because of LOCKSTAT_INFO_PATHS_HIDDEN */
/* As of this request the filesystem is still mounted, so the device's number is still its own. */
#define LOCKSTAT_OBJECT_MOUNTED (1U << 3)
#define LOCKSTAT_OBJECT_PEER (1U << 4) /* a Unix socket with no address: the text is its peer's */

#define LOCKSTAT_NO_QUEUE (~0U)

/**
 * struct lockstat_object_facts - an object as it was during the wait; what does not apply is zero
 * @kind: enum lockstat_object_kind
 * @flags: LOCKSTAT_OBJECT_* bits
 * @number: of a file's or a socket's inode; a cgroup's id; a stack's LOCKSTAT_ATTR_GENERATION; a
 *	user stack's id; or a device's queue, which is LOCKSTAT_NO_QUEUE for the whole device
 * @filesystem: tells that of a file, or a filesystem itself, from others that have had its device
 *	number; 0 while it is being mounted or unmounted
 * @major: of a block device, or of a filesystem as /proc/self/mountinfo has it
 * @minor: likewise
 * @task: the process or thread. Of a file, filesystem or socket, a process that waited for it,
 *	in whose mounts its path may be.
 * @family: a socket's AF_*
 * @local_port: with AF_INET and AF_INET6, in host order
 * @remote_port: likewise
 * @reserved: zero
 * @local_address: in network order; with AF_INET, in the first four bytes
 * @remote_address: likewise
 * @type: terminated: a filesystem's, such as "ext4"; or a socket's protocol, such as "TCPv6"
 */
struct lockstat_object_facts {
	__u32 kind;
	__u32 flags;
	__aligned_u64 number;
	__aligned_u64 filesystem;
	__u32 major;
	__u32 minor;
	struct lockstat_task task;
	__u16 family;
	__u16 local_port;
	__u16 remote_port;
	__u16 reserved;
	__u8 local_address[16];
	__u8 remote_address[16];
	char type[16];
};

#define LOCKSTAT_OBJECT_TEXT_LEN 1024

/**
 * struct lockstat_object - what the private capture has kept of an object (LOCKSTAT_IOC_OBJECT)
 * @size: in: the size of this struct
 * @length: bytes of @text or @frames
 * @id: in: the value of an attribute; or 0, to ask for @cgroup
 * @cgroup: in: the value of LOCKSTAT_ATTR_OWNER_CGROUP, or the cgroup of a sampled or open wait;
 *	it may be gone. Or 0.
 * @cursor: in: with neither of those, 1 for the first of the filesystems whose files were waited
 *	for; otherwise 0. It gets the value that asks for the next, and @id gets this one's.
 * @facts: all but the text
 * @text: terminated, and empty if there is none: a file's path from the root of its filesystem; a
 *	cgroup's from the root of its hierarchy; a device's name, if it is at hand; or a Unix socket's address, in
 *	which '@' stands for each zero byte
 * @frames: of LOCKSTAT_OBJECT_STACK, as in struct lockstat_wait
 *
 * An id stands for one description: a file that is renamed gets another, as does the next user of
 * its memory. The request fails with ENOENT if newer objects have taken this one's place, and
 * after the last filesystem.
 */
struct lockstat_object {
	__u32 size;
	__u32 length;
	__aligned_u64 id;
	__aligned_u64 cgroup;
	__aligned_u64 cursor;
	struct lockstat_object_facts facts;
	union {
		char text[LOCKSTAT_OBJECT_TEXT_LEN];
		__aligned_u64 frames[LOCKSTAT_MAX_FRAMES];
	};
};

/**
 * struct lockstat_unwinder - open the private capture's user stacks (LOCKSTAT_IOC_UNWINDER)
 * @size: in: the size of this struct
 * @flags: in: none yet
 * @fd: a new file, closed on exec, for LOCKSTAT_IOC_SAMPLE and _VERDICT. poll() tells of samples.
 * @reserved: zero
 *
 * The module cannot unwind a program's stack. It gives each an id, knows it again by the return
 * addresses in it, and passes one sample of it to the newest such file, if any is open. The file
 * does not keep the capture, so a process that may get stuck can have it.
 */
struct lockstat_unwinder {
	__u32 size;
	__u32 flags;
	__s32 fd;
	__u32 reserved;
};

/* The kernel thread that finds a sample's mappings. It too may wait for an mmap_lock. */
#define LOCKSTAT_MAPPER_NAME "lockstat-mapper"

#define LOCKSTAT_SAMPLE_STACK 8192 /* bytes; an eighth of it without LOCKSTAT_CONFIG_USER_STACKS */
#define LOCKSTAT_SAMPLE_REGISTERS 32
#define LOCKSTAT_SAMPLE_MAPPINGS 16
#define LOCKSTAT_MAX_RETURNS 48

/* What a task was doing when its user stack was taken. */
enum lockstat_occasion {
	LOCKSTAT_AT_KERNEL_LOCK, /* or anything else that is none of these */
	LOCKSTAT_AT_FUTEX_WAIT,
	LOCKSTAT_AT_FILE_LOCK_WAIT,
	LOCKSTAT_AT_USER_RELEASE,
};

/**
 * struct lockstat_mapping - executable memory that maps a file
 * @start: its first address
 * @end: past its last
 * @offset: of @start in the file
 * @file: the same for all mappings of one file
 * @fd: that very file, opened with O_PATH and O_CLOEXEC, for the caller to close; or -1
 * @reserved: zero
 */
struct lockstat_mapping {
	__aligned_u64 start;
	__aligned_u64 end;
	__aligned_u64 offset;
	__aligned_u64 file;
	__s32 fd;
	__u32 reserved;
};

/**
 * struct lockstat_sample - take the oldest sample of a user stack (LOCKSTAT_IOC_SAMPLE)
 * @size: in: the size of this struct
 * @id: the stack's, from 1 up. It comes again if its mappings could not be read, and to a newer
 *	unwinder if it got no verdict.
 * @stack: in: the address of LOCKSTAT_SAMPLE_STACK bytes, which get the memory from @sp up
 * @stack_length: how many of them it got
 * @occasion: enum lockstat_occasion
 * @process: as LOCKSTAT_ATTR_OBJECT of the process's futexes. An exec changes it.
 * @task: the process
 * @futex: with LOCKSTAT_AT_FUTEX_WAIT, its address
 * @futex_operation: likewise, FUTEX_WAIT or the like, with no flags
 * @futex_value: likewise, what the task expected there
 * @ip: where the task will go on
 * @sp: its stack pointer
 * @nr_registers: of @registers
 * @nr_mappings: of @mappings; 0 if the process's mmap_lock was not to be had
 * @registers: by their numbers in DWARF
 * @mappings: those that @ip and the words of the stack point into, and the program's own
 *
 * It fails with EAGAIN if there is no sample, with EINPROGRESS if one is on its way, and with
 * ESTALE if the capture is gone or has a newer unwinder. The caller's process is never sampled.
 * A sample may be dropped on its way, so EAGAIN can follow a poll() that found the file readable.
 */
struct lockstat_sample {
	__u32 size;
	__u32 id;
	__aligned_u64 stack;
	__u32 stack_length;
	__u32 occasion;
	__aligned_u64 process;
	struct lockstat_task task;
	__aligned_u64 futex;
	__u32 futex_operation;
	__u32 futex_value;
	__aligned_u64 ip;
	__aligned_u64 sp;
	__u32 nr_registers;
	__u32 nr_mappings;
	__aligned_u64 registers[LOCKSTAT_SAMPLE_REGISTERS];
	struct lockstat_mapping mappings[LOCKSTAT_SAMPLE_MAPPINGS];
};

#define LOCKSTAT_VERDICT_READER (1U << 0) /* the waiter will share the lock with others */
#define LOCKSTAT_VERDICT_BEHIND_READERS (1U << 1) /* the last of those will wake it */

/**
 * struct lockstat_verdict - tell what unwinding a sample has shown (LOCKSTAT_IOC_VERDICT)
 * @size: the size of this struct
 * @id: of the stack. If newer ones have taken its place, nothing is done.
 * @type: with LOCKSTAT_AT_FUTEX_WAIT, the enum lockstat_type of what it waits for; otherwise 0
 * @flags: LOCKSTAT_VERDICT_* bits
 * @futex_offset: of the futex in its lock; a multiple of 4
 * @owner_offset: how far past the futex the lock has its holder's thread id: 8, 12 or 16; or 0
 * @nr_returns: of @returns; with none, all that might be a return address goes on counting
 * @returns: the return addresses that are to tell this stack from others
 * @offsets: how far past the stack pointer each lies; a multiple of 8, within a sample
 */
struct lockstat_verdict {
	__u32 size;
	__u32 id;
	__u8 type;
	__u8 flags;
	__u8 futex_offset;
	__u8 owner_offset;
	__u32 nr_returns;
	__aligned_u64 returns[LOCKSTAT_MAX_RETURNS];
	__u16 offsets[LOCKSTAT_MAX_RETURNS];
};

/* The numbers hold no size, so that they stay the same as the structs grow. */
#define LOCKSTAT_IOC_MAGIC 0xBB
#define LOCKSTAT_IOC_INFO _IO(LOCKSTAT_IOC_MAGIC, 0)
#define LOCKSTAT_IOC_CONFIGURE _IO(LOCKSTAT_IOC_MAGIC, 1)
#define LOCKSTAT_IOC_START _IO(LOCKSTAT_IOC_MAGIC, 2)
#define LOCKSTAT_IOC_STOP _IO(LOCKSTAT_IOC_MAGIC, 3)
#define LOCKSTAT_IOC_RESET _IO(LOCKSTAT_IOC_MAGIC, 4)
#define LOCKSTAT_IOC_STATUS _IO(LOCKSTAT_IOC_MAGIC, 5)
#define LOCKSTAT_IOC_SNAPSHOT _IO(LOCKSTAT_IOC_MAGIC, 6)
#define LOCKSTAT_IOC_SYMBOL _IO(LOCKSTAT_IOC_MAGIC, 7)
#define LOCKSTAT_IOC_WAITERS _IO(LOCKSTAT_IOC_MAGIC, 8)
#define LOCKSTAT_IOC_OBJECT _IO(LOCKSTAT_IOC_MAGIC, 9)
#define LOCKSTAT_IOC_HIERARCHY _IO(LOCKSTAT_IOC_MAGIC, 10)
#define LOCKSTAT_IOC_PARK _IO(LOCKSTAT_IOC_MAGIC, 11)
#define LOCKSTAT_IOC_UNPARK _IO(LOCKSTAT_IOC_MAGIC, 12)
#define LOCKSTAT_IOC_UNWINDER _IO(LOCKSTAT_IOC_MAGIC, 13)
/* Of an unwinder's file. */
#define LOCKSTAT_IOC_SAMPLE _IO(LOCKSTAT_IOC_MAGIC, 14)
#define LOCKSTAT_IOC_VERDICT _IO(LOCKSTAT_IOC_MAGIC, 15)

/* The generic netlink family only sends, and only to a configured port. */
#define LOCKSTAT_GENL_NAME "lockstat"
#define LOCKSTAT_GENL_VERSION 1

enum lockstat_genl_command {
	LOCKSTAT_CMD_WAIT = 1, /* a wait has ended */
};

/* Of a netlink message, and from LOCKSTAT_ATTR_GENERATION on, of a record too. */
enum lockstat_genl_attribute {
	LOCKSTAT_ATTR_PAD = 1,
	LOCKSTAT_ATTR_TIME_NS, /* u64: CLOCK_REALTIME at its end */
	LOCKSTAT_ATTR_WAIT_NS, /* u64: its length */
	LOCKSTAT_ATTR_WAIT, /* struct lockstat_wait */
	LOCKSTAT_ATTR_FRAMES, /* __u64 array: the waiter's stack */
	LOCKSTAT_ATTR_DROPS, /* u64: waits not sent so far */

	/* These come only when asked for. */
	LOCKSTAT_ATTR_GENERATION, /* u32: for LOCKSTAT_IOC_SYMBOL; only if a module may be involved */
	LOCKSTAT_ATTR_SLAB, /* struct lockstat_slab */
	LOCKSTAT_ATTR_BASIS, /* u32: the owner's enum lockstat_basis, unless that is 0 */
	LOCKSTAT_ATTR_BLAME, /* struct lockstat_blame; of every row of a table by owner */
	/* Of a message: struct lockstat_share, largest first. Any more than fit are left out. */
	LOCKSTAT_ATTR_SHARES,
	/*
	 * u64, of a row or a message: the part of the time waited that was spent on a CPU.
	 * It is a lower bound for rwsems and the RT types, and for mutexes with the probes or
	 * without CONFIG_SCHEDSTATS.
	 */
	LOCKSTAT_ATTR_SPIN_NS,
	/* u64: the id of the owner's cgroup; of an open wait, or with LOCKSTAT_KEY_OWNER_CGROUP */
	LOCKSTAT_ATTR_OWNER_CGROUP,
	/* These three are each a u64 for LOCKSTAT_IOC_OBJECT, and need @max_objects. */
	LOCKSTAT_ATTR_OBJECT, /* what the lock protects */
	/*
	 * Of a lock with no symbol, no role and no cache of one type: the stack of one of its
	 * waits. A row needs LOCKSTAT_KEY_NAME, or _LOCK with _OBJECT.
	 */
	LOCKSTAT_ATTR_TAKER,
	/* Beside LOCKSTAT_OWNER_PREEMPTED: the cgroup whose CPU limit keeps the owner from running. */
	LOCKSTAT_ATTR_THROTTLER,
	/* u32: the @id of a struct lockstat_sample. The owner's is of its release, if that was seen. */
	LOCKSTAT_ATTR_USER_STACK,
	LOCKSTAT_ATTR_OWNER_USER_STACK,
	LOCKSTAT_NR_ATTRS,
};

#endif /* _UAPI_LOCKSTAT_H */
