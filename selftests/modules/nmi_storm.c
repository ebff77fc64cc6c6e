// SPDX-License-Identifier: GPL-2.0
/*
 * For tests only: while it is loaded, NMIs land on whatever the CPUs are doing, lockstat's
 * handlers included, and fight over a spinlock of their own.
 */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#define HOLD_US 20

/* Not a raw_spinlock_t, since lockdep has no business in an NMI. */
static arch_spinlock_t nmi_storm_lock = __ARCH_SPIN_LOCK_UNLOCKED;
static struct cpumask unanswered;
static struct task_struct *sender;

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!cpumask_test_cpu(smp_processor_id(), &unanswered))
		return NMI_DONE;

	arch_spin_lock(&nmi_storm_lock);
	udelay(HOLD_US);
	arch_spin_unlock(&nmi_storm_lock);
	cpumask_clear_cpu(smp_processor_id(), &unanswered);
	return NMI_HANDLED;
}

/* Returns once all are answered, so that none meets an offline CPU or an unloaded handler. */
static void send_volley(void)
{
	static struct cpumask targets;

	cpus_read_lock();
	cpumask_copy(&targets, cpu_online_mask);
	cpumask_copy(&unanswered, &targets);
	preempt_disable();
	apic->send_IPI_mask(&targets, NMI_VECTOR);
	preempt_enable();
	while (!cpumask_empty(&unanswered))
		usleep_range(500, 1000);
	cpus_read_unlock();
}

static int send_volleys(void *unused)
{
	while (!kthread_should_stop()) {
		send_volley();
		usleep_range(2000, 4000);
	}
	return 0;
}

static int __init nmi_storm_init(void)
{
	int ret = register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);

	if (ret)
		return ret;

	sender = kthread_run(send_volleys, NULL, KBUILD_MODNAME);
	if (IS_ERR(sender))
		unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return PTR_ERR_OR_ZERO(sender);
}

static void __exit nmi_storm_exit(void)
{
	kthread_stop(sender);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

module_init(nmi_storm_init);
module_exit(nmi_storm_exit);
MODULE_DESCRIPTION("Sends NMIs for lockstat's torture test");
MODULE_LICENSE("GPL");
