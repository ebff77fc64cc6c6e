// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "why/code.h"
#include "why/parties.h"

static int by_comm(const struct clue *a, const struct clue *b)
{
	return compare_names(a->task.comm, b->task.comm);
}

static int by_thread(const struct clue *a, const struct clue *b)
{
	return compare_u64(a->task.id, b->task.id);
}

static int by_process(const struct clue *a, const struct clue *b)
{
	return compare_u64(a->pid, b->pid);
}

static int by_type(const struct clue *a, const struct clue *b)
{
	return a->type - b->type;
}

static int by_caller(const struct clue *a, const struct clue *b)
{
	return compare_names(path_start(a->path), path_start(b->path)) ?: by_type(a, b);
}

static int by_object(const struct clue *a, const struct clue *b)
{
	return compare_names(a->object, b->object);
}

static int by_cgroup(const struct clue *a, const struct clue *b)
{
	return compare_names(a->cgroup, b->cgroup);
}

static int by_basis(const struct clue *a, const struct clue *b)
{
	return a->basis - b->basis;
}

static int by_doing(const struct clue *a, const struct clue *b)
{
	return a->doing - b->doing;
}

static int by_activity(const struct clue *a, const struct clue *b)
{
	int order = by_doing(a, b) ?: compare_names(a->awaited, b->awaited);

	return order ?: a->doing == DOING_THROTTLED ? compare_names(a->throttler, b->throttler) : 0;
}

static int by_awaited_object(const struct clue *a, const struct clue *b)
{
	return compare_names(a->awaited_object, b->awaited_object);
}

static int by_root(const struct clue *a, const struct clue *b)
{
	int order = compare_names(a->root.comm, b->root.comm) ?: a->root_doing - b->root_doing;

	return order ?: compare_names(a->throttler, b->throttler);
}

/* Those for which @order sees more than zeros. */
static struct pile known(struct pile pile, clue_order *order)
{
	return pile_unlike(pile, order, (struct clue){});
}

static bool is_nearly_all(u64 part_ns, u64 whole_ns)
{
	return part_ns >= whole_ns - whole_ns / 10;
}

/* NULL unless one has most of it. */
static const char *main_comm(struct pile pile)
{
	struct pile heaviest = pile_heaviest(pile, by_comm);

	return heaviest.ns > pile.ns / 2 ? heaviest.clues->task.comm : NULL;
}

static struct lock_object object_of(struct pile waits, struct pile holds)
{
	const struct clue first = *waits.clues;

	holds = pile_unlike(pile_like(holds, by_object, first), by_basis,
			    (struct clue){ .basis = LOCKSTAT_BASIS_READERS });
	return (struct lock_object){ first.object, waits.ns, main_comm(waits), main_comm(holds) };
}

void find_objects(struct finding *finding, const struct dossier *own)
{
	struct piles objects = pile_split(known(own->views[VIEW_OBJECTS], by_object), by_object);

	finding->nr_objects = objects.count;
	for (size_t i = 0; i < objects.count && !LIST_IS_FULL(&finding->objects); i++)
		*LIST_ADD(&finding->objects) =
			object_of(objects.all[i], own->views[VIEW_HOLDER_TASKS]);
	free(objects.all);
}

/* @tasks may have folded, so a task stands for its name only if it accounts for @ns too. */
static struct party party_of(const char *comm, u64 ns, struct pile tasks)
{
	struct pile own = pile_like(tasks, by_comm, (struct clue){ .task.comm = comm });
	struct pile with_ids = known(own, by_thread), process;
	struct piles threads = pile_split(with_ids, by_thread);
	struct party party = { .comm = comm };

	/* Sleeps that have ended are known by name alone, and may be those of any number of tasks. */
	if (with_ids.count == own.count)
		party.count = threads.count;
	ns = max_u64(ns, own.ns);
	if (threads.count && is_nearly_all(threads.all[0].ns, ns))
		party.id = threads.all[0].clues->task.id;
	process = pile_heaviest(own, by_process);
	if (process.count && is_nearly_all(process.ns, ns))
		party.pid = process.clues->pid;
	free(threads.all);
	return party;
}

static struct party party_in(const struct dossier *own, enum view_id view, struct pile named,
			     struct pile tasks)
{
	struct party party = party_of(named.clues->task.comm, named.ns, tasks);

	if (own->folded_views & BIT(view))
		party.count = 0;
	return party;
}

static struct party queued_writer(struct pile queues, const struct clue *reader)
{
	struct pile own = pile_like(queues, by_caller, *reader);
	struct pile writer = pile_heaviest(known(own, by_comm), by_comm);

	if (!writer.count || writer.ns < own.ns / 4)
		return (struct party){};
	return party_of(writer.clues->task.comm, 0, writer);
}

static struct waiting waiting_of(struct pile waits, const struct dossier *own)
{
	const struct clue first = *waits.clues;
	struct pile tasks = pile_like(own->views[VIEW_WAITER_TASKS], by_type, first);
	struct waiting waiting = { first.type, waits.ns, .code = common_code_of(waits) };
	struct piles comms = pile_split(known(waits, by_comm), by_comm);
	u64 named_ns = 0;

	for (size_t i = 0; i < comms.count && !LIST_IS_FULL(&waiting.parties); i++) {
		/* A smaller one may have none of the code that the others share. */
		if (i && comms.all[i].ns < waits.ns / 10)
			break;
		*LIST_ADD(&waiting.parties) = party_in(own, VIEW_WAITER_TASKS, comms.all[i], tasks);
		named_ns += comms.all[i].ns;
	}
	waiting.nr_parties =
		is_nearly_all(named_ns, waits.ns) ? waiting.parties.count : comms.count;
	waiting.queued_writer = queued_writer(own->views[VIEW_QUEUES], &first);
	waiting.code.program =
		waiting.code.program ?:
			program_of(pile_like(own->views[VIEW_QUEUES], by_caller, first));
	free(comms.all);
	return waiting;
}

void find_waiters(struct finding *finding, const struct dossier *own)
{
	struct piles callers = pile_split(own->views[VIEW_WAITERS], by_caller);

	for (size_t i = 0; i < callers.count && !LIST_IS_FULL(&finding->waiters); i++)
		*LIST_ADD(&finding->waiters) = waiting_of(callers.all[i], own);
	free(callers.all);
}

static struct holding holding_of(struct pile holds, const struct dossier *own)
{
	struct holding holding = {
		.party = party_in(own, VIEW_HOLDER_TASKS, holds, own->views[VIEW_HOLDER_TASKS]),
		.ns = holds.ns,
		.hold_max_ns = pile_sum(holds).longest_ns,
	};
	struct piles cgroups;

	holding.basis = pile_heaviest(holds, by_basis).clues->basis;
	holding.code = code_of(pile_like(holds, by_doing, (struct clue){}), NULL);
	cgroups = pile_split(known(holds, by_cgroup), by_cgroup);
	for (size_t i = 0; i < cgroups.count && !LIST_IS_FULL(&holding.cgroups); i++)
		*LIST_ADD(&holding.cgroups) =
			(struct share){ cgroups.all[i].clues->cgroup, cgroups.all[i].ns };
	free(cgroups.all);
	return holding;
}

static void find_root(struct activity *activity, struct pile waits)
{
	struct pile object = pile_heaviest(waits, by_awaited_object), roots = {}, same;

	if (object.ns > waits.ns / 2)
		activity->object = object.clues->awaited_object;
	same = pile_heaviest(waits, by_root);
	if (!same.clues->root.comm || same.ns < waits.ns / 3)
		return;
	for_each_clue(clue, same)
		pile_add(&roots, &(struct clue){ .task = clue->root,
						 .path = clue->root_path,
						 .ns = clue->ns });
	activity->root = party_of(same.clues->root.comm, 0, roots);
	activity->root_doing = same.clues->root_doing;
	activity->root_code = code_of(roots, NULL);
	activity->throttler = same.clues->throttler;
	free(roots.clues);
}

static struct activity activity_of(struct pile sightings, const char *taker)
{
	struct activity activity = {
		.doing = sightings.clues->doing,
		.ns = sightings.ns,
		.code = code_of(sightings, taker),
		.lock = sightings.clues->awaited,
	};

	if (activity.doing == DOING_THROTTLED)
		activity.throttler = sightings.clues->throttler;
	if (activity.doing >= DOING_WAITING)
		find_root(&activity, sightings);
	return activity;
}

static const char *taker_of(const struct finding *finding)
{
	const struct code *held = &finding->holders.all[0].code;

	return held->functions.count ? held->functions.all[0] :
				       finding->waiters.all[0].code.functions.all[0];
}

/* The last reader to enter is worth telling of only where the blame names it too. */
static struct pile of_holders(const struct finding *finding, struct pile clues)
{
	const struct clue first = { .task.comm = finding->holders.all[0].party.comm };

	clues = known(clues, by_doing);
	if (!finding->of_all_holders)
		return pile_like(clues, by_comm, first);
	return pile_unlike(clues, by_basis, (struct clue){ .basis = LOCKSTAT_BASIS_READERS });
}

static void find_activities(struct finding *finding, const struct dossier *own)
{
	struct pile sightings;
	struct piles activities;

	finding->of_all_holders =
		finding->holders.all[0].ns < (finding->blame_ns - finding->unknown_ns) / 2;
	sightings = of_holders(finding, own->views[VIEW_ACTIVITIES]);
	if (pile_sum(sightings).count >= MIN_SIGHTINGS)
		finding->sampled_ns = sightings.ns;
	/* Short waits slip between the looks, but the rows tell where a holder was off its CPU. */
	if (!sightings.count)
		sightings = of_holders(finding, own->views[VIEW_HOLDERS]);
	finding->is_guessed = sightings.count && pile_heaviest(sightings, by_basis).clues->basis ==
							 LOCKSTAT_BASIS_READERS;

	activities = pile_split(sightings, by_activity);
	for (size_t i = 0; i < activities.count && !LIST_IS_FULL(&finding->activities); i++)
		*LIST_ADD(&finding->activities) = activity_of(activities.all[i], taker_of(finding));
	free(activities.all);
}

void find_holders(struct finding *finding, const struct dossier *own)
{
	struct pile all = own->views[VIEW_HOLDERS], named = known(all, by_comm);
	struct piles comms = pile_split(named, by_comm);

	finding->blame_ns = all.ns;
	finding->unknown_ns = all.ns - named.ns;
	finding->nr_holders = comms.count;
	for (size_t i = 0; i < comms.count && !LIST_IS_FULL(&finding->holders); i++)
		*LIST_ADD(&finding->holders) = holding_of(comms.all[i], own);
	free(comms.all);
	if (finding->holders.count)
		find_activities(finding, own);
}
