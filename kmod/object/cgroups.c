// SPDX-License-Identifier: GPL-2.0
/* Tasks' cgroups. They are described like objects, since they may be gone before a reader looks. */
#include <linux/cgroup.h>

#include "object/peek.h"
#include "object/sketch.h"

void lockstat_sketch_cgroup(struct lockstat_sketch *sketch, struct lockstat_cgroup cgroup)
{
	sketch->facts.kind = LOCKSTAT_OBJECT_CGROUP;
	sketch->facts.number = cgroup.id;
	sketch->cgroup = cgroup.cgroup;
}

/* Of the cgroup with this id. */
u64 lockstat_cgroup_object(u64 id)
{
	struct lockstat_sketch sketch = {};

	lockstat_sketch_cgroup(&sketch, (struct lockstat_cgroup){ id });
	return lockstat_sketch_id(&sketch);
}

static size_t name_length(const char *name)
{
	size_t length = 0;

	while (length < NAME_MAX && lockstat_peek_number(name[length]))
		length++;
	return length;
}

void lockstat_write_cgroup(struct lockstat_sketch *sketch, struct lockstat_text *text)
{
	struct cgroup *cgroup;

	for (cgroup = (struct cgroup *)sketch->cgroup; cgroup && cgroup_parent(cgroup);
	     cgroup = cgroup_parent(cgroup)) {
		/* A rename frees it, on most kernels at once. */
		const char *name = lockstat_peek_pointer(cgroup->kn->name);
		size_t length = name_length(name);
		char *to = lockstat_text_prepend(text, length + 1);

		if (!to) {
			sketch->facts.flags |= LOCKSTAT_OBJECT_PARTIAL;
			return;
		}
		*to = '/';
		lockstat_peek_bytes(to + 1, name, length);
	}
	if (!text->length)
		*lockstat_text_prepend(text, 1) = '/';
}

#if defined(CONFIG_CFS_BANDWIDTH) && !THROTTLES_ONLY_IN_USER_MODE

static bool waits_for_cpu(struct task_struct *task)
{
	return READ_ONCE(task->on_rq) == 1 && READ_ONCE(task->se.on_rq) && !READ_ONCE(task->on_cpu);
}

/*
 * Returns the cgroup whose CPU limit keeps @task from running, or none. The scheduler leaves such a
 * task in its group's queue, and takes the group out of its parent's.
 */
struct lockstat_cgroup lockstat_throttler(struct task_struct *task)
{
	struct sched_entity *first = READ_ONCE(task->se.parent), *group = first;
	struct cgroup_subsys_state *css = task_css(task, cpu_cgrp_id);

	if (!waits_for_cpu(task))
		return (struct lockstat_cgroup){};
	smp_rmb(); /* the groups are read while the task is known to be queued */
	for (; group && css->parent && lockstat_peek_number(group->on_rq); css = css->parent)
		group = lockstat_peek_pointer(group->parent);
	smp_rmb(); /* and that it did not run or move meanwhile, after them */
	if (!group || !css->parent || !waits_for_cpu(task) || READ_ONCE(task->se.parent) != first)
		return (struct lockstat_cgroup){};
	return lockstat_cgroup_below_root(css->cgroup);
}

#else

struct lockstat_cgroup lockstat_throttler(struct task_struct *task)
{
	return (struct lockstat_cgroup){};
}

#endif
