/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of names that stay the same from one boot, or build, to the next. */
#ifndef MODEL_STABLE_H
#define MODEL_STABLE_H

#include "model/result.h"

#define UNNAMED_LABEL "(unnamed)"
/* An object of this name is followed by its inode number. */
#define SHARED_MEMORY_LABEL "shared memory"

/* "function.isra.0+0x1c" gives "function". */
const char *stable_function(const char *symbol);
/* Also without C++'s parameters. A frame of a program that has no symbols keeps its offset. */
const char *short_function(const char *symbol);
/* "variable+0x40" gives "variable". */
const char *stable_lock(const char *symbol);
/* "nginx[812]" gives "nginx", and the port that a client was given becomes "*". Paths stay. */
const char *stable_object(const char *object);

/*
 * Zeroes addresses and task ids, and makes names and objects stable. Regrouping then merges the
 * rows with equal names, and row_compare() matches them with those of another such result.
 */
void result_keep_stable_names(struct result *result);

#endif /* MODEL_STABLE_H */
