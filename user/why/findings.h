/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the screen of "why" tells, and that its file holds. It is of bounded size and owns no
 * memory: its texts are interned and not escaped, and one that is not known is NULL.
 */
#ifndef WHY_FINDINGS_H
#define WHY_FINDINGS_H

#include "model/result.h"

#define MAX_FINDINGS 4 /* of one sort */
#define MAX_LISTED 4 /* in each list of a finding */
#define MAX_FUNCTIONS 12

/* What a freeze of a filesystem holds. An index may follow. */
#define FREEZE_LOCK "super_block.s_writers"

#define INTERRUPT_COMM "an interrupt"

#define DECLARE_LIST(type, most) \
	struct {                 \
		type all[most];  \
		size_t count;    \
	}

#define LIST_IS_FULL(list) ((list)->count == ARRAY_SIZE((list)->all))
#define LIST_ADD(list) (&(list)->all[(list)->count++])
#define for_each_listed(at, list) \
	for (__auto_type(at) = (list)->all; (at) < (list)->all + (list)->count; (at)++)

/* A cgroup, and the part of some time that is its. */
struct share {
	const char *name;
	u64 ns;
};

/* The functions that most of some stacks have in common, innermost first and then the entry. */
struct code {
	DECLARE_LIST(const char *, MAX_FUNCTIONS) functions;
	const char *under; /* one of those stacks' functions that is known to take the lock */
	const char *program; /* the function of the program from which most of them came */
	u64 ns; /* the weight of those stacks */
};

/* The tasks of one name. */
struct party {
	const char *comm;
	u64 id; /* of the thread that accounts for nearly all, or 0 */
	u64 pid; /* likewise of the process */
	u64 count; /* 0 if it is not known */
};

/* One of the things that the locks of a name protect. */
struct lock_object {
	const char *name;
	u64 ns;
	const char *waiter, *holder; /* the comm that has most of its waiting, and of its blame */
};

/* Those that wait in one function. */
struct waiting {
	u8 type;
	u64 ns;
	struct code code;
	DECLARE_LIST(struct party, MAX_LISTED) parties;
	u64 nr_parties;
	struct party queued_writer; /* which kept these readers from joining the others */
};

struct holding {
	struct party party;
	u64 ns;
	u64 hold_max_ns;
	u8 basis; /* enum lockstat_basis */
	struct code code; /* where it took or released the lock */
	DECLARE_LIST(struct share, MAX_LISTED) cgroups;
};

enum doing {
	DOING_UNKNOWN,
	DOING_RUNNING,
	DOING_PREEMPTED,
	DOING_ASLEEP,
	DOING_THROTTLED,
	DOING_WAITING, /* for another lock */
	DOING_DEADLOCKED,
};

/* One thing that kept the holder. */
struct activity {
	u8 doing;
	u64 ns;
	struct code code;
	const char *throttler; /* of the holder or, if that waits, of @root */
	/* If it waits: for what, and the task at the end of that chain. */
	const char *lock, *object;
	struct party root;
	u8 root_doing;
	struct code root_code;
};

/* The locks of one name, or the sleeps in one function. */
struct finding {
	const char *name;
	bool is_nameless; /* @name only tells where the lock is taken */
	const char *call; /* of a sleep, as "fsync()" */
	u8 type; /* only its kind counts */
	u64 wait_ns, spin_ns, waits, longest_ns;
	u64 stuck_tasks;
	u64 stuck_thread; /* the id of the one that has been for longest, or 0 */
	bool at_least; /* the longest began before anything was counting */
	u64 stalled_ns; /* in a history: when its worst stall began, since 1970; or 0 */
	DECLARE_LIST(struct lock_object, MAX_LISTED) objects;
	u64 nr_objects;
	DECLARE_LIST(struct waiting, MAX_LISTED) waiters;
	DECLARE_LIST(struct holding, MAX_LISTED) holders;
	u64 nr_holders;
	u64 blame_ns, unknown_ns; /* the whole of which holders have shares, and nobody's share */
	DECLARE_LIST(struct activity, MAX_LISTED) activities;
	u64 sampled_ns; /* the whole of which those are shares; 0 if they are too few to weigh */
	bool of_all_holders; /* and not of the first alone */
	bool is_guessed; /* they are mostly of a reader that may have left */
};

struct finding_list {
	struct finding all[MAX_FINDINGS];
	size_t count;
};

/* Where the time of some tasks went. Waits that have not ended count too. */
struct figures {
	u64 wait_ns; /* for locks */
	u64 spin_ns; /* the part of that on a CPU */
	u64 longest_ns;
	bool is_timed; /* the rest is known */
	u64 cpu_ns;
	u64 sleep_ns; /* uninterruptible, and not for a lock */
};

/* Of all CPUs, whatever the scope. */
struct machine_time {
	u64 busy_ns;
	u64 kernel_ns; /* of that */
};

/* The descendants that -p left out. All zeros if they did nothing to speak of. */
struct offspring {
	struct figures figures;
	const char *lock; /* for which they waited most */
};

struct findings {
	const char *host, *kernel, *time;
	const char *scope, *command; /* as in struct origin */
	u64 duration_ns;
	u64 since_ns, until_ns; /* of a span that was taken from a file; or 0 */
	bool has_stalls;
	struct figures figures;
	struct machine_time machine;
	struct offspring children;

	struct finding_list stuck, locks, sleeps; /* each worst first */
	u64 nr_locks;

	bool tells_spinlock_holders;
	bool has_user_locks;
	bool has_parking; /* a runtime's threads sleep where contention looks like idling */
	DECLARE_LIST(const char *, LOCKSTAT_NR_LOCK_TYPES) unavailable;
	u64 lost_waits;
	u64 folded_ns;
	DECLARE_LIST(const char *, MAX_REMARKS) remarks;
	const char *closer; /* a command line */
};

static inline bool finding_is_futex_queue(const struct finding *finding)
{
	const struct code *code = &finding->waiters.all->code;

	return finding->type == LOCKSTAT_TYPE_SPINLOCK && code->functions.count &&
	       !strncmp(code->functions.all[0], "futex_", strlen("futex_"));
}

static inline bool findings_are_of_history(const struct findings *findings)
{
	return findings->since_ns && !strcmp(findings->scope ?: "", ORIGIN_HISTORY);
}

#endif /* WHY_FINDINGS_H */
