/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What guest/facts says of the kernel that $LOCKSTAT_KERNEL names. Asking for a fact or a kernel
 * that is not there fails the test.
 */
#ifndef SELFTESTS_FACTS_H
#define SELFTESTS_FACTS_H

#include <stdbool.h>

/* Why a test skips. guest/expected-skips goes by these words. */
#define NO_RWSEM "writers of a PREEMPT_RT rwsem wait for an rt-mutex"
#define NO_TYPES "this kernel has no BTF"
#define NO_LOCK_STAT "this kernel has no lock statistics"
#define NO_PERCPU_SLOW_PATH "this kernel's percpu-rwsem has no slow path of its own"
#define NO_LAST_READER "this kernel's rwsems do not record a reader"
#define NO_KALLSYMS_ALL "this kernel has no names for its variables"
#define NO_NMIS "a module cannot send this kernel an NMI"

const char *fact(const char *name);
/* For a fact that is yes or no. */
bool kernel_has(const char *name);

/* What the module calls the variable @name. */
static inline const char *in_kallsyms(const char *name)
{
	return kernel_has("kallsyms_all") ? name : "";
}

/* What is in the reader's name for a global lock of the kernel. */
static inline const char *global_lock(const char *name, const char *taker)
{
	return kernel_has("names_globals") ? name : taker;
}

/* The outermost function of every system call, one near it, and the first of ioctl()'s own. */
#ifdef __aarch64__
#define SYSCALL_ENTRY "el0t_64_sync"
#define SYSCALL_DISPATCHER "do_el0_svc"
#define IOCTL_ENTRY "__arm64_sys_ioctl"
#else
#define SYSCALL_ENTRY "entry_SYSCALL_64"
#define SYSCALL_DISPATCHER "do_syscall_64"
#define IOCTL_ENTRY "__x64_sys_ioctl"
#endif

/* In this boot, which may or may not show the kernel a hypervisor. */
bool spinlocks_queue(void);

#endif
