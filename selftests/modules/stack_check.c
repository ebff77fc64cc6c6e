// SPDX-License-Identifier: GPL-2.0
/*
 * Compares lockstat's cached stack walk, built in here from its source, with the kernel's own.
 * It does so at every lock wait, and at some busier tracepoints for a wider choice of stacks.
 * The counts are in /sys/kernel/debug/stack_check.
 */
#include <linux/debugfs.h>
#include <linux/hardirq.h>

#include "arch/generation.c"
#include "arch/x86/memo.c"
#include "arch/x86/stack.c"
#include "source/hooks.c"

#define DEPTH 32

static atomic_t walks, cached_walks, cached_interrupt_walks, mismatches;
static struct dentry *directory;
static DEFINE_PER_CPU(u16, guess);

/* Both stacks, side by side. The log is no place for it: printing takes locks. */
static char first_mismatch[PAGE_SIZE];
static struct debugfs_blob_wrapper mismatch_blob = { first_mismatch, sizeof(first_mismatch) };

/* The kernel's unwinder, told only where lockstat's stacks are documented to end. */
static noinline void unwind(unsigned long *origin, lockstat_frame_t *frames)
{
	struct unwind_state state;
	enum stack_type stack;
	unsigned int depth = 0;

	unwind_start(&state, current, NULL, origin);
	stack = state.stack_info.type;
	while (depth < DEPTH && state.stack_info.type == stack &&
	       !unwind_get_entry_regs(&state, NULL)) {
		frames[depth++] = unwind_get_return_address(&state);
		unwind_next_frame(&state);
	}
}

static void note_mismatch(const lockstat_frame_t *ours, const lockstat_frame_t *kernels)
{
	unsigned int i;

	if (atomic_inc_return(&mismatches) > 1)
		return;
	for (i = 0; i < DEPTH && (ours[i] || kernels[i]); i++)
		snprintf(first_mismatch + strlen(first_mismatch),
			 sizeof(first_mismatch) - strlen(first_mismatch), "%pS, %pS\n",
			 (void *)lockstat_frame_address(ours[i]),
			 (void *)lockstat_frame_address(kernels[i]));
}

static void compare(void *unused)
{
	lockstat_frame_t ours[LOCKSTAT_MAX_FRAMES], kernels[DEPTH] = {};
	unsigned long *origin = __builtin_frame_address(0);
	struct walked_stack walked = { .depth = DEPTH };
	unsigned long flags;

	local_irq_save(flags);
	atomic_inc(&walks);
	if (lockstat_stack_is_cached() && walk_by_rules(origin, &walked))
		atomic_inc(in_task() ? &cached_walks : &cached_interrupt_walks);

	lockstat_stack_save(origin, ours, DEPTH, this_cpu_ptr(&guess));
	unwind(origin, kernels);
	if (ours[0] != (lockstat_frame_t)_RET_IP_ || memcmp(ours, kernels, sizeof(kernels)))
		note_mismatch(ours, kernels);
	local_irq_restore(flags);
}

static const struct lockstat_hook busy_hooks[] = {
	{ "kmalloc", compare },	      { "mm_page_alloc", compare },
	{ "sched_waking", compare },  { "hrtimer_expire_entry", compare },
	{ "softirq_entry", compare }, {},
};

static const struct lockstat_hook lock_hooks[] = { { "contention_begin", compare }, {} };

static int __init stack_check_init(void)
{
	int ret = lockstat_stack_init();

	if (ret)
		return ret;
	ret = lockstat_hooks_attach(busy_hooks);
	if (ret)
		goto err_stack;
	ret = lockstat_hooks_exist(lock_hooks) ? lockstat_hooks_attach(lock_hooks) : 0;
	if (ret)
		goto err_hooks;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_atomic_t("walks", 0400, directory, &walks);
	debugfs_create_atomic_t("cached_walks", 0400, directory, &cached_walks);
	debugfs_create_atomic_t("cached_interrupt_walks", 0400, directory, &cached_interrupt_walks);
	debugfs_create_atomic_t("mismatches", 0400, directory, &mismatches);
	debugfs_create_blob("first_mismatch", 0400, directory, &mismatch_blob);
	return 0;

err_hooks:
	lockstat_hooks_detach(busy_hooks);
	tracepoint_synchronize_unregister();
err_stack:
	lockstat_stack_exit();
	return ret;
}

static void __exit stack_check_exit(void)
{
	debugfs_remove_recursive(directory);
	if (lockstat_hooks_exist(lock_hooks))
		lockstat_hooks_detach(lock_hooks);
	lockstat_hooks_detach(busy_hooks);
	tracepoint_synchronize_unregister();
	lockstat_stack_exit();
}

module_init(stack_check_init);
module_exit(stack_check_exit);
MODULE_DESCRIPTION("Checks lockstat's stack walk against the kernel's unwinder");
MODULE_LICENSE("GPL");
