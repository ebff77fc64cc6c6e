// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "symbols/lock_functions.h"
#include "util/list.h"

/*
 * Whatever can be on the stack between a request for a lock and the event of its wait, from
 * Linux 4.19 on, with PREEMPT_RT or lock debugging too. Most are inlined in most builds, but
 * CONFIG_DEBUG_SECTION_MISMATCH leaves any that a file calls once out of line, and outside the lock
 * text. Names are exact, because prefixes would also catch real callers such as down_foo() and
 * lock_sock().
 */
static const char *const lock_functions[] = {
	/* The tracepoint */
	"__traceiter_contention_begin",
	"trace_contention_begin",
	"__do_trace_contention_begin",
	/* spinlock */
	"_raw_spin_lock",
	"_raw_spin_lock_bh",
	"_raw_spin_lock_irq",
	"_raw_spin_lock_irq_disable",
	"_raw_spin_lock_irqsave",
	"_raw_spin_lock_irqsave_nested",
	"_raw_spin_lock_nest_lock",
	"_raw_spin_lock_nested",
	"__raw_spin_lock",
	"__raw_spin_lock_bh",
	"__raw_spin_lock_irq",
	"__raw_spin_lock_irq_disable",
	"__raw_spin_lock_irqsave",
	"do_raw_spin_lock",
	"do_raw_spin_lock_flags",
	"queued_spin_lock",
	"pv_queued_spin_lock_slowpath",
	"queued_spin_lock_slowpath",
	"native_queued_spin_lock_slowpath",
	"__pv_queued_spin_lock_slowpath",
	"resilient_queued_spin_lock_slowpath",
	/* The run queue's own spinlock functions */
	"raw_spin_rq_lock",
	"raw_spin_rq_lock_nested",
	"_raw_spin_rq_lock_irqsave",
	"raw_spin_rq_lock_irq",
	"rq_lock",
	"rq_lock_irq",
	"rq_lock_irqsave",
	/* rwlock */
	"_raw_read_lock",
	"_raw_read_lock_bh",
	"_raw_read_lock_irq",
	"_raw_read_lock_irqsave",
	"_raw_write_lock",
	"_raw_write_lock_bh",
	"_raw_write_lock_irq",
	"_raw_write_lock_irqsave",
	"_raw_write_lock_nested",
	"__raw_read_lock",
	"__raw_read_lock_bh",
	"__raw_read_lock_irq",
	"__raw_read_lock_irqsave",
	"__raw_write_lock",
	"__raw_write_lock_bh",
	"__raw_write_lock_irq",
	"__raw_write_lock_irqsave",
	"__raw_write_lock_nested",
	"do_raw_read_lock",
	"do_raw_write_lock",
	"queued_read_lock",
	"queued_write_lock",
	"queued_read_lock_slowpath",
	"queued_write_lock_slowpath",
	/* Dropping a reference, and locking if it was the last */
	"_atomic_dec_and_lock",
	"_atomic_dec_and_lock_irqsave",
	"_atomic_dec_and_raw_lock",
	"_atomic_dec_and_raw_lock_irqsave",
	"atomic_dec_and_lock",
	"atomic_dec_and_mutex_lock",
	"refcount_dec_and_lock",
	"refcount_dec_and_lock_irqsave",
	"refcount_dec_and_mutex_lock",
	/* mutex */
	"mutex_lock",
	"mutex_lock_nested",
	"mutex_lock_interruptible",
	"mutex_lock_interruptible_nested",
	"mutex_lock_killable",
	"mutex_lock_killable_nested",
	"mutex_lock_io",
	"mutex_lock_io_nested",
	"_mutex_lock_killable",
	"_mutex_lock_nest_lock",
	"__mutex_lock",
	"__mutex_lock_common",
	"__mutex_lock_slowpath",
	"__mutex_lock_interruptible_slowpath",
	"__mutex_lock_killable_slowpath",
	/* ww_mutex */
	"ww_mutex_lock",
	"ww_mutex_lock_interruptible",
	"__ww_mutex_lock",
	"__ww_mutex_lock_slowpath",
	"__ww_mutex_lock_interruptible_slowpath",
	"__ww_rt_mutex_lock",
	/* rwsem */
	"down_read",
	"down_read_interruptible",
	"down_read_killable",
	"down_read_killable_nested",
	"down_read_nested",
	"down_read_non_owner",
	"down_write",
	"down_write_killable",
	"down_write_killable_nested",
	"down_write_nested",
	"_down_write_nest_lock",
	"__down_read",
	"__down_read_common",
	"__down_read_interruptible",
	"__down_read_killable",
	"__down_write",
	"__down_write_common",
	"__down_write_killable",
	"rwsem_down_read_slowpath",
	"rwsem_down_write_slowpath",
	"rwsem_down_read_failed",
	"rwsem_down_read_failed_killable",
	"rwsem_down_write_failed",
	"rwsem_down_write_failed_killable",
	"call_rwsem_down_read_failed",
	"call_rwsem_down_read_failed_killable",
	"call_rwsem_down_write_failed",
	"call_rwsem_down_write_failed_killable",
	"__rwsem_down_read_failed_common",
	"__rwsem_down_write_failed_common",
	/* Its inline wrappers, which a build for size leaves out of line */
	"mmap_read_lock",
	"mmap_read_lock_killable",
	"mmap_write_lock",
	"mmap_write_lock_killable",
	"mmap_write_lock_nested",
	"inode_lock",
	"inode_lock_nested",
	"inode_lock_shared",
	"inode_lock_shared_nested",
	"inode_lock_killable",
	"inode_lock_shared_killable",
	/* percpu-rwsem */
	"percpu_down_read",
	"__percpu_down_read",
	"percpu_down_read_internal",
	"percpu_down_read_freezable",
	"percpu_down_write",
	"percpu_rwsem_wait",
	/* semaphore */
	"down",
	"down_interruptible",
	"down_killable",
	"down_timeout",
	"__down",
	"__down_interruptible",
	"__down_killable",
	"__down_timeout",
	"__down_common",
	"___down_common",
	/* rt-mutex */
	"rt_mutex_lock",
	"rt_mutex_lock_interruptible",
	"rt_mutex_lock_killable",
	"rt_mutex_lock_nested",
	"_rt_mutex_lock_nest_lock",
	"__rt_mutex_lock",
	"__rt_mutex_lock_common",
	"rt_mutex_timed_lock",
	"rt_mutex_fastlock",
	"rt_mutex_timed_fastlock",
	"rt_mutex_slowlock",
	"__rt_mutex_slowlock",
	"__rt_mutex_slowlock_locked",
	/* What PREEMPT_RT builds on the rt-mutex */
	"rt_spin_lock",
	"rt_spin_lock_nested",
	"rt_spin_lock_nest_lock",
	"__rt_spin_lock",
	"rt_spin_lock_slowlock",
	"rt_spin_lock_slowlock_locked",
	"rtlock_lock",
	"rtlock_slowlock",
	"rtlock_slowlock_locked",
	"rt_read_lock",
	"rt_write_lock",
	"rt_write_lock_nested",
	"rwbase_read_lock",
	"__rwbase_read_lock",
	"rwbase_write_lock",
	"rwbase_rtmutex_lock_state",
	"rwbase_rtmutex_slowlock_locked",
	/* What a sleeper returns through, in the place of the probes of a module that has left */
	"noop",
};

static const char *const generated_lock_functions[] = {
	/* guard() and scoped_guard() */
	"class_*spinlock*_constructor",
	"class_read_lock*_constructor",
	"class_write_lock*_constructor",
	"class_mutex*_constructor",
	"class_rwsem_*_constructor",
	"class_percpu_*_constructor",
	"class_mmap_*_lock*_constructor",
	"class_*rq_lock*_constructor",
	/* It calls a traced function. The module leaves it out of stacks, but /proc does not. */
	"bpf_trampoline_*",
};

static bool function_matches(const char *name, const char *const *patterns, size_t count)
{
	return matches_any(strndupa(name, strcspn(name, ".")), patterns, count);
}

bool is_lock_function(const char *name)
{
	size_t length = strcspn(name, ".");

	for (size_t i = 0; i < ARRAY_SIZE(lock_functions); i++) {
		if (!strncmp(lock_functions[i], name, length) && !lock_functions[i][length])
			return true;
	}
	return function_matches(name, generated_lock_functions,
				ARRAY_SIZE(generated_lock_functions));
}

static const char *const owner_plumbing[] = {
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
	/* Where a lock sleeps, below the function that announces its wait */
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
	"arm64_preempt_schedule_irq",
	"arm64_exit_to_kernel_mode",
	"*el1_irq",
	"el1_interrupt",
	"el1h_64_irq*",
	/* The release tracepoint */
	"*trace*_contended_release",
	/* Unlocking */
	"class_*_destructor",
	"_raw_*_unlock*",
	"do_raw_*_unlock",
	"__raw_*_unlock*",
	"*queued_*_unlock*",
	"*queued_*_release*",
	"raw_spin_rq_unlock",
	"raw_spin_rq_unlock_irq*",
	"rq_unlock*",
	"mutex_unlock",
	"__mutex_unlock_slowpath",
	"ww_mutex_unlock",
	"up_read",
	"up_read_non_owner",
	"up_write",
	"__up_read",
	"__up_write",
	"downgrade_write",
	"__downgrade_write",
	"mmap_*_unlock*",
	"mmap_write_downgrade",
	"inode_unlock",
	"inode_unlock_shared",
	"call_rwsem_wake",
	"call_rwsem_downgrade_wake",
	"rwsem_wake",
	"rwsem_downgrade_wake",
	"percpu_up_read",
	"__percpu_up_read",
	"percpu_up_write",
	"rcuwait_wake_up",
	"up",
	"__up",
	"rt_mutex_unlock",
	"__rt_mutex_unlock",
	"rt_mutex_fastunlock",
	"rt_mutex_postunlock",
	"rt_mutex_slowunlock",
	"rt_spin_unlock",
	"rt_read_unlock",
	"rt_write_unlock",
	"rwbase_*_unlock",
	"__rwbase_*_unlock",
};

/* Where most tasks sleep. One that is missing costs only the time to look at its code. */
static const char *const idle_functions[] = {
	"*futex_*wait*",
	"ep_poll",
	"do_epoll_wait",
	"do_select",
	"do_poll",
	"do_sys_poll",
	"poll_schedule_timeout",
	"*nanosleep*",
	"do_wait",
	"*sigtimedwait",
	"*sigsuspend",
	"*sys_pause",
	"*pipe_read",
	"pipe_wait*",
	"wait_woken",
	"unix_stream_data_wait",
	"unix_stream_read_generic",
	"__skb_wait_for_more_packets",
	"inet_csk_accept",
};

bool is_owner_plumbing(const char *name)
{
	return function_matches(name, owner_plumbing, ARRAY_SIZE(owner_plumbing));
}

bool is_idle_function(const char *name)
{
	return function_matches(name, idle_functions, ARRAY_SIZE(idle_functions));
}

static const struct {
	const char *structs;
	const char *functions[10];
} helpers[] = {
	{ "wait_queue_head",
	  { "__wake_up", "__wake_up_common_lock", "__wake_up_sync*", "__wake_up_on_current_cpu",
	    "prepare_to_wait*", "finish_wait", "add_wait_queue*", "remove_wait_queue" } },
	{ "swait_queue_head",
	  { "swake_up_one", "swake_up_all", "prepare_to_swait*", "finish_swait" } },
	{ "completion",
	  { "complete", "complete_all", "wait_for_completion*", "*wait_for_common" } },
	{ "sk_buff_head", { "skb_queue_head", "skb_queue_tail", "skb_dequeue*", "skb_unlink" } },
	{ "lockref", { "lockref_*" } },
	{ "percpu_counter", { "percpu_counter_*", "__percpu_counter_*" } },
	{ "qrwlock", { "queued_read_lock_slowpath", "queued_write_lock_slowpath" } },
	{ "mutex", { "mutex_lock*", "mutex_unlock", "__mutex_lock*", "__mutex_unlock_slowpath" } },
	{ "rw_semaphore",
	  { "rwsem_*", "down_read*", "down_write*", "up_read*", "up_write", "downgrade_write" } },
	{ "spinlock", { "__cond_resched_lock" } },
	{ "semaphore", { "up", "down_trylock" } },
	{ "rt_mutex_base rt_mutex",
	  { "rt_mutex_slow*lock*", "rt_mutex_unlock", "rtlock_slowlock*", "rt_spin_unlock" } },
};

const char *helper_structs(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++) {
		size_t count = 0;

		while (helpers[i].functions[count])
			count++;
		if (function_matches(name, helpers[i].functions, count))
			return helpers[i].structs;
	}
	return NULL;
}
