// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <ftw.h>
#include <search.h>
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

/* Each is in both. They are global because nftw() passes no argument. */
static struct {
	void *tree;
	struct cgroup *list;
	u64 scanned_ns;
	struct hierarchy *scanning;
	bool never_scans;
} known;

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

const char *cgroup_below_top(const struct hierarchy *hierarchy, const char *path)
{
	size_t length = strlen(hierarchy->top);

	if (strncmp(path, hierarchy->top, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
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
		return cgroup_below_top(hierarchy, path);
	return !stat(hierarchy->point, &top) && top.st_ino == ROOT_CGROUP_INODE;
}

static int note_cgroup(const char *directory, const struct stat *status, int type, struct FTW *walk)
{
	const char *top = known.scanning->top, *rest = directory + strlen(known.scanning->point);
	struct cgroup key = {}, *cgroup;

	(void)status;
	if (type != FTW_D && type != FTW_DNR)
		return 0;
	key.id = cgroup_of_directory(known.scanning, directory);
	cgroup = tree_get(&known.tree, &key, sizeof(key), compare_leading_u64);
	if (!cgroup->path) {
		cgroup->next = known.list;
		known.list = cgroup;
	}
	/* Each time, since one of v1 can be renamed. */
	cgroup->path = transient_format("%s%s", top, *top || walk->level ? rest : "/");
	cgroup->seen_ns = known.scanned_ns;
	return 0;
}

void cgroups_never_scan(void)
{
	known.never_scans = true;
}

void cgroups_scan(void)
{
	if (known.never_scans)
		return;
	known.scanned_ns = monotonic_ns();
	for_each_hierarchy(hierarchy) {
		known.scanning = hierarchy;
		if (hierarchy->is_scanned && hierarchy_is_mounted(hierarchy))
			nftw(hierarchy->point, note_cgroup, MAX_OPEN_DIRECTORIES,
			     FTW_PHYS | FTW_MOUNT);
	}
}

bool cgroups_scan_for(u64 id)
{
	struct hierarchy *hierarchy = hierarchy_of_cgroup(id);
	const struct cgroup *cgroup;

	if (hierarchy)
		hierarchy->is_scanned = true;
	cgroups_scan();
	cgroup = tree_find(&known.tree, &id, compare_leading_u64);
	return cgroup && cgroup->seen_ns == known.scanned_ns;
}

void cgroups_keep_recent(void)
{
	for (struct cgroup **link = &known.list, *cgroup; (cgroup = *link);) {
		if (known.scanned_ns - cgroup->seen_ns < GRACE_NS) {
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
