/* SPDX-License-Identifier: GPL-2.0 */
/* What must be known of the kernel's machine code, for each architecture. */
#ifndef SYMBOLS_ARCH_H
#define SYMBOLS_ARCH_H

#include <string.h>

#include "util/util.h"

#if defined(__x86_64__) || defined(__i386__)

/* A direct call or jump is an opcode, and then a distance from the next instruction. */
#define BRANCH_SIZE 5
#define BRANCH_CALL 0xe8
#define BRANCH_JUMP 0xe9

/* Where the instruction @code, which lies at @address, leads; 0 unless it is of this @kind. */
static inline u64 branch_target(const u8 *code, u64 address, u8 kind)
{
	__s32 distance;

	memcpy(&distance, code + 1, sizeof(distance));
	return code[0] == kind ? address + BRANCH_SIZE + distance : 0;
}

#else
#error "the reader does not know this architecture's kernel"
#endif

#endif /* SYMBOLS_ARCH_H */
