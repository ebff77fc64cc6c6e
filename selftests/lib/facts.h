/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What guest/facts says of the kernel that $LOCKSTAT_KERNEL names. Asking for a fact or a kernel
 * that is not there fails the test.
 */
#ifndef SELFTESTS_FACTS_H
#define SELFTESTS_FACTS_H

#include <stdbool.h>

/* Why a test skips without percpu_rwsem_wait, or without last_reader. */
#define NO_PERCPU_SLOW_PATH "this kernel's percpu-rwsem has no slow path of its own"
#define NO_LAST_READER "this kernel's rwsems do not record a reader"
#define NO_NMIS "a module cannot send this kernel an NMI"

const char *fact(const char *name);
/* For a fact that is yes or no. */
bool kernel_has(const char *name);

/* In this boot, which may or may not show the kernel a hypervisor. */
bool spinlocks_queue(void);

#endif
