/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sending a call elsewhere from an ftrace handler. The architecture defines:
 *
 * lockstat_divert(regs, function, fifth): the call goes to @function instead, with
 *	its first four arguments and @fifth.
 * lockstat_undiverted(address): where to call the function at @address so that
 *	ftrace does not see it.
 */
#ifndef LOCKSTAT_ARCH_DIVERT_H
#define LOCKSTAT_ARCH_DIVERT_H

#ifdef CONFIG_X86_64
#include "arch/x86/divert.h"
#endif

#endif
