// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/string.h>

#include "arch/frame_kinds.h"
#include "arch/image.h"
#include "compat/symbols.h"

/* Defines call_before(), is_after_tracer_call() and is_exception_entry(). */
#ifdef CONFIG_X86_64
#include "arch/x86/code.h"
#else
#include "arch/arm64/code.h"
#endif

#define VERDICT_BITS 10

static const char *const return_hooks[] = {
	"arch_rethook_trampoline",
	"__kretprobe_trampoline",
	"kretprobe_trampoline",
	"return_to_handler",
};

static const char *const interrupt_edges[] = {
	"irq_enter",
	"irq_enter_rcu",
	"irq_exit",
	"irq_exit_rcu",
};

/* A look at the symbol table takes microseconds. Each of these is read and written as one word. */
static u64 verdicts[1 << VERDICT_BITS];

#define is_among(name, names) (match_string(names, ARRAY_SIZE(names), name) >= 0)

/* By the call, since a function that has ended in a jump to another leaves no frame of its own. */
static bool follows_edge(unsigned long address, char *name)
{
	unsigned long called = call_before(address);

	if (!called)
		return false;
	sprint_symbol_no_offset(name, called);
	return is_among(name, interrupt_edges);
}

/* Clears @lasts for generated code, which comes and goes unannounced. */
static noinline enum frame_kind look_up(unsigned long address, bool *lasts)
{
	char name[KSYM_SYMBOL_LEN];
	struct symbol_place place;
	bool named = symbol_at(address, name, &place);

	if (lockstat_in_module_area(address) && (!named || strstarts(name, "bpf_"))) {
		*lasts = false;
		if (!named || strstarts(name, "bpf_trampoline"))
			return FRAME_TRAMPOLINE;
	}
	if (!named)
		return FRAME_PLAIN;

	if (!place.offset && is_among(name, return_hooks))
		return FRAME_RETURN_HOOK;
	if (is_exception_entry(name))
		return FRAME_EXCEPTION_ENTRY;
	if (follows_edge(address, name))
		return FRAME_INTERRUPT_EDGE;
	return is_after_tracer_call(place.offset) ? FRAME_FUNCTION_ENTRY : FRAME_PLAIN;
}

enum frame_kind lockstat_frame_kind(lockstat_frame_t frame)
{
	u64 *place = &verdicts[hash_32(frame, VERDICT_BITS)], verdict = READ_ONCE(*place);
	enum frame_kind kind;
	bool lasts = true;

	if (likely((lockstat_frame_t)verdict == frame))
		return upper_32_bits(verdict);

	kind = look_up(lockstat_frame_address(frame), &lasts);
	if (lasts)
		WRITE_ONCE(*place, (u64)kind << 32 | (u32)frame);
	return kind;
}

void lockstat_frame_kinds_forget(void)
{
	u64 *place;

	for (place = verdicts; place < verdicts + ARRAY_SIZE(verdicts); place++)
		WRITE_ONCE(*place, 0);
}

size_t lockstat_frame_kinds_bytes(void)
{
	return sizeof(verdicts);
}
