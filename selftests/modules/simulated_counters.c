// SPDX-License-Identifier: GPL-2.0
/*
 * Simulates the counters that an emulator lacks, by answering rdmsr_safe_regs() from a kprobe.
 * Registers that have no rule are the machine's own. Tests write to the module's parameters:
 *
 *   rate	"CPU MSR PERMILLE [START END]": it advances by PERMILLE thousandths of the TSC; with
 *		START and END, only when it is read over user code between those addresses
 *   value	"CPU MSR VALUE": it now holds VALUE
 *   fault	"CPU MSR": reading it faults
 *   suspend	anything: run the system core's suspend and resume, and zero the registers between
 *
 * CPU and PERMILLE are decimal, and the rest hexadecimal.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/smp.h>
#include <linux/syscore_ops.h>
#include <asm/msr.h>
#include <asm/tsc.h>

#define MAX_REGISTERS 16
#define MAX_RANGES 4

struct code_range {
	unsigned long start, end;
	unsigned int permille;
};

/* Touched only by its own CPU, with interrupts off. An @msr of zero marks a free one. */
struct simulated {
	u32 msr;
	bool faults;
	u64 value;
	u64 as_of_tsc;
	unsigned int permille;
	unsigned int nr_ranges;
	struct code_range ranges[MAX_RANGES];
};

struct rule {
	enum {
		RULE_RATE,
		RULE_VALUE,
		RULE_FAULT
	} kind;
	u32 msr;
	u64 value;
	struct code_range range;
	int result;
};

/* MAX_REGISTERS for each CPU. */
static struct simulated __percpu *registers;

static struct simulated *find_register(u32 msr)
{
	struct simulated *all = this_cpu_ptr(registers);
	int i;

	for (i = 0; i < MAX_REGISTERS; i++) {
		if (all[i].msr == msr)
			return &all[i];
	}
	return NULL;
}

static unsigned int current_rate(const struct simulated *reg)
{
	unsigned long ip = current->mm ? task_pt_regs(current)->ip : 0;
	unsigned int i;

	for (i = 0; i < reg->nr_ranges; i++) {
		if (ip >= reg->ranges[i].start && ip < reg->ranges[i].end)
			return reg->ranges[i].permille;
	}
	return reg->permille;
}

static void advance(struct simulated *reg)
{
	u64 now = rdtsc_ordered();

	reg->value += (now - reg->as_of_tsc) * current_rate(reg) / 1000;
	reg->as_of_tsc = now;
}

static int answer_read(struct kprobe *probe, struct pt_regs *regs)
{
	enum {
		EAX,
		ECX,
		EDX
	};
	u32 *gprs = (u32 *)regs->di;
	struct simulated *reg = gprs[ECX] ? find_register(gprs[ECX]) : NULL;

	if (!reg)
		return 0;
	advance(reg);
	gprs[EAX] = lower_32_bits(reg->value);
	gprs[EDX] = upper_32_bits(reg->value);

	/* Return to the caller. */
	regs->ax = reg->faults ? -EIO : 0;
	regs->ip = *(unsigned long *)regs->sp;
	regs->sp += sizeof(unsigned long);
	return 1;
}

/* A probe with a post handler is never optimised into a jump, which would ignore the new ip. */
static void stay_a_breakpoint(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe read_probe = {
	.symbol_name = "rdmsr_safe_regs",
	.pre_handler = answer_read,
	.post_handler = stay_a_breakpoint,
};

static void apply_rule(void *argument)
{
	struct rule *rule = argument;
	struct simulated *reg = find_register(rule->msr) ?: find_register(0);

	if (!reg || (rule->range.end && reg->nr_ranges == MAX_RANGES)) {
		rule->result = -ENOSPC;
		return;
	}
	reg->msr = rule->msr;
	advance(reg);
	if (rule->kind == RULE_FAULT)
		reg->faults = true;
	else if (rule->kind == RULE_VALUE)
		reg->value = rule->value;
	else if (rule->range.end)
		reg->ranges[reg->nr_ranges++] = rule->range;
	else
		reg->permille = rule->range.permille;
}

static int send_rule(unsigned int cpu, struct rule *rule)
{
	if (!registers)
		return -EAGAIN;
	return smp_call_function_single(cpu, apply_rule, rule, true) ?: rule->result;
}

static int set_rate(const char *text, const struct kernel_param *parameter)
{
	struct rule rule = { RULE_RATE };
	unsigned int cpu;

	if (sscanf(text, "%u %x %u %lx %lx", &cpu, &rule.msr, &rule.range.permille,
		   &rule.range.start, &rule.range.end) < 3)
		return -EINVAL;
	return send_rule(cpu, &rule);
}
module_param_call(rate, set_rate, NULL, NULL, 0200);

static int set_value(const char *text, const struct kernel_param *parameter)
{
	struct rule rule = { RULE_VALUE };
	unsigned int cpu;

	if (sscanf(text, "%u %x %llx", &cpu, &rule.msr, &rule.value) != 3)
		return -EINVAL;
	return send_rule(cpu, &rule);
}
module_param_call(value, set_value, NULL, NULL, 0200);

static int set_fault(const char *text, const struct kernel_param *parameter)
{
	struct rule rule = { RULE_FAULT };
	unsigned int cpu;

	if (sscanf(text, "%u %x", &cpu, &rule.msr) != 2)
		return -EINVAL;
	return send_rule(cpu, &rule);
}
module_param_call(fault, set_fault, NULL, NULL, 0200);

#ifdef CONFIG_PM_SLEEP
/* Devices are left running, since a guest's 9p root does not survive their suspend. */
static int set_suspend(const char *text, const struct kernel_param *parameter)
{
	int i, ret;

	if (!registers || num_online_cpus() != 1)
		return -EBUSY;
	local_irq_disable();
	ret = syscore_suspend();
	if (!ret) {
		for (i = 0; i < MAX_REGISTERS; i++)
			this_cpu_ptr(registers)[i].value = 0;
		syscore_resume();
	}
	local_irq_enable();
	return ret;
}
module_param_call(suspend, set_suspend, NULL, NULL, 0200);
#endif

static int __init simulated_counters_init(void)
{
	int ret;

	registers = __alloc_percpu(MAX_REGISTERS * sizeof(*registers), sizeof(u64));
	if (!registers)
		return -ENOMEM;
	ret = register_kprobe(&read_probe);
	if (ret)
		free_percpu(registers);
	return ret;
}

static void __exit simulated_counters_exit(void)
{
	unregister_kprobe(&read_probe);
	free_percpu(registers);
}

module_init(simulated_counters_init);
module_exit(simulated_counters_exit);

MODULE_DESCRIPTION("Simulated APERF, MPERF and residency counters, for lockstat's tests");
MODULE_LICENSE("GPL");
