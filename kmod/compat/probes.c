// SPDX-License-Identifier: GPL-2.0
/* Never linked: Kbuild.include compiles one section at a time, and compat.h uses the answers. */
#include <linux/types.h>

#ifdef PROBE_VM_FLAGS_CLEAR
#include <linux/mm.h>
void probe(struct vm_area_struct *vma)
{
	vm_flags_clear(vma, VM_MAYWRITE);
}
#endif

#ifdef PROBE_PV_OPS_LOCK
#include <linux/spinlock.h>
void *probe = &pv_ops_lock;
#endif

#ifdef PROBE_CONTENTION_TRACEPOINTS
#include <trace/events/lock.h>
void *probe = &__tracepoint_contention_begin;
#endif

#ifdef PROBE_RT_MUTEX_BASE
#include <linux/rtmutex.h>
struct rt_mutex_base probe;
#endif

#ifdef PROBE_FTRACE_PERMANENT
#include <linux/ftrace.h>
int probe = FTRACE_OPS_FL_PERMANENT;
#endif

#ifdef PROBE_FTRACE_REGS
#include <linux/ftrace.h>
int probe = sizeof(struct ftrace_regs);
#endif

#ifdef PROBE_FTRACE_RECURSION_SAFE
#include <linux/ftrace.h>
int probe = FTRACE_OPS_FL_RECURSION_SAFE;
#endif
