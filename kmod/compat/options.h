/* SPDX-License-Identifier: GPL-2.0 */
/* What every kernel must be configured with. ftrace.h has what the probes need besides. */
#ifndef LOCKSTAT_COMPAT_OPTIONS_H
#define LOCKSTAT_COMPAT_OPTIONS_H

#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64)
#error "lockstat needs CONFIG_X86_64 or CONFIG_ARM64"
#endif
#ifdef CONFIG_CPU_BIG_ENDIAN
#error "lockstat needs CONFIG_CPU_BIG_ENDIAN off"
#endif
/* A stack's end is found from its alignment. */
#if defined(CONFIG_ARM64) && !defined(CONFIG_VMAP_STACK)
#error "On arm64, lockstat needs CONFIG_VMAP_STACK"
#endif
#ifndef CONFIG_SMP
#error "lockstat needs CONFIG_SMP"
#endif
#ifndef CONFIG_TRACEPOINTS
#error "lockstat needs CONFIG_TRACEPOINTS, which CONFIG_FTRACE with any tracer selects"
#endif
#ifndef CONFIG_KALLSYMS
#error "lockstat needs CONFIG_KALLSYMS"
#endif
#ifndef CONFIG_CGROUPS
#error "lockstat needs CONFIG_CGROUPS"
#endif
#ifndef CONFIG_NET
#error "lockstat needs CONFIG_NET"
#endif

#endif
