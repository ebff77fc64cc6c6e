/* SPDX-License-Identifier: GPL-2.0 */
/* Between cgroup v2 ids and paths. Paths are relative to where the hierarchy is mounted. */
#ifndef NAMES_CGROUPS_H
#define NAMES_CGROUPS_H

#include "util/parse.h"

struct cgroup_ids {
	u64 *ids;
	size_t count;
};

/* Adds those of one argument of -G. An unknown cgroup is a usage error. */
void cgroups_find(struct cgroup_ids *found, const char *argument);

/* Notes the cgroups that exist now. Those noted before keep their paths once removed. */
void cgroups_scan(void);
/* Interned. Where there is no path, a label in parentheses. */
const char *cgroup_path(u64 id);

#endif /* NAMES_CGROUPS_H */
