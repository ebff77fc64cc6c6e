/* SPDX-License-Identifier: GPL-2.0 */
/* All that the reader must know of the machine that it runs on. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include <string.h>

#include "util/util.h"

enum branch_kind {
	BRANCH_CALL,
	BRANCH_JUMP,
};

struct cpuid_leaf {
	u32 eax, ebx, ecx, edx;
};

/*
 * Each architecture defines:
 *
 * IS_X86: whether it has the TSC and its kin, and may have IBS.
 * read_cpuid(number): all zeroes if it has no such leaf.
 * BRANCH_SIZE and BRANCH_ALIGNMENT: those of a direct call or jump.
 * branch_target(code, address, kind): where the instruction @code, which lies at @address, leads;
 *	0 unless it is of this @kind.
 * veneer_target(code, address): likewise for the VENEER_SIZE bytes by which a module reaches a
 *	function that is too far for a branch.
 * code_address(word): what a program's return address leads to, even if it is signed.
 * link_register(registers): the return address that is not on the stack yet, or 0.
 */
#if defined(__x86_64__) || defined(__i386__)
#include "arch/x86.h"
#elif defined(__aarch64__)
#include "arch/arm64.h"
#else
#error "lockstat is for x86-64 and arm64"
#endif

#endif /* ARCH_ARCH_H */
