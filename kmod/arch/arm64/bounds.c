// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/sched/task.h>

#include "arch/image.h"
#include "compat/compat.h"

struct lockstat_area lockstat_kernel_area __ro_after_init;
DECLARE_BITMAP(lockstat_image_pages, LOCKSTAT_REACH_PAGES);

static void mark_pages(unsigned long start, size_t size)
{
	unsigned long address;

	for (address = start & PAGE_MASK; address < start + size; address += PAGE_SIZE)
		if (lockstat_reach_page(address) < LOCKSTAT_REACH_PAGES)
			set_bit(lockstat_reach_page(address), lockstat_image_pages);
}

static void add_module(const struct module *module)
{
	struct module_region region;
	unsigned int i;

	for (i = 0; module_get_region(module, i, &region); i++)
		mark_pages(region.start, region.size);
}

static int on_module_change(struct notifier_block *block, unsigned long state, void *module)
{
	if (state == MODULE_STATE_COMING)
		add_module(module);
	return NOTIFY_OK;
}

static struct notifier_block image_notifier = { .notifier_call = on_module_change };

/* The kernel does not export its bounds, but only its own pages are mapped at this distance. */
static bool is_kernels(unsigned long address)
{
	struct page *page =
		is_vmalloc_addr((void *)address) ? vmalloc_to_page((void *)address) : NULL;

	return page && page_to_pfn(page) == PHYS_PFN(address - kimage_voffset);
}

/* The code for the boot lay between the text and the data, and has left a hole. */
static struct lockstat_area find_kernel(void)
{
	struct lockstat_area area = { (unsigned long)schedule & PAGE_MASK,
				      (unsigned long)&init_task & PAGE_MASK };

	while (is_kernels(area.start - PAGE_SIZE))
		area.start -= PAGE_SIZE;
	while (is_kernels(area.end))
		area.end += PAGE_SIZE;
	return area;
}

int lockstat_image_init(void)
{
	struct module *module;
	int ret;

	lockstat_kernel_area = find_kernel();
	mark_pages(lockstat_kernel_area.start,
		   lockstat_kernel_area.end - lockstat_kernel_area.start);
	ret = register_module_notifier(&image_notifier);
	if (ret)
		return ret;

	add_module(THIS_MODULE);
	rcu_read_lock();
	lockstat_for_each_other_module(module)
		add_module(module);
	rcu_read_unlock();
	return 0;
}

void lockstat_image_exit(void)
{
	unregister_module_notifier(&image_notifier);
}
