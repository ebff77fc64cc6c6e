// SPDX-License-Identifier: GPL-2.0
/*
 * Saving a stack: from its memo if it can be recognised, and otherwise by the architecture's walk.
 *
 * A stack ends where the CPU entered the present context or changed stacks:
 * what an interrupt happened to land on says nothing about its wait.
 */
#include <linux/module.h>
#include <linux/notifier.h>

#include "arch/frame_kinds.h"
#include "arch/recognise.h"
#include "arch/return_hooks.h"
#include "arch/walk.h"

bool lockstat_stack_cache = true;
module_param_named(stack_cache, lockstat_stack_cache, bool, 0644);
MODULE_PARM_DESC(stack_cache, "Remember frame sizes instead of always unwinding (default: Y)");

/* Text that a module brings or gives up may lie where other text was. */
static int forget_stacks(struct notifier_block *block, unsigned long state, void *module)
{
	lockstat_walk_forget();
	lockstat_memos_forget();
	lockstat_frame_kinds_forget();
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = forget_stacks };

int lockstat_stack_init(void)
{
	lockstat_walk_init();
	lockstat_return_hooks_init();
	return register_module_notifier(&module_notifier);
}

void lockstat_stack_exit(void)
{
	unregister_module_notifier(&module_notifier);
}

size_t lockstat_stack_bytes(void)
{
	return lockstat_walk_bytes() + sizeof(lockstat_memos) + lockstat_frame_kinds_bytes();
}

bool lockstat_stack_is_cached(void)
{
	return lockstat_recognises_stacks();
}

static noinline struct lockstat_stack_id walk(unsigned long *origin, lockstat_frame_t *frames,
					      unsigned int depth, u16 *guess,
					      unsigned int recognised)
{
	struct walked_stack stack = { .depth = depth };

	lockstat_walk(origin, &stack);
	memcpy(frames, stack.frames, depth * sizeof(*frames));
	return lockstat_memo_store(&stack, recognised, guess);
}

/* Returns 0 if no stack that begins at @origin can be recognised. */
static __always_inline unsigned long recognisable_end(unsigned long *origin)
{
	if (unlikely(!lockstat_recognises_stacks()))
		return 0;
	return known_stack_end((unsigned long)(origin + 2));
}

/* For a depth that may take several memos. Hints lead to those after the first. */
static noinline struct lockstat_stack_id save_deep(unsigned long *origin, unsigned long end,
						   lockstat_frame_t *frames, unsigned int depth,
						   u16 *guess)
{
	struct stack_place place = first_place(origin, end);
	struct lockstat_stack_id id = { .serial = depth };
	unsigned int start, agreed;
	enum recognition outcome;
	u16 further = 0;

	for (start = 0; start < depth; start += MEMO_FRAMES) {
		outcome = recognise(&place, id.serial, start ? &further : guess, frames + start,
				    &id, &agreed);
		if (outcome == STACK_UNKNOWN)
			return walk(origin, frames, depth, guess, start + agreed);
		if (outcome == STACK_ENDS) {
			while ((start += MEMO_FRAMES) < depth)
				memset(frames + start, 0, MEMO_FRAMES * sizeof(*frames));
			return id;
		}
	}
	return walk(origin, frames, depth, guess, 0);
}

struct lockstat_stack_id lockstat_stack_save(unsigned long *origin, lockstat_frame_t *frames,
					     unsigned int depth, u16 *guess)
{
	unsigned long end = recognisable_end(origin);
	struct lockstat_stack_id id;
	struct stack_place place;
	unsigned int agreed;

	if (unlikely(!end))
		return walk(origin, frames, depth, guess, 0);
	if (unlikely(depth > MEMO_FRAMES))
		return save_deep(origin, end, frames, depth, guess);

	place = first_place(origin, end);
	if (likely(recognise(&place, depth, guess, frames, &id, &agreed) == STACK_ENDS))
		return id;
	return walk(origin, frames, depth, guess, agreed);
}

bool lockstat_stack_repeats(unsigned long *origin, unsigned int depth, u16 guess, u64 serial)
{
	unsigned long end = recognisable_end(origin);
	struct memo_reader reader;

	return likely(end) && memo_open(&reader, guess, depth) && likely(reader.serial == serial) &&
	       stack_matches(first_place(origin, end), reader.memo) && memo_unchanged(&reader);
}

static unsigned long context_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/*
 * A module cannot pin another task's stack, and the task may wake, exit and lose it at any moment.
 * So the result stands only if the task has not run meanwhile.
 */
bool lockstat_sleeper_stack(struct task_struct *task, lockstat_frame_t *frames, unsigned int depth)
{
	unsigned long switches = context_switches(task);
	unsigned int count;

	smp_rmb(); /* a switch that we have not counted may be under way */
	/* The scheduler clears it, with a release, once the task's registers are saved. */
	if (smp_load_acquire(&task->on_cpu))
		return false;

	count = lockstat_walk_sleeper(task, frames, depth);
	smp_rmb(); /* the stack was read before we look whether the task has run */
	/* If it has left a CPU again, we see that switch counted. */
	if (count && !smp_load_acquire(&task->on_cpu) && context_switches(task) == switches)
		return true;

	memset(frames, 0, count * sizeof(*frames));
	return false;
}
