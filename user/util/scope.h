/* SPDX-License-Identifier: GPL-2.0 */
/* What to measure, and for how long. */
#ifndef UTIL_SCOPE_H
#define UTIL_SCOPE_H

#include "util/list.h"

struct scope {
	bool all_cpus;
	struct id_list cpus;
	struct id_list processes;
	bool children; /* the descendants of @processes too, present and future */
	struct id_list threads;
	struct word_list comms; /* each at most as long as the kernel keeps a task's name */
	struct word_list cgroups; /* each argument of -G as given, since a path may hold commas */
	u64 duration_ns; /* 0 for no limit */
	u64 interval_ns; /* 0 for one result at the end */
	char **command; /* NULL for none */
};

/* Whether any of it was given. */
bool scope_is_set(const struct scope *scope);
/* Whether it is the command and its descendants, or the command only sets the duration. */
bool scope_is_command(const struct scope *scope);
/* A usage error if its parts conflict, or if a CPU or task does not exist. */
void scope_check(const struct scope *scope);

#endif /* UTIL_SCOPE_H */
