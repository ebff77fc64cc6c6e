// SPDX-License-Identifier: GPL-2.0
/* Never linked: Kbuild.include compiles one section at a time, and compat.h uses the answers. */
#include <linux/types.h>

#include "options.h"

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

#ifdef PROBE_MUTEX_FIRST_WAITER
#include <linux/mutex.h>
int probe = offsetof(struct mutex, first_waiter);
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

#ifdef PROBE_SYNCHRONIZE_SCHED
#include <linux/rcupdate.h>
void *probe = synchronize_sched;
#endif

#ifdef PROBE_SECURITY_LOCKED_DOWN
#include <linux/security.h>
int probe = sizeof(security_locked_down(LOCKDOWN_PERF));
#endif

#ifdef PROBE_COPY_STRUCT_FROM_USER
#include <linux/uaccess.h>
void *probe = copy_struct_from_user;
#endif

#ifdef PROBE_COMPAT_PTR_IOCTL
#include <linux/fs.h>
void *probe = compat_ptr_ioctl;
#endif

#ifdef PROBE_CGROUP_ID
#include <linux/cgroup.h>
void *probe = cgroup_id;
#endif

#ifdef PROBE_COPY_FROM_KERNEL_NOFAULT
#include <linux/uaccess.h>
void *probe = copy_from_kernel_nofault;
#endif

#ifdef PROBE_MMAP_LOCK
#include <linux/mm_types.h>
int probe = offsetof(struct mm_struct, mmap_lock);
#endif

#ifdef PROBE_PERF_PMU_CONTEXT
#include <linux/perf_event.h>
size_t probe = offsetof(struct perf_event, pmu_ctx);
#endif

#ifdef PROBE_REGISTER_SYSCORE
#include <linux/syscore_ops.h>
void *probe = register_syscore;
#endif

#ifdef PROBE_CPUID_API_H
#include <asm/cpuid/api.h>
#endif
