/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOCKSTAT_ARCH_X86_IMAGE_H
#define LOCKSTAT_ARCH_X86_IMAGE_H

#include <linux/mm.h>

#include "compat/compat.h"

#define lockstat_image_init() 0
#define lockstat_image_exit() ((void)0)
#define LOCKSTAT_IMAGE_BYTES 0

static __always_inline bool lockstat_in_linear_map(const void *address)
{
	return address < high_memory && (unsigned long)address >= PAGE_OFFSET;
}

static __always_inline bool lockstat_in_image(unsigned long address)
{
	return address >= __START_KERNEL_map && address < MODULES_END;
}

static __always_inline bool lockstat_in_module_area(unsigned long address)
{
	return address >= MODULES_VADDR && address < MODULES_END;
}

/* Under the probes, every stack has a frame in our own text, which is our first region. */
static inline void lockstat_other_module_areas(struct lockstat_area *below,
					       struct lockstat_area *above)
{
	struct module_region own;

	module_get_region(THIS_MODULE, 0, &own);
	*below = (struct lockstat_area){ MODULES_VADDR, own.start };
	*above = (struct lockstat_area){ own.start + own.size, MODULES_END };
}

/* It is linked at zero, or among kernel data with this_cpu_off at its head. */
static inline unsigned long lockstat_percpu_start(void)
{
	unsigned long early = (__force unsigned long)&this_cpu_off;

	return early < __START_KERNEL_map ? 0 : early & PAGE_MASK;
}

#endif
