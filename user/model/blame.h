/* SPDX-License-Identifier: GPL-2.0 */
/* A holder's part in some waits, and how well it is known to have held the lock. */
#ifndef MODEL_BLAME_H
#define MODEL_BLAME_H

#include <lockstat.h>
#include <stdint.h>

#include "util/util.h"

/* Those that a wait which has ended can have. */
#define NR_BLAME_BASES (LOCKSTAT_BASIS_LAST_READER + 1)

struct blame {
	u64 ns;
	u64 released_ns; /* of @ns */
	u64 last_reader_ns; /* likewise */
	u64 hold_max_ns; /* 0 if it is unknown */
	int64_t open_ns; /* to add to @ns, as in struct stats */
};

/* By enum lockstat_basis, for programs, up to a NULL. */
extern const char *const basis_names[];

struct blame blame_on_basis(const struct lockstat_blame *blame, enum lockstat_basis basis);
void blame_add(struct blame *sum, const struct blame *part);
u64 blame_part_ns(const struct blame *blame, enum lockstat_basis basis);
/* That of the largest part. */
enum lockstat_basis blame_main_basis(const struct blame *blame);
/* What follows a holder's name, for people; NULL if it is known to have held the lock. */
const char *basis_caveat(enum lockstat_basis basis);

#endif /* MODEL_BLAME_H */
