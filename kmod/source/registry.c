// SPDX-License-Identifier: GPL-2.0
/* Attaching the event source to the kernel while any capture runs, and what it cannot see. */
#include <linux/sched/mm.h>

#include "capture/holds.h"
#include "capture/memory.h"
#include "compat/compat.h"
#include "control/control.h"
#include "key/types.h"
#include "source/lockdep.h"
#include "source/registry.h"
#include "source/tasks.h"
#include "wait/slots.h"

static const struct lockstat_event_source *const source = &lockstat_event_source;
static unsigned int users;

/* Events that cost too much to be attached for a capture that has not asked for them. */
static struct {
	u32 flag;
	const struct lockstat_hook *hooks;
	unsigned int users;
} extras[] = {
	{ LOCKSTAT_CONFIG_RELEASES, lockstat_release_hooks },
	{ LOCKSTAT_CONFIG_LOCKDEP, lockstat_lockdep_hooks },
};

int lockstat_source_init(void)
{
	return source->init();
}

void lockstat_source_exit(void)
{
	if (source->exit)
		source->exit();
}

static void finish_detach(void)
{
	lockstat_hooks_detach(lockstat_task_hooks);
	tracepoint_synchronize_unregister();
	lockstat_slots_clear();
}

static int attach(void)
{
	int ret = lockstat_hooks_attach(lockstat_task_hooks);

	if (ret)
		return ret;

	ret = source->attach();
	if (ret)
		finish_detach();
	return ret;
}

/* The LOCKSTAT_CONFIG_* flags that need more events, and that this kernel has them for. */
u32 lockstat_source_flags(void)
{
	u32 flags = 0;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(extras); i++)
		if (lockstat_hooks_exist(extras[i].hooks))
			flags |= extras[i].flag;
	return flags;
}

static void put_events(u32 flags)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(extras); i++)
		if (flags & extras[i].flag && !--extras[i].users)
			lockstat_hooks_detach(extras[i].hooks);

	if (--users) {
		synchronize_rcu();
		return;
	}
	source->detach();
	finish_detach();
}

static int get_events(u32 flags)
{
	unsigned int i;
	u32 got = 0;
	int ret;

	ret = users ? 0 : attach();
	if (ret)
		return ret;
	users++;

	for (i = 0; i < ARRAY_SIZE(extras); i++) {
		if (!(flags & extras[i].flag))
			continue;
		ret = extras[i].users ? 0 : lockstat_hooks_attach(extras[i].hooks);
		if (ret) {
			put_events(got);
			return ret;
		}
		extras[i].users++;
		got |= extras[i].flag;
	}
	return 0;
}

/*
 * Attaches what a capture with @flags needs. The caller serialises this and the next.
 *
 * Tracepoints and ftrace allocate a little, with GFP_KERNEL, both ways. Without __GFP_FS that
 * waits for memory instead of killing for it. The scope of memory.c would not do: ftrace flushes
 * workqueues, and detaching must not fail.
 */
int lockstat_source_get(u32 flags)
{
	unsigned int scope;
	int ret;

	if (lockstat_memory_is_exhausted())
		return -ENOMEM;

	scope = memalloc_nofs_save();
	ret = get_events(flags);
	memalloc_nofs_restore(scope);
	return ret;
}

/* Returns once the handlers that were running, and could see the stopped capture, are over. */
void lockstat_source_put(u32 flags)
{
	unsigned int scope = memalloc_nofs_save();

	put_events(flags);
	memalloc_nofs_restore(scope);
}

/*
 * Charges the waits that the source has missed to the captures now running. They were made
 * where RCU was not watching, and so could not look at a capture, and by no task of interest.
 */
void lockstat_source_count_missed(void)
{
	unsigned long missed = source->take_missed ? source->take_missed() : 0;
	unsigned int index;

	rcu_read_lock_sched();
	for (index = 0; missed && index < LOCKSTAT_MAX_CAPTURES; index++) {
		struct lockstat_capture *capture = lockstat_running_at(index);

		if (capture && !(capture->flags & LOCKSTAT_CONFIG_LOCKDEP) &&
		    !lockstat_filter_picks_tasks(&capture->filter))
			atomic64_add(missed, &capture->losses[LOCKSTAT_LOSS_MISSED_PROBE]);
	}
	rcu_read_unlock_sched();
}

void lockstat_source_describe(struct lockstat_info *info)
{
	unsigned int type;

	info->source = source->id;
	for (type = 0; type < LOCKSTAT_NR_TYPES; type++)
		info->coverage[type] = lockstat_type_in_kernel(type) ? source->coverage(type) :
								       LOCKSTAT_NOT_IN_KERNEL;
}
