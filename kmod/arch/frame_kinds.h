/* SPDX-License-Identifier: GPL-2.0 */
/* The few return addresses that mean more than a caller. The kernel exports none of them. */
#ifndef LOCKSTAT_ARCH_FRAME_KINDS_H
#define LOCKSTAT_ARCH_FRAME_KINDS_H

#include "arch/stack.h"

enum frame_kind {
	FRAME_PLAIN,
	FRAME_RETURN_HOOK, /* a tracer has put it in place of the true one */
	FRAME_TRAMPOLINE, /* in BPF's code around a function, or in generated code with no name */
	FRAME_FUNCTION_ENTRY, /* after the call to a tracer with which a function begins */
	FRAME_INTERRUPT_EDGE, /* after a call that begins or ends the count of an interrupt */
	FRAME_EXCEPTION_ENTRY, /* in the code that has saved the registers of a stopped context */
};

/* Safe in any context, and for any address. */
enum frame_kind lockstat_frame_kind(lockstat_frame_t frame);
void lockstat_frame_kinds_forget(void);
size_t lockstat_frame_kinds_bytes(void);

#endif
