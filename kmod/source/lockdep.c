// SPDX-License-Identifier: GPL-2.0
/*
 * Acquisitions, waits and hold times, on kernels with CONFIG_LOCK_STAT.
 *
 * Lockdep stamps each entry of a task's list of held locks as the wait and the
 * hold begin, and its tracepoints fire while the entry is still there. So there
 * are no open waits to keep: each count is prepared and finished at once.
 */
#include <linux/sched/clock.h>

#include "base/memory.h"
#include "capture/running.h"
#include "source/source.h"
#include "wait/count.h"

#ifdef CONFIG_LOCK_STAT

#define SCRATCH_BYTES (LOCKSTAT_NR_CONTEXTS * sizeof(struct lockstat_slot))

/* One for each context. Static ones would take half of what all modules have per CPU. */
static struct lockstat_slot __percpu *scratch_slots;

/* When each running capture was started or reset, by lockdep's clock. */
static u64 run_began[LOCKSTAT_MAX_CAPTURES];

static const struct held_lock *find_held(const struct lockdep_map *map)
{
	unsigned int i;

	for (i = min_t(unsigned int, current->lockdep_depth, MAX_LOCK_DEPTH); i; i--)
		if (current->held_locks[i - 1].instance == map)
			return &current->held_locks[i - 1];
	return NULL;
}

static void count(struct lockstat_slot *slot, enum lockstat_context context, u64 began)
{
	u64 ns = max_t(s64, local_clock() - began, 0);
	unsigned int index;

	for (index = 0; index < LOCKSTAT_MAX_CAPTURES; index++) {
		struct lockstat_capture *capture = lockstat_running_at(index);

		if (!capture || !(capture->flags & LOCKSTAT_CONFIG_LOCKDEP))
			continue;
		/* Pairs with the publishing of @capture: an earlier one's start is of no use. */
		smp_rmb();
		if (began < READ_ONCE(run_began[index]))
			continue;

		if (lockstat_count_prepare_if_wanted(slot, index, capture, context))
			lockstat_count_finish(slot, index, capture, ns, 0);
	}
}

static void on_event(struct lockdep_map *map, enum lockstat_type type)
{
	enum lockstat_context context = lockstat_context();
	const struct held_lock *held;
	struct lockstat_slot *slot;
	unsigned long flags;
	u64 began;

	/* Lockdep keeps no list while it is busy with itself, or once it has given up. */
	if (!debug_locks || current->lockdep_recursion)
		return;

	local_irq_save(flags);
	/* Its lock is set while it is in use, since our own RCU sections are traced. */
	slot = this_cpu_ptr(scratch_slots) + context;
	held = slot->lock ? NULL : find_held(map);
	if (!held)
		goto out;

	began = type == LOCKSTAT_TYPE_LOCKDEP_HOLD ? held->holdtime_stamp : held->waittime_stamp;
	if (!began)
		goto out;

	slot->lock = map;
	slot->origin = __builtin_frame_address(0);
	slot->described = LOCKSTAT_KEY_LOCK | LOCKSTAT_KEY_CLASS;
	slot->stack_depth = 0;
	slot->key.type = type;
	slot->epoch = lockstat_running_epoch();
	lockstat_describe_lock(&slot->key, map);
	strscpy_pad(slot->key.class_name, map->name ?: "", sizeof(slot->key.class_name));
	if (context == LOCKSTAT_IN_TASK && irqs_disabled_flags(flags) &&
	    !lockstat_locking_task(LOCKSTAT_TYPE_SPINLOCK))
		context = LOCKSTAT_IN_HARDIRQ;
	count(slot, context, began);
	slot->lock = NULL;
out:
	local_irq_restore(flags);
}

static void on_acquired(void *unused, struct lockdep_map *map, unsigned long ip)
{
	on_event(map, LOCKSTAT_TYPE_LOCKDEP_WAIT);
}

static void on_release(void *unused, struct lockdep_map *map, unsigned long ip)
{
	on_event(map, LOCKSTAT_TYPE_LOCKDEP_HOLD);
}

static int alloc_scratch(void)
{
	scratch_slots = lockstat_alloc_percpu(SCRATCH_BYTES, __alignof__(struct lockstat_slot));
	return scratch_slots ? 0 : -ENOMEM;
}

static void free_scratch(void)
{
	free_percpu(scratch_slots);
}

static size_t scratch_bytes(void)
{
	return num_possible_cpus() * SCRATCH_BYTES;
}

static void note_run_began(unsigned int index)
{
	WRITE_ONCE(run_began[index], local_clock());
}

static const struct lockstat_hook hooks[] = {
	LOCKSTAT_HOOK(lock_acquired, on_acquired),
	LOCKSTAT_HOOK(lock_release, on_release),
	{},
};

#else

/* Then there is no such event, which tells a capture that asks for it why it is refused. */
static const struct lockstat_hook hooks[] = { { "lock_acquired" }, {} };

#endif

/* Lockdep's events have a class, and no lock type or owner. */
const struct lockstat_event_source lockstat_lockdep_source = {
	.flag = LOCKSTAT_CONFIG_LOCKDEP,
	.keys = LOCKSTAT_KEY_CLASS,
	.terms.refused_keys = LOCKSTAT_OWNER_KEYS | LOCKSTAT_KEY_OBJECT,
	.terms.refused_flags = LOCKSTAT_CONFIG_RELEASES | LOCKSTAT_CONFIG_WAKERS |
			       LOCKSTAT_CONFIG_STREAM | LOCKSTAT_USER_FLAGS,
	.terms.refuses_types = true,
	.terms.replaces_contention = true,
	.hooks = hooks,
#ifdef CONFIG_LOCK_STAT
	.init = alloc_scratch,
	.exit = free_scratch,
	.bytes = scratch_bytes,
	.begin_run = note_run_began,
#endif
};
