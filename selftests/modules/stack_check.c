// SPDX-License-Identifier: GPL-2.0
/*
 * Compares lockstat's cached stack walk, built in here from its source, with the kernel's own.
 * It does so at every lock wait, and at some busier tracepoints for a wider choice of stacks.
 * The counts are in /sys/kernel/debug/stack_check.
 */
#include <linux/debugfs.h>
#include <linux/interrupt.h>
#include <linux/mm.h>
#include <linux/stacktrace.h>
#include <trace/events/irq.h>
#include <trace/events/kmem.h>

#include "arch/frame_kinds.c"
#include "arch/generation.c"
#include "arch/memo.c"
#include "arch/return_hooks.c"
#include "arch/saving.c"
#ifdef CONFIG_X86_64
#include "arch/x86/sleeper.c"
#include "arch/x86/untrace.c"
#include "arch/x86/walk.c"
#else
#include "arch/arm64/bounds.c"
#include "arch/arm64/walk.c"
#endif
#include "compat/compat.h"
#include "source/hooks.c"

/* Parts of one memo, exactly one and two, and part of a third. */
static const unsigned int depths[] = { 6, 14, MEMO_FRAMES, 32, 38 };

/* What was saved last. */
struct saved {
	u64 serial;
	u16 guess;
	lockstat_frame_t frames[LOCKSTAT_MAX_FRAMES];
};

static atomic_t walks, cached_walks, cached_interrupt_walks, repeats, mismatches;
static struct dentry *directory;
/* The second row is for an NMI, which can land in the middle of a comparison. */
static DEFINE_PER_CPU(struct saved, last_saved[2][ARRAY_SIZE(depths)]);

/* Both stacks, side by side. The log is no place for it: printing takes locks. */
static char first_mismatch[PAGE_SIZE];
static struct debugfs_blob_wrapper mismatch_blob = { first_mismatch, sizeof(first_mismatch) };

#ifdef CONFIG_X86_64

/* The kernel's unwinder, told only where lockstat's stacks are documented to end. */
static noinline void unwind(unsigned long *origin, lockstat_frame_t *frames)
{
	struct unwind_state state;
	enum stack_type stack;
	unsigned int depth = 0;

	unwind_start(&state, current, NULL, origin);
	stack = state.stack_info.type;
	while (depth < LOCKSTAT_MAX_FRAMES && state.stack_info.type == stack &&
	       !unwind_get_entry_regs(&state, NULL)) {
		frames[depth++] = unwind_get_return_address(&state);
		unwind_next_frame(&state);
	}
}

#define is_cached(origin, walked) (lockstat_stack_is_cached() && walk_by_rules(origin, walked))

#else

/* Where a stack changes, or the CPU entered its context. Names are slow, so answers are kept. */
static bool is_last(unsigned long address)
{
	static const char *const names[] = { "call_on_irq_stack", "el1h_64_sync", "el1h_64_irq" };
	static unsigned long answers[4096];
	unsigned long *place = &answers[hash_long(address, 12)], answer = READ_ONCE(*place);
	char name[KSYM_SYMBOL_LEN];

	if ((answer & ~1UL) != address) {
		sprint_symbol_no_offset(name, address);
		answer = address | (match_string(names, ARRAY_SIZE(names), name) >= 0);
		WRITE_ONCE(*place, answer);
	}
	return answer & 1;
}

/* The kernel's unwinder, from the caller of our caller on. */
static noinline void unwind(unsigned long *origin, lockstat_frame_t *frames)
{
	unsigned long all[LOCKSTAT_MAX_FRAMES + 4];
	unsigned int count = stack_trace_save(all, ARRAY_SIZE(all), 0), i = 0, depth = 0;

	while (i < count && (u32)all[i] != (u32)origin[1])
		i++;
	for (; i < count && depth < LOCKSTAT_MAX_FRAMES; i++) {
		frames[depth++] = all[i];
		if (is_last(all[i]))
			break;
	}
}

#define is_cached(origin, walked) \
	(lockstat_stack_is_cached() && (lockstat_walk(origin, walked), (walked)->has_steps))

#endif

static void note_mismatch(const lockstat_frame_t *ours, const lockstat_frame_t *kernels,
			  unsigned int depth)
{
	unsigned int i;

	if (atomic_inc_return(&mismatches) > 1)
		return;
	for (i = 0; i < depth && (ours[i] || kernels[i]); i++)
		snprintf(first_mismatch + strlen(first_mismatch),
			 sizeof(first_mismatch) - strlen(first_mismatch), "%pS, %pS\n",
			 (void *)lockstat_frame_address(ours[i]),
			 (void *)lockstat_frame_address(kernels[i]));
}

/* Saves as a slot does. Returns the frames. */
static const lockstat_frame_t *save(unsigned long *origin, unsigned int depth, struct saved *saved)
{
	if (lockstat_stack_repeats(origin, depth, saved->guess, saved->serial)) {
		atomic_inc(&repeats);
		return saved->frames;
	}
	/* No frame must be right merely because it was left over. */
	memset(saved->frames, 0xff, sizeof(saved->frames));
	saved->serial = lockstat_stack_save(origin, saved->frames, depth, &saved->guess).serial;
	return saved->frames;
}

static noinline void compare(void)
{
	lockstat_frame_t kernels[LOCKSTAT_MAX_FRAMES] = {};
	unsigned long *origin = __builtin_frame_address(0);
	struct walked_stack walked = { .depth = 32 };
	unsigned long flags;
	unsigned int i;

	local_irq_save(flags);
	atomic_inc(&walks);
	if (is_cached(origin, &walked))
		atomic_inc(in_task() ? &cached_walks : &cached_interrupt_walks);

	unwind(origin, kernels);
	for (i = 0; i < ARRAY_SIZE(depths); i++) {
		struct saved *saved = this_cpu_ptr(&last_saved[!!in_nmi()][i]);
		const lockstat_frame_t *ours = save(origin, depths[i], saved);

		if (ours[0] != (lockstat_frame_t)_RET_IP_ ||
		    memcmp(ours, kernels, depths[i] * sizeof(*ours)))
			note_mismatch(ours, kernels, depths[i]);
	}
	local_irq_restore(flags);
}

#define DEFINE_HANDLER(event, ...)                        \
	static void on_##event(void *unused, __VA_ARGS__) \
	{                                                 \
		compare();                                \
	}
#define HOOK(event) LOCKSTAT_HOOK(event, on_##event)

/* clang-format off */
DEFINE_HANDLER(kfree, unsigned long site, const void *object)
DEFINE_HANDLER(mm_page_alloc, struct page *page, unsigned int order, gfp_t flags, int type)
DEFINE_HANDLER(sched_waking, struct task_struct *task)
DEFINE_HANDLER(softirq_raise, unsigned int vector)
DEFINE_HANDLER(softirq_entry, unsigned int vector)
#ifdef HAVE_CONTENTION_TRACEPOINTS
DEFINE_HANDLER(contention_begin, void *lock, unsigned int flags)
#endif

static const struct lockstat_hook hooks[] = {
	HOOK(kfree),
	HOOK(mm_page_alloc),
	HOOK(sched_waking),
	HOOK(softirq_raise),
	HOOK(softirq_entry),
#ifdef HAVE_CONTENTION_TRACEPOINTS
	HOOK(contention_begin),
#endif
	{},
};
/* clang-format on */

/* kCFI tells apart even integers of one size and sign, and so must the check of a handler's type. */
static_assert(event_takes(kfree, void (*)(void *, unsigned long, const void *)));
static_assert(!event_takes(kfree, void (*)(void *, u64, const void *)));
static_assert(!event_takes(kfree, void (*)(void *, unsigned long)));

static int __init stack_check_init(void)
{
	int ret = lockstat_image_init();

	if (ret)
		return ret;
	ret = lockstat_stack_init();
	if (ret)
		goto err_image;
	ret = lockstat_hooks_attach(hooks);
	if (ret)
		goto err_stack;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_atomic_t("walks", 0400, directory, &walks);
	debugfs_create_atomic_t("cached_walks", 0400, directory, &cached_walks);
	debugfs_create_atomic_t("cached_interrupt_walks", 0400, directory, &cached_interrupt_walks);
	debugfs_create_atomic_t("repeats", 0400, directory, &repeats);
	debugfs_create_atomic_t("mismatches", 0400, directory, &mismatches);
	debugfs_create_blob("first_mismatch", 0400, directory, &mismatch_blob);
	return 0;

err_stack:
	lockstat_stack_exit();
err_image:
	lockstat_image_exit();
	return ret;
}

static void __exit stack_check_exit(void)
{
	debugfs_remove_recursive(directory);
	lockstat_hooks_detach(hooks);
	tracepoint_synchronize_unregister();
	lockstat_stack_exit();
	lockstat_image_exit();
}

module_init(stack_check_init);
module_exit(stack_check_exit);
MODULE_DESCRIPTION("Checks lockstat's stack walk against the kernel's unwinder");
MODULE_LICENSE("GPL");
