/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ARCH_X86_H
#define ARCH_X86_H

#include <cpuid.h>

#define IS_X86 true
/* An opcode, and then a distance from the next instruction. */
#define BRANCH_SIZE 5
#define BRANCH_ALIGNMENT 1
#define CALL_OPCODE 0xe8
#define JUMP_OPCODE 0xe9

#define VENEER_SIZE 1
#define veneer_target(code, address) 0
#define code_address(word) (word)
#define link_register(registers) 0

static inline struct cpuid_leaf read_cpuid(u32 number)
{
	struct cpuid_leaf leaf = {};

	__get_cpuid(number, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

static inline u64 branch_target(const u8 *code, u64 address, enum branch_kind kind)
{
	__s32 distance;

	if (code[0] != (kind == BRANCH_CALL ? CALL_OPCODE : JUMP_OPCODE))
		return 0;
	memcpy(&distance, code + 1, sizeof(distance));
	return address + BRANCH_SIZE + distance;
}

#endif /* ARCH_X86_H */
