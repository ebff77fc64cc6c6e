// SPDX-License-Identifier: GPL-2.0
/*
 * For tests only: while this is loaded, lockstat's allocator gives kernel threads nothing. Stock
 * kernels have no fault injection, and a real lack of memory would stop the test as well.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched.h>

static void *no_memory(void)
{
	return NULL;
}

static int refuse(struct kprobe *probe, struct pt_regs *regs)
{
	if (!(current->flags & PF_KTHREAD))
		return 0;
	instruction_pointer_set(regs, (unsigned long)no_memory);
	return 1;
}

/* Only a probe that has one of these may change where the CPU goes on. */
static void do_nothing(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe allocator = {
	.symbol_name = "lockstat:lockstat_alloc_node",
	.pre_handler = refuse,
	.post_handler = do_nothing,
};

static int __init starved_init(void)
{
	return register_kprobe(&allocator);
}
module_init(starved_init);

static void __exit starved_exit(void)
{
	unregister_kprobe(&allocator);
}
module_exit(starved_exit);

MODULE_DESCRIPTION("Denies memory to lockstat's workers, for its selftests");
MODULE_LICENSE("GPL");
