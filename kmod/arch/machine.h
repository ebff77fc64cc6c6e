/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_MACHINE_H
#define LOCKSTAT_ARCH_MACHINE_H

#include <linux/types.h>

bool lockstat_spinlocks_queue(void);
bool lockstat_percpu_find(unsigned long address, unsigned int *cpu, unsigned long *symbol);

#endif
