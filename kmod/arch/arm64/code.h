/* SPDX-License-Identifier: GPL-2.0 */
/* What a walk must know of the kernel's machine code. */
#ifndef LOCKSTAT_ARCH_ARM64_CODE_H
#define LOCKSTAT_ARCH_ARM64_CODE_H

#include <linux/string.h>
#include <linux/uaccess.h>
#include <asm/insn.h>

/* Of a BL: the distance, in instructions. */
#define CALL_DISTANCE_BITS 26

/* Such as el1h_64_irq, which calls el1h_64_irq_handler(). Those from user space end a stack anyway. */
static inline bool is_exception_entry(const char *name)
{
	return strstarts(name, "el1h_64_") && !strstr(name, "_handler");
}

/* Returns 0, which is no instruction, on a fault. */
static inline u32 code_before(unsigned long address)
{
	u32 code;

	return copy_from_kernel_nofault(&code, (u32 *)address - 1, sizeof(code)) ? 0 : code;
}

static inline bool follows_call(unsigned long address)
{
	u32 code = code_before(address);

	return aarch64_insn_is_bl(code) || aarch64_insn_is_blr(code);
}

/* Returns what was called, or 0 unless @address follows a direct call. */
static inline unsigned long call_before(unsigned long address)
{
	u32 code = code_before(address);

	if (!aarch64_insn_is_bl(code))
		return 0;
	return address + (sign_extend64(code, CALL_DISTANCE_BITS - 1) - 1) * AARCH64_INSN_SIZE;
}

/* It saves its return address and calls the tracer, after a landing pad if it has one. */
static inline bool is_after_tracer_call(unsigned long offset)
{
	return offset == 2 * AARCH64_INSN_SIZE || offset == 3 * AARCH64_INSN_SIZE;
}

#endif
