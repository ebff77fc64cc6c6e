// SPDX-License-Identifier: GPL-2.0
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "symbols/hierarchies.h"
#include "symbols/mount_views.h"

#define USUAL_PLACE "/sys/fs/cgroup"
#define MOUNT_SEARCH_PAUSE_NS (10 * NSEC_PER_SEC)
#define NAME_PREFIX "name="
#define OF_SYSTEMD NAME_PREFIX "systemd"

static struct hierarchy first = { .is_scanned = true };
static struct hierarchy *in_use = &first;

struct hierarchy *hierarchies(void)
{
	return &first;
}

struct hierarchy *hierarchy_in_use(void)
{
	return in_use;
}

static struct hierarchy *find(u32 id)
{
	for_each_hierarchy(hierarchy) {
		if (hierarchy->facts.id == id)
			return hierarchy;
	}
	return NULL;
}

struct hierarchy *hierarchy_of_cgroup(u64 id)
{
	return find(LOCKSTAT_CGROUP_HIERARCHY(id));
}

const char *hierarchy_label(const struct hierarchy *hierarchy)
{
	return hierarchy->facts.id ? intern_format("v1 %s", hierarchy->facts.name) : "v2";
}

static bool is_in_list(const char *list, const char *word, size_t length)
{
	do {
		size_t element = strcspn(list, ",");

		if (length && element == length && !strncmp(list, word, length))
			return true;
		list += element;
	} while (*list++);
	return false;
}

bool hierarchy_is_called(const struct hierarchy *hierarchy, const char *word, size_t length)
{
	const char *name = strstr(hierarchy->facts.name, NAME_PREFIX);

	return is_in_list(hierarchy->facts.name, word, length) ||
	       (name && is_in_list(name + strlen(NAME_PREFIX), word, length));
}

static bool is_of_systemd(const struct hierarchy *hierarchy)
{
	return is_in_list(hierarchy->facts.name, OF_SYSTEMD, strlen(OF_SYSTEMD));
}

/* The order of preference, worst first. */
enum rank {
	RANK_GONE,
	RANK_IDLE_V2, /* every kernel has it, mounted or not */
	RANK_EMPTY_V1,
	RANK_EMPTY_SYSTEMD,
	RANK_EMPTY_V2,
	RANK_V1,
	RANK_V2,
	RANK_SYSTEMD,
};

/*
 * Only in systemd's hierarchy has every service and container a cgroup of its own. A machine that
 * runs on v2 may have that one too, but just for containers with an old systemd inside.
 */
static enum rank rank_of(const struct hierarchy *hierarchy, const struct hierarchy *v2)
{
	bool runs_on_v2 = v2->facts.flags & LOCKSTAT_HIERARCHY_HAS_CONTROLLERS;

	if (hierarchy->is_gone)
		return RANK_GONE;
	if (hierarchy == v2 && !hierarchy->facts.nr_cgroups)
		return runs_on_v2 ? RANK_EMPTY_V2 : RANK_IDLE_V2;
	if (hierarchy == v2)
		return RANK_V2;
	if (!hierarchy->facts.nr_cgroups)
		return is_of_systemd(hierarchy) ? RANK_EMPTY_SYSTEMD : RANK_EMPTY_V1;
	if (is_of_systemd(hierarchy) &&
	    (!runs_on_v2 || hierarchy->facts.flags & LOCKSTAT_HIERARCHY_PLACES_INIT))
		return RANK_SYSTEMD;
	return RANK_V1;
}

struct hierarchy *hierarchies_choose(struct hierarchy *v2)
{
	struct hierarchy *best = v2;

	for (struct hierarchy *other = v2->next; other; other = other->next) {
		int order = compare_u64(rank_of(other, v2), rank_of(best, v2));

		if (order > 0 || (!order && other->facts.nr_cgroups > best->facts.nr_cgroups))
			best = other;
	}
	return best;
}

static struct hierarchy *add(void)
{
	struct hierarchy *last = &first;

	while (last->next)
		last = last->next;
	last->next = zalloc(sizeof(*last));
	return last->next;
}

static void refresh(const struct device *device)
{
	struct lockstat_hierarchy facts;

	for_each_hierarchy(hierarchy)
		hierarchy->is_gone = hierarchy->facts.id;
	for (u32 from = 0; device_hierarchy(device, from, &facts); from = facts.id + 1) {
		struct hierarchy *hierarchy = find(facts.id) ?: add();

		hierarchy->facts = facts;
		hierarchy->is_gone = false;
	}
}

void hierarchies_settle(struct device *device)
{
	static bool is_settled;

	if (!is_settled) {
		refresh(device);
		in_use->is_scanned = false;
		in_use = hierarchies_choose(&first);
		in_use->is_scanned = true;
	}
	is_settled = true;
	device->hierarchy = in_use->facts.id;
}

static bool has_magic(const char *path, long magic)
{
	struct statfs status;

	return !statfs(path, &status) && status.f_type == magic;
}

const char *hierarchies_check(const struct device *device)
{
	const struct hierarchy *best;

	if (!device_tells_hierarchies(device) && has_magic(USUAL_PLACE, TMPFS_MAGIC))
		return intern_format("the loaded module cannot read this machine's cgroup v1, %s",
				     "so cgroups are those of v2; load the newest module");
	refresh(device);
	best = hierarchies_choose(&first);
	if (best == in_use || !best->facts.nr_cgroups)
		return NULL;
	return intern_format("cgroups are those of %s, but tasks are now grouped in %s; %s",
			     hierarchy_label(in_use), hierarchy_label(best),
			     "start again for those");
}

/* Only the table tells which cgroup is mounted, and only in the first namespace. */
static bool take_usual_place(struct hierarchy *hierarchy, const char *point)
{
	struct stat top;

	if (!has_magic(point, hierarchy->facts.id ? CGROUP_SUPER_MAGIC : CGROUP2_SUPER_MAGIC) ||
	    stat(point, &top) || (top.st_ino != ROOT_CGROUP_INODE && in_first_cgroup_namespace()))
		return false;
	hierarchy->point = point;
	hierarchy->top = "";
	return true;
}

/* These take no namespace_sem to find. */
static bool try_usual_places(struct hierarchy *hierarchy)
{
	const char *name = hierarchy->facts.name;

	if (!hierarchy->facts.id)
		return take_usual_place(hierarchy, USUAL_PLACE) ||
		       take_usual_place(hierarchy, USUAL_PLACE "/unified");
	if (!strncmp(name, NAME_PREFIX, strlen(NAME_PREFIX)))
		name += strlen(NAME_PREFIX);
	return take_usual_place(hierarchy, intern_format(USUAL_PLACE "/%s", name));
}

/* A controller is in one hierarchy at most, and so is a name. */
static bool is_mount_of(const struct mount *mount, const struct hierarchy *hierarchy)
{
	const char *name = hierarchy->facts.name;

	if (!hierarchy->facts.id)
		return !strcmp(mount->type, "cgroup2");
	return mount->controllers && is_in_list(mount->controllers, name, strcspn(name, ","));
}

static bool is_covered(const struct mount_site *site)
{
	for (size_t i = 0; i < site->nr_covers; i++) {
		if (!strcmp(site->covers[i], site->point))
			return true;
	}
	return false;
}

static void take_best_site(struct hierarchy *hierarchy, const struct mount_table *table,
			   dev_t device)
{
	struct mount_sites sites = mount_table_sites(table, device);

	for (size_t i = 0; !hierarchy->point && i < sites.count; i++) {
		if (is_covered(&sites.all[i]))
			continue;
		hierarchy->point = intern(sites.all[i].point);
		hierarchy->top = intern(sites.all[i].root ?: "");
	}
	mount_sites_free(&sites);
}

static void search_mounts(struct hierarchy *hierarchy)
{
	/* A reader that is stuck is remembered, or each search would leave another. */
	static struct deputy reader;
	struct mount_views views = { .reader = reader };
	const struct mount_view *own = mount_views_own(&views, 0);

	for (size_t i = 0; own && !hierarchy->point && i < own->table.count; i++) {
		if (is_mount_of(&own->table.mounts[i], hierarchy))
			take_best_site(hierarchy, &own->table, own->table.mounts[i].device);
	}
	mount_views_free(&views);
	reader = views.reader;
}

bool hierarchy_is_mounted(struct hierarchy *hierarchy)
{
	/* Another may be in its place, with the same inode numbers. */
	if (hierarchy->is_gone)
		return false;
	if (hierarchy->point || try_usual_places(hierarchy))
		return true;
	if (!hierarchy->searched_ns ||
	    monotonic_ns() - hierarchy->searched_ns > MOUNT_SEARCH_PAUSE_NS) {
		search_mounts(hierarchy);
		hierarchy->searched_ns = monotonic_ns();
	}
	return hierarchy->point;
}
