/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_NATIVE_H
#define BENCH_NATIVE_H

#include <linux/spinlock.h>

/* Only x86 has paravirtual spinlocks to get past. */
#ifndef CONFIG_X86
#define native_queued_spin_lock_slowpath queued_spin_lock_slowpath
#define native_queued_spin_unlock(lock) WRITE_ONCE((lock)->locked, 0)
#endif

#endif
