// SPDX-License-Identifier: GPL-2.0
/*
 * A perf event on a counter that never stops: it adds up how far the counter moves while the event
 * is scheduled. hw.config is the counter's id, and hw.prev_count its last reading.
 */
#include <linux/module.h>
#include <linux/nospec.h>

#include "compat/pmu.h"
#include "pmu/pmu.h"

/* The perf core refuses these too, but only after an ordinary user has had a task prepared. */
static bool has_exclusions(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
	       attr->exclude_idle || attr->exclude_host || attr->exclude_guest;
}

static int counter_event_init(struct perf_event *event)
{
	enum lockstat_counter_scope scope = lockstat_pmu_scope(event->pmu);
	unsigned long id = event->attr.config;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || has_exclusions(event) || id >= NR_COUNTERS)
		return -EINVAL;
	id = array_index_nospec(id, NR_COUNTERS);
	if (!lockstat_counters[id].present || lockstat_counters[id].scope != scope)
		return -EINVAL;
	event->hw.config = id;

	if (!(event->attach_state & PERF_ATTACH_TASK))
		return 0;
	/* What a core or a package does is not one task's doing. */
	return scope == SCOPE_THREAD ? perf_prepare_task_context(event) : -EINVAL;
}

static void counter_event_read(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	const struct lockstat_counter *counter = &lockstat_counters[hw->config];
	u64 before, now;
	s64 ticks;

	if (hw->state & PERF_HES_STOPPED)
		return;
	/* The NMI of a sampling leader may read this event in between. */
	do {
		before = local64_read(&hw->prev_count);
		if (!lockstat_counter_read_steady(hw->config, &now))
			return;
	} while (local64_cmpxchg(&hw->prev_count, before, now) != before);

	/* One that went back was reset where suspend.c could not allow for it. */
	ticks = sign_extend64(now - before, counter->bits - 1);
	if (ticks > 0)
		local64_add(ticks << counter->shift, &event->count);
}

static void counter_event_start(struct perf_event *event, int flags)
{
	u64 now;

	if (!lockstat_counter_read_steady(event->hw.config, &now))
		return;
	local64_set(&event->hw.prev_count, now);
	/* An NMI that finds the event started must find the new reading. */
	barrier();
	event->hw.state = 0;
}

static void counter_event_stop(struct perf_event *event, int flags)
{
	counter_event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int counter_event_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		counter_event_start(event, flags);
	return 0;
}

/*
 * The software context lets these events join any group. Its price is that they cannot move off a
 * CPU that goes offline: before 6.2, migrating would take every software event along.
 */
const struct pmu lockstat_pmu_template __initconst = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.capabilities = PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_NO_EXCLUDE,
	.event_init = counter_event_init,
	.add = counter_event_add,
	.del = counter_event_stop,
	.start = counter_event_start,
	.stop = counter_event_stop,
	.read = counter_event_read,
};
