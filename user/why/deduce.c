// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "why/deduce.h"
#include "why/idling.h"
#include "why/parties.h"
#include "why/phrases.h"

#define NOTABLE_FRACTION 2
#define CAUSE_FRACTION 10

static int by_lock(const struct clue *a, const struct clue *b)
{
	int order = compare_names(a->name, b->name) ?: a->is_nameless - b->is_nameless;

	return order				       ?:
		       compare_names(a->call, b->call) ?:
		       compare_u64(type_kind(a->type), type_kind(b->type));
}

static int longest_stuck_thread(struct pile waits)
{
	const struct clue *oldest = NULL;

	for_each_clue(clue, waits) {
		if (clue->stuck_tasks && (!oldest || clue->longest_ns > oldest->longest_ns))
			oldest = clue;
	}
	return oldest ? oldest->task.id : 0;
}

/* @waits are those of VIEW_WAITERS for one lock. */
static void describe(struct finding *finding, const struct dossier *all, struct pile waits)
{
	const struct clue lock = *waits.clues, sum = pile_sum(waits);
	struct dossier own = { .folded_views = all->folded_views };

	for (int view = 0; view < NR_VIEWS; view++)
		own.views[view] =
			view == VIEW_WAITERS ? waits : pile_like(all->views[view], by_lock, lock);
	*finding = (struct finding){
		.name = lock.name,
		.call = lock.call,
		.is_nameless = lock.is_nameless,
		.type = type_kind(lock.type),
		.wait_ns = sum.ns,
		.spin_ns = sum.spin_ns,
		.waits = sum.count,
		.longest_ns = sum.longest_ns,
		.stuck_tasks = sum.stuck_tasks,
		.stuck_thread = longest_stuck_thread(waits),
		.at_least = sum.at_least,
	};
	find_objects(finding, &own);
	find_waiters(finding, &own);
	find_holders(finding, &own);
}

/* Those in which tasks are stuck go first. Returns how many there are in all. */
static size_t rank(struct finding_list *list, const struct dossier *dossier)
{
	struct piles locks = pile_split(dossier->views[VIEW_WAITERS], by_lock);

	for (int stuck = 1; stuck >= 0; stuck--) {
		for (size_t i = 0; i < locks.count && !LIST_IS_FULL(list); i++) {
			if (!!pile_sum(locks.all[i]).stuck_tasks == stuck)
				describe(LIST_ADD(list), dossier, locks.all[i]);
		}
	}
	free(locks.all);
	return locks.count;
}

/* Whoever sleeps on a user lock or wakes its waiters takes that queue's lock, so it is no cause. */
static void put_causes_first(struct finding_list *list)
{
	for (struct finding *queue = list->all; queue + 1 < list->all + list->count; queue++) {
		const struct finding effect = *queue, *next = queue + 1;

		if (!finding_is_futex_queue(queue) || !type_is_user(next->type) ||
		    next->type == LOCKSTAT_TYPE_FILE_LOCK ||
		    next->wait_ns < queue->wait_ns / CAUSE_FRACTION)
			continue;
		queue[0] = *next;
		queue[1] = effect;
	}
}

static int by_hold(const struct clue *a, const struct clue *b)
{
	return by_lock(a, b) ?: compare_u64(a->task.id, b->task.id);
}

/* One that sleeps is best told as it is now. One that can run comes and goes on its CPU. */
static void weigh_runnable_holders(struct pile *now, struct pile sightings)
{
	struct piles holds = pile_split(*now, by_hold);
	struct pile weighed = {};

	for (size_t i = 0; i < holds.count; i++) {
		const struct clue *holder = holds.all[i].clues;
		struct pile clues = {};

		if (i < MAX_FINDINGS * MAX_LISTED && holder->task.id &&
		    (holder->doing == DOING_RUNNING || holder->doing == DOING_PREEMPTED ||
		     holder->doing == DOING_THROTTLED))
			clues = pile_like(sightings, by_hold, *holder);
		if (pile_sum(clues).count < MIN_SIGHTINGS)
			clues = holds.all[i];
		for_each_clue(clue, clues)
			pile_add(&weighed, clue);
	}
	free(holds.all);
	free(now->clues);
	*now = weighed;
}

static void remark_on_idling(struct findings *findings, const struct clue *idling)
{
	if (!idling->ns || idling->ns < findings->duration_ns / NOTABLE_FRACTION)
		return;
	findings_remark(
		findings,
		intern_format(
			"%s on semaphores and futexes is left out, as it may be waiting for work%s%s",
			say_time(idling->ns), idling->name ? "; -U shows it, led by " : "",
			idling->name ?: ""));
}

void findings_deduce(struct findings *findings, struct evidence *evidence)
{
	const struct clue idling = evidence_drop_idling(evidence);
	struct clue ended = pile_sum(evidence->locks.views[VIEW_WAITERS]);
	struct clue stuck = pile_sum(evidence->stuck.views[VIEW_WAITERS]);
	struct figures *figures = &findings->figures;

	figures->wait_ns = ended.ns + stuck.ns + evidence->folded_ns;
	figures->spin_ns = ended.spin_ns + stuck.spin_ns + evidence->folded_spin_ns;
	figures->longest_ns = max_u64(ended.longest_ns, stuck.longest_ns);
	figures->sleep_ns = evidence->sleeps.views[VIEW_WAITERS].ns + evidence->folded_sleep_ns;
	findings->folded_ns = evidence->folded_ns;
	weigh_runnable_holders(&evidence->stuck.views[VIEW_ACTIVITIES],
			       evidence->locks.views[VIEW_ACTIVITIES]);
	rank(&findings->stuck, &evidence->stuck);
	rank(&findings->sleeps, &evidence->sleeps);
	findings->nr_locks = rank(&findings->locks, &evidence->locks);
	put_causes_first(&findings->locks);
	remark_on_idling(findings, &idling);
}

void findings_remark(struct findings *findings, const char *remark)
{
	if (!remark || LIST_IS_FULL(&findings->remarks))
		return;
	remark = intern(remark);
	for_each_listed(other, &findings->remarks) {
		if (*other == remark)
			return;
	}
	*LIST_ADD(&findings->remarks) = remark;
}

void findings_init(struct findings *findings, const struct result *result)
{
	const char *time = origin_time_text(&result->origin);

	*findings = (struct findings){
		.host = result->host,
		.kernel = result->kernel,
		.time = time ? intern(time) : NULL,
		.scope = result->origin.scope,
		.command = result->origin.command,
		.duration_ns = result->duration_ns,
		.since_ns = result->origin.since_ns,
		.until_ns = result->origin.since_ns ? result->origin.time_ns : 0,
		.has_user_locks = result->types & USER_TYPES,
		.lost_waits = result_lost_waits(result),
	};
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (coverage_is_blind(result->coverage[type]))
			*LIST_ADD(&findings->unavailable) = type_name(type);
	}
	findings_remark(findings, result->hangs.doubt);
	for (size_t i = 0; i < result->nr_remarks; i++)
		findings_remark(findings, result->remarks[i]);
}
