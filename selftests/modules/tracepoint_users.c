// SPDX-License-Identifier: GPL-2.0
/* For tests only: its parameter "count" reads as the number of handlers on all tracepoints. */
#include <linux/module.h>
#include <linux/tracepoint.h>

static void count_handlers(struct tracepoint *tracepoint, void *data)
{
	const struct tracepoint_func *handler;
	unsigned int *count = data;

	rcu_read_lock();
	for (handler = rcu_dereference(tracepoint->funcs); handler && handler->func; handler++)
		(*count)++;
	rcu_read_unlock();
}

static int count_get(char *buffer, const struct kernel_param *parameter)
{
	unsigned int count = 0;

	for_each_kernel_tracepoint(count_handlers, &count);
	return sprintf(buffer, "%u\n", count);
}

static const struct kernel_param_ops count_ops = { .get = count_get };
module_param_cb(count, &count_ops, NULL, 0400);

MODULE_DESCRIPTION("Counts tracepoint handlers for lockstat's selftests");
MODULE_LICENSE("GPL");
