// SPDX-License-Identifier: GPL-2.0
#include "model/blame.h"

const char *const basis_names[] = {
	[LOCKSTAT_BASIS_HELD] = "held",
	[LOCKSTAT_BASIS_RELEASED] = "released",
	[LOCKSTAT_BASIS_LAST_READER] = "last_reader",
	NULL,
};

struct blame blame_on_basis(const struct lockstat_blame *blame, enum lockstat_basis basis)
{
	return (struct blame){
		.ns = blame->blame_ns,
		.released_ns = basis == LOCKSTAT_BASIS_RELEASED ? blame->blame_ns : 0,
		.last_reader_ns = basis == LOCKSTAT_BASIS_LAST_READER ? blame->blame_ns : 0,
		.hold_max_ns = blame->hold_max_ns,
	};
}

void blame_add(struct blame *sum, const struct blame *part)
{
	sum->ns += part->ns;
	sum->released_ns += part->released_ns;
	sum->last_reader_ns += part->last_reader_ns;
	sum->hold_max_ns = max_u64(sum->hold_max_ns, part->hold_max_ns);
	sum->open_ns += part->open_ns;
}

u64 blame_part_ns(const struct blame *blame, enum lockstat_basis basis)
{
	if (basis == LOCKSTAT_BASIS_HELD)
		return blame->ns - blame->released_ns - blame->last_reader_ns;
	return basis == LOCKSTAT_BASIS_RELEASED ? blame->released_ns : blame->last_reader_ns;
}

enum lockstat_basis blame_main_basis(const struct blame *blame)
{
	enum lockstat_basis largest = LOCKSTAT_BASIS_HELD;

	for (int basis = 0; basis < NR_BLAME_BASES; basis++) {
		if (blame_part_ns(blame, basis) > blame_part_ns(blame, largest))
			largest = basis;
	}
	return largest;
}

const char *basis_caveat(enum lockstat_basis basis)
{
	if (basis == LOCKSTAT_BASIS_RELEASED)
		return "released by this task";
	return basis == LOCKSTAT_BASIS_LAST_READER ? "last reader to leave" : NULL;
}
