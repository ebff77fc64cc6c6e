/* SPDX-License-Identifier: GPL-2.0 */
/* Clues, which are weighed facts about a lock, and piles of them that can be split. */
#ifndef WHY_CLUE_H
#define WHY_CLUE_H

#include "model/row.h"

/* The functions of a stack that tell a person something; see why/code.h. It is interned. */
struct path {
	const char *const *functions;
	size_t depth;
	const char *program; /* of a kernel stack: the program's function below it, if known */
};

/* What does not apply is zero. Its texts are interned, so equal ones have one address. */
struct clue {
	const char *name;
	bool is_nameless;
	u8 type;
	const char *call; /* the system call of a sleep, which is part of its name */
	const char *object;

	/* Of the waiter or of the holder, as the view has it. */
	struct task task;
	int pid;
	const char *cgroup;
	struct path path;

	u8 basis; /* enum lockstat_basis */
	u8 doing; /* enum doing; of a holder with a @path, unknown if it took or released there */
	const char *throttler;
	const char *awaited, *awaited_object;
	struct task root;
	u8 root_doing;
	struct path root_path;

	u64 ns; /* its weight */
	u64 spin_ns;
	u64 count; /* of waits, or of sightings */
	u64 longest_ns;
	u64 stuck_tasks;
	bool at_least;
};

/* Part of an array of clues. */
struct pile {
	struct clue *clues;
	size_t count;
	u64 ns;
};

struct piles {
	struct pile *all; /* allocated */
	size_t count;
};

typedef int clue_order(const struct clue *a, const struct clue *b);

/* NULL comes first. */
int compare_names(const char *a, const char *b);

/* By the lock's name and kind. */
int clues_by_name(const struct clue *a, const struct clue *b);

/* Only for a pile that owns its array. */
void pile_add(struct pile *pile, const struct clue *clue);
/* The rest reorder the clues of @pile, and so spoil any piles that were taken from it before. */
struct piles pile_split(struct pile pile, clue_order *order); /* heaviest first */
/* The first of those; empty if @pile is. */
struct pile pile_heaviest(struct pile pile, clue_order *order);
/* Those that @order finds equal to @like, or those that it does not. */
struct pile pile_like(struct pile pile, clue_order *order, struct clue like);
struct pile pile_unlike(struct pile pile, clue_order *order, struct clue like);
/* A clue with nothing but their figures. */
struct clue pile_sum(struct pile pile);

#define for_each_clue(at, pile) \
	for (struct clue * (at) = (pile).clues; (at) && (at) < (pile).clues + (pile).count; (at)++)

#endif /* WHY_CLUE_H */
