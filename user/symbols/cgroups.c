// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <ftw.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "symbols/cgroups.h"
#include "symbols/mount_views.h"
#include "util/transient.h"

#define MAX_OPEN_DIRECTORIES 16
/* How long the waits of a removed cgroup may still be on their way to us. */
#define GRACE_NS (10 * NSEC_PER_SEC)

struct cgroup {
	u64 id;
	const char *path;
	u64 seen_ns;
	struct cgroup *next;
};

/* Each is in both. */
static struct {
	void *tree;
	struct cgroup *list;
	u64 scanned_ns;
	u64 scanned_whole_ns;
	bool never_scans;
} known;

static struct deputy walker;
/* In the deputy. It is global because nftw() passes no argument. */
static const struct errand *scanning;

static u64 id_in_v2(const char *directory)
{
	struct file_handle *handle = zalloc(sizeof(*handle) + sizeof(u64));
	int mount_id;
	u64 id = 0;

	handle->handle_bytes = sizeof(id);
	if (!name_to_handle_at(AT_FDCWD, directory, handle, &mount_id, AT_SYMLINK_FOLLOW))
		memcpy(&id, handle->f_handle, sizeof(id));
	free(handle);
	return id;
}

u64 cgroup_of_directory(struct hierarchy *hierarchy, const char *directory)
{
	struct stat status, top;

	if (stat(directory, &status) || !S_ISDIR(status.st_mode) ||
	    !hierarchy_is_mounted(hierarchy) || stat(hierarchy->point, &top) ||
	    status.st_dev != top.st_dev)
		return 0;
	return hierarchy->facts.id ? LOCKSTAT_CGROUP_V1(hierarchy->facts.id, status.st_ino) :
				     id_in_v2(directory);
}

bool cgroup_has_kernel_path(u64 id, const char *path)
{
	struct hierarchy *hierarchy = hierarchy_of_cgroup(id);
	struct stat top;

	/* Under v1 a container has no cgroup namespace to be told by. */
	if (!hierarchy || !hierarchy_is_mounted(hierarchy))
		return in_first_cgroup_namespace() &&
		       (!LOCKSTAT_CGROUP_HIERARCHY(id) || in_first_pid_namespace());
	if (*hierarchy->top)
		return path_below(hierarchy->top, path);
	return !stat(hierarchy->point, &top) && top.st_ino == ROOT_CGROUP_INODE;
}

bool cgroups_send_walker(void (*run)(const struct errand *errand), u32 hierarchy_id,
			 const char *directory, void (*take)(const char *text, void *context),
			 void *context)
{
	struct errand errand = { .run = run, .number = hierarchy_id };

	snprintf(errand.path, sizeof(errand.path), "%s", directory);
	return deputy_send(&walker, &errand, take, context);
}

void cgroups_dismiss_walker(void)
{
	deputy_close(&walker);
}

/* Its id, and at once its path below the mount point. */
static int tell_cgroup(const char *directory, const struct stat *status, int type, struct FTW *walk)
{
	u32 hierarchy_id = scanning->number;
	char *text;

	if (type != FTW_D && type != FTW_DNR)
		return 0;
	text = format_string("%llu%s",
			     hierarchy_id ? LOCKSTAT_CGROUP_V1(hierarchy_id, status->st_ino) :
					    id_in_v2(directory),
			     walk->level ? directory + strlen(scanning->path) : "");
	deputy_tell(text);
	free(text);
	return 0;
}

static void tell_cgroups(const struct errand *errand)
{
	scanning = errand;
	nftw(errand->path, tell_cgroup, MAX_OPEN_DIRECTORIES, FTW_PHYS | FTW_MOUNT);
}

static void note_cgroup(const char *text, void *context)
{
	const struct hierarchy *hierarchy = context;
	struct cgroup key = {}, *cgroup;
	char *rest;

	key.id = strtoull(text, &rest, 10);
	cgroup = tree_get(&known.tree, &key, sizeof(key), compare_leading_u64);
	if (!cgroup->path) {
		cgroup->next = known.list;
		known.list = cgroup;
	}
	/* Each time, since one of v1 can be renamed. */
	cgroup->path =
		transient_format("%s%s", hierarchy->top, *hierarchy->top || *rest ? rest : "/");
	cgroup->seen_ns = known.scanned_ns;
}

void cgroups_never_scan(void)
{
	known.never_scans = true;
}

void cgroups_scan(void)
{
	bool is_whole = true;

	if (known.never_scans)
		return;
	known.scanned_ns = monotonic_ns();
	for_each_hierarchy(hierarchy) {
		if (hierarchy->is_scanned && hierarchy_is_mounted(hierarchy))
			is_whole &= cgroups_send_walker(tell_cgroups, hierarchy->facts.id,
							hierarchy->point, note_cgroup, hierarchy);
	}
	if (is_whole)
		known.scanned_whole_ns = known.scanned_ns;
}

bool cgroups_scan_stalled(void)
{
	return known.scanned_whole_ns != known.scanned_ns;
}

bool cgroups_scan_for(u64 id)
{
	struct hierarchy *hierarchy = hierarchy_of_cgroup(id);
	const struct cgroup *cgroup;

	if (hierarchy)
		hierarchy->is_scanned = true;
	cgroups_scan();
	cgroup = tree_find(&known.tree, &id, compare_leading_u64);
	return cgroup && cgroup->seen_ns >= known.scanned_whole_ns;
}

void cgroups_keep_recent(void)
{
	for (struct cgroup **link = &known.list, *cgroup; (cgroup = *link);) {
		if (known.scanned_whole_ns < cgroup->seen_ns + GRACE_NS) {
			transient_keep(cgroup->path);
			link = &cgroup->next;
			continue;
		}
		*link = cgroup->next;
		tdelete(cgroup, &known.tree, compare_leading_u64);
		free(cgroup);
	}
}

const char *cgroup_path(u64 id)
{
	const struct cgroup *cgroup = tree_find(&known.tree, &id, compare_leading_u64);

	if (!id)
		return "(interrupt)";
	if (cgroup)
		return cgroup->path;
	/* The inode number is what find -inum and ls -i know. */
	return transient_format("(id:%llu)", LOCKSTAT_CGROUP_HIERARCHY(id) ? (u32)id : id);
}
