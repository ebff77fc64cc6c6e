// SPDX-License-Identifier: GPL-2.0
/*
 * Walking a stack by its frame records, and making it look as it would without other people's
 * tracers. Generated code, such as BPF's, is left out: it may lie anywhere, and a frame has no room
 * for that.
 */
#include <linux/irq.h>
#include <linux/sched/task_stack.h>

#include "arch/arm64/code.h"
#include "arch/frame_kinds.h"
#include "arch/return_hooks.h"
#include "arch/walk.h"
#include "compat/symbols.h"

struct walker {
	struct task_struct *task;
	lockstat_frame_t *frames;
	unsigned int count;
	bool in_generated_code;
	bool was_tampered_with; /* the frames are not just those in the records */
};

/* A kernel address has only ones where its signature goes. */
static __always_inline unsigned long without_signature(unsigned long address)
{
	return address | ~(BIT(vabits_actual) - 1);
}

/* For all but plain frames. A tracer knows a call by the frame pointer of its caller. */
static noinline bool add_unusual(struct walker *walker, unsigned long ip, unsigned long fp,
				 enum frame_kind kind)
{
	bool follows_generated_code = walker->in_generated_code;

	walker->was_tampered_with = true;
	walker->in_generated_code = kind == FRAME_TRAMPOLINE;
	/* A trampoline makes up a record for the function that it is about to call. */
	if (kind == FRAME_TRAMPOLINE || (kind == FRAME_FUNCTION_ENTRY && follows_generated_code))
		return true;
	if (kind == FRAME_RETURN_HOOK) {
		ip = lockstat_hooked_return(walker->task, fp);
		if (!ip)
			return false;
	}
	walker->frames[walker->count++] = ip;
	return true;
}

/* Returns the kind of the record's frame; FRAME_RETURN_HOOK if the stack must end before it. */
static __always_inline enum frame_kind add_record(struct walker *walker, struct stack_record record)
{
	unsigned long ip = without_signature(record.lr);
	enum frame_kind kind = lockstat_in_image(ip) ? lockstat_frame_kind(ip) : FRAME_TRAMPOLINE;

	if (likely(kind != FRAME_TRAMPOLINE && kind != FRAME_RETURN_HOOK &&
		   !walker->in_generated_code))
		walker->frames[walker->count++] = ip;
	else if (add_unusual(walker, ip, record.fp, kind) && kind == FRAME_RETURN_HOOK)
		return FRAME_PLAIN;
	return kind;
}

void lockstat_walk(unsigned long *origin, struct walked_stack *stack)
{
	struct stack_place place =
		first_place(origin, known_stack_end((unsigned long)(origin + 2)));
	struct walker walker = { current, stack->frames };

	/* The last record of a task is all zeroes. */
	while (word_at(&place)) {
		struct stack_record record = { stack_word(&place.record->fp), word_at(&place) };
		enum frame_kind kind = add_record(&walker, record);

		if (walker.count == stack->depth || kind == FRAME_EXCEPTION_ENTRY ||
		    kind == FRAME_RETURN_HOOK || !go_to_caller(&place))
			break;
	}
	stack->count = walker.count;
	stack->has_steps = walker.count && !walker.was_tampered_with;
	if (stack->has_steps)
		stack->steps[walker.count - 1] = STEP_END;
}

static bool read_from_stack(void *to, unsigned long from, size_t size, unsigned long stack)
{
	return from - stack <= THREAD_SIZE - size &&
	       !copy_from_kernel_nofault(to, (void *)from, size);
}

/* The record after an exception's entry is among the saved registers. From 6.13 on it is empty. */
static bool read_stopped_context(struct stack_record *record, unsigned long fp, unsigned long stack)
{
	unsigned long regs = fp - offsetof(struct pt_regs, stackframe);

	if (!read_from_stack(&record->lr, regs + offsetof(struct pt_regs, pc), sizeof(long), stack))
		return false;
	/* A frame is named by the byte before it, and this one is no return address. */
	record->lr++;
	return read_from_stack(&record->fp, regs + offsetof(struct pt_regs, regs[29]), sizeof(long),
			       stack);
}

/* Goes on from @record, through exceptions, on the stack that it points into. Each read may fail. */
static void walk_with_care(struct walker *walker, struct stack_record record, unsigned int depth)
{
	unsigned long stack = round_down(record.fp, THREAD_SIZE), fp = 0;
	bool more = true;

	while (more && record.lr && walker->count < depth) {
		enum frame_kind kind = add_record(walker, record);

		if (kind == FRAME_RETURN_HOOK || record.fp <= fp)
			break;
		fp = record.fp;
		if (kind == FRAME_EXCEPTION_ENTRY)
			more = read_stopped_context(&record, fp, stack);
		else
			more = read_from_stack(&record, fp, sizeof(record), stack);
	}
}

unsigned int lockstat_walk_sleeper(struct task_struct *task, lockstat_frame_t *frames,
				   unsigned int depth)
{
	struct stack_record record = { READ_ONCE(task->thread.cpu_context.fp),
				       READ_ONCE(task->thread.cpu_context.pc) };
	struct walker walker = { task, frames };

	if (record.fp - (unsigned long)READ_ONCE(task->stack) < THREAD_SIZE)
		walk_with_care(&walker, record, depth);
	return walker.count;
}

/*
 * A function with no record has its return address only in the link register. One that has a record
 * has the same there, or else an address of its own from its last call, or just some number.
 */
static bool has_no_record(struct pt_regs *regs, unsigned long link)
{
	const struct stack_record *record = (void *)frame_pointer(regs);
	char name[KSYM_SYMBOL_LEN];
	struct symbol_place place;

	return (!object_is_on_stack(record) ||
		link != without_signature(lockstat_try_word(&record->lr))) &&
	       lockstat_in_image(link) && lockstat_frame_kind(link) != FRAME_RETURN_HOOK &&
	       symbol_at(link - 1, name, &place) &&
	       regs->pc - (link - 1 - place.offset) >= place.size && follows_call(link);
}

void lockstat_interrupted_stack(lockstat_frame_t *frames, unsigned int depth)
{
	struct walker walker = { current, frames };
	struct pt_regs *regs = get_irq_regs();
	struct stack_record record;
	unsigned long link;

	if (!regs || user_mode(regs))
		return;
	record = (struct stack_record){ frame_pointer(regs), regs->pc + 1 };
	link = without_signature(procedure_link_pointer(regs));
	if (has_no_record(regs, link)) {
		add_record(&walker, record);
		record.lr = link;
	}
	/* Some assembly code has another use for the frame pointer. */
	if (!object_is_on_stack((void *)record.fp))
		record.fp = 0;
	walk_with_care(&walker, record, depth);
}
