/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that -G names. Each may be in another hierarchy. */
#ifndef SYMBOLS_CGROUP_SCOPE_H
#define SYMBOLS_CGROUP_SCOPE_H

#include <lockstat.h>

#include "util/list.h"

struct cgroup_ids {
	u64 ids[LOCKSTAT_MAX_CGROUPS];
	const char *paths[LOCKSTAT_MAX_CGROUPS]; /* as the user has them */
	const char *directories[LOCKSTAT_MAX_CGROUPS];
	size_t count;
};

/* Adds those of one argument of -G. An unknown cgroup is a usage error. */
void cgroups_find(struct cgroup_ids *found, const char *argument);
bool cgroup_was_removed(const struct cgroup_ids *found, size_t index);
/*
 * Adds the threads in them and below, and returns whether that was all of them.
 * /proc/PID/cgroup would wait for cgroup_mutex.
 */
bool cgroups_list_threads(const struct cgroup_ids *found, struct id_list *threads);

#endif /* SYMBOLS_CGROUP_SCOPE_H */
