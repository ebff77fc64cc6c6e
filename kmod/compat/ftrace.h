/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes need of a kernel that has no contention tracepoints. */
#ifndef LOCKSTAT_COMPAT_FTRACE_H
#define LOCKSTAT_COMPAT_FTRACE_H

#include <linux/ftrace.h>

#include "features.h"

#if !defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS) || !defined(CC_USING_FENTRY)
#error "Without the contention tracepoints of 5.19, lockstat needs CONFIG_DYNAMIC_FTRACE_WITH_REGS"
#endif
/* The wrapper calls into the middle of a function. */
#ifdef CONFIG_X86_KERNEL_IBT
#error "Without the contention tracepoints of 5.19, lockstat needs CONFIG_X86_KERNEL_IBT off"
#endif

/* 5.5 */
#ifndef HAVE_FTRACE_PERMANENT
#define FTRACE_OPS_FL_PERMANENT 0
#endif

/* 5.11 */
#ifndef HAVE_FTRACE_REGS
#define ftrace_regs pt_regs
#define ftrace_get_regs(regs) (regs)
#endif

/* 5.17 */
#ifndef ASM_RET
#define ASM_RET "ret\n"
#endif

/* Since 5.11 a handler is taken to be safe unless it says otherwise. */
#ifndef HAVE_FTRACE_RECURSION_SAFE
#define FTRACE_OPS_FL_RECURSION_SAFE 0
#endif

#endif
