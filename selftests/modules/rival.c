// SPDX-License-Identifier: GPL-2.0
/* For tests only: claims one slow path of the semaphore as a live patch would, and changes nothing. */
#include <linux/ftrace.h>
#include <linux/module.h>

static void notrace leave_alone(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				struct ftrace_regs *regs)
{
}

static struct ftrace_ops ops = {
	.func = leave_alone,
	.flags = FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_IPMODIFY,
};

static int __init rival_init(void)
{
	char function[] = "__down_killable";
	int error = ftrace_set_filter(&ops, function, strlen(function), 1);

	error = error ?: register_ftrace_function(&ops);
	if (error)
		ftrace_set_filter(&ops, NULL, 0, 1);
	return error;
}

static void __exit rival_exit(void)
{
	unregister_ftrace_function(&ops);
	ftrace_set_filter(&ops, NULL, 0, 1);
}

module_init(rival_init);
module_exit(rival_exit);
MODULE_DESCRIPTION("Holds a lock slow path for lockstat's selftests");
MODULE_LICENSE("GPL");
