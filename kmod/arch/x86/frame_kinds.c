// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/string.h>

#include "arch/x86/frame_kinds.h"
#include "compat/compat.h"
#include "compat/symbols.h"

#define VERDICT_BITS 10
#define CALL_OPCODE 0xe8
#define CALL_SIZE 5
#define ENDBR_SIZE 4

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
	struct {
		u8 opcode;
		s32 distance;
	} __packed call;

	if (copy_from_kernel_nofault(&call, (void *)address - sizeof(call), sizeof(call)) ||
	    call.opcode != CALL_OPCODE)
		return false;
	sprint_symbol_no_offset(name, address + call.distance);
	return is_among(name, interrupt_edges);
}

/* Clears @lasts for generated code, which comes and goes unannounced. */
static noinline enum frame_kind look_up(unsigned long address, bool *lasts)
{
	char name[KSYM_SYMBOL_LEN];
	struct symbol_place place;
	bool named = symbol_at(address, name, &place);

	if (address >= MODULES_VADDR && (!named || strstarts(name, "bpf_"))) {
		*lasts = false;
		if (!named || strstarts(name, "bpf_trampoline"))
			return FRAME_TRAMPOLINE;
	}
	if (!named)
		return FRAME_PLAIN;

	if (!place.offset && is_among(name, return_hooks))
		return FRAME_RETURN_HOOK;
	if (follows_edge(address, name))
		return FRAME_INTERRUPT_EDGE;
	if (place.offset == CALL_SIZE ||
	    (IS_ENABLED(CONFIG_X86_KERNEL_IBT) && place.offset == ENDBR_SIZE + CALL_SIZE))
		return FRAME_FUNCTION_ENTRY;
	return FRAME_PLAIN;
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
