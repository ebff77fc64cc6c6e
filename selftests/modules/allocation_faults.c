// SPDX-License-Identifier: GPL-2.0
/*
 * For tests only: fits the kernel's fault injection to allocation_test. It changes nothing for a
 * task that has not set make-it-fail, or while @init_nth is 0.
 */
#include <linux/gfp.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched.h>

#define KMEMLEAK_GFP (__GFP_NORETRY | __GFP_NOMEMALLOC | __GFP_NOWARN)

/* The loader makes hundreds of allocations of its own before it calls a module. */
static unsigned int init_nth;
module_param(init_nth, uint, 0644);
MODULE_PARM_DESC(init_nth, "fail-nth for the next module's init; then what was left of it");

static int enter_init(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	if (!init_nth)
		return 1;
	current->make_it_fail = 1;
	current->fail_nth = init_nth;
	return 0;
}

static int leave_init(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	init_nth = current->fail_nth;
	current->fail_nth = 0;
	current->make_it_fail = 0;
	return 0;
}

static struct kretprobe init_probe = {
	.kp.symbol_name = "do_one_initcall",
	.entry_handler = enter_init,
	.handler = leave_init,
};

/* kmemleak allocates beside each allocation, and has a reserve: these would double the turns. */
static int spare_kmemleak(struct kprobe *probe, struct pt_regs *regs)
{
	if (current->make_it_fail && (regs->si & KMEMLEAK_GFP) == KMEMLEAK_GFP)
		regs->si |= __GFP_NOFAIL;
	return 0;
}

/* vmalloc() logs a stack for the failure that was asked for, and verbose=0 does not reach it. */
static int expect_failure(struct kprobe *probe, struct pt_regs *regs)
{
	if (current->make_it_fail && !current->fail_nth)
		regs->di |= __GFP_NOWARN;
	return 0;
}

static void *no_memory(void)
{
	return NULL;
}

/* The per-CPU allocator has no fault injection of its own. */
static int fail_percpu(struct kprobe *probe, struct pt_regs *regs)
{
	if (!in_task() || !current->make_it_fail || !current->fail_nth || --current->fail_nth)
		return 0;
	instruction_pointer_set(regs, (unsigned long)no_memory);
	return 1;
}

/* Only a probe that has one of these may change where the CPU goes on. */
static void do_nothing(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe *probes[] = {
	&(struct kprobe){ .symbol_name = "__should_failslab", .pre_handler = spare_kmemleak },
	&(struct kprobe){ .symbol_name = "warn_alloc", .pre_handler = expect_failure },
	&(struct kprobe){ .symbol_name = "__alloc_percpu",
			  .pre_handler = fail_percpu,
			  .post_handler = do_nothing },
};

static int __init faults_init(void)
{
	int error = register_kprobes(probes, ARRAY_SIZE(probes));

	if (error)
		return error;
	error = register_kretprobe(&init_probe);
	if (error)
		unregister_kprobes(probes, ARRAY_SIZE(probes));
	return error;
}
module_init(faults_init);

static void __exit faults_exit(void)
{
	unregister_kretprobe(&init_probe);
	unregister_kprobes(probes, ARRAY_SIZE(probes));
}
module_exit(faults_exit);

MODULE_DESCRIPTION("Aims fault injection for lockstat's selftests");
MODULE_LICENSE("GPL");
