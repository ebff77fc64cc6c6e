// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "symbols/owner_functions.h"

static const char *const patterns[] = {
	/* The scheduler. msleep(), io_schedule() and the like stay: they tell why it slept. */
	"__switch_to*",
	"context_switch",
	"finish_task_switch",
	"__schedule",
	"__schedule_loop",
	"schedule",
	"schedule_preempt_disabled",
	"schedule_rtlock",
	"schedule_timeout",
	"schedule_hrtimeout*",
	"rt_mutex_schedule",
	/* Where a lock sleeps, below the function that reports its wait */
	"rt_mutex_slowlock_block",
	/* Preemption, and the interrupt that brought it */
	"preempt_schedule*",
	"dynamic_preempt_schedule*",
	"_cond_resched",
	"__cond_resched",
	"irqentry_exit*",
	"*_irqentry_exit_cond_resched",
	"asm_sysvec_*",
	"sysvec_*",
	"asm_common_interrupt",
	"common_interrupt",
	"retint_kernel",
	/* The release tracepoint */
	"*trace*_contended_release",
	/* Unlocking */
	"_raw_*_unlock*",
	"do_raw_*_unlock",
	"*queued_*_unlock*",
	"*queued_*_release*",
	"raw_spin_rq_unlock",
	"mutex_unlock",
	"__mutex_unlock_slowpath",
	"ww_mutex_unlock",
	"up_read",
	"up_read_non_owner",
	"up_write",
	"__up_read",
	"__up_write",
	"downgrade_write",
	"rwsem_wake",
	"rwsem_downgrade_wake",
	"percpu_up_read",
	"__percpu_up_read",
	"percpu_up_write",
	"up",
	"__up",
	"rt_mutex_unlock",
	"rt_mutex_slowunlock",
	"rt_spin_unlock",
	"rt_read_unlock",
	"rt_write_unlock",
	"rwbase_*_unlock",
	"__rwbase_*_unlock",
};

bool is_owner_plumbing(const char *name)
{
	const char *function = strndupa(name, strcspn(name, "."));

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (!fnmatch(patterns[i], function, 0))
			return true;
	}
	return false;
}
