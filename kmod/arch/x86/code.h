/* SPDX-License-Identifier: GPL-2.0 */
/* What a walk must know of the kernel's machine code. */
#ifndef LOCKSTAT_ARCH_X86_CODE_H
#define LOCKSTAT_ARCH_X86_CODE_H

#include "compat/compat.h"

#define CALL_OPCODE 0xe8
#define CALL_SIZE 5
#define ENDBR_SIZE 4

/* The kernel's unwinder tells us of those. */
#define is_exception_entry(name) false

/* Returns what was called, or 0 unless @address follows a direct call. */
static inline unsigned long call_before(unsigned long address)
{
	struct {
		u8 opcode;
		s32 distance;
	} __packed call;

	if (copy_from_kernel_nofault(&call, (void *)address - sizeof(call), sizeof(call)) ||
	    call.opcode != CALL_OPCODE)
		return 0;
	return address + call.distance;
}

static inline bool is_after_tracer_call(unsigned long offset)
{
	return offset == CALL_SIZE ||
	       (IS_ENABLED(CONFIG_X86_KERNEL_IBT) && offset == ENDBR_SIZE + CALL_SIZE);
}

#endif
