// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

#include "inquiry/look.h"
#include "inquiry/reader.h"
#include "inquiry/sampler.h"
#include "why/findings.h"

#define PERIOD_NS (12 * NSEC_PER_MSEC)
/* Looking takes at most this part of the reader's time, however many tasks wait. */
#define DUTY 10
/* A long capture is looked at ever less often, which bounds the memory that names take. */
#define LOOKS_PER_LIFETIME 1000

struct sighting {
	struct clue clue;
	/* A lock's name may still change with what the tables tell of its takers. */
	const struct lock_place *place;
	u64 address;
	u64 last_look;
};

#define WORD(pointer) ((uintptr_t)(pointer))
#define IDENTITY(clue)                                                                          \
	{                                                                                       \
		WORD((clue)->name), (clue)->type, (clue)->task.id, WORD((clue)->task.comm),     \
			WORD((clue)->path.functions), (clue)->basis, (clue)->doing,             \
			WORD((clue)->throttler), WORD((clue)->awaited),                         \
			WORD((clue)->awaited_object), (clue)->root.id, WORD((clue)->root.comm), \
			(clue)->root_doing, WORD((clue)->root_path.functions),                  \
			WORD((clue)->path.program), WORD((clue)->root_path.program)             \
	}

static int compare_sightings(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;
	const uintptr_t words[][16] = { IDENTITY(&a->clue), IDENTITY(&b->clue) };
	int order = compare_u64(WORD(a->place), WORD(b->place));

	return order					   ?:
		       compare_u64(a->address, b->address) ?:
		       memcmp(words[0], words[1], sizeof(*words));
}

static void count(struct holder_sampler *sampler, void **tree, const struct row *lock,
		  struct clue clue)
{
	bool is_one_of_a_kind = lock->place && place_needs_takers(lock->place);
	const struct sighting key = { clue, lock->place,
				      .address = is_one_of_a_kind ? lock->address : 0 };
	struct sighting *sighting = tree_get(tree, &key, sizeof(key), compare_sightings);

	sighting->clue.ns += sampler->period_ns;
	sighting->clue.count += sighting->last_look != sampler->nr_looks;
	sighting->last_look = sampler->nr_looks;
}

static void count_wait(struct holder_sampler *sampler, const struct waiter *waiter)
{
	struct clue holder = clue_of_holder(waiter);

	/* The waits are read one after another, so a cycle among young ones proves nothing. */
	if (holder.doing == DOING_DEADLOCKED)
		holder.doing = DOING_WAITING;
	if (holder.task.comm)
		count(sampler, &sampler->activities, &waiter->row, holder);
	if (waiter->row.type == LOCKSTAT_TYPE_RWSEM_READ ||
	    (waiter->row.user_stack.depth && !type_is_user(waiter->row.type)))
		count(sampler, &sampler->queues, &waiter->row, clue_of_queue(waiter));
}

void holder_sampler_init(struct holder_sampler *sampler, struct capture *capture)
{
	u64 now = monotonic_ns();

	*sampler = (struct holder_sampler){
		.capture = capture,
		.start_ns = now,
		.period_ns = PERIOD_NS,
		.seed = now,
	};
}

u64 holder_sampler_look(struct holder_sampler *sampler)
{
	struct user_stacks *stacks = &sampler->capture->names.user.stacks;
	u64 began_ns = reader_cpu_ns(), cost_ns, now;
	struct look look;

	sampler->nr_looks++;
	look_take(&look, sampler->capture);
	/* A stack that is new will be known by the next look. */
	stacks->patience_ns = 0;
	look_name(&look, sampler->capture, 0);
	stacks->patience_ns = RUNNING_PATIENCE_NS;
	for (size_t i = 0; i < look.waiters.count; i++) {
		if (look_has_in_scope(&look, &look.waiters.all[i]))
			count_wait(sampler, &look.waiters.all[i]);
	}
	look_free(&look);

	/* One look now and then loads the kernel's types or symbols, and the next ones do not. */
	cost_ns = reader_cpu_ns() - began_ns;
	now = monotonic_ns();
	sampler->period_ns = max_u64(max_u64(PERIOD_NS, DUTY * min_u64(cost_ns, sampler->cost_ns)),
				     (now - sampler->start_ns) / LOOKS_PER_LIFETIME);
	sampler->cost_ns = cost_ns;
	/* Holders that run on a timer would keep step with even looks. */
	return now + sampler->period_ns / 2 +
	       sampler->period_ns * (rand_r(&sampler->seed) % 1024) / 1024;
}

static void move_clues(struct names *names, void **tree, struct pile *pile)
{
	while (*tree) {
		struct sighting *sighting = *(struct sighting **)*tree;
		struct clue *clue = &sighting->clue;
		struct row lock = {
			.type = clue->type,
			.address = sighting->address,
			.symbol = clue->name ?: "",
			.place = sighting->place,
		};

		names_set_member(names, &lock);
		clue->name = *lock.symbol ? intern(lock.symbol) : NULL;
		clue->is_nameless = !clue->name;
		pile_add(pile, clue);
		tdelete(sighting, tree, compare_sightings);
		free(sighting);
	}
}

void holder_sampler_finish(struct holder_sampler *sampler, struct dossier *dossier)
{
	struct names *names = &sampler->capture->names;

	move_clues(names, &sampler->activities, &dossier->views[VIEW_ACTIVITIES]);
	move_clues(names, &sampler->queues, &dossier->views[VIEW_QUEUES]);
}
