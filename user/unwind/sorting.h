/* SPDX-License-Identifier: GPL-2.0 */
/* What a stack waits for. Neither the futex operation nor its value tells that; the functions do. */
#ifndef UNWIND_SORTING_H
#define UNWIND_SORTING_H

#include "unwind/walk.h"

struct sorting {
	size_t first; /* the step of the code that asked for a user lock, or released it */
	/* Of a wait for a futex. */
	struct lockstat_verdict verdict; /* only its type, flags and offsets */
	const char *runtime; /* NULL, or the one that parks a thread here for whatever reason */
};

struct sorting sort_walk(const struct walk *walk);

#endif /* UNWIND_SORTING_H */
