/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ARCH_ARM64_H
#define ARCH_ARM64_H

#define IS_X86 false
/* Six bits of opcode, above a distance in instructions from this one. */
#define BRANCH_SIZE 4
#define BRANCH_ALIGNMENT 4
#define OPCODE_BITS 6
#define CALL_OPCODE 0x25
#define JUMP_OPCODE 0x05
#define DWARF_LINK 30
/* "adrp x16, PAGE; add x16, x16, OFFSET; br x16" */
#define VENEER_SIZE 12
#define ADRP_X16 0x90000010
#define ADRP_MASK 0x9f00001f
#define ADD_X16 0x91000210
#define ADD_MASK 0xffc003ff
#define BR_X16 0xd61f0200

#define link_register(registers) code_address((registers)[DWARF_LINK])
#define read_cpuid(number) ((struct cpuid_leaf){})

static inline u64 branch_target(const u8 *code, u64 address, enum branch_kind kind)
{
	u32 instruction;

	memcpy(&instruction, code, sizeof(instruction));
	if (instruction >> (32 - OPCODE_BITS) != (kind == BRANCH_CALL ? CALL_OPCODE : JUMP_OPCODE))
		return 0;
	return address + (__s64)((__s32)(instruction << OPCODE_BITS) >> OPCODE_BITS) * BRANCH_SIZE;
}

static inline u64 veneer_target(const u8 *code, u64 address)
{
	struct {
		u32 adrp, add, br;
	} veneer;
	__s64 pages;

	memcpy(&veneer, code, sizeof(veneer));
	if ((veneer.adrp & ADRP_MASK) != ADRP_X16 || (veneer.add & ADD_MASK) != ADD_X16 ||
	    veneer.br != BR_X16)
		return 0;
	/* Bits 23 to 5, and then bits 30 and 29. These pages have 4 KiB whatever the kernel's have. */
	pages = (__s64)((__s32)(veneer.adrp << 8) >> 13) * 4 + (veneer.adrp >> 29 & 3);
	return (address & ~0xfffULL) + pages * 0x1000 + (veneer.add >> 10 & 0xfff);
}

/* Only the CPU knows which bits a signature takes. */
static inline u64 code_address(u64 word)
{
	register u64 link asm("x30") = word;

	asm("hint #7" : "+r"(link)); /* XPACLRI, which a CPU that signs nothing passes over */
	return link;
}

#endif /* ARCH_ARM64_H */
