// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "util/list.h"
#include "why/idling.h"

#define DOUBTFUL_TYPES (AMBIGUOUS_TYPES | BIT(LOCKSTAT_TYPE_CONDVAR))
/* A backend sleeps there only for a lightweight lock, or for the one that does its work meanwhile. */
#define POSTGRESQL_LOCK TAKER_PREFIX "PGSemaphoreLock"
#define TURNS_FRACTION 4

static bool is_doubtful(const struct clue *clue)
{
	return DOUBTFUL_TYPES & BIT(clue->type);
}

/* Those who wait for a lock also release it, unlike those who wait for work. */
static bool is_taken_in_turns(const struct dossier *dossier, const struct clue *lock)
{
	struct pile waits = pile_like(dossier->views[VIEW_WAITER_TASKS], clues_by_name, *lock);
	struct pile holds = pile_like(dossier->views[VIEW_HOLDER_TASKS], clues_by_name, *lock);
	struct id_list waiters = {};
	u64 ns = 0;

	for_each_clue(wait, waits)
		APPEND(waiters.ids, waiters.count, wait->task.id);
	ids_sort(&waiters);
	for_each_clue(hold, holds) {
		if (hold->task.id &&
		    (sorted_ids_have(&waiters, hold->task.id) ||
		     (hold->type == LOCKSTAT_TYPE_FUTEX && hold->basis == LOCKSTAT_BASIS_HELD)))
			ns += hold->ns;
	}
	free(waiters.ids);
	return ns && ns >= waits.ns / TURNS_FRACTION;
}

static bool is_lock(const struct evidence *evidence, const struct clue *lock)
{
	return lock->type != LOCKSTAT_TYPE_CONDVAR &&
	       (!compare_names(lock->name, POSTGRESQL_LOCK) ||
		is_taken_in_turns(&evidence->locks, lock) ||
		is_taken_in_turns(&evidence->stuck, lock));
}

static void drop_from(struct dossier *dossier, const struct clue *lock)
{
	for (int view = 0; view < NR_VIEWS; view++)
		dossier->views[view] = pile_unlike(dossier->views[view], clues_by_name, *lock);
}

struct clue evidence_drop_idling(struct evidence *evidence)
{
	struct clue sum = { .ns = evidence->folded_idle_ns };
	struct pile doubtful = {};
	struct piles names;

	for_each_clue(clue, evidence->locks.views[VIEW_WAITERS]) {
		if (is_doubtful(clue))
			pile_add(&doubtful, clue);
	}
	for_each_clue(clue, evidence->stuck.views[VIEW_WAITERS]) {
		if (is_doubtful(clue))
			pile_add(&doubtful, clue);
	}
	names = pile_split(doubtful, clues_by_name);
	for (size_t i = 0; i < names.count; i++) {
		const struct clue *lock = names.all[i].clues;

		if (is_lock(evidence, lock))
			continue;
		drop_from(&evidence->locks, lock);
		drop_from(&evidence->stuck, lock);
		sum.name = sum.name ?: lock->name;
		sum.ns += names.all[i].ns;
	}
	free(names.all);
	free(doubtful.clues);
	return sum;
}
