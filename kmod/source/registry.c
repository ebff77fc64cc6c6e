// SPDX-License-Identifier: GPL-2.0
/* The table of event sources. Each is attached to the kernel only while a capture needs it. */
#include <linux/sched/mm.h>

#include "base/memory.h"
#include "capture/running.h"
#include "compat/compat.h"
#include "key/types.h"
#include "source/registry.h"
#include "source/source.h"
#include "wait/slots.h"

/* Attached in this order and detached in reverse, so that no waiter's death goes unseen. */
static const struct lockstat_event_source *const sources[] = {
	&lockstat_task_source,	&lockstat_contention_source, &lockstat_release_source,
	&lockstat_waker_source, &lockstat_lockdep_source,    &lockstat_switch_source,
	&lockstat_sleep_source, &lockstat_user_lock_source,
};

#define NR_SOURCES ARRAY_SIZE(sources)

/* How many captures need each. */
static unsigned int users[NR_SOURCES];
/* Since when waits have been followed without a break, or 0. */
static u64 watched_since_ns;

static bool is_needed(const struct lockstat_event_source *source, u32 flags)
{
	return !source->flag || flags & source->flag;
}

static void exit_first(unsigned int count)
{
	while (count--)
		if (sources[count]->exit)
			sources[count]->exit();
}

int lockstat_sources_init(void)
{
	unsigned int i;

	for (i = 0; i < NR_SOURCES; i++) {
		int ret = sources[i]->init ? sources[i]->init() : 0;

		if (ret) {
			exit_first(i);
			return ret;
		}
	}
	return 0;
}

void lockstat_sources_exit(void)
{
	exit_first(NR_SOURCES);
}

static void add_terms(struct lockstat_terms *sum, const struct lockstat_terms *terms)
{
	sum->refused_keys |= terms->refused_keys;
	sum->refused_flags |= terms->refused_flags;
	sum->refuses_types |= terms->refuses_types;
	sum->refuses_locks |= terms->refuses_locks;
	sum->replaces_contention |= terms->replaces_contention;
}

/* To a configuration with these LOCKSTAT_CONFIG_* bits. */
struct lockstat_capabilities lockstat_sources_offer(u32 flags)
{
	struct lockstat_capabilities offer = {};
	unsigned int i;

	for (i = 0; i < NR_SOURCES; i++) {
		const struct lockstat_event_source *source = sources[i];

		offer.source_flags |= source->flag;
		if (source->flag && source->hooks && !lockstat_hooks_exist(source->hooks)) {
			offer.missing_flags |= source->flag;
			offer.missing_keys |= source->keys;
		}
		if (is_needed(source, flags))
			add_terms(&offer.terms, &source->terms);
		else
			offer.terms.refused_keys |= source->keys;
	}
	return offer;
}

static enum lockstat_coverage coverage(enum lockstat_type type)
{
	unsigned int i;

	for (i = 0; lockstat_type_in_kernel(type) && i < NR_SOURCES; i++)
		if (sources[i]->types & BIT(type))
			return sources[i]->coverage(type);
	return LOCKSTAT_NOT_IN_KERNEL;
}

void lockstat_sources_describe(struct lockstat_info *info)
{
	u64 since_ns = READ_ONCE(watched_since_ns);
	unsigned int type;

	if (since_ns) {
		since_ns = max(since_ns, READ_ONCE(lockstat_slots.last_refusal_ns));
		info->watched_ns = max_t(s64, ktime_get_ns() - since_ns, 1);
	}
	info->source = lockstat_contention_source.id;
	for (type = 0; type < LOCKSTAT_NR_TYPES; type++)
		info->coverage[type] = coverage(type);
}

size_t lockstat_sources_bytes(void)
{
	size_t bytes = 0;
	unsigned int i;

	for (i = 0; i < NR_SOURCES; i++)
		bytes += sources[i]->bytes ? sources[i]->bytes() : 0;
	return bytes;
}

static int attach(const struct lockstat_event_source *source)
{
	int ret = source->hooks ? lockstat_hooks_attach(source->hooks) : 0;

	if (ret || !source->attach)
		return ret;

	ret = source->attach();
	if (ret && source->hooks)
		lockstat_hooks_detach(source->hooks);
	return ret;
}

static void detach(const struct lockstat_event_source *source)
{
	if (source->detach)
		source->detach();
	if (source->hooks)
		lockstat_hooks_detach(source->hooks);
}

/* Lets go of what @flags needs of the first @count sources, and waits for their handlers. */
static void put_first(unsigned int count, u32 flags)
{
	while (count--)
		if (is_needed(sources[count], flags) && !--users[count])
			detach(sources[count]);

	if (memchr_inv(users, 0, sizeof(users))) {
		synchronize_rcu();
		return;
	}
	WRITE_ONCE(watched_since_ns, 0);
	tracepoint_synchronize_unregister();
	lockstat_slots_clear();
}

static int get_all(u32 flags)
{
	unsigned int i;
	int ret;

	for (i = 0; i < NR_SOURCES; i++) {
		if (!is_needed(sources[i], flags))
			continue;
		ret = users[i] ? 0 : attach(sources[i]);
		if (ret) {
			put_first(i, flags);
			return ret;
		}
		users[i]++;
	}
	if (!watched_since_ns)
		WRITE_ONCE(watched_since_ns, ktime_get_ns());
	return 0;
}

/*
 * Attaches what a capture with @flags needs. The caller serialises this and the next.
 *
 * Tracepoints and ftrace allocate a little, with GFP_KERNEL, both ways. Without __GFP_FS that
 * waits for memory instead of killing for it. The scope of memory.c would not do: ftrace flushes
 * workqueues, and detaching must not fail.
 */
int lockstat_sources_get(u32 flags)
{
	unsigned int scope;
	int ret;

	if (lockstat_memory_is_exhausted())
		return -ENOMEM;

	scope = memalloc_nofs_save();
	ret = get_all(flags);
	memalloc_nofs_restore(scope);
	return ret;
}

/* Returns once the handlers that were running, and could see the stopped capture, are over. */
void lockstat_sources_put(u32 flags)
{
	unsigned int scope = memalloc_nofs_save();

	put_first(NR_SOURCES, flags);
	memalloc_nofs_restore(scope);
}

/* @capture has its index among the running ones. */
void lockstat_sources_begin_run(const struct lockstat_capture *capture)
{
	unsigned int i;

	for (i = 0; i < NR_SOURCES; i++)
		if (sources[i]->begin_run && is_needed(sources[i], capture->flags))
			sources[i]->begin_run(capture->running_index);
}

/* Of the running @capture's tasks. Only the difference between two answers means anything. */
u64 lockstat_sources_cpu_ns(const struct lockstat_capture *capture)
{
	unsigned int i;

	for (i = 0; i < NR_SOURCES; i++)
		if (sources[i]->cpu_ns && is_needed(sources[i], capture->flags))
			return sources[i]->cpu_ns(capture);
	return 0;
}

/*
 * Charges the waits that the sources have missed to the captures now running. They were made
 * where RCU was not watching, and so could not look at a capture, and by no task of interest.
 */
void lockstat_sources_count_missed(void)
{
	unsigned long missed = 0;
	unsigned int i;

	for (i = 0; i < NR_SOURCES; i++)
		missed += sources[i]->take_missed ? sources[i]->take_missed() : 0;

	rcu_read_lock_sched();
	for (i = 0; missed && i < LOCKSTAT_MAX_CAPTURES; i++) {
		struct lockstat_capture *capture = lockstat_running_at(i);

		if (capture && capture->counts_contention &&
		    !lockstat_filter_picks_tasks(&capture->filter))
			atomic64_add(missed, &capture->losses[LOCKSTAT_LOSS_MISSED_PROBE]);
	}
	rcu_read_unlock_sched();
}
