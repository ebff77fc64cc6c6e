/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel and its modules lie among all else that is mapped by vmalloc(), and MODULES_VADDR says
 * nothing once their places are random. But a module must reach the kernel by a signed 32-bit
 * distance, so all of them lie in the 4 GiB around any of the kernel's functions.
 */
#ifndef LOCKSTAT_ARCH_ARM64_IMAGE_H
#define LOCKSTAT_ARCH_ARM64_IMAGE_H

#include <linux/bitops.h>
#include <linux/kernel_stat.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#define LOCKSTAT_REACH_START (((unsigned long)schedule & PAGE_MASK) - SZ_2G)
#define LOCKSTAT_REACH_PAGES (SZ_4G / PAGE_SIZE)
#define LOCKSTAT_IMAGE_BYTES sizeof(lockstat_image_pages)

extern struct lockstat_area lockstat_kernel_area;
/* No bit is ever cleared, since a wait is named after its module has gone. */
extern DECLARE_BITMAP(lockstat_image_pages, LOCKSTAT_REACH_PAGES);

int lockstat_image_init(void);
void lockstat_image_exit(void);

/* Memory that is added later does not raise high_memory. */
static __always_inline bool lockstat_in_linear_map(const void *address)
{
	return __is_lm_address(__tag_reset((unsigned long)address));
}

/* For an address that is out of reach, this is LOCKSTAT_REACH_PAGES or more. */
static __always_inline unsigned long lockstat_reach_page(unsigned long address)
{
	return PFN_DOWN(address - LOCKSTAT_REACH_START);
}

static __always_inline bool lockstat_in_image(unsigned long address)
{
	unsigned long page = lockstat_reach_page(address);

	return page < LOCKSTAT_REACH_PAGES && test_bit(page, lockstat_image_pages);
}

static __always_inline bool lockstat_in_module_area(unsigned long address)
{
	/* With no random place, the top of the linear map may be in reach. */
	return lockstat_reach_page(address) < LOCKSTAT_REACH_PAGES && address >= MODULES_VADDR &&
	       (address < lockstat_kernel_area.start || address >= lockstat_kernel_area.end);
}

/* No stack has a frame of ours, so this module need not be left out. */
static inline void lockstat_other_module_areas(struct lockstat_area *below,
					       struct lockstat_area *above)
{
	*below = (struct lockstat_area){ max(LOCKSTAT_REACH_START, MODULES_VADDR),
					 lockstat_kernel_area.start };
	*above = (struct lockstat_area){ lockstat_kernel_area.end, LOCKSTAT_REACH_START + SZ_4G };
}

/* The scheduler's are the first that every kernel exports. Only softirq_ctrl has a lock before them. */
static inline unsigned long lockstat_percpu_start(void)
{
	return ((__force unsigned long)&kstat - SZ_1K) & PAGE_MASK;
}

#endif
