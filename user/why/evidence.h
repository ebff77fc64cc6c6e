/* SPDX-License-Identifier: GPL-2.0 */
/* What was measured, as clues. It is the same from a capture's many tables or from a saved one. */
#ifndef WHY_EVIDENCE_H
#define WHY_EVIDENCE_H

#include "model/interval.h"
#include "why/clue.h"

/* Each tells of the same waits. Those with few keys stay exact while the others fold. */
enum view_id {
	VIEW_WAITERS, /* by name, code and comm; it ranks the locks */
	VIEW_WAITER_TASKS,
	VIEW_OBJECTS,
	VIEW_HOLDERS, /* by comm, cgroup and code, weighed by blame */
	VIEW_HOLDER_TASKS,
	/* The rest come from looks at the open waits. */
	VIEW_ACTIVITIES,
	VIEW_QUEUES, /* a waiter's path, and the queued writer ahead of it, if any */
	NR_VIEWS,
};

#define HOLDER_VIEWS (BIT(VIEW_HOLDERS) | BIT(VIEW_HOLDER_TASKS))
#define NR_TABLE_VIEWS VIEW_ACTIVITIES
#define TABLE_VIEWS (BIT(NR_TABLE_VIEWS) - 1)

struct dossier {
	struct pile views[NR_VIEWS];
	u32 folded_views; /* their tasks and objects are more than they have */
};

struct evidence {
	struct dossier locks;
	struct dossier stuck;
	struct dossier sleeps; /* the name is that of a function */
	u64 folded_ns, folded_spin_ns; /* of locks, and in no clue */
	u64 folded_idle_ns; /* likewise, of AMBIGUOUS_TYPES */
	u64 folded_sleep_ns;
};

/* A holder's activity, but for its weight. The task has no comm if no holder is known. */
struct clue clue_of_holder(const struct waiter *waiter);
/* Likewise for VIEW_QUEUES. */
struct clue clue_of_queue(const struct waiter *waiter);

/* Adds the rows of @result to those of the set of @views for which it has keys. */
void evidence_add_rows(struct evidence *evidence, const struct result *result, u32 views);
/* Adds the waits that are in no row. The holders of the stuck ones are left out unless asked. */
void evidence_add_hangs(struct evidence *evidence, const struct hangs *hangs, bool with_holders);
/* Adds who holds the lock of a stuck @waiter, and what it is doing. */
void evidence_add_stuck_holder(struct evidence *evidence, const struct waiter *waiter, u64 ns);
/*
 * After the rows and the hangs: adds what the holder of @stall was doing. @lasts says that it had not
 * ended with the result.
 */
void evidence_add_stall(struct evidence *evidence, const struct stall *stall, bool lasts);
/* @row has a stack, a thread, figures and perhaps an object. */
void evidence_add_sleep(struct evidence *evidence, const struct row *row, bool at_least);
void evidence_free(struct evidence *evidence);

#endif /* WHY_EVIDENCE_H */
