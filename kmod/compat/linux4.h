/* SPDX-License-Identifier: GPL-2.0 */
/* The part of compat.h that only kernels before 5.10 need, RHEL 8's among them. */
#ifndef LOCKSTAT_COMPAT_LINUX4_H
#define LOCKSTAT_COMPAT_LINUX4_H

#include <linux/capability.h>
#include <linux/cgroup.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/rwsem.h>
#include <linux/security.h>
#include <linux/uaccess.h>

#include "features.h"

/* 4.20: before it, a preemptible kernel's grace period ignored code with interrupts off. */
#ifdef HAVE_SYNCHRONIZE_SCHED
#include <linux/rcupdate_wait.h>
#define synchronize_rcu() synchronize_rcu_mult(call_rcu, call_rcu_sched)
#endif

/* 5.1 */
#ifndef static_assert
#define static_assert(condition) _Static_assert(condition, #condition)
#endif

/*
 * 5.4. Vendors had a lockdown of their own before it, which Secure Boot turns on. Its single level
 * lets perf record kernel addresses and stacks, which is what we give.
 */
#ifndef HAVE_SECURITY_LOCKED_DOWN
#define security_locked_down(reason) 0
#endif

/* 5.4 */
#ifndef HAVE_COPY_STRUCT_FROM_USER
static inline int copy_struct_from_user(void *to, size_t size, const void __user *from,
					size_t user_size)
{
	while (user_size > size) {
		u8 byte;

		if (get_user(byte, (const u8 __user *)from + --user_size))
			return -EFAULT;
		if (byte)
			return -E2BIG;
	}
	memset(to + user_size, 0, size - user_size);
	return copy_from_user(to, from, user_size) ? -EFAULT : 0;
}
#endif

/* 5.4. Gives the address of the id, or NULL. */
#ifndef HAVE_BDI_ID
#define bdi_id(bdi) ((void)(bdi), NULL)
#else
#define bdi_id(bdi) (&(bdi)->id)
#endif

/* 5.5. On x86 a 32-bit pointer needs no conversion. */
#ifndef HAVE_COMPAT_PTR_IOCTL
static inline long lockstat_compat_ioctl(struct file *file, unsigned int number, unsigned long arg)
{
	return file->f_op->unlocked_ioctl(file, number, (u32)arg);
}
#define compat_ptr_ioctl lockstat_compat_ioctl
#endif

/* 5.5 */
#ifndef HAVE_CGROUP_ID
#define cgroup_id(cgroup) ((cgroup)->kn->id.id)
#endif

/* 5.5 */
#ifndef HAVE_CONTEXT_TRACKING_CPU
#define context_tracking_enabled_this_cpu context_tracking_cpu_is_enabled
#endif

/* 5.6 */
#ifndef pmd_leaf
#define pmd_leaf pmd_large
#define pud_leaf pud_large
#endif

/* 5.7: before it, a frozen filesystem's rwsem had this for its writer, in 4.19 with every bit set. */
#ifdef RWSEM_OWNER_UNKNOWN
#define rwsem_writer_is_unknown(owner) ((owner) == (unsigned long)RWSEM_OWNER_UNKNOWN)
#else
#define rwsem_writer_is_unknown(owner) false
#endif

/* 5.8 */
#ifndef CAP_PERFMON
#define perfmon_capable() capable(CAP_SYS_ADMIN)
#endif

/* 5.8 */
#ifndef HAVE_COPY_FROM_KERNEL_NOFAULT
#define copy_from_kernel_nofault probe_kernel_read
#endif

/* 5.8 */
#ifndef HAVE_MMAP_LOCK
#define mmap_lock mmap_sem
#endif

/* RHEL 8 moved it to keep its ABI. That extension is freed with the task. */
#ifdef HAVE_TASK_EXEC_ID
#define task_exec_id(task) ((task)->self_exec_id)
#else
#define task_exec_id(task) ((task)->task_struct_rh->self_exec_id)
#endif

/* 5.8 */
#ifndef HAVE_MMAP_LOCK_H
#define mmap_read_trylock(mm) down_read_trylock(&(mm)->mmap_lock)
#define mmap_read_lock_killable(mm) down_read_killable(&(mm)->mmap_lock)
#define mmap_read_unlock(mm) up_read(&(mm)->mmap_lock)
#endif

/* 5.9 */
#ifndef p4d_offset_lockless
#define p4d_offset_lockless(pgdp, pgd, address) p4d_offset(&(pgd), address)
#define pud_offset_lockless(p4dp, p4d, address) pud_offset(&(p4d), address)
#endif

#endif
