// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "why/clue.h"

int compare_names(const char *a, const char *b)
{
	return a && b && a != b ? strcmp(a, b) : !!a - !!b;
}

int clues_by_name(const struct clue *a, const struct clue *b)
{
	return compare_names(a->name, b->name) ?:
						 compare_u64(type_kind(a->type), type_kind(b->type));
}

void pile_add(struct pile *pile, const struct clue *clue)
{
	APPEND(pile->clues, pile->count, *clue);
	pile->ns += clue->ns;
}

static int in_order(const void *a, const void *b, void *order)
{
	return (*(clue_order **)order)(a, b);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct pile *a = left, *b = right;

	return compare_u64(b->ns, a->ns) ?: (a->clues > b->clues) - (a->clues < b->clues);
}

struct piles pile_split(struct pile pile, clue_order *order)
{
	struct piles piles = {};

	if (!pile.count)
		return piles;
	qsort_r(pile.clues, pile.count, sizeof(*pile.clues), in_order, &order);
	for_each_clue(clue, pile) {
		if (!piles.count || order(clue - 1, clue))
			APPEND(piles.all, piles.count, (struct pile){ .clues = clue });
		piles.all[piles.count - 1].count++;
		piles.all[piles.count - 1].ns += clue->ns;
	}
	if (piles.count)
		qsort(piles.all, piles.count, sizeof(*piles.all), heaviest_first);
	return piles;
}

struct pile pile_heaviest(struct pile pile, clue_order *order)
{
	struct piles piles = pile_split(pile, order);

	if (piles.count)
		pile = piles.all[0];
	free(piles.all);
	return pile;
}

static struct pile select_clues(struct pile pile, clue_order *order, const struct clue *like,
				bool equal)
{
	struct pile chosen = { .clues = pile.clues };

	for_each_clue(clue, pile) {
		struct clue moved;

		if (!order(clue, like) != equal)
			continue;
		moved = *clue;
		*clue = chosen.clues[chosen.count];
		chosen.clues[chosen.count++] = moved;
		chosen.ns += moved.ns;
	}
	return chosen;
}

struct pile pile_like(struct pile pile, clue_order *order, struct clue like)
{
	return select_clues(pile, order, &like, true);
}

struct pile pile_unlike(struct pile pile, clue_order *order, struct clue like)
{
	return select_clues(pile, order, &like, false);
}

struct clue pile_sum(struct pile pile)
{
	struct clue sum = { .ns = pile.ns };

	for_each_clue(clue, pile) {
		sum.spin_ns += clue->spin_ns;
		sum.count += clue->count;
		sum.stuck_tasks += clue->stuck_tasks;
		sum.longest_ns = max_u64(sum.longest_ns, clue->longest_ns);
		sum.at_least |= clue->at_least;
	}
	return sum;
}
