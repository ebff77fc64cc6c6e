// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "capture/blocked.h"
#include "capture/older.h"
#include "inquiry/old_sleeps.h"
#include "inquiry/sleeps.h"
#include "util/proc.h"
#include "util/run.h"

#define MIN_PERIOD_NS (50 * NSEC_PER_MSEC)
/* Following takes at most this part of the reader's time, however many tasks sleep. */
#define DUTY 20

struct old_sleep {
	const char *comm;
	u64 lasted_ns; /* from the start until it was last seen */
	bool is_over;
};

/* One that the module lacks after the search, and that has still not run after that, is older. */
void old_sleeps_find(struct old_sleeps *old, const struct capture *locks, const struct side *sleeps,
		     u64 start_ns)
{
	struct sleepers *sleepers = &old->sleepers;
	struct id_list counted = {};

	*old = (struct old_sleeps){ .start_ns = start_ns };
	if (scope_is_command(&locks->request->scope))
		return;
	older_read_uninterruptible(locks, sleepers);
	if (sleeps->is_on)
		device_waiting_threads(&sleeps->capture.device, LOCKSTAT_WAITERS_FILTERED,
				       &counted);
	old->all = zalloc((sleepers->count + 1) * sizeof(*old->all));
	for (size_t i = 0; i < sleepers->count; i++) {
		const struct sleeper *sleeper = &sleepers->all[i];

		old->all[i].comm = proc_comm(sleeper->tid) ?: "";
		old->all[i].is_over =
			sorted_ids_have(&counted, sleeper->tid) || sleep_is_habit(&sleeper->stack);
	}
	free(counted.ids);
}

u64 old_sleeps_follow(struct old_sleeps *old)
{
	u64 began_ns = monotonic_ns(), elapsed_ns = began_ns - old->start_ns, now;
	bool any_lasts = false;

	for (size_t i = 0; i < old->sleepers.count; i++) {
		struct old_sleep *sleep = &old->all[i];

		sleep->is_over = sleep->is_over || !sleeper_has_not_run(&old->sleepers.all[i]);
		if (!sleep->is_over)
			sleep->lasted_ns = elapsed_ns;
		any_lasts |= !sleep->is_over;
	}
	now = monotonic_ns();
	if (!any_lasts)
		return RUN_NO_TICK;
	return now + max_u64(max_u64(MIN_PERIOD_NS, elapsed_ns / 16), DUTY * (now - began_ns));
}

void old_sleeps_read(const struct old_sleeps *old, const struct device *device, u64 duration_ns,
		     struct result *result)
{
	struct sleepers lasting = {};
	struct id_list places = {};
	struct blocked *blocked;

	/* Telling a lock's wait from another sleep may take all of kallsyms. */
	for (size_t i = 0; i < old->sleepers.count; i++) {
		if (old->all[i].lasted_ns < min_u64(MIN_PERIOD_NS, duration_ns) ||
		    !old->all[i].lasted_ns)
			continue;
		APPEND(lasting.all, lasting.count, old->sleepers.all[i]);
		APPEND(places.ids, places.count, i);
	}
	blocked = blocked_find(device, &lasting);
	for (size_t i = 0; i < lasting.count; i++) {
		const struct old_sleep *sleep = &old->all[places.ids[i]];
		u64 ns = min_u64(sleep->lasted_ns, duration_ns);
		const struct row row = {
			.type = LOCKSTAT_TYPE_SLEEP,
			.stack = lasting.all[i].stack,
			.thread = { lasting.all[i].tid, sleep->comm },
			.stats = { .count = 1,
				   .total_ns = ns,
				   .max_ns = ns,
				   .nr_stuck = !sleep->is_over },
		};

		if (blocked[i].verdict != BLOCKED)
			result_add(result, &row);
	}
	free(blocked);
	free(places.ids);
	sleepers_free(&lasting);
}

void old_sleeps_free(struct old_sleeps *old)
{
	sleepers_free(&old->sleepers);
	free(old->all);
}
