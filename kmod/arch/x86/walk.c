// SPDX-License-Identifier: GPL-2.0
/*
 * A stack walk that remembers what the kernel's ORC unwinder told it.
 *
 * The unwinder spends some 600 instructions on a frame, mostly to look up where
 * the next one lies. For a given return address the answer never changes, so it
 * is kept here as a rule. A walk that meets an address with no rule is done
 * again by the kernel's unwinder, which teaches the missing ones. A stack that has
 * been walked by the rules is then recognised from its memo, which is cheaper still.
 */
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "arch/walk.h"
#include "arch/x86/numbered_stack.h"
#include "arch/x86/untrace.h"

/* Steps to the next frame, unless this one is the last of the context. */
static bool unwind_within_context(struct unwind_state *state)
{
	enum stack_type stack = state->stack_info.type;

	return unwind_next_frame(state) && state->stack_info.type == stack &&
	       !unwind_get_entry_regs(state, NULL);
}

/* Returns the true return address of the unwinder's frame, or 0 if the stack ends before it. */
static __always_inline unsigned long untrace_frame(struct unwind_state *state,
						   struct untracer *untracer)
{
#if defined(CONFIG_UNWINDER_ORC)
	if (!unwind_done(state) && !lockstat_untrace(untracer, &state->ip, &state->sp))
		return 0;
#elif defined(CONFIG_UNWINDER_FRAME_POINTER)
	unsigned long sp = state->regs ? state->regs->sp : (unsigned long)(state->bp + 2);

	if (!unwind_done(state) && !lockstat_untrace(untracer, &state->ip, &sp))
		return 0;
#endif
	return unwind_get_return_address(state);
}

#ifdef CONFIG_UNWINDER_ORC

#define NR_RULES 16384

/* Rules are single words, so that any context can read and write them with no lock. */
union rule {
	struct {
		lockstat_frame_t ip;
		s16 size; /* of a frame addressed through the stack pointer, or one of these: */
#define FRAME_LAST 0
#define FRAME_POINTER (-1)
		s16 saved_bp; /* offset from the frame's end; 0 if bp is not saved in it */
	};
	u64 word;
};

/* A rule lies at the index that its address gives, or at the one beside it. */
static union rule rules[NR_RULES];

DEFINE_PER_CPU(unsigned long, lockstat_irq_stack_end);

unsigned long lockstat_numbered_stack[NUMBERED_WORDS] __ro_after_init;

static union rule *rule_at(lockstat_frame_t ip, unsigned int way)
{
	return &rules[((u32)ip % NR_RULES) ^ way];
}

static void rule_store(union rule rule)
{
	union rule *first = rule_at(rule.ip, 0), *second = rule_at(rule.ip, 1);
	union rule occupant = { .word = READ_ONCE(first->word) };

	if (occupant.word == rule.word || READ_ONCE(second->word) == rule.word)
		return;
	if (occupant.word && occupant.ip != rule.ip)
		WRITE_ONCE(second->word, occupant.word);
	WRITE_ONCE(first->word, rule.word);
}

/* Returns false for a frame that no rule can describe, such as a realigned one. */
static bool rule_measure(const struct unwind_state *frame, union rule *rule)
{
	struct unwind_state state = *frame;
	long words;

	if (!numbered_step(&state))
		return false;

	words = numbered_index(state.sp);
	if (words == NUMBERED_BP + 2) {
		rule->size = FRAME_POINTER;
		return state.bp == NUMBERED_BP;
	}
	if (words < 1 || words >= NUMBERED_BP || (numbered_saved_bp(&state) && state.bp >= words))
		return false;

	rule->size = words * sizeof(long);
	rule->saved_bp = numbered_saved_bp(&state) ? (state.bp - words) * sizeof(long) : 0;
	return true;
}

static bool unwind_and_learn(struct unwind_state *state)
{
	union rule rule = { .ip = state->ip, .size = FRAME_LAST };
	struct unwind_state frame;
	bool more;

	/* An error marks a guess, as for generated code. It says nothing of later frames. */
	state->error = false;
	frame = *state;
	more = unwind_within_context(state);

	if (!lockstat_recognises_stacks() || unwind_error(state))
		return more;
	if (frame.stack_info.type == STACK_TYPE_IRQ)
		this_cpu_write(lockstat_irq_stack_end, (unsigned long)frame.stack_info.end);
	if (!more || rule_measure(&frame, &rule))
		rule_store(rule);
	return more;
}

/*
 * Returns how many frames it stored, or 0 if the rules were not enough. Every read
 * lies between @origin and the end of its stack, whatever the rules say.
 */
static unsigned int walk_by_rules(unsigned long *origin, struct walked_stack *stack)
{
	unsigned long saved_bp = (unsigned long)origin, sp = saved_bp + 2 * sizeof(long);
	unsigned long end = known_stack_end(sp);
	unsigned int count = 0;

	while (sp <= end) {
		lockstat_frame_t ip = stack_word(sp - sizeof(long));
		union rule rule = { .word = READ_ONCE(rule_at(ip, 0)->word) };
		s16 *step;

		/* Even the last frame needs a rule: a tracer's trampoline never gets one. */
		if (rule.ip != ip)
			rule.word = READ_ONCE(rule_at(ip, 1)->word);
		if (rule.ip != ip || !ip)
			break;

		step = &stack->steps[count];
		stack->frames[count++] = ip;
		if (count == stack->depth || rule.size == FRAME_LAST) {
			*step = STEP_END;
			return count;
		}

		if (rule.size > 0) {
			*step = rule.size;
			sp += rule.size;
			if (rule.saved_bp)
				saved_bp = sp + rule.saved_bp;
		} else {
			*step = saved_bp - (sp - sizeof(long));
			saved_bp = stack_word(saved_bp);
			if (saved_bp < sp || saved_bp > end - 2 * sizeof(long))
				break;
			sp = saved_bp + 2 * sizeof(long);
		}
	}
	return 0;
}

void lockstat_walk_forget(void)
{
	unsigned int i;

	for (i = 0; i < NR_RULES; i++)
		WRITE_ONCE(rules[i].word, 0);
}

void lockstat_walk_init(void)
{
	unsigned int i;

	for (i = 0; i < NUMBERED_WORDS; i++)
		lockstat_numbered_stack[i] = i;
}

size_t lockstat_walk_bytes(void)
{
	return sizeof(rules) + sizeof(lockstat_numbered_stack);
}

#else /* Following frame pointers is cheap enough as it is. */

#define unwind_and_learn unwind_within_context
#define walk_by_rules(origin, stack) ((void)(stack), 0)

#endif

static unsigned int walk_by_unwinder(unsigned long *origin, struct walked_stack *stack)
{
	struct untracer untracer = lockstat_untracer(current);
	struct unwind_state state;
	unsigned int count = 0;
	unsigned long ip;

	unwind_start(&state, current, NULL, origin);
	while (count < stack->depth && (ip = untrace_frame(&state, &untracer))) {
		if (unlikely(untracer.in_trampoline)) {
			if (!unwind_within_context(&state))
				break;
			continue;
		}
		stack->frames[count++] = ip;
		if (!unwind_and_learn(&state))
			break;
	}
	return count;
}

void lockstat_walk(unsigned long *origin, struct walked_stack *stack)
{
	if (lockstat_recognises_stacks())
		stack->count = walk_by_rules(origin, stack);
	stack->has_steps = stack->count;
	if (!stack->has_steps) {
		memset(stack->frames, 0, sizeof(stack->frames));
		stack->count = walk_by_unwinder(origin, stack);
	}
}

/* The interrupt of a call between CPUs does not set get_irq_regs(), so they are found on the stack. */
void lockstat_interrupted_stack(lockstat_frame_t *frames, unsigned int depth)
{
	struct untracer untracer = lockstat_untracer(current);
	struct unwind_state state;
	bool was_interrupted = false;
	unsigned int count = 0;

	for (unwind_start(&state, current, NULL, NULL); !unwind_done(&state) && count < depth;
	     unwind_next_frame(&state)) {
		struct pt_regs *regs = unwind_get_entry_regs(&state, NULL);
		unsigned long address = untrace_frame(&state, &untracer);

		if (!address)
			break;
		was_interrupted |= !!regs;
		/* A frame is named by the byte before it, and this one is no return address. */
		if (was_interrupted && !untracer.in_trampoline)
			frames[count++] = address + !!regs;
	}
}
