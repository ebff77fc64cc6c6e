/* SPDX-License-Identifier: GPL-2.0 */
/* x86's direct calls and jumps: an opcode, then a distance from the next instruction. */
#ifndef SYMBOLS_ARCH_H
#define SYMBOLS_ARCH_H

#include <string.h>

#include "util/util.h"

#define X86_BRANCH_SIZE 5
#define X86_CALL 0xe8
#define X86_JUMP 0xe9

/* Where the instruction @code, which lies at @address, leads; 0 unless it has this @opcode. */
static inline u64 x86_branch_target(const u8 *code, u64 address, u8 opcode)
{
	__s32 distance;

	memcpy(&distance, code + 1, sizeof(distance));
	return code[0] == opcode ? address + X86_BRANCH_SIZE + distance : 0;
}

#endif /* SYMBOLS_ARCH_H */
