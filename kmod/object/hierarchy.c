// SPDX-License-Identifier: GPL-2.0
/*
 * A hierarchy with no controller, such as systemd's, can be reached only through the list of links
 * in a task's css_set. RCU keeps the css_set, but not those: they are freed at once when its last
 * task moves away, or when their hierarchy is destroyed, and then so is that one's root. So each
 * link is peeked at, and is believed if it was still on the list afterwards. It then held a
 * reference to its cgroup, unless that is a root, and RCU keeps the cgroup and its ancestors.
 */
#include <linux/cgroup.h>

#include "key/task.h"
#include "object/hierarchy.h"
#include "object/peek.h"

#define ROOT_INODE 1
/* Only so that a walk through freed memory ends. */
#define MAX_LINKS 1024
/* Each failure takes another move of the task, or the end of another hierarchy. */
#define MAX_TRIES 4

/* The layout of the kernel's private struct cgrp_cset_link. */
struct link {
	struct cgroup *cgroup;
	struct css_set *set;
	struct list_head in_cgroup;
	struct list_head in_set;
};

struct membership {
	u32 hierarchy;
	struct cgroup_root *root;
	struct cgroup *cgroup;
};

/* Returns the next in the list, or NULL if what was read cannot be believed. */
static struct list_head *read_link(struct css_set *set, struct link *link, struct membership *to)
{
	struct list_head *next;

	to->cgroup = lockstat_peek_pointer(link->cgroup);
	to->root = lockstat_peek_pointer(to->cgroup->root);
	to->hierarchy = lockstat_peek_number(to->root->hierarchy_id);
	if (!to->root || lockstat_peek_pointer(to->cgroup->self.cgroup) != to->cgroup)
		return NULL;

	smp_rmb(); /* a link that is alive from here on was so for the reads above */
	next = lockstat_peek_pointer(link->in_set.next);
	/* The allocator may have its own pointer in the place of a freed link's first poison. */
	if (next == LIST_POISON1 || lockstat_peek_pointer(link->in_set.prev) == LIST_POISON2 ||
	    lockstat_peek_pointer(link->set) != set || !refcount_read(&set->refcount))
		return NULL;
	return next;
}

static int search_links(struct css_set *set, u32 from, struct membership *found)
{
	struct list_head *at = READ_ONCE(set->cgrp_links.next);
	unsigned int steps;

	*found = (struct membership){ .hierarchy = U32_MAX };
	/* A live set always has its link to v2. This one has died since the task led us to it. */
	if (at == &set->cgrp_links)
		return -EAGAIN;
	for (steps = 0; at != &set->cgrp_links && found->hierarchy != from; steps++) {
		struct membership membership;

		at = read_link(set, container_of(at, struct link, in_set), &membership);
		if (!at || steps == MAX_LINKS)
			return -EAGAIN;
		if (membership.hierarchy >= from && membership.hierarchy < found->hierarchy)
			*found = membership;
	}
	return found->cgroup ? 0 : -ENOENT;
}

/* Finds the hierarchy with the lowest id from @from up. */
static int find_membership(struct task_struct *task, u32 from, struct membership *found)
{
	int tries = MAX_TRIES, ret;

	do
		ret = search_links(task_css_set(task), from, found);
	while (ret == -EAGAIN && --tries);
	return ret;
}

static u64 id_in(u32 hierarchy, struct cgroup *cgroup)
{
	return hierarchy ? LOCKSTAT_CGROUP_V1(hierarchy, cgroup_id(cgroup)) : cgroup_id(cgroup);
}

struct lockstat_cgroup lockstat_cgroup_below_root(struct cgroup *cgroup)
{
	return (struct lockstat_cgroup){ id_in(cgroup->root->hierarchy_id, cgroup), cgroup };
}

struct lockstat_cgroup lockstat_task_cgroup(struct task_struct *task, u32 hierarchy)
{
	struct membership found = { .cgroup = task_dfl_cgroup(task) };

	if (!hierarchy)
		return (struct lockstat_cgroup){ cgroup_id(found.cgroup), found.cgroup };
	if (find_membership(task, hierarchy, &found) == -EAGAIN)
		return (struct lockstat_cgroup){ LOCKSTAT_CGROUP_V1(hierarchy, 0) };
	/* A hierarchy is destroyed only once every task is in its root. */
	if (found.hierarchy != hierarchy || found.cgroup == &found.root->cgrp)
		return (struct lockstat_cgroup){ LOCKSTAT_CGROUP_V1(hierarchy, ROOT_INODE) };
	return lockstat_cgroup_below_root(found.cgroup);
}

/* @task is NULL for an interrupt. */
u64 lockstat_task_cgroup_id(struct task_struct *task, u32 hierarchy)
{
	u64 id;

	rcu_read_lock();
	id = task ? lockstat_task_cgroup(task, hierarchy).id : 0;
	rcu_read_unlock();
	return id;
}

/* Returns how many of @ids, from the first on, are of one hierarchy. */
static unsigned int count_alike(const u64 *ids, unsigned int count)
{
	unsigned int alike = 1;

	while (alike < count &&
	       LOCKSTAT_CGROUP_HIERARCHY(ids[alike]) == LOCKSTAT_CGROUP_HIERARCHY(*ids))
		alike++;
	return alike;
}

static bool is_in_alike(struct task_struct *task, const u64 *ids, unsigned int count)
{
	u32 hierarchy = LOCKSTAT_CGROUP_HIERARCHY(*ids);
	struct lockstat_cgroup at = lockstat_task_cgroup(task, hierarchy);
	unsigned int i;

	for (;;) {
		for (i = 0; i < count; i++)
			if (ids[i] == at.id)
				return true;
		at.cgroup = at.cgroup ? cgroup_parent(at.cgroup) : NULL;
		if (!at.cgroup)
			return false;
		at.id = id_in(hierarchy, at.cgroup);
	}
}

/* Or below one of them. */
bool lockstat_task_is_in_cgroups(struct task_struct *task, const u64 *ids, unsigned int count)
{
	unsigned int alike;
	bool found = false;

	rcu_read_lock();
	for (; count && !found; ids += alike, count -= alike) {
		alike = count_alike(ids, count);
		found = is_in_alike(task, ids, alike);
	}
	rcu_read_unlock();
	return found;
}

/* Whether this kernel's links are laid out as we expect. */
bool lockstat_hierarchies_are_readable(void)
{
	struct membership found;
	bool are_readable;

	rcu_read_lock();
	are_readable = !find_membership(current, 0, &found) && found.root == &cgrp_dfl_root;
	rcu_read_unlock();
	return are_readable;
}

static void write_name(char *to, size_t size, struct cgroup_root *root)
{
	unsigned long controllers = lockstat_peek_number(root->subsys_mask);
	char name[MAX_CGROUP_ROOT_NAMELEN] = {};
	size_t length = 0;
	unsigned int id;

	for (id = 0; controllers && id != CGROUP_SUBSYS_COUNT; id++, controllers >>= 1)
		if (controllers & 1)
			length += scnprintf(to + length, size - length, "%s%s", length ? "," : "",
					    task_css(current, id)->ss->legacy_name);
	lockstat_peek_text(name, root->name, sizeof(name));
	if (*name)
		scnprintf(to + length, size - length, "%sname=%s", length ? "," : "", name);
}

static void describe(struct lockstat_hierarchy *hierarchy, const struct membership *found)
{
	struct task_struct *init = lockstat_find_task(1);
	struct cgroup *top = &found->root->cgrp;
	struct cgroup *of_init = init ? lockstat_task_cgroup(init, found->hierarchy).cgroup : NULL;

	*hierarchy = (struct lockstat_hierarchy){
		.id = found->hierarchy,
		.nr_cgroups = lockstat_peek_number(top->nr_descendants),
	};
	if (of_init && of_init != top)
		hierarchy->flags |= LOCKSTAT_HIERARCHY_PLACES_INIT;
	if (found->hierarchy)
		write_name(hierarchy->name, sizeof(hierarchy->name), found->root);
	else if (READ_ONCE(top->subtree_control))
		hierarchy->flags |= LOCKSTAT_HIERARCHY_HAS_CONTROLLERS;
}

/* Of the one with the lowest id from @from up. */
int lockstat_hierarchy_describe(struct lockstat_hierarchy *hierarchy, u32 from)
{
	struct membership found;
	int ret;

	if (!lockstat_hierarchies_are_readable())
		return -EOPNOTSUPP;

	rcu_read_lock();
	ret = find_membership(current, from, &found);
	while (!ret) {
		describe(hierarchy, &found);
		smp_rmb(); /* if it is still there, its root was not freed while we read */
		ret = find_membership(current, hierarchy->id, &found);
		if (found.hierarchy == hierarchy->id)
			break;
	}
	rcu_read_unlock();
	return ret;
}

/* Whether a capture can be configured with it. */
int lockstat_hierarchy_check(u64 hierarchy)
{
	struct lockstat_hierarchy found;
	int ret;

	if (hierarchy > LOCKSTAT_MAX_HIERARCHY)
		return -ERANGE;
	if (!hierarchy)
		return 0;
	ret = lockstat_hierarchy_describe(&found, hierarchy);
	return !ret && found.id != hierarchy ? -ENOENT : ret;
}
