// SPDX-License-Identifier: GPL-2.0
/*
 * Simulated IBS, for tests only: PMUs named ibs_op and ibs_fetch that accept what the real ones
 * do, and whose samples are whatever is written to a device.
 */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "ibs_standin.h"

#ifdef CONFIG_X86
#define set_mode(regs, is_kernel) ((regs)->cs = (is_kernel) ? __KERNEL_CS : __USER_CS)
#else
#define set_mode(regs, is_kernel) ((regs)->pstate = (is_kernel) ? PSR_MODE_EL1h : PSR_MODE_EL0t)
#endif

static bool per_task;
module_param(per_task, bool, 0444);
MODULE_PARM_DESC(per_task, "accept events on a task, as IBS does from Linux 6.2 on");

static const char *const names[] = { "ibs_op", "ibs_fetch" };
static const u64 min_periods[] = { 144, 16 };
static struct pmu pmus[ARRAY_SIZE(names)];
/* Like the hardware, each PMU serves one event per CPU. Interrupts are off for every access. */
static DEFINE_PER_CPU(struct perf_event *, active[ARRAY_SIZE(names)]);

static int standin_event_init(struct perf_event *event)
{
	u64 period = event->attr.sample_period;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (event->attr.config || event->attr.freq)
		return -EINVAL;
	return period % 16 || period < min_periods[event->pmu - pmus] ? -EINVAL : 0;
}

static void standin_start(struct perf_event *event, int flags)
{
	event->hw.state = 0;
}

static void standin_stop(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int standin_add(struct perf_event *event, int flags)
{
	if (this_cpu_read(active[event->pmu - pmus]))
		return -ENOSPC;
	this_cpu_write(active[event->pmu - pmus], event);
	event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED;
	return 0;
}

static void standin_del(struct perf_event *event, int flags)
{
	this_cpu_write(active[event->pmu - pmus], NULL);
}

static void standin_read(struct perf_event *event)
{
}

/* perf_sample_save_raw_data() is not in older kernels, and its arguments differ in the others. */
static void attach_raw(struct perf_sample_data *data, struct perf_raw_record *raw)
{
	raw->size = raw->frag.size;
	data->raw = raw;
#ifdef HAVE_SAMPLE_FLAGS
	data->sample_flags |= PERF_SAMPLE_RAW;
#endif
#ifdef HAVE_DYN_SIZE
	data->dyn_size += sizeof(u32) + raw->size;
#endif
}

static void make_sample(struct perf_event *event, struct ibs_standin_request *request)
{
	struct perf_raw_record raw = {
		.frag.data = &request->caps,
		.frag.size = sizeof(request->caps) + request->nr_registers * sizeof(u64),
	};
	struct pt_regs regs = {};
	struct perf_sample_data data;

	instruction_pointer_set(&regs, request->registers[1]);
	set_mode(&regs, (long)instruction_pointer(&regs) < 0);
	perf_sample_data_init(&data, 0, event->hw.sample_period);
	if (event->attr.sample_type & PERF_SAMPLE_RAW)
		attach_raw(&data, &raw);
	/* What perf_event_overflow() calls, which is not exported. This way nothing is throttled. */
	event->overflow_handler(event, &data, &regs);
}

static ssize_t standin_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
	struct ibs_standin_request request;
	struct perf_event *event;
	unsigned long flags;

	if (size < sizeof(request))
		return -EINVAL;
	if (copy_from_user(&request, from, sizeof(request)))
		return -EFAULT;
	if (request.is_fetch > 1 || request.nr_registers > IBS_STANDIN_MAX_REGISTERS)
		return -EINVAL;

	for (; request.count; request.count--, request.registers[1]++) {
		local_irq_save(flags);
		event = this_cpu_read(active[request.is_fetch]);
		if (event && !event->hw.state)
			make_sample(event, &request);
		local_irq_restore(flags);
		cond_resched();
	}
	return sizeof(request);
}

static const struct file_operations standin_operations = {
	.owner = THIS_MODULE,
	.write = standin_write,
};

static struct miscdevice standin_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = IBS_STANDIN_NAME,
	.fops = &standin_operations,
};

/* perf takes a PMU's name only if it has a format, and Zen 4's fields only if it says so. */
PMU_FORMAT_ATTR(cnt_ctl, "config:19");
PMU_FORMAT_ATTR(zen4_ibs_extensions, "1");

static const struct attribute_group format_group = {
	.name = "format",
	.attrs = (struct attribute *[]){ &format_attr_cnt_ctl.attr, NULL },
};

static const struct attribute_group caps_group = {
	.name = "caps",
	.attrs = (struct attribute *[]){ &format_attr_zen4_ibs_extensions.attr, NULL },
};

static const struct attribute_group *groups[] = { &format_group, &caps_group, NULL };

static int register_pmu(int index)
{
	pmus[index] = (struct pmu){
		.module = THIS_MODULE,
		.attr_groups = groups,
#ifdef PERF_PMU_CAP_NO_EXCLUDE
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE,
#endif
		.task_ctx_nr = per_task ? perf_hw_context : perf_invalid_context,
		.event_init = standin_event_init,
		.add = standin_add,
		.del = standin_del,
		.start = standin_start,
		.stop = standin_stop,
		.read = standin_read,
	};
	return perf_pmu_register(&pmus[index], names[index], -1);
}

static int __init standin_init(void)
{
	int error = register_pmu(0);

	if (error)
		return error;
	error = register_pmu(1);
	if (error)
		goto unregister_op;
	error = misc_register(&standin_device);
	if (error)
		goto unregister_fetch;
	return 0;

unregister_fetch:
	perf_pmu_unregister(&pmus[1]);
unregister_op:
	perf_pmu_unregister(&pmus[0]);
	return error;
}

static void __exit standin_exit(void)
{
	misc_deregister(&standin_device);
	perf_pmu_unregister(&pmus[1]);
	perf_pmu_unregister(&pmus[0]);
}

module_init(standin_init);
module_exit(standin_exit);

MODULE_DESCRIPTION("Simulated IBS PMUs for lockstat's tests");
MODULE_LICENSE("GPL");
