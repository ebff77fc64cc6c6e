// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "app/samples.h"
#include "app/user_stacks.h"
#include "base/memory.h"
#include "key/types.h"

/* Enough to get out of the C library. */
#define SHORT_LENGTH (LOCKSTAT_SAMPLE_STACK / 8)
/* Of the stacks on a chain, with interrupts off. */
#define MAX_WORDS_COMPARED 2048
#define WORDS_AT_A_TIME 16
#define MARK_BITS GENMASK_ULL(LOCKSTAT_MAX_RETURNS - 1, 0)

/* Where a task is in its program. */
struct place {
	u64 program; /* and the link register, as in struct lockstat_user_stack */
	unsigned long ip, sp;
	enum lockstat_occasion occasion;
};

struct lockstat_user_stacks *lockstat_user_stacks_create(bool are_long, struct pid_namespace *ns)
{
	struct lockstat_user_stacks *stacks = lockstat_alloc(sizeof(*stacks));
	struct lockstat_samples *samples;

	if (!stacks)
		return ERR_PTR(-ENOMEM);
	stacks->length = are_long ? LOCKSTAT_SAMPLE_STACK : SHORT_LENGTH;
	samples = lockstat_samples_create(stacks, stacks->length, ns);
	if (IS_ERR(samples)) {
		lockstat_free(stacks);
		return ERR_CAST(samples);
	}
	stacks->samples = samples;
	return stacks;
}

void lockstat_user_stacks_destroy(struct lockstat_user_stacks *stacks)
{
	lockstat_samples_destroy(stacks->samples);
	lockstat_free(stacks);
}

size_t lockstat_user_stacks_bytes(const struct lockstat_user_stacks *stacks)
{
	return sizeof(*stacks) + lockstat_samples_bytes(stacks->samples);
}

static __always_inline u64 with_id(u64 marks, u32 id)
{
	return marks | (u64)id << LOCKSTAT_MAX_RETURNS;
}

/* Bit N: mark N of @stack, whose id was @id, counts. */
static __always_inline u64 marks_of(const struct lockstat_user_stack *stack, u32 id)
{
	/* See lockstat_user_stacks_judge(). */
	u64 marks = smp_load_acquire(&stack->marks) ^ with_id(0, id);

	return unlikely(marks & ~MARK_BITS) ? stack->all_marks : marks;
}

static __always_inline bool matches(const struct lockstat_user_stack *stack, u32 id,
				    const struct lockstat_view *view, const struct place *place)
{
	unsigned long word;
	u64 marks;

	/* See add_stack(). */
	if (smp_load_acquire(&stack->id) != id || stack->program != place->program ||
	    stack->ip != place->ip || stack->occasion != place->occasion)
		return false;

	for (marks = marks_of(stack, id); marks; marks &= marks - 1) {
		unsigned int mark = __ffs(marks);

		if (!lockstat_view_word(view, &word, place->sp + stack->offsets[mark]) ||
		    lockstat_user_code_address(word) != stack->words[mark])
			return false;
	}
	smp_rmb(); /* all of that was read while it was still this stack */
	return READ_ONCE(stack->id) == id;
}

/* A return address in a page that is missing, as after a fork, gets its mark only from the verdict. */
static bool points_at_code(const struct lockstat_view *view, unsigned long word, unsigned long sp)
{
	struct lockstat_page page;

	return word >= SZ_64K && word - sp >= LOCKSTAT_SAMPLE_STACK &&
	       lockstat_view_page(view, word, &page) && page.is_executable;
}

/* A function that a fault has stopped may keep any number in the link register. */
static __always_inline unsigned long link_mark(const struct lockstat_view *view, unsigned long link,
					       enum lockstat_occasion occasion)
{
	return link && occasion == LOCKSTAT_AT_KERNEL_LOCK && !points_at_code(view, link, 0) ? 0 :
											       link;
}

/* With no room for more marks, the stack ends at the last, so that no frame beyond it is shown. */
static void find_marks(struct lockstat_user_stack *stack, const struct lockstat_view *view,
		       unsigned long sp, unsigned long first_word, u32 most_bytes)
{
	unsigned long words[WORDS_AT_A_TIME];
	unsigned int count = 0;
	size_t i, nr_read;
	u32 offset = 0;

	do {
		nr_read = lockstat_view_copy(view, words, sp + offset, ARRAY_SIZE(words));
		for (i = 0; i < nr_read && count < LOCKSTAT_MAX_RETURNS; i++) {
			unsigned long word = lockstat_user_code_address(words[i]);

			if (points_at_code(view, word, sp)) {
				stack->offsets[count] = offset;
				stack->words[count++] = word;
			}
			offset += sizeof(*words);
		}
	} while (i == ARRAY_SIZE(words) && offset < most_bytes);
	/* With none, it would match every other stack. */
	if (!count) {
		stack->offsets[count] = 0;
		stack->words[count++] = lockstat_user_code_address(first_word);
	}
	stack->length = offset;
	stack->all_marks = BIT_ULL(count) - 1;
}

static u32 add_stack(struct lockstat_user_stacks *stacks, u32 *chain,
		     const struct lockstat_view *view, const struct place *place,
		     unsigned long first_word)
{
	u32 id = atomic_inc_return(&stacks->last_id) ?: atomic_inc_return(&stacks->last_id);
	struct lockstat_user_stack *stack = lockstat_user_stack_at(stacks, id);

	WRITE_ONCE(stack->id, 0);
	smp_wmb(); /* whoever reads any of the new stack finds that the old one has gone */
	stack->program = place->program;
	stack->ip = place->ip;
	stack->occasion = place->occasion;
	stack->wants_sample = true;
	find_marks(stack, view, place->sp, first_word, stacks->length);
	WRITE_ONCE(stack->marks, with_id(stack->all_marks, id));
	stack->older = xchg(chain, id);
	smp_store_release(&stack->id, id); /* after all of it */
	return id;
}

static noinline u32 find_on_chain(struct lockstat_user_stacks *stacks,
				  const struct lockstat_view *view, const struct place *place)
{
	u32 *chain = &stacks->chains[hash_64(place->program + place->ip,
					     ilog2(ARRAY_SIZE(stacks->chains)))];
	u32 id = READ_ONCE(*chain);
	unsigned int compared = 0;
	unsigned long word;

	/* It would have no marks, and so match every other stack. */
	if (!lockstat_view_word(view, &word, place->sp))
		return 0;
	while (id && compared < MAX_WORDS_COMPARED) {
		const struct lockstat_user_stack *stack = lockstat_user_stack_at(stacks, id);

		if (matches(stack, id, view, place))
			return id;
		compared += 1 + hweight64(READ_ONCE(stack->marks) & MARK_BITS);
		/* See add_stack(). */
		id = smp_load_acquire(&stack->id) == id ? READ_ONCE(stack->older) : 0;
	}
	return add_stack(stacks, chain, view, place, word);
}

static __always_inline u32 find(struct lockstat_user_stacks *stacks,
				const struct lockstat_view *view, const struct place *place)
{
	u32 *hints = stacks->hints[hash_64(place->program + place->ip + (place->sp << 16),
					   LOCKSTAT_HINT_BITS)];
	unsigned int way;
	u32 id;

	for (way = 0; way < LOCKSTAT_HINT_WAYS && (id = READ_ONCE(hints[way])); way++)
		if (matches(lockstat_user_stack_at(stacks, id), id, view, place))
			return id;

	id = find_on_chain(stacks, view, place);
	if (unlikely(!id))
		return 0;
	for (way = LOCKSTAT_HINT_WAYS - 1; way; way--)
		WRITE_ONCE(hints[way], READ_ONCE(hints[way - 1]));
	WRITE_ONCE(hints[0], id);
	return id;
}

static bool is_sample_of(const struct lockstat_kept_sample *kept,
			 const struct lockstat_user_stack *stack, u32 id,
			 const struct lockstat_view *view)
{
	u64 marks;

	for (marks = marks_of(stack, id); marks; marks &= marks - 1) {
		unsigned int mark = __ffs(marks), offset = READ_ONCE(stack->offsets[mark]);

		if (offset < kept->sample.stack_length &&
		    lockstat_user_code_address(kept->stack[offset / sizeof(long)]) !=
			    stack->words[mark])
			return false;
	}
	return kept->sample.ip == stack->ip &&
	       (kept->sample.process ^ link_mark(view, lockstat_sample_link(&kept->sample),
						 stack->occasion)) == stack->program;
}

static bool still_asks(struct task_struct *task, const struct lockstat_request *request)
{
	struct lockstat_request now;

	if (request->occasion != LOCKSTAT_AT_FUTEX_WAIT)
		return true;
	return lockstat_request_of(&now, task) && now.occasion == request->occasion &&
	       now.futex == request->futex && now.operation == request->operation &&
	       now.value == request->value;
}

/* Another task may be in its next call by now, and that call's stack would name all waits of @id. */
static bool add_sample(struct lockstat_user_stacks *stacks, u32 id,
		       const struct lockstat_view *view, const struct lockstat_request *request)
{
	const struct lockstat_user_stack *stack = lockstat_user_stack_at(stacks, id);
	struct lockstat_kept_sample *kept =
		lockstat_samples_fill(stacks->samples, READ_ONCE(stack->length), view, request);
	bool is_true;

	if (!kept)
		return false;
	is_true = view->is_own ||
		  (is_sample_of(kept, stack, id, view) && still_asks(view->task, request));
	lockstat_samples_pass_on(stacks->samples, kept, is_true ? id : 0);
	return is_true;
}

static noinline void take_sample(struct lockstat_user_stacks *stacks, u32 id,
				 const struct lockstat_view *view,
				 const struct lockstat_request *request)
{
	struct lockstat_user_stack *stack = lockstat_user_stack_at(stacks, id);

	/* If it fails, the next wait with this stack tries again. */
	if (xchg(&stack->wants_sample, false) && !add_sample(stacks, id, view, request))
		WRITE_ONCE(stack->wants_sample, true);
}

u32 lockstat_user_stack_of(struct lockstat_user_stacks *stacks, const struct lockstat_view *view,
			   const struct lockstat_request *request)
{
	struct pt_regs *regs = task_pt_regs(view->task);
	struct place place = { lockstat_program_id(view->task), instruction_pointer(regs),
			       user_stack_pointer(regs), request->occasion };
	u32 id;

	if (unlikely(!lockstat_runs_64_bit(regs) || !place.ip || place.sp % sizeof(long) ||
		     !lockstat_samples_admit(stacks->samples, view->task)))
		return 0;
	place.program ^= link_mark(view, lockstat_link_register(regs), request->occasion);
	id = find(stacks, view, &place);
	if (unlikely(READ_ONCE(lockstat_user_stack_at(stacks, id)->wants_sample)) && id)
		take_sample(stacks, id, view, request);
	return id;
}

/* For a handler in task context, with interrupts off. */
u32 lockstat_own_user_stack(struct lockstat_user_stacks *stacks, enum lockstat_occasion occasion)
{
	const struct lockstat_request request = { occasion };
	struct lockstat_view view;
	u32 id;

	if (!lockstat_view_open_own(&view))
		return 0;
	id = lockstat_user_stack_of(stacks, &view, &request);
	lockstat_view_close_own();
	return id;
}

/* @task is in the kernel or off its CPU. The caller holds rcu_read_lock(), with interrupts on. */
u32 lockstat_user_stack_of_task(struct lockstat_user_stacks *stacks, struct task_struct *task)
{
	const struct lockstat_request request = { LOCKSTAT_AT_KERNEL_LOCK };
	struct lockstat_view view;
	u32 id;

	if (!lockstat_view_open(&view, task))
		return 0;
	id = lockstat_user_stack_of(stacks, &view, &request);
	lockstat_view_close(&view);
	return id;
}

/* An unwinder that died may have taken a sample with it. */
void lockstat_user_stacks_resample(struct lockstat_user_stacks *stacks)
{
	struct lockstat_user_stack *stack;

	for (stack = stacks->all; stack < stacks->all + ARRAY_SIZE(stacks->all); stack++)
		if (READ_ONCE(stack->verdict.id) != READ_ONCE(stack->id))
			WRITE_ONCE(stack->wants_sample, true);
}

static bool is_valid(const struct lockstat_verdict *verdict)
{
	const u8 flags = LOCKSTAT_VERDICT_READER | LOCKSTAT_VERDICT_BEHIND_READERS;
	u8 owner = verdict->owner_offset;
	u32 i;

	if (verdict->type && (verdict->type >= LOCKSTAT_NR_ALL_TYPES ||
			      !(LOCKSTAT_FUTEX_TYPES & BIT(verdict->type))))
		return false;
	for (i = 0; i < LOCKSTAT_MAX_RETURNS; i++)
		if (verdict->offsets[i] % sizeof(long) ||
		    verdict->offsets[i] >= LOCKSTAT_SAMPLE_STACK)
			return false;
	return verdict->id && !(verdict->flags & ~flags) && !(verdict->futex_offset % 4) &&
	       (!owner ||
		(!(owner % sizeof(u32)) && (owner - LOCKSTAT_FIRST_OWNER_OFFSET) / sizeof(u32) <
						   LOCKSTAT_NR_OWNER_OFFSETS)) &&
	       verdict->nr_returns <= LOCKSTAT_MAX_RETURNS;
}

/* Returns its bit, or 0 if it has none and there is no room for one. */
static u64 mark_at(struct lockstat_user_stack *stack, u16 offset, unsigned long word)
{
	unsigned int mark, count = hweight64(stack->all_marks);

	for (mark = 0; mark < count; mark++)
		if (stack->offsets[mark] == offset)
			return BIT_ULL(mark);
	if (count == LOCKSTAT_MAX_RETURNS)
		return 0;
	stack->offsets[mark] = offset;
	stack->words[mark] = lockstat_user_code_address(word);
	WRITE_ONCE(stack->all_marks, stack->all_marks | BIT_ULL(mark));
	return BIT_ULL(mark);
}

/* The caller keeps other verdicts out. */
int lockstat_user_stacks_judge(struct lockstat_user_stacks *stacks,
			       const struct lockstat_verdict *verdict)
{
	struct lockstat_user_stack *stack = lockstat_user_stack_at(stacks, verdict->id);
	const union lockstat_sorting_word sorting = {
		.sorting = { verdict->type, verdict->flags, verdict->futex_offset,
			     verdict->owner_offset },
		.id = verdict->id,
	};
	u64 marks = 0;
	u32 i;

	if (!is_valid(verdict))
		return -EINVAL;

	/* So that the ring cannot come round meanwhile. If it did, a stack would only be sampled anew. */
	preempt_disable();
	if (smp_load_acquire(&stack->id) == verdict->id) { /* see add_stack() */
		WRITE_ONCE(stack->verdict.word, sorting.word);
		for (i = 0; i < verdict->nr_returns; i++)
			marks |= mark_at(stack, verdict->offsets[i], verdict->returns[i]);
		if (marks) /* after the new ones' offsets and words */
			smp_store_release(&stack->marks, with_id(marks, verdict->id));
	}
	preempt_enable();
	return 0;
}
