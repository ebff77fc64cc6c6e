/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_PERCPU_H
#define LOCKSTAT_ARCH_PERCPU_H

#include <linux/types.h>

/*
 * If @address lies in the kernel's static per-CPU data, gives the CPU and the
 * address that the symbol table has for it.
 */
bool lockstat_percpu_find(unsigned long address, unsigned int *cpu, unsigned long *symbol);

#endif
