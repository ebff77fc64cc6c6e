// SPDX-License-Identifier: GPL-2.0
/* The kernel does not export the bounds of its per-CPU data, so we work them out from its variables. */
#include <linux/percpu.h>

#include "arch/image.h"
#include "arch/percpu.h"

/* Modules' per-CPU variables follow the kernel's own, so this lies past all of those. */
static DEFINE_PER_CPU(char, past_static_percpu);

bool lockstat_percpu_find(unsigned long address, unsigned int *cpu, unsigned long *symbol)
{
	unsigned long end = (__force unsigned long)&past_static_percpu;
	unsigned long start = lockstat_percpu_start();
	unsigned int candidate;

	for_each_possible_cpu(candidate) {
		unsigned long linked = address - per_cpu_offset(candidate);

		if (linked >= start && linked < end) {
			*cpu = candidate;
			*symbol = linked;
			return true;
		}
	}
	return false;
}
