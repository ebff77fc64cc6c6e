/* SPDX-License-Identifier: GPL-2.0 */
/* Between the ids of cgroups and their paths, which are as /proc/PID/cgroup shows them to us. */
#ifndef SYMBOLS_CGROUPS_H
#define SYMBOLS_CGROUPS_H

#include "symbols/hierarchies.h"
#include "util/deputy.h"

/* 0 if @directory is no cgroup of @hierarchy. */
u64 cgroup_of_directory(struct hierarchy *hierarchy, const char *directory);
/* Whether a path from the module, which begins at the hierarchy's root, is ours too. */
bool cgroup_has_kernel_path(u64 id, const char *path);

/*
 * A directory cannot be listed while a mkdir there waits for cgroup_mutex, so every walk is a
 * deputy's errand. As deputy_send(), with @hierarchy_id as the errand's number.
 */
bool cgroups_send_walker(void (*run)(const struct errand *errand), u32 hierarchy_id,
			 const char *directory, void (*take)(const char *text, void *context),
			 void *context);
void cgroups_dismiss_walker(void);

/* Notes the cgroups that exist now. Those noted before keep their paths once removed. */
void cgroups_scan(void);
/* Whether the last scan had to give up. */
bool cgroups_scan_stalled(void);
/* Scans, and from now on this one's hierarchy too. Returns whether it is still known to exist. */
bool cgroups_scan_for(u64 id);
/* Before a sweep: keeps the paths, but forgets the cgroups that were removed a while ago. */
void cgroups_keep_recent(void);
/* Transient. Where there is no path, a label in parentheses. */
const char *cgroup_path(u64 id);
/* For a process that must neither fork nor wait during a stall. Names then need a catalog. */
void cgroups_never_scan(void);

#endif /* SYMBOLS_CGROUPS_H */
